//! One built suite, and the way to list and to run each kind.

use std::ffi::OsString;
use std::io;
use std::time::{Duration, Instant};

use tintype_core::store::Store;
use tintype_runner::budget::Slots;
use tintype_runner::interrupt;
use tintype_runner::result::{Cause, SuiteResult};

use super::doctests::Doctests;
use super::job::Job;
use super::launcher::Launcher;
use super::libtest::Libtest;
use super::libtest::output::Dialect;
use super::{exit_status, harness};
use crate::discovery::settings::CommandSuite;

pub struct Task<'a> {
    pub job: &'a Job<'a>,
    pub kind: SuiteKind<'a>,
}

pub enum SuiteKind<'a> {
    Libtest(Launcher<'a>),
    Harness(Launcher<'a>),
    Doctests(Launcher<'a>),
    /// It links libtest-mimic. Should it list no cases after all, it is run as a foreign one.
    Mimic(Launcher<'a>, &'a [OsString]),
    /// Any other `harness = false` target, with the arguments that Cargo would pass to it.
    Foreign(Launcher<'a>, &'a [OsString]),
    Command(&'a CommandSuite, &'a Store),
}

impl<'a> Task<'a> {
    /// libtest's threads are fixed at its start, so a suite gets its share of the work that is left.
    /// With no cost to go by it gets what Cargo would give it, and hands back what it cannot use.
    pub fn wait_for_slots(&self, seconds: Option<f64>, seconds_left: f64) -> Slots<'a> {
        let budget = self.job.run.budget;
        if self.job.policies.of(None).is_serial() {
            return budget.take_all();
        }
        let (SuiteKind::Libtest(launcher)
        | SuiteKind::Mimic(launcher, _)
        | SuiteKind::Doctests(launcher)) = &self.kind
        else {
            return budget.take(1, Duration::ZERO);
        };
        let most = budget.total().min(self.job.concurrency(launcher));
        let Some(seconds) = seconds else { return budget.take(most, PATIENCE) };
        let share = (budget.total() as f64 * seconds / seconds_left).ceil() as usize;
        budget.take(
            share.clamp(1, most),
            Duration::try_from_secs_f64(seconds / 8.0).unwrap_or(PATIENCE),
        )
    }

    /// The names of its cases; `None` for a suite that has no cases.
    pub fn list(&self) -> io::Result<Option<Vec<String>>> {
        let job = self.job;
        Ok(match &self.kind {
            SuiteKind::Libtest(launcher) => {
                Some(Libtest { job, launcher, dialect: Dialect::Libtest }.list()?)
            }
            SuiteKind::Mimic(launcher, _) => Libtest { job, launcher, dialect: Dialect::Mimic }
                .list()
                .ok()
                .filter(|names| !names.is_empty()),
            SuiteKind::Doctests(launcher) => Some(Doctests { job, launcher }.list()?),
            SuiteKind::Harness(launcher) => harness::list(job, launcher)?,
            SuiteKind::Foreign(..) | SuiteKind::Command(..) => None,
        })
    }

    /// Returns its id and its seconds of work, if it ran whole.
    pub fn run_and_report(&self, slots: Slots<'_>) -> Option<(&'a str, f64)> {
        let (id, started, held) = (&self.job.suite.id, Instant::now(), slots.count());
        let result = self.run(slots).unwrap_or_else(|error| {
            let cause = if interrupt::is_requested() { Cause::Interrupted } else { Cause::Crash };
            SuiteResult::failed(id, cause, error.to_string())
        });
        let duration = started.elapsed();
        self.job.run.report.suite(SuiteResult { duration, ..result });
        self.job.takes_every_case().then_some((id, duration.as_secs_f64() * held as f64))
    }

    fn run(&self, slots: Slots<'_>) -> io::Result<SuiteResult> {
        let job = self.job;
        match &self.kind {
            SuiteKind::Libtest(launcher) => {
                Libtest { job, launcher, dialect: Dialect::Libtest }.run(None, slots)
            }
            SuiteKind::Mimic(launcher, args) => match self.list()? {
                Some(names) => {
                    Libtest { job, launcher, dialect: Dialect::Mimic }.run(Some(names), slots)
                }
                None => exit_status::run_binary(job, launcher, args),
            },
            SuiteKind::Doctests(launcher) => Doctests { job, launcher }.run(slots),
            SuiteKind::Harness(launcher) => harness::run(job, launcher, slots),
            SuiteKind::Foreign(launcher, args) => exit_status::run_binary(job, launcher, args),
            SuiteKind::Command(settings, store) => exit_status::run_command(job, settings, store),
        }
    }
}

/// How long free slots may idle while a suite waits for its full share.
const PATIENCE: Duration = Duration::from_millis(100);
