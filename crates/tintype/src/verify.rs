//! Compares a rendered value with what is expected, and proposes a candidate when they differ.

use std::panic::Location;

use tintype_core::event::{AssertionEvent, Mismatch, Target};
use tintype_core::fingerprint::Fingerprint;
use tintype_core::id::SnapshotId;
use tintype_core::record::Record;
use tintype_core::sightings::{self};
use tintype_core::store::{self, MAX_SNAPSHOT_BYTES};
use tintype_core::{preview, slug, variant};

use crate::case::line_of;
use crate::cleanup::numbers::Numbers;
use crate::context::{Context, Place};
use crate::error::Error;
use crate::expect::Inline;
use crate::{claims, failure, inline, origin};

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
    let case = context.case().require_name()?;
    let suite = context.suite_location();
    let id = match &*context.options().variants {
        "" => snapshot_id(context, case)?,
        variants => variant::insert(&snapshot_id(context, case)?, variants),
    };
    let is_chosen_path = matches!(context.place(), Place::At(_));
    if !claims::claim(&id, case, is_chosen_path.then(|| Fingerprint::of(actual).to_string()))? {
        return Ok(());
    }
    failure::report(
        context,
        AssertionEvent::Used { id: SnapshotId::of_file(&id), is_named_after_case: !is_chosen_path },
    );
    if actual.len() as u64 > MAX_SNAPSHOT_BYTES {
        return Err(
            format!("the value for {id} is {}", store::over_limit(actual.len() as u64)).into()
        );
    }

    let approved = store::read(&suite.store.approved_path(&id))
        .map_err(|error| format!("cannot read {id}: {error}"))?;
    let judgement = judge(approved.as_deref(), actual).map_err(|cause| format!("{id}: {cause}"))?;
    let Judgement::Mismatch(remark) = judgement else {
        if is_chosen_path {
            // A test that passes must not need to write. Where this cannot, no candidate can be written either.
            let _ = origin::note_sighting(context, &id, None);
        }
        if !suite.store.candidate_path(&id).exists()
            || sightings::is_proposed_by_another(&suite.store, &id, &origin::case_key(context))
        {
            return Ok(());
        }
        return suite.store.withdraw(&id).map_err(|error| {
            format!("{id} matches, but its outdated candidate cannot be removed: {error}").into()
        });
    };
    if !is_chosen_path {
        context.case().check_is_real()?;
    }
    let mut origin = origin::of(context, case, Location::caller());
    origin.description = format!("{}\n{remark}", origin.description).trim_matches('\n').to_owned();
    let record = Record {
        id,
        base: approved.as_deref().map(Fingerprint::of),
        candidate: Fingerprint::of(actual),
        origin,
    };
    let noted = origin::note_sighting(context, &record.id, Some(record.candidate));
    noted.and_then(|()| suite.store.propose(&record, actual)).map_err(|error| {
        format!(
            "{} does not match, and its candidate cannot be written: {error}\nIf the source tree \
             is read-only, set TINTYPE_PENDING_DIR.\n{}",
            record.id,
            preview::diff(approved.as_deref().unwrap_or_default(), actual)
        )
    })?;
    let Record { id, base, origin, .. } = record;
    let mismatch = Mismatch {
        id: SnapshotId::of_file(id),
        location: origin.location,
        is_first: base.is_none(),
        target: Target::File,
        description: origin.description,
    };
    failure::report(context, AssertionEvent::Mismatch(mismatch));
    Ok(())
}

fn snapshot_id(context: &Context, case: &str) -> Result<String, Error> {
    let suite = context.suite_location();
    let name = match context.place() {
        Place::At(path) => return Ok(suite.store.id_of(&suite.package_dir.join(path.text()))?),
        Place::Named(name) => Some(name.text()),
        Place::CaseFile | Place::PlainString(_) | Place::Literal(_) => None,
    };
    let name = name.as_deref();
    let id = match &context.case().snapshot {
        Some(unnamed) => slug::beside(unnamed, name),
        None => slug::in_store(&suite.suite_folder, case, name),
    };
    Ok(match &context.options().extension {
        Some(extension) => format!("{id}.{extension}"),
        None => id,
    })
}
