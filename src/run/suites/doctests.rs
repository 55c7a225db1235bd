//! One library's doctests, run by the rustdoc command that Cargo would have run.

use std::io;
use std::process::Command;
use std::time::Instant;

use tintype_runner::budget::Slots;
use tintype_runner::capture::Capture;
use tintype_runner::process::{Ending, Process, Step};
use tintype_runner::result::{CaseResult, Cause, Status, SuiteResult};
use tintype_runner::selection::Ignored;

use super::events::Log;
use super::job::Job;
use super::launcher::Launcher;
use super::libtest::output::{self, Transcript};
use super::libtest::{self, case_result, verdicts};
use crate::run::lines::Lines;

pub struct Doctests<'a> {
    pub job: &'a Job<'a>,
    pub launcher: &'a Launcher<'a>,
}

/// What rustdoc printed.
#[derive(Default)]
struct Output {
    /// From edition 2024, rustdoc runs libtest once for the merged doctests and once for the rest.
    runs: Vec<Transcript>,
    text: Capture,
}

impl Doctests<'_> {
    pub fn run(&self, slots: Slots<'_>) -> io::Result<SuiteResult> {
        let (job, id) = (self.job, &self.job.suite.id);
        let (mut output, ending) = self.watch(slots.count().min(job.concurrency(self.launcher)))?;
        let totals: Option<Vec<_>> = output.runs.iter().map(Transcript::complete_totals).collect();
        let has_failed_case = totals.iter().flatten().any(|totals| totals.failed > 0);
        let is_complete = totals.is_some_and(|totals| !totals.is_empty()) && ending.stop.is_none();

        let mut suite = SuiteResult::new(id);
        if !is_complete || has_failed_case == ending.is_success() {
            let (cause, reason) = match (ending.stop, is_complete) {
                (Some(_), _) => ending.cut_short(),
                (None, true) => {
                    (Cause::Test, format!("rustdoc's totals and its {} disagree", ending.status))
                }
                (None, false) => {
                    (Cause::Test, format!("rustdoc did not finish ({})", ending.status))
                }
            };
            suite = SuiteResult {
                output: output.text.take(),
                ..SuiteResult::failed(id, cause, reason)
            };
        }
        let verdicts = match is_complete {
            true => verdicts::of(&output.runs, &|ignored| self.list_with(ignored))?,
            false => output.runs.iter().flat_map(|run| run.reported.clone()).collect(),
        };
        // The suite is in one partition as a whole, so only names count here.
        let admitted =
            verdicts.into_iter().filter(|(name, _)| job.run.args.selection.admits_name(name));
        let cases = Vec::from_iter(admitted.map(|(name, outcome)| {
            let text = String::from_iter(output.runs.iter_mut().map(|run| run.take_output(&name)));
            self.inspected(case_result(name, outcome, text))
        }));
        job.run.report.advance(cases.len());
        job.run.report.cases(id, cases);
        Ok(suite)
    }

    /// Compiling a doctest again costs too much, so only its first insta mismatch is found.
    fn inspected(&self, mut case: CaseResult) -> CaseResult {
        if self.job.inspect(&mut case, Some(self.launcher)) && !case.mismatches.is_empty() {
            case.status = Status::Failed(Cause::Snapshot);
        }
        case
    }

    pub fn list(&self) -> io::Result<Vec<String>> {
        self.list_with(None)
    }

    fn list_with(&self, ignored: Option<Ignored>) -> io::Result<Vec<String>> {
        let command = self.command(ignored, "--list");
        // Listing merged doctests compiles them, which no test's time limit is meant for.
        libtest::listed_cases(command, None)
    }

    fn watch(&self, threads: usize) -> io::Result<(Output, Ending)> {
        let (run, timeout) = (self.job.run, self.job.policies.of(None).timeout);
        let mut command = self.command(None, &format!("--test-threads={threads}"));
        // Either flag keeps rustdoc from merging doctests, so it is passed only if Cargo would pass it.
        for (flag, is_given) in
            [("--nocapture", run.args.nocapture), ("--show-output", run.args.verbose)]
        {
            command.args(["--test-args", flag].iter().filter(|_| is_given));
        }
        let mut process = Process::spawn(command)?.gathering();
        let (mut lines, mut output, mut last_line) =
            (Lines::default(), Output::default(), Instant::now());
        loop {
            let step = process.step(&mut |bytes| {
                lines.push(bytes, &mut |line| {
                    output.take_line(line);
                    last_line = Instant::now();
                });
                if run.args.nocapture {
                    run.report.echo(bytes);
                }
            })?;
            if let Step::Ended(ending) = step {
                lines.flush(&mut |line| output.take_line(line));
                return Ok((output, ending));
            }
            // The limit is on tests, not on compiling what comes before them.
            if output.is_in_a_run() {
                process.enforce(timeout, last_line);
            }
        }
    }

    /// `ignored` replaces the run's own choice about ignored tests.
    fn command(&self, ignored: Option<Ignored>, action: &str) -> Command {
        let selection = &self.job.run.args.selection;
        let mut args = vec![action.to_owned()];
        args.extend(ignored.unwrap_or(selection.ignored).flag().map(str::to_owned));
        // rustdoc splits arguments at spaces, so it gets one word of each filter. That only saves time:
        // the verdicts are filtered exactly.
        let terms =
            if selection.patterns.is_empty() { &selection.filters } else { &selection.patterns };
        let words =
            terms.iter().map(|it| it.text.split_whitespace().find(|word| !word.starts_with('-')));
        args.extend(
            words.collect::<Option<Vec<_>>>().unwrap_or_default().into_iter().map(str::to_owned),
        );
        let skips = selection
            .skips
            .iter()
            .filter(|it| !selection.is_exact && !it.contains(char::is_whitespace));
        args.extend(skips.map(|skip| format!("--skip={skip}")));

        let mut command = self.launcher.command(Log::in_dir(self.job.run.scratch).path());
        command.args(args.iter().flat_map(|arg| ["--test-args", arg]));
        command
    }
}

impl Output {
    fn is_in_a_run(&self) -> bool {
        self.runs.last().is_some_and(|run| run.totals.is_none())
    }

    fn take_line(&mut self, line: &[u8]) {
        self.text.push(line);
        if !self.is_in_a_run()
            && output::announcement(String::from_utf8_lossy(line).trim_end()).is_some()
        {
            self.runs.push(Transcript::default());
        }
        if let Some(run) = self.runs.last_mut().filter(|run| run.totals.is_none()) {
            run.line(line);
        }
    }
}
