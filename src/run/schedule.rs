//! Runs suites side by side within the budget, slowest first.

use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{io, iter, panic, thread};

use tintype::internal::store::Store;
use tintype_suite::runner::budget::Slots;
use tintype_suite::runner::result::{Cause, SuiteResult};
use tintype_suite::runner::{interrupt, lock};

use super::history::History;
use super::job::Job;
use super::launcher::Launcher;
use super::libtest::Libtest;
use super::{harness, opaque};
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
    Foreign(Launcher<'a>),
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
        let Way::Libtest(launcher) = &self.way else { return budget.take(1, Duration::ZERO) };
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
            Way::Libtest(launcher) => Some(Libtest { job, launcher }.list()?),
            Way::Harness(launcher) => harness::list(job, launcher)?,
            Way::Foreign(_) | Way::Command(..) => None,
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
            Way::Libtest(launcher) => Libtest { job, launcher }.run(slots),
            Way::Harness(launcher) => harness::run(job, launcher, slots),
            Way::Foreign(launcher) => opaque::run(job, &|log| launcher.command(log.path())),
            Way::Command(settings, store) => {
                opaque::run(job, &|_| opaque::command(settings, store))
            }
        }
    }
}
