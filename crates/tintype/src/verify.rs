//! Compares a rendered value with what is expected, and proposes a candidate when they differ.

use std::panic::Location;

use crate::cleanup::numbers::Numbers;
use crate::context::{Context, Options, Place};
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
    Bytes(&'a [u8]),
}

pub enum Judgement {
    Match,
    /// With what the reviewer should know besides the diff, if anything.
    Mismatch(String),
}

/// For a format without redactions.
#[track_caller]
pub fn verify(context: &Context, rendered: Rendered<'_>) {
    report(
        context,
        match context.options().cleanup.check_none_is_required() {
            Ok(()) => compare_redacted(context, rendered, Numbers::default()),
            failed => failed,
        },
    );
}

/// An error fails the assertion, and leaves nothing to review.
#[track_caller]
pub fn report(context: &Context, outcome: Result<(), String>) {
    if let Err(message) = outcome {
        failure::report(context, Finding::Error { location: line_of(Location::caller()), message });
    }
}

#[track_caller]
pub fn compare_redacted(
    context: &Context,
    rendered: Rendered<'_>,
    mut numbers: Numbers,
) -> Result<(), String> {
    let Options { place, cleanup, .. } = context.options();
    context.options().check()?;
    let judge = |approved: Option<&[u8]>, actual: &[u8]| {
        Ok(if approved.is_some_and(|approved| cleanup.accepts(approved, actual)) {
            Judgement::Match
        } else {
            Judgement::Mismatch(String::new())
        })
    };
    let text = match (rendered, place) {
        (Rendered::Text(text) | Rendered::Document(text), _) => {
            cleanup.rewritten(text, &mut numbers)
        }
        (Rendered::Bytes(bytes), _) => match (str::from_utf8(bytes), place) {
            (Ok(text), _) => cleanup.rewritten(text, &mut numbers),
            (Err(_), Place::Inline(_)) => {
                return Err("bytes that are not UTF-8 cannot be inline".to_owned());
            }
            (Err(_), _) => {
                return compare_file(
                    context,
                    &cleanup.rewritten_bytes(bytes, &mut numbers),
                    &judge,
                );
            }
        },
    };
    let Place::Inline(expected) = place else {
        return compare_file(context, text.as_bytes(), &judge);
    };
    let actual = text
        .strip_suffix('\n')
        .filter(|_| matches!(rendered, Rendered::Document(_)))
        .unwrap_or(&text);
    inline::compare(
        context,
        expected,
        actual,
        cleanup.accepts(expected.value.as_bytes(), actual.as_bytes()),
        Location::caller(),
    )
}

/// Is given the approved bytes, if there are any, and the actual ones.
type Judge<'a> = dyn Fn(Option<&[u8]>, &[u8]) -> Result<Judgement, String> + 'a;

#[track_caller]
pub fn compare_file(context: &Context, actual: &[u8], judge: &Judge<'_>) -> Result<(), String> {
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
    let judgement = judge(approved.as_deref(), actual).map_err(|cause| format!("{id}: {cause}"))?;
    let Judgement::Mismatch(remark) = judgement else {
        if context.case().is_settled && !matches!(context.options().place, Place::At(_)) {
            return Ok(());
        }
        return home.store.withdraw(&id).map_err(|error| {
            format!("{id} matches, but its outdated candidate cannot be removed: {error}")
        });
    };
    let mut origin = origin(context, case, Location::caller());
    origin.description = format!("{}\n{remark}", origin.description).trim_matches('\n').to_owned();
    let record = Record {
        id,
        base: approved.as_deref().map(Fingerprint::of),
        candidate: Fingerprint::of(actual),
        origin,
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
    let mismatch = Mismatch {
        id,
        location: origin.location,
        is_first: base.is_none(),
        pending: None,
        description: origin.description,
    };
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
    let id = match &context.case().snapshot {
        Some(unnamed) => slug::beside(unnamed, name),
        None => slug::in_store(&home.suite_folder, case, name),
    };
    Ok(match &context.options().extension {
        Some(extension) => format!("{id}.{extension}"),
        None => id,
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

pub fn line_of(caller: &Location<'_>) -> String {
    format!("{}:{}", caller.file().replace('\\', "/"), caller.line())
}
