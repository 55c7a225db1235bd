//! Compares a rendered value with what is expected, and proposes a candidate when they differ.

use std::panic::Location;

use crate::context::{Context, Place};
use crate::internal::finding::{Finding, Mismatch};
use crate::internal::fingerprint::Fingerprint;
use crate::internal::record::{Origin, Record};
use crate::internal::store::{self, MAX_SNAPSHOT_BYTES};
use crate::internal::{preview, slug};
use crate::{claims, failure, inline};

#[derive(Clone, Copy)]
pub enum Rendered<'a> {
    Text(&'a str),
    /// Text whose final newline was added by its format.
    Document(&'a str),
}

#[track_caller]
pub fn verify(context: &Context, rendered: Result<Rendered<'_>, String>) {
    let caller = Location::caller();
    let outcome = rendered.and_then(|rendered| match (&context.options().place, rendered) {
        (Place::Inline(expected), Rendered::Text(actual)) => {
            inline::compare(context, expected, actual, expected.value == actual, caller)
        }
        (Place::Inline(expected), Rendered::Document(actual)) => {
            let actual = actual.strip_suffix('\n').unwrap_or(actual);
            inline::compare(context, expected, actual, expected.value == actual, caller)
        }
        (_, Rendered::Text(actual) | Rendered::Document(actual)) => {
            compare_file(context, actual.as_bytes(), caller)
        }
    });
    if let Err(message) = outcome {
        failure::report(context, Finding::Error { location: line_of(caller), message });
    }
}

fn compare_file(context: &Context, actual: &[u8], caller: &Location<'_>) -> Result<(), String> {
    let case = context.case().require_name()?;
    let home = context.home();
    let id = snapshot_id(context, case)?;
    failure::report(context, Finding::Used { id: id.clone() });
    claims::claim(&id, case)?;
    if actual.len() as u64 > MAX_SNAPSHOT_BYTES {
        return Err(format!("the value for {id} is {}", store::over_limit(actual.len() as u64)));
    }

    let approved = store::read(&home.store.approved_path(&id))
        .map_err(|error| format!("cannot read {id}: {error}"))?;
    if approved.as_deref() == Some(actual) {
        return home.store.withdraw(&id).map_err(|error| {
            format!("{id} matches, but its outdated candidate cannot be removed: {error}")
        });
    }

    let record = Record {
        id,
        base: approved.as_deref().map(Fingerprint::of),
        candidate: Fingerprint::of(actual),
        origin: origin(context, case, caller),
    };
    home.store.propose(&record, actual).map_err(|error| {
        format!(
            "{} does not match, and its candidate cannot be written: {error}\nIf the source tree \
             is read-only, set TINTYPE_PENDING_DIR.\n{}",
            record.id,
            preview::diff(approved.as_deref().unwrap_or_default(), actual)
        )
    })?;
    let Record { id, base, origin, .. } = record;
    let mismatch =
        Mismatch { id, location: origin.location, is_first: base.is_none(), pending: None };
    failure::report(context, Finding::Mismatch(mismatch));
    Ok(())
}

fn snapshot_id(context: &Context, case: &str) -> Result<String, String> {
    let home = context.home();
    let name = match &context.options().place {
        Place::At(path) => return home.store.id_of(&home.package_dir.join(path)),
        Place::Named(name) => Some(name.as_str()),
        Place::CaseFile | Place::Inline(_) => None,
    };
    Ok(match &context.case().snapshot {
        Some(unnamed) => slug::beside(unnamed, name),
        None => slug::in_store(&home.suite_folder, case, name),
    })
}

pub fn origin(context: &Context, case: &str, caller: &Location<'_>) -> Origin {
    Origin {
        package: context.package().to_owned(),
        suite: context.suite().to_owned(),
        case: case.to_owned(),
        location: line_of(caller),
        description: context.options().description.clone(),
    }
}

fn line_of(caller: &Location<'_>) -> String {
    format!("{}:{}", caller.file().replace('\\', "/"), caller.line())
}
