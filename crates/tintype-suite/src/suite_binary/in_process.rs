//! Runs cases in the main process: for debuggers, and for nextest, which isolates them itself.

use std::fs::File;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, io, process, thread};

use tintype::harness;
use tintype_core::event::AssertionEvent;
use tintype_core::store;
use tintype_runner::pool::Queued;
use tintype_runner::report::Report;
use tintype_runner::result::{CaseResult, Status, WHOLE_SUITE};
use tintype_runner::{lock, policy};

use super::execute;
use crate::Suite;

/// Those of the running case. `None` once the last case has ended.
static EVENTS: Mutex<Option<Vec<AssertionEvent>>> = Mutex::new(Some(Vec::new()));

pub fn run(
    suite: &Suite<'_>,
    id: &Arc<str>,
    queue: Vec<Queued<'_>>,
    report: &Report,
) -> io::Result<()> {
    harness::collect_with(|event| {
        let mut events = lock(&EVENTS);
        match &mut *events {
            Some(events) => events.push(event),
            None if event.is_failure() => harness::fail_if_exiting(Some(
                "an assertion failed on another thread after its case had ended".to_owned(),
            )),
            None => {}
        }
    });
    let is_under_nextest = env::var_os("NEXTEST").is_some();
    for queued in queue.iter().take_while(|_| !report.refuses_to_start()) {
        let _turn = is_under_nextest.then(|| wait_for_turn(suite, queued)).transpose()?;
        // Someone at a breakpoint has no use for a time limit.
        let timeout = queued.policy.timeout.filter(|_| is_under_nextest);
        let mut case = attempt(suite, queued, timeout);
        while case.may_retry(queued.policy.retries) {
            case = attempt(suite, queued, timeout).after(case);
        }
        report.cases(id, [case]);
    }
    let mut late = CaseResult::new(WHOLE_SUITE.to_owned(), Status::Passed);
    lock(&EVENTS).take().into_iter().flatten().for_each(|event| late.add(event));
    report.cases(id, late.status.is_failure().then_some(late));
    Ok(())
}

fn attempt(suite: &Suite<'_>, queued: &Queued<'_>, timeout: Option<Duration>) -> CaseResult {
    let (name, started) = (queued.address.name, Instant::now());
    harness::fail_if_exiting(Some(format!(
        "the process exited during the case `{}`",
        name.escape_debug()
    )));
    let _watchdog = timeout.map(watchdog);
    let (status, message) = execute::case(suite, queued.address);
    harness::fail_if_exiting(None);
    let mut case = CaseResult::new(name.to_owned(), status);
    case.duration = Some(started.elapsed());
    case.messages.extend(message);
    lock(&EVENTS).replace(Vec::new()).into_iter().flatten().for_each(|event| case.add(event));
    case
}

/// Ends the process unless it is dropped in time.
fn watchdog(limit: Duration) -> mpsc::Sender<()> {
    let (alive, dropped) = mpsc::channel();
    thread::spawn(move || {
        // Waiting in short steps leaves out the time that the process is suspended.
        let step = limit.min(Duration::from_millis(100));
        let steps = limit.as_nanos().div_ceil(step.as_nanos().max(1));
        if (0..steps).all(|_| dropped.recv_timeout(step) == Err(RecvTimeoutError::Timeout)) {
            harness::fail_if_exiting(Some(policy::timed_out(limit)));
            process::exit(1);
        }
    });
    alive
}

/// nextest knows nothing of serial cases, so its processes keep out of each other's way with a lock.
fn wait_for_turn(suite: &Suite<'_>, queued: &Queued<'_>) -> io::Result<Option<File>> {
    if !suite.entries.iter().any(|entry| entry.policy.is_serial()) {
        return Ok(None);
    }
    let file = File::create(
        store::create_state_dir(harness::store(&suite.context).candidate_root())?
            .join("serial.lock"),
    )?;
    if queued.policy.is_serial() { file.lock() } else { file.lock_shared() }?;
    Ok(Some(file))
}
