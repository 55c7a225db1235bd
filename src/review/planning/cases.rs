//! Plans the decisions on one case file's cases, against the file as it is now.

use std::borrow::Cow;
use std::collections::HashSet;

use tintype::internal::store::Store;
use tintype_suite::case_file::pending::{self, Draft, Fit};

use super::{Planned, Step, Write, read};
use crate::discovery::candidates::{Candidate, Kind};
use crate::review::apply::Verdict;
use crate::review::journal::Role;

pub fn step<'a>(
    store: &Store,
    verdict: Verdict,
    candidates: &[&'a Candidate],
    skipped: &mut Vec<Planned<'a>>,
) -> Result<Step<'a>, String> {
    let file = &candidates[0].path;
    let path = store.approved_path(file);
    let before = read(store, &path)?.unwrap_or_default();
    let (mut draft, mut decided) = (None, Vec::new());
    for &candidate in candidates {
        let Kind::Case { proposal, pending } = &candidate.kind else { continue };
        if verdict == Verdict::Approve {
            let draft = draft.get_or_insert_with(|| Draft::parse(&before, proposal));
            let draft = draft
                .as_mut()
                .map_err(|error| format!("stale: its file cannot be read now ({error})"))?;
            if draft.apply(proposal) == Fit::CaseChanged {
                skipped.push(Err(candidate.skipped("stale: its case changed after it was shown")));
                continue;
            }
        }
        decided.push((candidate.id.as_str(), pending));
    }

    let mut step = Step::new(decided.iter().map(|(id, _)| *id));
    let after = draft.and_then(Result::ok).map_or_else(|| before.clone(), |draft| draft.to_bytes());
    step.change(
        store,
        &path,
        Role::Approved,
        Some(Cow::Owned(before)),
        Some(Cow::Owned(after.clone())),
    )?;
    decided.iter().try_for_each(|(_, pending)| step.remove_pending(store, verdict, pending))?;

    let removed: HashSet<_> = step
        .writes
        .iter()
        .filter_map(|write| if let Write::Remove(path) = write { Some(path) } else { None })
        .collect();
    let proposals = pending::proposals(store, file)
        .map_err(|error| format!("cannot read its other candidates: {error}"))?;
    let view = pending::view(
        &after,
        proposals.iter().filter(|(path, _)| !removed.contains(path)).map(|(_, proposal)| proposal),
    );
    step.put_candidate(store, &store.candidate_path(file), view.map(Cow::Owned))?;
    Ok(step)
}
