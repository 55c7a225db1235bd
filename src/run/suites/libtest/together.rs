//! Many cases in one process with threads, as under Cargo.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::Instant;

use tintype_core::text::count;
use tintype_runner::budget::Slots;
use tintype_runner::interrupt;
use tintype_runner::policy::SLOW;
use tintype_runner::process::{Ending, Process, Step, Stop};
use tintype_runner::result::{CaseResult, Cause, Status, SuiteResult};

use super::output::{self, Dialect, Outcome, Transcript};
use super::suite::{Batch, Libtest, Past, Queued, batches, case_result};
use super::verdicts;
use crate::run::insta::Pass;
use crate::run::lines::Lines;
use crate::run::suites::events::{self, EventsByThread, Log};
use crate::run::suites::launcher::Launcher;

impl Libtest<'_> {
    /// The cases that need another try are added to `queue`.
    pub(super) fn run_together(
        &self,
        batch: Batch<'_>,
        slots: &mut Slots<'_>,
        queue: &mut Vec<Queued>,
        suite: &mut SuiteResult,
    ) -> io::Result<()> {
        let log = Log::in_dir(self.job.run.scratch);
        let (mut transcript, ending) = self.watch(batch, Pass::Verdict, slots, &log)?;
        let mut events = log.collect()?;
        let all_names = || match batch {
            Batch::All(Some(names)) | Batch::Named(names) => Ok(names.to_vec()),
            Batch::All(None) => self.list(),
        };
        // A `main` may hand libtest-mimic several lists in turn, and only the first is in the transcript.
        if let (Dialect::Mimic, Batch::All(Some(names)), Some(announced)) =
            (self.dialect, batch, transcript.announced)
            && announced < names.len()
        {
            if !ending.is_success() {
                suite.output = transcript.stray.take();
                fail(suite, Cause::Test, format!("the test binary failed ({})", ending.status));
            }
            queue.extend(names.iter().map(|name| Queued { name: name.clone(), past: Past::None }));
            return Ok(());
        }
        let verdicts = match transcript.complete_totals() {
            Some(totals) => {
                if !ending.is_success() && (totals.failed == 0 || ending.status.code() != Some(101))
                {
                    fail(
                        suite,
                        ending.cut_short().0,
                        format!("the test binary failed after its last case ({})", ending.status),
                    );
                }
                let list =
                    |ignored: Option<_>| ignored.map_or_else(all_names, |it| self.list_with(it));
                verdicts::of(std::slice::from_ref(&transcript), &list)?
            }
            None if ending.stop == Some(Stop::Interrupt) => {
                fail(suite, Cause::Interrupted, ending.cut_short().1);
                transcript.reported.clone()
            }
            None => {
                let (verdicts, unreported) = split_by_trust(&transcript, all_names()?, &mut events);
                let (cause, reason) = ending.cut_short();
                fail(
                    suite,
                    cause,
                    format!(
                        "{reason}; {} ran again, one to a process",
                        count(unreported.len(), "unreported case")
                    ),
                );
                queue.extend(unreported);
                verdicts
            }
        };

        // Output that was not captured is no case's, so any case that failed may be the one with the mismatch.
        let stray = transcript.stray.take();
        let has_stray_mismatch = self
            .job
            .run
            .insta
            .is_some_and(|insta| insta.inspect_stray(self.launcher.insta_root(), &stray));
        let (mut cases, mut stopped) = (Vec::with_capacity(verdicts.len()), Vec::new());
        for (name, outcome) in verdicts {
            // libtest-mimic has only failures' messages, under names that a passing case may share.
            let has_output = self.dialect == Dialect::Libtest || outcome == Outcome::Failed;
            let output = if has_output {
                transcript.take_output(verdicts::without_kind(&name))
            } else {
                String::new()
            };
            let mut case = case_result(name, outcome, output);
            events.remove(&case.name).into_iter().flatten().for_each(|event| case.add(event));
            let is_suspect = has_stray_mismatch && case.status == Status::Failed(Cause::Test);
            case.is_final |= is_suspect;
            if self.job.inspect(&mut case, Some(self.launcher))
                || (is_suspect && self.job.run.insta.is_some_and(|it| it.keeps_candidates()))
            {
                stopped.push(case);
            } else if case.may_retry(self.job.policies.of(Some(&case.name)).retries) {
                queue.push(Queued { name: case.name.clone(), past: Past::Attempt(case) });
            } else {
                cases.push(case);
            }
        }
        self.gather(&mut stopped, &cases, slots)?;
        cases.extend(stopped);
        cases.extend(events::outside_cases(events, self.launcher.store)?);
        if !self.job.run.args.nocapture {
            // Nothing shows the output of a suite that did not itself fail, and libtest-mimic has all of it there.
            let last_failure =
                cases.iter_mut().rfind(|case| case.status == Status::Failed(Cause::Test));
            match last_failure
                .filter(|_| self.dialect == Dialect::Mimic && !stray.trim().is_empty())
            {
                Some(case) => {
                    case.output += &format!("--- printed by any case of the suite\n{stray}")
                }
                None => suite.output += &stray,
            }
        }
        self.job.run.report.cases(&self.job.suite.id, cases);
        Ok(())
    }

    /// Runs the cases that `stopped` at an insta mismatch again, to find their other mismatches.
    fn gather(
        &self,
        stopped: &mut [CaseResult],
        others: &[CaseResult],
        slots: &mut Slots<'_>,
    ) -> io::Result<()> {
        if self.dialect == Dialect::Mimic {
            return stopped.iter_mut().try_for_each(|case| {
                let name = case.name.clone();
                self.job.gather(case, self.launcher, &self.job.args_for_one(&name))
            });
        }
        let mut names = Vec::from_iter(stopped.iter().map(|case| case.name.clone()));
        // insta logs a literal that matches only once its file has a mismatch. So if cases may share
        // a literal, those that passed must run again too, or its conflict would go unseen.
        if self.job.run.insta.is_some_and(|insta| insta.may_share_literals(stopped)) {
            names.extend(
                others.iter().filter(|it| it.status == Status::Passed).map(|it| it.name.clone()),
            );
        }
        let mut stopped: HashMap<String, &mut CaseResult> =
            stopped.iter_mut().map(|it| (it.name.clone(), it)).collect();
        for names in batches(&names).take_while(|_| !interrupt::is_requested()) {
            let log = Log::in_dir(self.job.run.scratch);
            let (mut transcript, _) =
                self.watch(Batch::Named(names), Pass::Gathering, slots, &log)?;
            let mut events = log.collect()?;
            let failures = transcript
                .complete_totals()
                .map(|_| HashSet::<String>::from_iter(transcript.failures.clone()));
            for name in names {
                let Some((case, failures)) = stopped.get_mut(name).zip(failures.as_ref()) else {
                    continue;
                };
                self.job.take_gathered(
                    case,
                    self.launcher,
                    !failures.contains(name),
                    transcript.take_output(name),
                );
                events.remove(name).into_iter().flatten().for_each(|event| case.add(event));
            }
        }
        Ok(())
    }

    fn watch(
        &self,
        batch: Batch<'_>,
        pass: Pass,
        slots: &mut Slots<'_>,
        log: &Log,
    ) -> io::Result<(Transcript, Ending)> {
        let (args, report) = (self.job.run.args, self.job.run.report);
        let (nocapture, policy) =
            (args.nocapture && pass == Pass::Verdict, self.job.policies.of(None));
        let mut command = Launcher { pass, ..*self.launcher }.command(log.path());
        let threads = slots.count().min(self.job.concurrency(self.launcher));
        command
            .args([&format!("--test-threads={threads}"), "--color=never"])
            .args(args.selection.ignored.flag());
        // A case with a mismatch passes as far as libtest knows, and its output is wanted too.
        command.arg(if nocapture { "--nocapture" } else { "--show-output" });
        if pass == Pass::Gathering {
            command.env_remove("RUST_TEST_NOCAPTURE");
        }
        if let Batch::Named(names) = batch {
            command.arg("--exact").args(names);
        }

        let mut process = Process::spawn(command)?.gathering();
        let (mut lines, mut transcript) = (Lines::default(), Transcript::new(self.dialect));
        let (mut ended, mut last_progress, mut times_named) = (0, Instant::now(), 0);
        loop {
            let step = process.step(&mut |bytes| {
                lines.push(bytes, &mut |line| transcript.line(line));
                if nocapture {
                    report.echo(bytes);
                }
            })?;
            if transcript.ended > ended {
                report.advance(if pass == Pass::Verdict { transcript.ended - ended } else { 0 });
                (ended, last_progress, times_named) = (transcript.ended, Instant::now(), 0);
            }
            if let Step::Ended(ending) = step {
                lines.flush(&mut |line| transcript.line(line));
                return Ok((transcript, ending));
            }
            if let Some(announced) = transcript.announced.filter(|_| !policy.is_serial()) {
                slots.keep((announced - ended).max(1));
            }
            // With threads libtest names slow tests itself; with one, the unfinished line does.
            for name in transcript.slow.drain(..) {
                report.note_if_slow(
                    &self.job.suite.id,
                    &name,
                    SLOW + last_progress.elapsed().min(SLOW / 60),
                    &mut 0,
                );
            }
            if last_progress.elapsed() > SLOW
                && let Some((name, _)) = output::started(&String::from_utf8_lossy(lines.partial()))
            {
                report.note_if_slow(
                    &self.job.suite.id,
                    name,
                    last_progress.elapsed(),
                    &mut times_named,
                );
            }
            process.enforce(policy.timeout, last_progress);
        }
    }
}

/// After an early end: the verdicts that stand, and the cases to run again. Failures are among the
/// latter, since libtest prints their output only at the end.
fn split_by_trust(
    transcript: &Transcript,
    names: Vec<String>,
    events: &mut EventsByThread,
) -> (Vec<(String, Outcome)>, Vec<Queued>) {
    let mut claimed: HashMap<&str, &Outcome> =
        transcript.reported.iter().map(|(name, outcome)| (&**name, outcome)).collect();
    // With no case left to blame, some line was a child's forgery.
    if names.iter().all(|name| claimed.contains_key(&**name)) {
        claimed.clear();
    }
    let (mut verdicts, mut unreported) = (Vec::new(), Vec::new());
    for name in names {
        match claimed.get(&*name).copied() {
            Some(outcome @ (Outcome::Passed | Outcome::Ignored(_))) => {
                verdicts.push((name, outcome.clone()))
            }
            outcome => {
                let past = Past::CutShort {
                    has_failed: outcome.is_some(),
                    events: events.remove(&name).unwrap_or_default(),
                };
                unreported.push(Queued { name, past });
            }
        }
    }
    (verdicts, unreported)
}

fn fail(suite: &mut SuiteResult, cause: Cause, message: String) {
    (suite.status, suite.message) = (Status::Failed(cause), Some(message));
}
