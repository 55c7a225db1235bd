//! Runs one case in this process, and turns its panic or error into a verdict.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use tintype::harness;
use tintype_runner::pool::catalog::Address;
use tintype_runner::process::flush_c_streams;
use tintype_runner::result::{Cause, Message, Status};

use crate::Suite;
use crate::outcome::Failure;
use crate::suite::Start;

thread_local! {
    static LAST_PANIC: RefCell<Option<Message>> = const { RefCell::new(None) };
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// What its assertions found is not part of this.
pub fn case(suite: &Suite<'_>, address: Address<'_>) -> (Status, Option<Message>) {
    let entry = &suite.entries[address.group];
    let start = Start {
        suite: &suite.context,
        name: address.name,
        index: address.index,
        prepare: entry.prepare.as_deref(),
    };
    let said = |text: String| Some(Message { text, location: None });
    let result = match catch(|| entry.source.run(start)) {
        Ok(Ok(remark)) => Ok(remark),
        Ok(Err(failure)) => Err(said(failure.message)),
        // The rest of the message is in the output.
        Err(Message { text, location }) => Err(Some(Message {
            text: text.lines().next().unwrap_or_default().to_owned(),
            location,
        })),
    };
    let _ = io::stdout().flush();
    flush_c_streams();
    match (result, &entry.expected_failure) {
        (Err(message), _) if entry.source.is_todo() => (Status::Failed(Cause::Todo), message),
        // Its event makes it a skipped case.
        (Ok(_), _) if harness::has_skipped() => (Status::Passed, None),
        (Ok(remark), None) => (Status::Passed, remark.and_then(said)),
        (Err(message), None) => (Status::Failed(Cause::Test), message),
        (Ok(_), Some(reason)) => (
            Status::Failed(Cause::Test),
            said(format!("it passed, but is expected to fail: {reason}")),
        ),
        (Err(_), Some(reason)) => {
            (Status::Passed, said(format!("it failed as expected: {reason}")))
        }
    }
}

/// Turns a panic into a failure without printing it.
#[cfg_attr(not(feature = "property"), expect(dead_code))]
pub fn quietly(body: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    IS_QUIET.set(true);
    let result = catch(body);
    IS_QUIET.set(false);
    result.unwrap_or_else(|Message { text, location }| {
        Err(format!("{}: {text}", location.unwrap_or_default()).into())
    })
}

fn catch<T>(body: impl FnOnce() -> T) -> Result<T, Message> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let location =
                info.location().map(|at| format!("{}:{}", at.file().replace('\\', "/"), at.line()));
            let message = Message {
                text: info.payload_as_str().unwrap_or("it panicked").to_owned(),
                location,
            };
            let _ = LAST_PANIC.try_with(|last| last.replace(Some(message)));
            if !IS_QUIET.get() {
                print(info);
            }
        }));
    });
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    let last_panic = LAST_PANIC.take();
    result.map_err(|_| {
        last_panic.unwrap_or_else(|| Message { text: "it panicked".to_owned(), location: None })
    })
}
