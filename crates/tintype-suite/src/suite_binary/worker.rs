//! The worker's end: takes orders on standard input, and answers inside its output.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::Mutex;
use std::time::Instant;

use tintype::harness;
use tintype_core::event::AssertionEvent;
use tintype_core::fields;
use tintype_runner::pool::catalog::Address;
use tintype_runner::pool::channel::Sender;
use tintype_runner::pool::protocol::{BATCH_TIME, Order, Reply, VERSION};
use tintype_runner::{lock, process};

use super::{catalog, execute};
use crate::Suite;

struct Outbox {
    sender: Option<Sender>,
    unsent: String,
}

static OUTBOX: Mutex<Outbox> = Mutex::new(Outbox { sender: None, unsent: String::new() });

fn queue(reply: &Reply) {
    reply.push_to(&mut lock(&OUTBOX).unsent);
}

fn send(reply: &Reply) -> io::Result<()> {
    let Outbox { sender, unsent } = &mut *lock(&OUTBOX);
    reply.push_to(unsent);
    let sent = sender.as_mut().map_or(Ok(()), |sender| sender.send(unsent.as_bytes()));
    unsent.clear();
    sent
}

/// A failure goes out at once, so that a crash after it cannot lose it.
fn collect(event: AssertionEvent) {
    match event.is_failure() {
        // With the supervisor gone, nothing that follows matters.
        true => send(&Reply::Assertion(event)).unwrap_or_else(|_| std::process::exit(1)),
        false => queue(&Reply::Assertion(event)),
    }
}

pub fn serve(suite: &Suite<'_>, key: &str) -> io::Result<()> {
    let orders = BufReader::new(process::take_stdin()?);
    lock(&OUTBOX).sender = Some(Sender::new(process::take_stdout()?, key));
    process::become_worker();
    harness::collect_with(collect);
    io::stdout().flush()?;
    queue(&Reply::Hello { version: VERSION.to_owned() });
    // A server that `main` has started is no case's leftover.
    let watches_children = !process::has_children();
    for line in orders.lines() {
        match Order::decode(&fields::split(&line?)) {
            Some(Order::List) => list(suite)?,
            Some(Order::Run { cases, is_last }) => {
                if run_batch(suite, &cases, watches_children)? && is_last {
                    break;
                }
            }
            None => return Err(io::Error::other("the supervisor's order cannot be read")),
        }
    }
    Ok(())
}

fn list(suite: &Suite<'_>) -> io::Result<()> {
    let listed = catalog::unfinished(suite).map(|catalog| {
        for group in catalog.groups {
            queue(&Reply::Group { policy: group.policy, fixture_folder: group.fixture_folder });
            group.cases.into_iter().for_each(|case| queue(&Reply::Case(case)));
        }
    });
    send(&Reply::Listed(listed))
}

/// Returns whether it got through them all, and is fit for more.
fn run_batch(suite: &Suite<'_>, cases: &[Address<'_>], watches_children: bool) -> io::Result<bool> {
    let batch_started = Instant::now();
    send(&Reply::Started)?;
    for (position, &address) in cases.iter().enumerate() {
        let started = Instant::now();
        let (status, message) = execute::case(suite, address);
        message.into_iter().for_each(|message| queue(&Reply::Message(message)));
        send(&Reply::Done { status, duration: started.elapsed() })?;
        // A child that is left running would print into later cases' output.
        let retires = watches_children && process::has_children();
        // The clock is read after the verdict is sent. A supervisor that has waited longer than this
        // for a verdict can therefore give the rest of the batch away.
        if retires || (position + 1 < cases.len() && batch_started.elapsed() > BATCH_TIME) {
            return send(&Reply::Paused { retires }).map(|()| false);
        }
    }
    send(&Reply::Paused { retires: false }).map(|()| true)
}
