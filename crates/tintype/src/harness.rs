//! What `tintype-suite` needs to start a case and to hear from its assertions. Not a stable interface.

#![allow(missing_docs)]

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use tintype_core::event::AssertionEvent;
use tintype_core::store::Store;

use crate::case::Case;
use crate::cleanup::draft::Draft;
pub use crate::cleanup::wrapped_lines::{WrappedLine, note as note_wrapped_line};
#[cfg(feature = "dir")]
pub use crate::contents::{Item, cleaned as cleaned_contents, read as read_contents};
pub use crate::failure::{fail_if_exiting, report};
use crate::{Context, claims, collector, leak};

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
    crate::cleanup::wrapped_lines::forget_all();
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

/// The context for a case that runs in the temporary folder `dir`. Before any of its own filters, the folder's path
/// becomes `with`, and its name alone `name_with`.
pub fn in_temporary_dir(
    context: &Context,
    dir: &Path,
    with: &str,
    name_with: &'static str,
) -> Context {
    let name = dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let scrubbing = Context::of(context.case()).scrub_path(dir, with);
    context.changed(None, |options| {
        let mut first = scrubbing.options().cleanup.rewrites.clone();
        first.push(leak::keep(move |draft: &mut Draft<'_>, _: &mut _| {
            let found = draft.text.match_indices(&name);
            draft.replace(
                &found.map(|(at, _)| (at..at + name.len(), name_with.to_owned())).collect(),
            );
        }));
        options.cleanup.rewrites.splice(..0, first);
        Ok(())
    })
}

#[cfg(feature = "styles")]
pub fn keeps_styles(context: &Context) -> bool {
    context.options().cleanup.keeps_styles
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

/// Text for a report, after the context's clean-up.
pub fn reportable(context: &Context, text: &str) -> String {
    context.options().reportable(text)
}

pub fn accepts(context: &Context, expected: &[u8], actual: &[u8]) -> bool {
    context.options().cleanup.accepts(expected, actual)
}
