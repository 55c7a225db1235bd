//! Many cases in one process with threads, as under Cargo.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::Instant;

use tintype::internal::text::count;
use tintype_suite::runner::budget::Slots;
use tintype_suite::runner::policy::SLOW;
use tintype_suite::runner::process::{Ending, Mode, Process, Step, Stop};
use tintype_suite::runner::result::{CaseResult, Cause, Status, SuiteResult};

use super::output::{self, Outcome, Transcript};
use super::{Libtest, Past, Queued, case_result};
use crate::run::findings::{Findings, Log};
use crate::run::lines::Lines;

impl Libtest<'_> {
    /// Runs `names`, or every case. Those that need another try are added to `queue`.
    pub(super) fn run_together(
        &self,
        names: Option<&[String]>,
        slots: &mut Slots<'_>,
        queue: &mut Vec<Queued>,
        suite: &mut SuiteResult,
    ) -> io::Result<()> {
        let log = Log::in_dir(self.job.run.scratch);
        let (mut transcript, ending) = self.watch(names, slots, &log)?;
        let mut findings = log.collect()?;
        let all_names = || names.map_or_else(|| self.list(), |names| Ok(names.to_vec()));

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
                if transcript.is_regular() {
                    transcript.reported.clone()
                } else {
                    self.verdicts_by_list(&transcript, all_names()?)?
                }
            }
            None if ending.stop == Some(Stop::Interrupt) => {
                fail(suite, Cause::Interrupted, ending.cut_short().1);
                transcript.reported.clone()
            }
            None => {
                let (verdicts, unreported) =
                    split_by_trust(&transcript, all_names()?, &mut findings);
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

        let mut cases = Vec::with_capacity(verdicts.len());
        for (name, outcome) in verdicts {
            let output = transcript.take_output(&name);
            let mut case = case_result(name, outcome, output);
            findings.remove(&case.name).into_iter().flatten().for_each(|finding| case.add(finding));
            self.job.inspect(&mut case);
            if case.may_retry(self.job.policies.of(Some(&case.name)).retries) {
                queue.push(Queued { name: case.name.clone(), past: Past::Attempt(case) });
            } else {
                cases.push(case);
            }
        }
        cases.extend(ownerless(findings));
        if !self.job.run.args.nocapture {
            suite.output += &transcript.stray.take();
        }
        self.job.run.report.cases(&self.job.suite.id, cases);
        Ok(())
    }

    fn watch(
        &self,
        names: Option<&[String]>,
        slots: &mut Slots<'_>,
        log: &Log,
    ) -> io::Result<(Transcript, Ending)> {
        let (report, nocapture) = (self.job.run.report, self.job.run.args.nocapture);
        let policy = self.job.policies.of(None);
        let mut command = self.command(log);
        command.arg(format!(
            "--test-threads={}",
            slots.count().min(self.job.concurrency(self.launcher))
        ));
        // A case with a mismatch passes as far as libtest knows, and its output is wanted too.
        command.arg(if nocapture { "--nocapture" } else { "--show-output" });
        if let Some(names) = names {
            command.arg("--exact").args(names);
        }

        let mut process = Process::spawn(command, Mode::Merged)?.gathering();
        let (mut lines, mut transcript) = (Lines::default(), Transcript::default());
        let (mut ended, mut last_progress, mut times_named) = (0, Instant::now(), 0);
        loop {
            let step = process.step(&mut |bytes| {
                lines.push(bytes, &mut |line| transcript.line(line));
                if nocapture {
                    report.echo(bytes);
                }
            })?;
            if transcript.ended > ended {
                report.advance(transcript.ended - ended);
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

    /// When the progress lines cannot be trusted, the ending still says who failed.
    fn verdicts_by_list(
        &self,
        transcript: &Transcript,
        names: Vec<String>,
    ) -> io::Result<Vec<(String, Outcome)>> {
        let totals =
            transcript.complete_totals().filter(|_| Some(names.len()) == transcript.announced);
        let totals = totals.ok_or_else(|| io::Error::other("it ran other cases than it lists"))?;
        let failed: HashSet<&String> = transcript.failures.iter().take(totals.failed).collect();
        let ignored: HashSet<String> = if totals.ignored > 0 {
            HashSet::from_iter(self.list_ignored()?)
        } else {
            HashSet::new()
        };
        let claimed: HashMap<_, _> =
            transcript.reported.iter().map(|(name, outcome)| (name, outcome)).collect();
        let outcome = |name: &String| match claimed.get(name) {
            _ if failed.contains(name) => Outcome::Failed,
            Some(Outcome::Ignored(reason)) if ignored.contains(name) => {
                Outcome::Ignored(reason.clone())
            }
            _ if ignored.contains(name) => Outcome::Ignored(None),
            _ => Outcome::Passed,
        };
        let verdicts: Vec<_> = names
            .into_iter()
            .map(|name| (outcome(&name), name))
            .map(|(outcome, name)| (name, outcome))
            .collect();
        if verdicts.iter().filter(|it| it.1 == Outcome::Failed).count() != totals.failed {
            return Err(io::Error::other("its list of failures names cases that it does not have"));
        }
        Ok(verdicts)
    }
}

/// After an early end: the verdicts that stand, and the cases to run again. Failures are among the
/// latter, since libtest prints their output only at the end.
fn split_by_trust(
    transcript: &Transcript,
    names: Vec<String>,
    findings: &mut Findings,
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
                    findings: findings.remove(&name).unwrap_or_default(),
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

/// Failed assertions on threads that are no case's own must still fail the run.
pub fn ownerless(findings: Findings) -> impl Iterator<Item = CaseResult> {
    let cases = findings.into_iter().map(|(name, findings)| {
        let name = if name.is_empty() { "(a thread without a case)".to_owned() } else { name };
        let mut case = CaseResult::new(name, Status::Passed);
        findings.into_iter().for_each(|finding| case.add(finding));
        case
    });
    cases.filter(|case| case.status.is_failure())
}
