//! Runs a binary of `#[test]` functions: together where possible, alone where needed.

mod alone;
pub mod output;
mod together;

use std::collections::VecDeque;
use std::io;
use std::process::Command;
use std::sync::Mutex;

use tintype::internal::finding::Finding;
use tintype_suite::runner::budget::Slots;
use tintype_suite::runner::lock;
use tintype_suite::runner::process::{Mode, Process, Step};
use tintype_suite::runner::result::{CaseResult, Cause, Message, Status, SuiteResult};
use tintype_suite::runner::selection::{Ignored, shuffle_key};

use self::output::Outcome;
pub use self::together::ownerless;
use super::findings::Log;
use super::job::Job;
use super::launcher::Launcher;
use super::lines::Lines;

/// Windows allows 32 KiB for a command line; elsewhere the limit is far higher.
const MAX_NAME_BYTES: usize = if cfg!(windows) { 24 << 10 } else { 128 << 10 };

pub struct Libtest<'a> {
    pub job: &'a Job<'a>,
    pub launcher: &'a Launcher<'a>,
}

/// A case that waits for a process of its own.
struct Queued {
    name: String,
    past: Past,
}

enum Past {
    None,
    /// It failed, and is being retried.
    Attempt(CaseResult),
    /// It was in a process that ended early. It may have been seen to fail, and have findings.
    CutShort {
        has_failed: bool,
        findings: Vec<Finding>,
    },
}

impl Libtest<'_> {
    pub fn run(&self, mut slots: Slots<'_>) -> io::Result<SuiteResult> {
        let (job, args) = (self.job, self.job.run.args);
        let mut result = SuiteResult::new(&job.suite.id);
        let mut queue = Vec::new();
        let isolates = args.isolate || args.shuffle || args.fail_fast;
        if job.takes_every_case() && !isolates && !job.policies.vary_by_case() {
            self.run_together(None, &mut slots, &mut queue, &mut result)?;
        } else {
            let mut names = self.list()?;
            let listed_count = names.len();
            names.retain(|name| job.admits(name));
            if let Some(seed) = args.seed.filter(|_| args.shuffle) {
                names.sort_by_cached_key(|name| shuffle_key(seed, name));
            }
            let shared_policy = job.policies.of(None);
            let (alone, shared): (Vec<_>, Vec<_>) = names
                .into_iter()
                .partition(|name| isolates || job.policies.of(Some(name)) != shared_policy);
            queue.extend(alone.into_iter().map(|name| Queued { name, past: Past::None }));
            if shared.len() == listed_count {
                self.run_together(None, &mut slots, &mut queue, &mut result)?;
            } else {
                for batch in batches(&shared) {
                    self.run_together(Some(batch), &mut slots, &mut queue, &mut result)?;
                }
            }
        }

        let (serial, parallel): (Vec<_>, Vec<_>) =
            queue.into_iter().partition(|it| job.policies.of(Some(&it.name)).is_serial());
        self.run_queue(parallel, slots, job.concurrency(self.launcher))?;
        if !serial.is_empty() {
            self.run_queue(serial, job.run.budget.take_all(), 1)?;
        }
        Ok(result)
    }

    fn run_queue(&self, queue: Vec<Queued>, slots: Slots<'_>, limit: usize) -> io::Result<()> {
        let queue = Mutex::new(VecDeque::from(queue));
        let (report, error) = (self.job.run.report, Mutex::new(Ok(())));
        slots.spread(limit, &|recruit| {
            let recruit_if_needed = || {
                if !lock(&queue).is_empty() {
                    recruit();
                }
            };
            while let Some(queued) =
                { lock(&queue).pop_front() }.filter(|_| !report.refuses_to_start())
            {
                recruit_if_needed();
                match self.run_with_retries(queued, &recruit_if_needed) {
                    Ok(case) => report.cases(&self.job.suite.id, [case]),
                    Err(cause) => *lock(&error) = Err(cause),
                }
            }
        });
        std::mem::replace(&mut *lock(&error), Ok(()))
    }

    fn command(&self, log: &Log) -> Command {
        let mut command = self.launcher.command(log.path());
        match self.job.run.args.selection.ignored {
            Ignored::Skip => &mut command,
            Ignored::Only => command.arg("--ignored"),
            Ignored::Include => command.arg("--include-ignored"),
        };
        command
    }

    /// The cases that a run without filters would report.
    pub fn list(&self) -> io::Result<Vec<String>> {
        self.list_with(self.command(&Log::in_dir(self.job.run.scratch)))
    }

    fn list_ignored(&self) -> io::Result<Vec<String>> {
        if self.job.run.args.selection.ignored != Ignored::Skip {
            return Ok(Vec::new());
        }
        let mut command = self.launcher.command(Log::in_dir(self.job.run.scratch).path());
        command.arg("--ignored");
        self.list_with(command)
    }

    fn list_with(&self, mut command: Command) -> io::Result<Vec<String>> {
        command.args(["--list", "--format=terse"]);
        let (mut process, started) =
            (Process::spawn(command, Mode::Merged)?.gathering(), std::time::Instant::now());
        let (mut lines, mut names, mut other) = (Lines::default(), Vec::new(), String::new());
        let mut on_line = |line: &[u8]| match listed_name(&String::from_utf8_lossy(line)) {
            Some(name) => names.push(name.to_owned()),
            None => other = String::from_utf8_lossy(line).into_owned(),
        };
        loop {
            match process.step(&mut |bytes| lines.push(bytes, &mut on_line))? {
                Step::Running => process.enforce(self.job.policies.of(None).timeout, started),
                Step::Ended(ending) if ending.is_success() => return Ok(names),
                Step::Ended(ending) => {
                    return Err(io::Error::other(format!(
                        "its cases cannot be listed: {}\n{other}",
                        ending.cut_short().1
                    )));
                }
            }
        }
    }
}

/// The name in a line of `--list`.
pub fn listed_name(line: &str) -> Option<&str> {
    let line = line.trim_end();
    line.strip_suffix(": test").or_else(|| line.strip_suffix(": benchmark"))
}

/// A case as libtest judged it, before its assertions' findings are added.
pub fn case_result(name: String, outcome: Outcome, output: String) -> CaseResult {
    let mut case = CaseResult::new(name, Status::Passed);
    match outcome {
        Outcome::Passed => {}
        Outcome::Ignored(reason) => {
            case.status = Status::Skipped;
            reason.into_iter().for_each(|reason| case.say(reason));
        }
        Outcome::Failed => {
            case.status = Status::Failed(Cause::Test);
            let panic = output::last_panic(&output);
            case.messages.extend(panic.map(|(text, at)| Message {
                text: text.to_owned(),
                location: Some(at.to_owned()),
            }));
        }
    }
    case.output = output;
    case
}

/// Runs of names that each fit on a command line.
fn batches(names: &[String]) -> impl Iterator<Item = &[String]> {
    let mut length = 0;
    names.chunk_by(move |name, _| {
        length += name.len() + 16;
        length %= MAX_NAME_BYTES;
        length >= name.len() + 16
    })
}
