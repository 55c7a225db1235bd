//! Delivers a finding: to the runner that collects them, or else as a panic.

use std::ffi::c_int;
use std::io::{self, Write};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::{panic, thread};

use crate::Context;
use crate::internal::finding::Finding;
use crate::internal::run::Run;
use crate::internal::{preview, text};

/// Set by the harness, which takes the findings of its process itself.
pub static COLLECTOR: OnceLock<fn(Finding)> = OnceLock::new();

/// Returns only if a runner has taken the finding, or it is no failure.
pub fn report(context: &Context, finding: Finding) {
    if let Some(collect) = COLLECTOR.get() {
        return collect(finding);
    }
    if let Some(run) = Run::current()
        && (run.is_direct || !finding.is_failure())
        && run.log(context.case_name().unwrap_or_default(), &finding).is_ok()
    {
        return;
    }
    match finding {
        Finding::Satisfied { .. } | Finding::Silent { .. } => {}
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
        // Nobody may ever join this thread, and then its panic alone would leave the run green.
        fail_at_exit(Some(format!("an assertion failed outside its test's own thread\n{message}")));
    }
    // Unlike `panic!`, this skips the hook and its backtrace.
    panic::resume_unwind(Box::new(message))
}

/// Until called again with `None`, makes any exit of the process a failure with this reason.
pub fn fail_at_exit(reason: Option<String>) {
    static REASON: Mutex<Option<String>> = Mutex::new(None);
    static REGISTER: Once = Once::new();
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }
    extern "C" fn on_exit() {
        if let Some(reason) = &*REASON.lock().unwrap_or_else(PoisonError::into_inner) {
            let _ = writeln!(io::stderr(), "error: {}", reason.trim_end());
            _exit(101);
        }
    }
    *REASON.lock().unwrap_or_else(PoisonError::into_inner) = reason;
    REGISTER.call_once(|| _ = atexit(on_exit));
}
