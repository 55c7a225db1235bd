//! Plans the decisions on one Rust file's literals, against the file as it is now.

use std::borrow::Cow;

use tintype::internal::store::Store;

use super::{Planned, Step, read};
use crate::discovery::candidates::{Candidate, Kind};
use crate::insta::inline::{self, Entry, PendingFile};
use crate::review::apply::Verdict;
use crate::review::journal::Role;
use crate::source::Source;

pub fn step<'a>(
    store: &Store,
    verdict: Verdict,
    candidates: &[&'a Candidate],
    skipped: &mut Vec<Planned<'a>>,
) -> Result<Step<'a>, String> {
    let file = &candidates[0].path;
    let path = store.approved_path(file);
    let before = read(store, &path)?.unwrap_or_default();
    let aliases = candidates.iter().find_map(|candidate| match &candidate.kind {
        Kind::Expect { literal, .. } | Kind::InstaInline { literal, .. } => {
            Some(&literal.as_ref()?.aliases[..])
        }
        _ => None,
    });
    let aliases = aliases.unwrap_or_default();
    let source = Source::parse(&before, aliases);
    let (mut decided, mut changes) = (Vec::new(), Vec::new());
    for &candidate in candidates {
        let (Kind::Expect { literal: target, .. } | Kind::InstaInline { literal: target, .. }) =
            &candidate.kind
        else {
            continue;
        };
        if verdict == Verdict::Approve {
            let literal = target
                .as_ref()
                .and_then(|target| source.as_ref().ok()?.find(target.anchor, &target.value));
            let Some(change) = literal.zip(str::from_utf8(&candidate.new).ok()) else {
                skipped.push(Err(candidate.skipped(
                    "stale: its literal, or the code around it, changed after it was shown",
                )));
                continue;
            };
            changes.push(change);
        }
        decided.push(candidate);
    }

    let mut step = Step::new(decided.iter().map(|candidate| candidate.id.as_str()));
    let after = source
        .as_ref()
        .ok()
        .filter(|_| !changes.is_empty())
        .map(|source| source.rewritten(changes).into_bytes());
    if let Some(after) = &after {
        step.change(
            store,
            &path,
            Role::Approved,
            Some(Cow::Owned(before.clone())),
            Some(Cow::Owned(after.clone())),
        )?;
    }
    let mut settled: Vec<&Entry> = Vec::new();
    for candidate in &decided {
        match &candidate.kind {
            Kind::Expect { pending, .. } => step.remove_pending(store, verdict, pending)?,
            Kind::InstaInline { entries, .. } => settled.extend(entries),
            _ => {}
        }
    }
    if !settled.is_empty() {
        let rewritten = Source::parse(after.as_ref().unwrap_or(&before), aliases);
        update_insta_list(
            store,
            &mut step,
            file,
            &settled,
            source.as_ref().ok().zip(rewritten.as_ref().ok()),
        )?;
    }
    Ok(step)
}

/// Takes the settled entries out of insta's list, and moves the others with their literals.
fn update_insta_list(
    store: &Store,
    step: &mut Step<'_>,
    file: &str,
    settled: &[&Entry],
    sources: Option<(&Source<'_>, &Source<'_>)>,
) -> Result<(), String> {
    let path = store.candidate_root().join(inline::pending_path(file));
    let mut list = PendingFile::parse(&read(store, &path)?.unwrap_or_default());
    list.entries.retain(|entry| !settled.iter().any(|settled| settled.is_same_as(entry)));
    let is_untouched = inline::is_untouched(store, file);
    for entry in &mut list.entries {
        let moved = sources.and_then(|(old, new)| {
            let literal = entry.locate(old, is_untouched)?;
            Some(*new.find(literal.anchor, &literal.value)?.lines.start())
        });
        // The list is about to be newer than the source, which must not lend a lost entry's line any weight.
        entry.line = moved.unwrap_or(0);
    }
    step.put_candidate(store, &path, list.to_bytes().map(Cow::Owned))
}
