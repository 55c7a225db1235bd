//! Expected values that are written in the test's source.

use std::panic::Location;

use crate::context::Context;
use crate::internal::finding::{Finding, Mismatch};
use crate::internal::fingerprint::Fingerprint;
use crate::internal::part::{self, Part, Place};
use crate::internal::{block, preview, sightings};
use crate::source_file::SourceFile;
use crate::{claims, failure, verify};

/// An expected value that approval can rewrite. Make one with [`expect!`](crate::expect!).
///
/// It is an ordinary value, so a test can pass it to a helper.
#[derive(Clone, Copy, Debug)]
pub struct Expect {
    literal: Option<&'static str>,
    file: &'static str,
    line: u32,
    column: u32,
}

impl Expect {
    #[doc(hidden)]
    pub const fn __new(
        literal: Option<&'static str>,
        file: &'static str,
        line: u32,
        column: u32,
    ) -> Expect {
        Expect { literal, file, line, column }
    }
}

/// What [`Context::inline`] compares with: a string, or an [`Expect`].
#[derive(Clone, Debug)]
pub struct Inline {
    pub(crate) value: String,
    pub(crate) source: Option<Expect>,
}

impl<T: AsRef<str>> From<T> for Inline {
    fn from(value: T) -> Inline {
        Inline { value: value.as_ref().to_owned(), source: None }
    }
}

impl From<Expect> for Inline {
    fn from(expect: Expect) -> Inline {
        Inline { value: block::value_of(expect.literal.unwrap_or_default()), source: Some(expect) }
    }
}

impl From<&Expect> for Inline {
    fn from(expect: &Expect) -> Inline {
        Inline::from(*expect)
    }
}

pub fn compare(
    context: &Context,
    expected: &Inline,
    actual: &str,
    is_match: bool,
    caller: &Location<'_>,
) -> Result<(), String> {
    let diff = || preview::diff(expected.value.as_bytes(), actual.as_bytes());
    // A doctest's source is not where the compiler says.
    let Some(expect) = expected.source.filter(|_| context.case().site.is_test_crate) else {
        return if is_match { Ok(()) } else { Err(format!("inline value mismatch\n{}", diff())) };
    };
    let (store, case) = (&context.home().store, context.case_name().unwrap_or_default());
    let owner = verify::case_key(context);
    let unwritable = |error| {
        format!(
            "the inline value does not match, and its candidate cannot be written: {error}\n{}",
            diff()
        )
    };
    // Lines move between runs, so the case starts afresh and proposes again whatever still differs.
    if claims::is_first_inline(case) {
        store
            .withdraw_parts(&owner)
            .map_err(|error| format!("cannot remove this case's outdated candidates: {error}"))?;
    }

    let value = if is_match { &expected.value } else { actual };
    let path = store.root().join(expect.file);
    let earlier =
        claims::earlier_value(&part::literal_place(expect.file, expect.line, expect.column), value);
    let is_conflict = earlier.as_ref().is_some_and(|earlier| earlier != value);
    let place =
        || store.id_of(&path).map(|id| part::literal_place(&id, expect.line, expect.column));
    if is_match && !is_conflict {
        if earlier.is_none()
            && may_be_reached_elsewhere(context, expect)
            && let Ok(place) = place()
        {
            // A test that passes must not need to write. Where this cannot, no candidate can be written either.
            let _ = verify::note_sighting(context, &place, None);
        }
        return Ok(());
    }

    let source = SourceFile::of(expect.file, &path).map_err(|error| {
        format!("inline value mismatch, and {} cannot be read: {error}\n{}", expect.file, diff())
    })?;
    let mut part = Part {
        file: store.id_of(&path)?,
        label: source.label(expect.line, expect.column),
        place: Place::Literal {
            line: expect.line,
            column: expect.column,
            source: source.fingerprint,
            is_as_compiled: source.is_as_compiled,
        },
        origin: verify::origin(context, case, caller),
        old: expected.value.clone(),
        new: value.to_owned(),
    };
    let pending =
        store.propose_part(&owner, &part, Some(source.text.as_bytes())).map_err(unwritable)?;
    verify::note_sighting(context, &place()?, Some(Fingerprint::of(value.as_bytes())))
        .map_err(unwritable)?;
    if let Some(first) = earlier.filter(|_| is_conflict) {
        // With both on record, approval sees the conflict too, and edits nothing.
        let diff = preview::diff(first.as_bytes(), value.as_bytes());
        part.new = first;
        store.propose_part(&owner, &part, None).map_err(unwritable)?;
        return Err(format!(
            "the `expect!` at {}:{} is reached with different values, so no literal can satisfy it\n{diff}",
            part.file, expect.line
        ));
    }
    let pending = Some(store.show(&pending));
    let mismatch = Mismatch {
        id: part.id(),
        location: part.origin.location,
        is_first: expect.literal.is_none(),
        pending,
        description: part.origin.description,
    };
    failure::report(context, Finding::Mismatch(mismatch));
    Ok(())
}

/// Whether another process of this run may reach the literal. Under `cargo test` that takes a file which
/// several test crates include.
fn may_be_reached_elsewhere(context: &Context, expect: Expect) -> bool {
    let stem = std::path::Path::new(expect.file).file_stem().unwrap_or_default().to_string_lossy();
    let is_shared_file =
        context.case().site.is_integration_test && stem.replace('-', "_") != context.suite();
    is_shared_file || sightings::may_be_isolated() || failure::COLLECTOR.get().is_some()
}
