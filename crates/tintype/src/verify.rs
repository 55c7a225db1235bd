//! Compares a rendered value with what is expected, and proposes a candidate when they differ.

use std::panic::Location;

use tintype_core::event::{AssertionEvent, Target};
use tintype_core::fingerprint::Fingerprint;
use tintype_core::preview;
use tintype_core::store::{self, MAX_SNAPSHOT_BYTES};

use crate::case::line_of;
use crate::cleanup::numbers::Numbers;
use crate::context::Context;
use crate::error::Error;
use crate::expect::Inline;
use crate::slot::{Proposal, Slot};
use crate::{failure, inline};

#[derive(Clone, Copy)]
pub enum Rendered<'a> {
    Text(&'a str),
    /// Text whose final newline was added by its format.
    Document(&'a str),
    Bytes(&'a [u8]),
}

pub enum Judgement {
    Match,
    /// With what the reviewer should know besides the diff, if anything.
    Mismatch(String),
}

/// For a format without redactions. `inline` replaces the context's own place.
#[track_caller]
pub fn verify(context: &Context, inline: Option<Inline>, rendered: Rendered<'_>) {
    report(context, compare(context, inline, rendered, None));
}

/// An error fails the assertion, and leaves nothing to review.
#[track_caller]
pub fn report(context: &Context, outcome: Result<(), Error>) {
    if let Err(error) = outcome {
        let message = error.to_string();
        failure::report(
            context,
            AssertionEvent::Error { location: line_of(Location::caller()), message },
        );
    }
}

/// `redacted` holds the numbers that the redactions gave out, if the format could apply them.
#[track_caller]
pub fn compare(
    context: &Context,
    inline: Option<Inline>,
    rendered: Rendered<'_>,
    redacted: Option<Numbers>,
) -> Result<(), Error> {
    let cleanup = &context.options().cleanup;
    context.options().check()?;
    let is_redacted = redacted.is_some();
    let mut numbers = redacted.unwrap_or_default();
    let (cleaned_text, cleaned_bytes);
    let cleaned: &[u8] = match rendered {
        Rendered::Text(text) | Rendered::Document(text) => {
            cleaned_text = cleanup.rewritten(text, &mut numbers);
            cleaned_text.as_bytes()
        }
        Rendered::Bytes(bytes) => {
            cleaned_bytes = cleanup.rewritten_bytes(bytes, &mut numbers);
            &cleaned_bytes
        }
    };
    if !is_redacted {
        cleanup.check_nothing_to_redact(cleaned)?;
    }
    let Some(expected) = &inline.or_else(|| context.inline_value()) else {
        return compare_file(context, cleaned, &|approved, actual| {
            let is_match = approved.is_some_and(|approved| cleanup.accepts(approved, actual));
            Ok(if is_match { Judgement::Match } else { Judgement::Mismatch(String::new()) })
        });
    };
    if !context.options().variants.is_empty() {
        return Err("an inline value has no variants; keep the snapshot in a file".into());
    }
    let text = str::from_utf8(cleaned).map_err(|_| "bytes that are not UTF-8 cannot be inline")?;
    let actual = text
        .strip_suffix('\n')
        .filter(|_| matches!(rendered, Rendered::Document(_)))
        .unwrap_or(text);
    inline::compare(
        context,
        expected,
        actual,
        cleanup.accepts(expected.value.as_bytes(), actual.as_bytes()),
        Location::caller(),
    )
}

/// Is given the approved bytes, if there are any, and the actual ones.
type Judge<'a> = dyn Fn(Option<&[u8]>, &[u8]) -> Result<Judgement, Error> + 'a;

#[track_caller]
pub fn compare_file(context: &Context, actual: &[u8], judge: &Judge<'_>) -> Result<(), Error> {
    let slot = Slot::of(context)?;
    if !slot.claim(&|| Fingerprint::of(actual))? {
        return Ok(());
    }
    let id = &slot.id;
    if actual.len() as u64 > MAX_SNAPSHOT_BYTES {
        return Err(
            format!("the value for {id} is {}", store::over_limit(actual.len() as u64)).into()
        );
    }

    let approved = store::read(&context.suite_location().store.approved_path(id))
        .map_err(|error| slot.unreadable(error))?;
    let judgement = judge(approved.as_deref(), actual).map_err(|cause| format!("{id}: {cause}"))?;
    let Judgement::Mismatch(remark) = judgement else { return slot.pass() };
    slot.propose(Proposal {
        target: Target::File,
        base: approved.as_deref().map(Fingerprint::of),
        candidate: Fingerprint::of(actual),
        remark,
        write: &|path| {
            if matches!(store::read(path), Ok(Some(present)) if present == actual) {
                store::touch(path);
                return Ok(());
            }
            store::replace(path, actual, None)
        },
        diff: &|| preview::diff(approved.as_deref().unwrap_or_default(), actual),
    })
}
