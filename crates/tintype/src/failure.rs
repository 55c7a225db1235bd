//! Delivers an event: to the runner that collects them, or else as a panic.

use std::ffi::c_int;
use std::io::{self, Write};
use std::panic;
use std::sync::{Mutex, Once, PoisonError};

use tintype_core::current_run::Run;
use tintype_core::event::AssertionEvent;
use tintype_core::{preview, text};

use crate::collector::COLLECTOR;
use crate::context::Context;

/// Returns only if a runner has taken the event, or it is no failure.
pub fn report(context: &Context, event: AssertionEvent) {
    report_with_diff(context, event, None);
}

/// `diff` spares reading a mismatch's two values back from the disk.
#[expect(clippy::print_stderr, reason = "only the printing macros are captured by libtest")]
pub fn report_with_diff(
    context: &Context,
    event: AssertionEvent,
    diff: Option<&dyn Fn() -> String>,
) {
    if let Some(collect) = COLLECTOR.get() {
        return collect(event);
    }
    if let Some(run) = Run::current()
        && (run.is_direct || !event.is_failure())
        && run.log(context.case_name().unwrap_or_default(), &event).is_ok()
    {
        return;
    }
    match event {
        AssertionEvent::Used { .. } if Run::current().is_none() => {}
        AssertionEvent::Skipped { reason } if Run::current().is_none() => {
            eprintln!("skipped: {}", text::printable(&reason))
        }
        // Left unlogged, these would have a live snapshot look unreferenced.
        AssertionEvent::Skipped { .. } => {
            fail(context, "cannot tell `tintype test` that the case is skipped".to_owned())
        }
        AssertionEvent::Used { id, .. } => {
            fail(context, format!("cannot tell `tintype test` that {id} is in use"))
        }
        AssertionEvent::Error { location, message }
        | AssertionEvent::UnreadableCases { location, message } => {
            fail(context, format!("{location}: {message}"))
        }
        AssertionEvent::Mismatch(mismatch) => {
            let store = &context.suite_location().store;
            fail(
                context,
                match diff {
                    Some(diff) => preview::mismatch_with(store, &mismatch, &diff()),
                    None => preview::mismatch(store, &mismatch),
                },
            )
        }
    }
}

#[expect(clippy::print_stderr, reason = "only the printing macros are captured by libtest")]
fn fail(context: &Context, message: String) -> ! {
    let message = text::printable(&message).into_owned();
    eprintln!("\n{}", message.trim_end());
    // The panic may be caught, or end a thread that nobody joins, and would then leave the run green. If the
    // test passes, libtest drops the message above. Most fail, so theirs is repeated only in short.
    let case = context.case();
    let is_own_thread = case.name.is_some() && std::thread::current().id() == case.thread;
    let reminder =
        if is_own_thread { message.lines().next().unwrap_or_default() } else { &message };
    set_exit_failure(
        &FAILED_ASSERTION,
        Some(format!("a snapshot assertion failed in this process: {reminder}")),
    );
    // Unlike `panic!`, this skips the hook and its backtrace.
    panic::resume_unwind(Box::new(message))
}

type ExitFailure = Mutex<Option<String>>;
static FAILED_ASSERTION: ExitFailure = Mutex::new(None);
static EARLY_EXIT: ExitFailure = Mutex::new(None);

/// Until called again with `None`, makes any exit of the process a failure with this reason.
#[cfg(feature = "_harness")]
pub fn fail_if_exiting(reason: Option<String>) {
    set_exit_failure(&EARLY_EXIT, reason);
}

fn set_exit_failure(failure: &ExitFailure, reason: Option<String>) {
    static REGISTER: Once = Once::new();
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }
    extern "C" fn on_exit() {
        for failure in [&EARLY_EXIT, &FAILED_ASSERTION] {
            if let Some(reason) = &*failure.lock().unwrap_or_else(PoisonError::into_inner) {
                let _ = writeln!(io::stderr(), "error: {}", reason.trim_end());
                _exit(101);
            }
        }
    }
    *failure.lock().unwrap_or_else(PoisonError::into_inner) = reason;
    REGISTER.call_once(|| _ = atexit(on_exit));
}
