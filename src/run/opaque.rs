//! Suites without cases: a foreign `harness = false` target, or a command from the settings.

use std::io;
use std::process::{Command, Stdio};
use std::time::Instant;

use tintype::internal::store::{self, Store};
use tintype_suite::runner::process::{Mode, Process};
use tintype_suite::runner::result::{CaseResult, Cause, Status, SuiteResult};

use super::findings::Log;
use super::job::Job;
use crate::discovery::settings::CommandSuite;

/// Judged by its exit status, and by any Tintype assertion that it makes.
pub fn run(job: &Job<'_>, command: &dyn Fn(&Log) -> Command) -> io::Result<SuiteResult> {
    let mut whole = attempt(job, command)?;
    while whole.may_retry(job.policies.of(None).retries) && !job.run.report.is_stopping() {
        whole = attempt(job, command)?.after(whole);
    }
    let mut suite = SuiteResult { has_cases: false, ..SuiteResult::new(&job.suite.id) };
    if whole.mismatches.is_empty() {
        suite.message = whole
            .messages
            .into_iter()
            .map(|message| message.text)
            .reduce(|all, next| all + "\n" + &next);
        (suite.status, suite.output) = (whole.status, whole.output);
    } else {
        // Only a case can carry candidates.
        suite.has_cases = true;
        job.run.report.cases(&job.suite.id, [whole]);
    }
    Ok(suite)
}

fn attempt(job: &Job<'_>, command: &dyn Fn(&Log) -> Command) -> io::Result<CaseResult> {
    let (log, started, mut times_named) = (Log::in_dir(job.run.scratch), Instant::now(), 0);
    let mut command = command(&log);
    command.envs(job.insta_variables(false));
    let program = command.get_program().to_string_lossy().into_owned();
    let process = Process::spawn(command, Mode::Merged)
        .map_err(|error| io::Error::other(format!("cannot start {program}: {error}")))?;
    let (ending, output) = process.finish(job.policies.of(None).timeout, &mut |bytes| {
        if job.run.args.nocapture {
            job.run.report.echo(bytes);
        }
        job.run.report.note_if_slow(&job.suite.id, "(suite)", started.elapsed(), &mut times_named);
    })?;
    let mut whole = CaseResult::new("(suite)".to_owned(), Status::Passed);
    whole.output = output;
    match (ending.stop, ending.status.code()) {
        (None, Some(0)) => {}
        (None, Some(code)) => whole.fail(Cause::Test, format!("it exited with code {code}")),
        _ => whole.fail(ending.cut_short().0, ending.cut_short().1),
    }
    log.collect()?.into_values().flatten().for_each(|finding| whole.add(finding));
    Ok(whole)
}

pub fn command(settings: &CommandSuite, store: &Store) -> Command {
    let dir = store.root().join(&settings.dir);
    let program = &settings.run.program;
    // Platforms disagree on what a relative program is relative to.
    let mut command = Command::new(if program.contains(['/', '\\']) {
        dir.join(program)
    } else {
        program.into()
    });
    command.args(&settings.run.args).current_dir(dir).stdin(Stdio::null());
    command
        .env(store::ROOT_VARIABLE, store.root())
        .envs(store.pending_dir().map(|dir| (store::PENDING_VARIABLE, dir)));
    command
}
