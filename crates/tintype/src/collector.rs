//! Whether this process is a `tintype-suite` harness, which takes the events of its assertions itself.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use tintype_core::event::AssertionEvent;

/// Set by `suite!()`.
pub static IS_HARNESS: AtomicBool = AtomicBool::new(false);

/// Whether the harness's running case has called `skip`.
#[cfg(feature = "_harness")]
pub static HAS_SKIPPED: AtomicBool = AtomicBool::new(false);

/// Set by the harness before its first case.
pub static COLLECTOR: OnceLock<fn(AssertionEvent)> = OnceLock::new();
