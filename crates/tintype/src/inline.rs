//! Compares a value with one that is written in the test's source, and proposes a new literal if they differ.

use std::panic::Location;

use tintype_core::event::{AssertionEvent, Mismatch, Target};
use tintype_core::fingerprint::Fingerprint;
use tintype_core::fragment::{self, Fragment, Place};
use tintype_core::{preview, sightings};

use crate::context::Context;
use crate::error::Error;
use crate::expect::{Expect, Inline};
use crate::source_file::SourceFile;
use crate::{claims, collector, failure, origin};

pub fn compare(
    context: &Context,
    expected: &Inline,
    actual: &str,
    is_match: bool,
    caller: &Location<'_>,
) -> Result<(), Error> {
    let diff = || preview::diff(expected.value.as_bytes(), actual.as_bytes());
    // A doctest's source is not where the compiler says.
    let Some(expect) = expected.source.filter(|_| context.case().site.is_test_crate) else {
        return if is_match {
            Ok(())
        } else {
            Err(format!("inline value mismatch\n{}", diff()).into())
        };
    };
    // If `expect!()` could pass, a value that was empty would later be taken for a first one.
    let is_match = is_match && expect.literal.is_some();
    let (store, case) = (&context.suite_location().store, context.case_name().unwrap_or_default());
    let owner = origin::case_key(context);
    let unwritable = |error| {
        format!(
            "the inline value does not match, and its candidate cannot be written: {error}\n{}",
            diff()
        )
    };
    // Lines move between runs, so the case starts afresh and proposes again whatever still differs.
    if claims::is_first_inline(case) {
        store
            .withdraw_literals(&owner)
            .map_err(|error| format!("cannot remove this case's outdated candidates: {error}"))?;
    }

    let value = if is_match { &expected.value } else { actual };
    let path = store.root().join(expect.file);
    let earlier = claims::earlier_value(
        &fragment::literal_place(expect.file, expect.line, expect.column),
        value,
    );
    let is_conflict = earlier.as_ref().is_some_and(|earlier| earlier != value);
    let place =
        || store.id_of(&path).map(|id| fragment::literal_place(&id, expect.line, expect.column));
    if is_match && !is_conflict {
        if earlier.is_none()
            && may_be_reached_elsewhere(context, expect)
            && let Ok(place) = place()
        {
            // A test that passes must not need to write. Where this cannot, no candidate can be written either.
            let _ = origin::note_sighting(context, &place, None);
        }
        return Ok(());
    }

    let source = SourceFile::of(expect.file, &path).map_err(|error| {
        format!("inline value mismatch, and {} cannot be read: {error}\n{}", expect.file, diff())
    })?;
    let mut fragment = Fragment {
        file: store.id_of(&path)?,
        label: source.label(expect.line, expect.column),
        place: Place::Literal {
            line: expect.line,
            column: expect.column,
            source: source.fingerprint,
            is_as_compiled: source.is_as_compiled,
        },
        origin: origin::of(context, case, caller),
        old: expected.value.clone(),
        new: value.to_owned(),
    };
    let pending = store
        .propose_literal(&owner, &fragment, Some(source.text.as_bytes()))
        .map_err(unwritable)?;
    origin::note_sighting(context, &place()?, Some(Fingerprint::of(value.as_bytes())))
        .map_err(unwritable)?;
    if let Some(first) = earlier.filter(|_| is_conflict) {
        // With both on record, approval sees the conflict too, and edits nothing.
        let diff = preview::diff(first.as_bytes(), value.as_bytes());
        fragment.new = first;
        store.propose_literal(&owner, &fragment, None).map_err(unwritable)?;
        return Err(format!(
            "the `expect!` at {}:{} is reached with different values, so no literal can satisfy it\n{diff}",
            fragment.file, expect.line
        ).into());
    }
    let mismatch = Mismatch {
        id: fragment.id(),
        location: fragment.origin.location,
        is_first: expect.literal.is_none(),
        target: Target::Literal { candidate: store.show(&pending) },
        description: fragment.origin.description,
    };
    failure::report(context, AssertionEvent::Mismatch(mismatch));
    Ok(())
}

/// Whether another process of this run may reach the literal. Under `cargo test` that takes a file which
/// several test crates include.
fn may_be_reached_elsewhere(context: &Context, expect: Expect) -> bool {
    let stem = std::path::Path::new(expect.file).file_stem().unwrap_or_default().to_string_lossy();
    let is_shared_file =
        context.case().site.is_integration_test && stem.replace('-', "_") != context.suite();
    is_shared_file || sightings::may_be_isolated() || collector::COLLECTOR.get().is_some()
}
