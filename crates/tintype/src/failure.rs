//! Delivers a finding: to the runner that collects them, or else as a panic.

use std::ffi::c_int;
use std::io::{self, Write};
use std::sync::{Once, OnceLock};
use std::{panic, thread};

use crate::Context;
use crate::internal::finding::Finding;
use crate::internal::run::Run;
use crate::internal::{preview, text};

/// Set by the harness, which takes the findings of its process itself.
pub static COLLECTOR: OnceLock<fn(Finding)> = OnceLock::new();

pub fn report(context: &Context, finding: Finding) {
    if let Some(collect) = COLLECTOR.get() {
        return collect(finding);
    }
    if let Some(run) = Run::current()
        && run.log(context.case_name().unwrap_or_default(), &finding).is_ok()
    {
        return;
    }
    match finding {
        Finding::Used { .. } if Run::current().is_none() => {}
        // Left unlogged, a live snapshot would look unreferenced.
        Finding::Used { id } => {
            fail(context, format!("cannot tell `tintype test` that {id} is in use"))
        }
        Finding::Error { location, message } => fail(context, format!("{location}: {message}")),
        Finding::Mismatch(mismatch) => {
            fail(context, preview::mismatch(&context.home().store, &mismatch))
        }
    }
}

#[expect(clippy::print_stderr, reason = "only the printing macros are captured by libtest")]
fn fail(context: &Context, message: String) -> ! {
    let message = text::printable(&message).into_owned();
    eprintln!("\n{}", message.trim_end());
    if thread::current().id() != context.case().thread || context.case().name.is_none() {
        fail_process_at_exit();
    }
    // Unlike `panic!`, this skips the hook and its backtrace.
    panic::resume_unwind(Box::new(message))
}

/// Nobody may ever join this thread, and then its panic alone would leave the run green.
fn fail_process_at_exit() {
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }
    extern "C" fn exit_as_failed() {
        let _ = io::stderr()
            .write_all(b"error: a snapshot assertion failed outside its test's own thread\n");
        _exit(101);
    }
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        atexit(exit_as_failed);
    });
}
