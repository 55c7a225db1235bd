//! One case in a process of its own, where everything that happens is that case's doing.

use std::io;
use std::time::Instant;

use tintype_suite::runner::process::{Mode, Process};
use tintype_suite::runner::result::{CaseResult, Cause, Status};

use super::output::{self, Outcome};
use super::{Libtest, Past, Queued, case_result};
use crate::run::findings::Log;

impl Libtest<'_> {
    pub(super) fn run_with_retries(
        &self,
        queued: Queued,
        on_tick: &dyn Fn(),
    ) -> io::Result<CaseResult> {
        let mut case = self.run_alone(&queued.name, on_tick)?;
        match queued.past {
            Past::Attempt(earlier) => case = case.after(earlier),
            Past::None => self.job.run.report.advance(1),
            Past::CutShort { has_failed, findings } => {
                self.job.run.report.advance(usize::from(!has_failed));
                if has_failed && case.status == Status::Passed {
                    case.fail(
                        Cause::Test,
                        "it failed in the shared process, whose output is lost, and passed alone",
                    );
                }
                findings.into_iter().for_each(|finding| case.add(finding));
            }
        }
        while case.may_retry(self.job.policies.of(Some(&case.name)).retries)
            && !self.job.run.report.is_stopping()
        {
            case = self.run_alone(&queued.name, on_tick)?.after(case);
        }
        Ok(case)
    }

    fn run_alone(&self, name: &str, on_tick: &dyn Fn()) -> io::Result<CaseResult> {
        let (run, log) = (self.job.run, Log::in_dir(self.job.run.scratch));
        let mut command = self.command(&log);
        // Output that libtest captured would die with a crash. With two threads, it prints nothing
        // of its own while the test runs.
        command.args(["--exact", name, "--nocapture", "--test-threads=2"]);
        let (started, mut times_named) = (Instant::now(), 0);
        let timeout = self.job.policies.of(Some(name)).timeout;
        let (ending, text) =
            Process::spawn(command, Mode::Merged)?.finish(timeout, &mut |bytes| {
                if run.args.nocapture {
                    run.report.echo(bytes);
                }
                run.report.note_if_slow(
                    &self.job.suite.id,
                    name,
                    started.elapsed(),
                    &mut times_named,
                );
                on_tick();
            })?;

        let text = text.replacen("\nrunning 1 test\n", "", 1);
        let mut case = match split_verdict(&text, name) {
            Some((output, outcome)) if ending.stop.is_none() && ending.status.code().is_some() => {
                let outcome = if ending.is_success() { outcome } else { Outcome::Failed };
                case_result(name.to_owned(), outcome, output)
            }
            _ => {
                let (mut case, (cause, reason)) =
                    (case_result(name.to_owned(), Outcome::Passed, text), ending.cut_short());
                case.fail(cause, reason);
                case
            }
        };
        case.duration = Some(started.elapsed());
        log.collect()?.into_values().flatten().for_each(|finding| case.add(finding));
        self.job.inspect(&mut case);
        Ok(case)
    }
}

/// The test's own output and its outcome, if libtest got to its end.
fn split_verdict(text: &str, name: &str) -> Option<(String, Outcome)> {
    let totals = output::totals(text[text.rfind("test result: ")?..].lines().next()?)?;
    let starts =
        [" ... ", " - should panic ... "].map(|mode| text.rfind(&format!("test {name}{mode}")));
    let (own, framing) = text.split_at(starts.into_iter().max()??);
    let outcome = match (totals.passed, totals.failed, totals.ignored) {
        (1, 0, 0) => Outcome::Passed,
        (0, 1, 0) => Outcome::Failed,
        (0, 0, 1) => {
            output::progress(framing.lines().next()?).map_or(Outcome::Ignored(None), |line| line.1)
        }
        _ => return None,
    };
    // libtest's own complaint, such as that a `#[should_panic]` test did not panic.
    let notes = framing.lines().filter(|line| line.starts_with("note: "));
    Some((notes.fold(own.to_owned(), |output, note| output + note + "\n"), outcome))
}
