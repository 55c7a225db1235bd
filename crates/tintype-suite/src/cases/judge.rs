//! Compares the outputs that a case has set with its file's, and proposes the new ones.

use tintype::harness;
use tintype_core::event::{AssertionEvent, Mismatch, Target};
use tintype_core::fragment::{Fragment, Place};
use tintype_core::id::SnapshotId;
use tintype_core::record::Origin;

use super::case::{Body, Case};
use super::folder::Loaded;
use crate::case_file::schema::Role;
use crate::case_file::{Section, StoredCase, Value};
use crate::outcome::Failure;

pub fn run(loaded: &Loaded, case: &Case<'_>, body: &Body<'_>) -> Result<(), Failure> {
    let (context, stored) = (&case.context, case.stored);
    let id = SnapshotId::of_fragment(&loaded.id, stored.title());
    harness::report(context, AssertionEvent::Used { id: id.clone(), is_named_after_case: true });
    let ran = body(case);
    let outputs = case.outputs.take();
    let fail = |section: &Section, message| {
        harness::report(
            context,
            AssertionEvent::Error { location: loaded.location(section), message },
        );
        Ok(())
    };
    if let Err(failure) = ran {
        let message = harness::reportable(context, &failure.message);
        return Err(format!("{}: {message}", loaded.location(&stored.sections()[0])).into());
    }
    if harness::is_variant(context) {
        let message = "a case file's outputs have no variants; call `variant` on `case.context()`, for a snapshot in a file";
        return fail(&stored.sections()[0], message.to_owned());
    }
    // A case that skips itself is judged by the outputs that it got to, and keeps the others.
    let has_skipped = harness::has_skipped();
    if outputs.is_empty() && !has_skipped {
        return fail(
            &stored.sections()[0],
            "the case sets no output, so it asserts nothing".to_owned(),
        );
    }
    let unset = || stored.outputs().filter(|old| !outputs.iter().any(|new| new.shares_slot(old)));
    if let Some(unset) = unset().next().filter(|_| !has_skipped) {
        return fail(
            unset,
            format!(
                "the suite never sets `{}` here, so nothing checks it; remove it",
                unset.name()
            ),
        );
    }
    // An output that a custom comparison accepts keeps its approved value.
    let settled = Vec::from_iter(outputs.iter().map(|new| {
        let old = stored.outputs().find(|old| old.shares_slot(new));
        let is_match = match new.value() {
            Value::Integer(_) => old.map_or(&Value::Integer(0), Section::value) == new.value(),
            _ => harness::accepts(context, old.map_or(&[], Section::text), new.text()),
        };
        if is_match { (true, old) } else { (false, Some(new)) }
    }));
    let store = harness::store(context);
    if settled.iter().all(|(is_match, _)| *is_match) {
        let withdrawn = if loaded.had_candidates && !has_skipped {
            store.withdraw_case(&loaded.id, stored.title())
        } else {
            Ok(())
        };
        return withdrawn.map_err(|error| {
            format!("cannot remove the outdated candidate of {id}: {error}").into()
        });
    }
    let sections = settled.iter().filter_map(|(_, section)| *section).chain(unset());
    let new = loaded.file.with_outputs(stored, &Vec::from_iter(sections));
    let fragment = fragment(loaded, case, &new);
    let pending = store.propose_case(&fragment).map_err(|error| {
        format!("{id} does not match, and its candidate cannot be written: {error}")
    })?;
    let mismatch = Mismatch {
        id,
        location: fragment.origin.location,
        // A case without output sections asserts that its outputs are empty, which may have been approved.
        is_first: false,
        target: Target::Case { candidate: store.show(&pending) },
        description: String::new(),
    };
    harness::report(context, AssertionEvent::Mismatch(mismatch));
    Ok(())
}

fn fragment(
    loaded: &Loaded,
    Case { context, schema, stored, .. }: &Case<'_>,
    new: &StoredCase,
) -> Fragment {
    let inputs = stored.text_of(|role| role == Role::Input);
    let title_lines = stored.sections()[0].source.text().lines().count();
    let origin = Origin {
        package: context.package().to_owned(),
        suite: context.suite().to_owned(),
        case: context.case_name().unwrap_or_default().to_owned(),
        location: loaded.location(&stored.sections()[0]),
        description: harness::reportable(
            context,
            &String::from_iter(inputs.split_inclusive('\n').skip(title_lines)),
        ),
    };
    Fragment {
        file: loaded.id.clone(),
        label: stored.title().to_owned(),
        place: Place::Case { schema: schema.encode() },
        origin,
        old: stored.text_of(|_| true),
        new: new.text_of(|_| true),
    }
}
