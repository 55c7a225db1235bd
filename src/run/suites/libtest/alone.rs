//! One case in a process of its own, where everything that happens is that case's doing.

use std::io;
use std::time::Instant;

use tintype_runner::process::Process;
use tintype_runner::result::{CaseResult, Cause, Status};

use super::output::{self, Outcome};
use super::suite::{Libtest, Past, Queued, case_result};
use crate::run::suites::events::{self, Log};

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
            Past::CutShort { has_failed, events } => {
                self.job.run.report.advance(usize::from(!has_failed));
                if has_failed && case.status == Status::Passed {
                    case.fail(
                        Cause::Test,
                        "it failed in the shared process, whose output is lost, and passed alone",
                    );
                }
                events.into_iter().for_each(|event| case.add(event));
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
        // Output that libtest captured would die with a crash, so it captures none.
        let (mut command, args) = (self.launcher.command(log.path()), self.job.args_for_one(name));
        command.args(&args);
        let (started, mut times_named) = (Instant::now(), 0);
        let timeout = self.job.policies.of(Some(name)).timeout;
        let (ending, text) = Process::spawn(command)?.finish(timeout, &mut |bytes| {
            if run.args.nocapture {
                run.report.echo(bytes);
            }
            run.report.note_if_slow(&self.job.suite.id, name, started.elapsed(), &mut times_named);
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
        let mut events = log.collect()?;
        events.remove(name).into_iter().flatten().for_each(|event| case.add(event));
        // No other case ran, so the other threads' events are this one's too.
        events::outside_cases(events, self.launcher.store)?
            .into_iter()
            .for_each(|it| case.absorb(it));
        if self.job.inspect(&mut case, Some(self.launcher)) {
            self.job.gather(&mut case, self.launcher, &args)?;
        }
        Ok(case)
    }
}

/// The test's own output and its outcome, if libtest got to its end.
fn split_verdict(text: &str, name: &str) -> Option<(String, Outcome)> {
    let totals = output::totals(text[text.rfind("test result: ")?..].lines().next()?)?;
    let is_ours = |start: &usize| {
        text[*start..].lines().next().and_then(output::started).is_some_and(|line| line.0 == name)
    };
    let start = text.rmatch_indices("test ").map(|found| found.0).find(is_ours)?;
    let (own, framing) = text.split_at(start);
    // libtest-mimic allows namesakes, which then run as one.
    let outcome = match (totals.passed, totals.failed, totals.ignored) {
        (_, 1.., _) => Outcome::Failed,
        (1.., 0, _) => Outcome::Passed,
        (0, 0, 1..) => {
            output::progress(framing.lines().next()?).map_or(Outcome::Ignored(None), |line| line.1)
        }
        (0, 0, 0) => return None,
    };
    // The harness's own complaint, such as that a `#[should_panic]` test did not panic.
    let complaint = framing.lines().skip_while(|line| !line.starts_with("---- ")).skip(1);
    let notes = complaint.take_while(|line| *line != "failures:").filter(|line| !line.is_empty());
    Some((notes.fold(own.to_owned(), |output, note| output + note + "\n"), outcome))
}
