//! Runs suites side by side within the budget, slowest first.

use std::ffi::OsString;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{io, iter, panic, thread};

use tintype::internal::store::Store;
use tintype_suite::runner::budget::Slots;
use tintype_suite::runner::result::{Cause, SuiteResult};
use tintype_suite::runner::{interrupt, lock};

use super::doctests::Doctests;
use super::history::History;
use super::job::Job;
use super::launcher::Launcher;
use super::libtest::Libtest;
use super::libtest::output::Dialect;
use super::{exit_status, harness};
use crate::discovery::settings::CommandSuite;

/// How long free slots may idle while a suite waits for its full share.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Task<'a> {
    pub job: &'a Job<'a>,
    pub way: Way<'a>,
}

pub enum Way<'a> {
    Libtest(Launcher<'a>),
    Harness(Launcher<'a>),
    Doctests(Launcher<'a>),
    /// It links libtest-mimic. Should it list no cases after all, it is run as a foreign one.
    Mimic(Launcher<'a>, &'a [OsString]),
    /// Any other `harness = false` target, with the arguments that Cargo would pass to it.
    Foreign(Launcher<'a>, &'a [OsString]),
    Command(&'a CommandSuite, &'a Store),
}

/// Returns the seconds of work in each suite that ran whole.
pub fn run_all<'a>(mut tasks: Vec<Task<'a>>, history: &History) -> Vec<(&'a str, f64)> {
    let seconds_of =
        |task: &Task<'_>| history.of(&task.job.suite.id).and_then(|entry| entry.seconds);
    // A suite that has never run may be the slowest of all.
    tasks.sort_by(|a, b| {
        seconds_of(b).unwrap_or(f64::MAX).total_cmp(&seconds_of(a).unwrap_or(f64::MAX))
    });
    let Some(run) = tasks.first().map(|task| task.job.run) else { return Vec::new() };
    let queue = Mutex::new((tasks.iter(), tasks.iter().filter_map(seconds_of).sum::<f64>()));
    // The queue stays locked during the wait, so that suites start in its order.
    let next = || {
        let (waiting, seconds_left) = &mut *lock(&queue);
        let task = waiting.next()?;
        let slots = task.wait_for_slots(seconds_of(task), *seconds_left);
        *seconds_left -= seconds_of(task).unwrap_or(0.0);
        let is_starting = !run.report.refuses_to_start();
        run.budget.set_queued(if is_starting { waiting.len() } else { 0 });
        is_starting.then_some((task, slots))
    };
    // A thread goes from one suite to the next itself: handing over to another costs a tenth of a small suite.
    let lane = || {
        Vec::from_iter(iter::from_fn(next).filter_map(|(task, slots)| task.run_and_report(slots)))
    };
    thread::scope(|scope| {
        let lanes =
            Vec::from_iter((0..run.budget.total().min(tasks.len())).map(|_| scope.spawn(lane)));
        lanes
            .into_iter()
            .flat_map(|lane| lane.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
            .collect()
    })
}

impl<'a> Task<'a> {
    /// libtest's threads are fixed at its start, so a suite gets its share of the work that is left.
    /// With no cost to go by it gets what Cargo would give it, and hands back what it cannot use.
    fn wait_for_slots(&self, seconds: Option<f64>, seconds_left: f64) -> Slots<'a> {
        let budget = self.job.run.budget;
        if self.job.policies.of(None).is_serial() {
            return budget.take_all();
        }
        let (Way::Libtest(launcher) | Way::Mimic(launcher, _) | Way::Doctests(launcher)) =
            &self.way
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
        Ok(match &self.way {
            Way::Libtest(launcher) => {
                Some(Libtest { job, launcher, dialect: Dialect::Libtest }.list()?)
            }
            Way::Mimic(launcher, _) => Libtest { job, launcher, dialect: Dialect::Mimic }
                .list()
                .ok()
                .filter(|names| !names.is_empty()),
            Way::Doctests(launcher) => Some(Doctests { job, launcher }.list()?),
            Way::Harness(launcher) => harness::list(job, launcher)?,
            Way::Foreign(..) | Way::Command(..) => None,
        })
    }

    /// Returns its id and its seconds of work, if it ran whole.
    fn run_and_report(&self, slots: Slots<'_>) -> Option<(&'a str, f64)> {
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
        match &self.way {
            Way::Libtest(launcher) => {
                Libtest { job, launcher, dialect: Dialect::Libtest }.run(None, slots)
            }
            Way::Mimic(launcher, args) => match self.list()? {
                Some(names) => {
                    Libtest { job, launcher, dialect: Dialect::Mimic }.run(Some(names), slots)
                }
                None => exit_status::run_binary(job, launcher, args),
            },
            Way::Doctests(launcher) => Doctests { job, launcher }.run(slots),
            Way::Harness(launcher) => harness::run(job, launcher, slots),
            Way::Foreign(launcher, args) => exit_status::run_binary(job, launcher, args),
            Way::Command(settings, store) => exit_status::run_command(job, settings, store),
        }
    }
}
