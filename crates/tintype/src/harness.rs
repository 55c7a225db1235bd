//! What `tintype-suite` needs to start a case and to hear from its assertions. Not a stable interface.

#![allow(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use tintype_core::event::AssertionEvent;
use tintype_core::store::Store;

use crate::case::Case;
pub use crate::failure::{fail_if_exiting, report};
pub use crate::wrapped_lines::{WrappedLine, note as note_wrapped_line};
use crate::{Context, claims, collector};

/// From now on, assertions in this process hand their events to `collect` and do not panic.
pub fn collect_with(collect: fn(AssertionEvent)) {
    let _ = collector::COLLECTOR.set(collect);
}

/// The context of a suite's `main`. `context` is a call of `context!()` in the suite's own crate.
pub fn suite_context(context: fn() -> Context) -> Context {
    collector::IS_HARNESS.store(true, Relaxed);
    context()
}

pub fn store(suite: &Context) -> &'static Store {
    &suite.suite_location().store
}

pub fn package_dir(suite: &Context) -> &'static Path {
    &suite.suite_location().package_dir
}

/// A case of the suite whose context is `suite`. `snapshot` is the id of its unnamed snapshot.
pub fn enter_case(
    suite: &Context,
    name: String,
    index: Option<usize>,
    fixture: Option<PathBuf>,
    snapshot: Option<String>,
) -> Context {
    claims::forget_all();
    collector::HAS_SKIPPED.store(false, Relaxed);
    crate::wrapped_lines::forget_all();
    let (site, thread) = (suite.case().site, thread::current().id());
    Context::of(Case { site, name: Some(name), index, fixture, snapshot, thread }.enter())
}

/// Whether the running case has called [`Context::skip`].
pub fn has_skipped() -> bool {
    collector::HAS_SKIPPED.load(Relaxed)
}

pub fn is_variant(context: &Context) -> bool {
    !context.options().variants.is_empty()
}

/// The same case with none of the context's choices.
pub fn plain(context: &Context) -> Context {
    Context::of(context.case())
}

/// The bytes after the context's filters.
#[track_caller]
pub fn cleaned(context: &Context, bytes: &[u8]) -> Vec<u8> {
    let options = context.options();
    let cleaned = options.cleanup.rewritten_bytes(bytes, &mut Default::default());
    if let Err(cause) = options.check().and(options.cleanup.check_nothing_to_redact(&cleaned)) {
        panic!("{cause}");
    }
    cleaned.into_owned()
}

/// A terminal's frames with rows joined wherever the context's filters match across the screen's edge.
pub fn mended(context: &Context, frames: &str) -> String {
    context.options().cleanup.mended(frames).into_owned()
}

/// Text for a report, after the context's clean-up.
pub fn reportable(context: &Context, text: &str) -> String {
    context.options().reportable(text)
}

pub fn accepts(context: &Context, expected: &[u8], actual: &[u8]) -> bool {
    context.options().cleanup.accepts(expected, actual)
}
