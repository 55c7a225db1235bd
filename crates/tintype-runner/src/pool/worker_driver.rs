//! Feeds one worker after another with batches of cases, until the queue is empty.

use std::collections::VecDeque;
use std::time::{Duration, Instant};
use std::{io, mem};

use tintype_core::event::AssertionEvent;

use super::protocol::{BATCH_TIME, Order, Reply};
use super::queue::{Queued, Shared};
use super::worker::{Event, Worker};
use crate::lock;
use crate::process::Stop;
use crate::result::{CaseResult, Cause, Status};

const MAX_BATCH: usize = 256;
/// An order must fit in a pipe, or sending it could wait on a worker that is waiting to be read.
const MAX_ORDER_BYTES: usize = if cfg!(target_os = "linux") { 32 << 10 } else { 2 << 10 };
/// With this many cases left in a batch, results are read every `GATHER_TIME` and not one by one.
const GATHER_FROM: usize = 32;
const GATHER_TIME: Duration = Duration::from_millis(2);

pub struct WorkerDriver<'a, 'p> {
    pub shared: &'a Shared<'a, 'p>,
    pub worker: Option<Worker<'p>>,
    pub recruit: &'a dyn Fn(),
}

/// The cases that a worker has been given and has not finished.
struct Batch<'p> {
    cases: VecDeque<Queued<'p>>,
    /// When the first of them started; `None` until the worker says that it has.
    since: Option<Instant>,
    sent: Instant,
    /// What the first of them has reported so far.
    partial: CaseResult,
    events: Vec<AssertionEvent>,
    finished: Vec<CaseResult>,
    times_named: u32,
}

enum End {
    Ready,
    Exiting,
    /// It is dead, or is to be killed with whatever it has left running.
    Spent,
}

impl<'p> WorkerDriver<'_, 'p> {
    pub fn run(mut self) -> io::Result<()> {
        while let Some((cases, is_last)) = self.take_batch() {
            // A retry must not meet whatever the failure left behind.
            if cases[0].earlier.is_some()
                && self.worker.as_ref().is_some_and(|worker| worker.has_run)
            {
                self.dismiss()?;
            }
            let mut worker = self.worker.take().map_or_else(|| self.shared.pool.spawn(), Ok)?;
            worker.order(&Order::Run {
                cases: cases.iter().map(|case| case.address).collect(),
                is_last,
            });
            worker.has_run = true;
            let mut batch = Batch::new(cases);
            let end = self.follow(&mut worker, &mut batch, is_last);
            self.report(&mut batch);
            self.hand_back(batch.cases);
            match end? {
                End::Spent => {}
                End::Ready => self.worker = Some(worker),
                End::Exiting => {
                    self.worker = Some(worker);
                    self.dismiss()?;
                }
            }
        }
        self.dismiss()
    }

    fn take_batch(&self) -> Option<(VecDeque<Queued<'p>>, bool)> {
        let (pool, is_crowded) = (self.shared.pool, lock(&self.shared.queue).len() > 1);
        if is_crowded {
            (self.recruit)();
        }
        let mut queue = lock(&self.shared.queue);
        if queue.is_empty() || pool.report.refuses_to_start() {
            return None;
        }
        let share = if pool.args.isolate || pool.args.fail_fast {
            1
        } else {
            queue.len().div_ceil(self.shared.sharers())
        };
        let mut bytes = 0;
        let fits = |case: &&Queued<'_>| {
            bytes += case.address.name.len() + 16;
            bytes < MAX_ORDER_BYTES && case.earlier.is_none()
        };
        let length = queue.iter().take(share.min(MAX_BATCH)).take_while(fits).count().max(1);
        let cases = queue.drain(..length).collect();
        Some((cases, pool.args.isolate || queue.is_empty()))
    }

    fn follow(
        &self,
        worker: &mut Worker<'_>,
        batch: &mut Batch<'p>,
        is_last: bool,
    ) -> io::Result<End> {
        let pool = self.shared.pool;
        loop {
            match worker.next_event()? {
                Event::Reply(Reply::Started, _) => batch.since = Some(Instant::now()),
                Event::Reply(Reply::Assertion(event), _) => batch.events.push(event),
                Event::Reply(Reply::Message(message), _) => batch.partial.messages.push(message),
                Event::Reply(Reply::Done { status, duration }, output) => {
                    self.finish_case(batch, status, duration, output)
                }
                Event::Reply(Reply::Paused { retires: true }, _) => return Ok(End::Spent),
                Event::Reply(Reply::Paused { retires: false }, _) => {
                    return Ok(if is_last && batch.cases.is_empty() {
                        End::Exiting
                    } else {
                        End::Ready
                    });
                }
                Event::Reply(..) => {}
                Event::Ended(ending, output) => {
                    let (cause, reason) = ending.cut_short();
                    match batch.since {
                        Some(since) if !batch.cases.is_empty() => {
                            batch.partial.say(reason);
                            self.finish_case(batch, Status::Failed(cause), since.elapsed(), output);
                        }
                        _ if ending.stop == Some(Stop::Interrupt) => {}
                        _ => self.shared.fail(cause, format!("outside any case, {reason}"), output),
                    }
                    return Ok(End::Spent);
                }
                event @ (Event::Quiet | Event::Drained) => {
                    self.report(batch);
                    let Some(current) = batch.cases.front() else { continue };
                    let gathers =
                        batch.cases.len() >= GATHER_FROM || (is_last && batch.cases.len() > 1);
                    worker.process.set_gathering(if gathers {
                        GATHER_TIME
                    } else {
                        Duration::ZERO
                    });
                    let Some(since) = batch.since else {
                        worker.process.enforce(pool.policies.of(None).timeout, batch.sent);
                        continue;
                    };
                    worker.process.enforce(current.policy.timeout, since);
                    pool.report.note_if_slow(
                        pool.suite,
                        current.address.name,
                        since.elapsed(),
                        &mut batch.times_named,
                    );
                    // The worker is now sure to pause after this case, so others can have the rest.
                    if matches!(event, Event::Quiet) && since.elapsed() > 3 * BATCH_TIME {
                        self.hand_back(batch.cases.split_off(1));
                    }
                    if !lock(&self.shared.queue).is_empty() {
                        (self.recruit)();
                    }
                }
            }
        }
    }

    fn finish_case(
        &self,
        batch: &mut Batch<'p>,
        status: Status,
        duration: Duration,
        output: String,
    ) {
        let Some(Queued { address, policy, earlier }) = batch.cases.pop_front() else { return };
        let mut case =
            mem::replace(&mut batch.partial, CaseResult::new(String::new(), Status::Passed));
        (case.name, case.status, case.duration, case.output) =
            (address.name.to_owned(), status, Some(duration), output);
        batch.events.drain(..).for_each(|event| case.add(event));
        (batch.since, batch.times_named) = (Some(Instant::now()), 0);
        if let Some(earlier) = earlier {
            case = case.after(*earlier);
        }
        let Some(case) = (self.shared.pool.intercept)(case) else { return };
        if case.may_retry(policy.retries) && !self.shared.pool.report.is_stopping() {
            lock(&self.shared.queue).push_front(Queued {
                address,
                policy,
                earlier: Some(Box::new(case)),
            });
        } else {
            batch.finished.push(case);
        }
    }

    fn report(&self, batch: &mut Batch<'_>) {
        if !batch.finished.is_empty() {
            self.shared.pool.report.advance(batch.finished.len());
            self.shared.pool.report.cases(self.shared.pool.suite, batch.finished.drain(..));
        }
    }

    fn hand_back(&self, cases: VecDeque<Queued<'p>>) {
        // A worker that dies before any case would do so again and again.
        if !cases.is_empty() && !self.shared.has_failed() {
            let mut queue = lock(&self.shared.queue);
            cases.into_iter().rev().for_each(|case| queue.push_front(case));
        }
    }

    fn dismiss(&mut self) -> io::Result<()> {
        if let Some((complaint, output)) =
            self.worker.take().map(Worker::dismiss).transpose()?.flatten()
        {
            self.shared.fail(Cause::Crash, complaint, output);
        }
        Ok(())
    }
}

impl<'p> Batch<'p> {
    fn new(cases: VecDeque<Queued<'p>>) -> Batch<'p> {
        let partial = CaseResult::new(String::new(), Status::Passed);
        Batch {
            cases,
            since: None,
            sent: Instant::now(),
            partial,
            events: Vec::new(),
            finished: Vec::new(),
            times_named: 0,
        }
    }
}
