//! Runs suites side by side within the budget, slowest first.

use std::sync::Mutex;
use std::{iter, panic, thread};

use tintype_runner::lock;

use super::history::History;
use super::suites::task::Task;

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
    // Each thread takes suites from the queue until it is empty.
    let work = || {
        Vec::from_iter(iter::from_fn(next).filter_map(|(task, slots)| task.run_and_report(slots)))
    };
    thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..run.budget.total().min(tasks.len())).map(|_| scope.spawn(work)));
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
            .collect()
    })
}
