//! One case of a case file. Its candidate is a fragment in the state folder. `<file>.new` is only a view: the
//! file with all of those applied.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;
use tintype_core::fragment::Place;
use tintype_core::id::SnapshotId;
use tintype_core::store::Store;
use tintype_suite::case_file::Error;
use tintype_suite::case_file::pending::{self, Draft, Fit, Proposal};

use crate::snapshots::change::{Change, Obstacle, Status};
use crate::snapshots::files::FileError;
use crate::snapshots::fragments;
use crate::snapshots::kind::{Candidate, Kind, Listed, Read};
use crate::snapshots::search::{Search, StoredFragment};
use crate::snapshots::step::{Decision, Refusal, Step};

pub struct Case;

pub struct CaseDetail {
    proposal: Proposal,
    /// A local run and an imported one may both have proposed it.
    stored: Vec<Arc<StoredFragment>>,
}

impl Kind for Case {
    type Found = Arc<StoredFragment>;
    type Detail = CaseDetail;

    fn find(search: &Search<'_>) -> Vec<Listed<Self::Found>> {
        fragments::listed(search, |place| matches!(place, Place::Case { .. }))
    }

    /// A change shows the case's steps and outputs. Its inputs are in the origin's description.
    fn read(
        search: &Search<'_>,
        path: &str,
        listed: &[(&SnapshotId, &Self::Found)],
    ) -> Vec<Read<CaseDetail>> {
        let proposals: Vec<_> = listed
            .par_iter()
            .filter_map(|&(id, stored)| Some((id, stored, Proposal::of(&stored.fragment)?)))
            .collect();
        let Some((_, _, first)) = proposals.first() else { return Vec::new() };
        let draft = fragments::host_file(search.store, path).and_then(|bytes| {
            Draft::parse(&bytes, first).map_err(|error| Status::Blocked(unreadable(&error)))
        });
        let read = |(id, stored, proposal): (&SnapshotId, &Self::Found, Proposal)| {
            let [old, new] = proposal.outcomes();
            let change = Change {
                status: match draft.as_ref().map(|draft| draft.fit(&proposal)) {
                    Ok(Fit::Applies) => Status::Changed,
                    Ok(Fit::IsApplied) => Status::Identical,
                    Ok(Fit::CaseChanged) => Status::stale("its case changed after the run"),
                    Err(status) => status.clone(),
                },
                origin: Some(stored.fragment.origin.clone()),
                pending: search.shown(&search.store.candidate_path(path)),
                ..Change::new(id.clone(), Some(old.into()), new.into())
            };
            let position = draft.as_ref().ok().and_then(|draft| draft.position(&proposal));
            Read {
                change,
                position,
                detail: CaseDetail { proposal, stored: vec![Arc::clone(stored)] },
            }
        };
        fragments::merged(proposals.into_iter().map(read).collect(), |first, second| {
            first.stored.extend(second.stored)
        })
    }

    fn decide<'a>(
        step: &mut Step<'a>,
        decision: Decision,
        candidates: &[Candidate<'a, CaseDetail>],
    ) -> Result<(), Refusal> {
        let (store, file) = (step.store, candidates[0].change.id.path());
        let path = store.approved_path(file);
        let mut text = step.approved_content(&path)?.unwrap_or_default();
        let mut decided = Vec::from_iter(candidates);
        if decision == Decision::Approve {
            let mut draft = Draft::parse(&text, &candidates[0].detail.proposal)
                .map_err(|error| Refusal::Blocked(unreadable(&error)))?;
            for stale in
                decided.extract_if(.., |it| draft.apply(&it.detail.proposal) == Fit::CaseChanged)
            {
                step.skip(&stale.change.id, &Refusal::ChangedAfterShown("its case"));
            }
            let before = std::mem::replace(&mut text, draft.to_bytes());
            step.edit_approved(path, Some(Cow::Owned(before)), Some(Cow::Owned(text.clone())));
        }
        for Candidate { detail, .. } in decided {
            step.remove_candidate(decision, detail.stored.iter().map(|it| it.file.as_shown()))?;
        }

        let removed: HashSet<_> =
            step.edits.iter().filter(|edit| edit.after.is_none()).map(|edit| &edit.path).collect();
        let proposals = pending::proposals(store, file).map_err(|cause| {
            FileError::new("read", store, &store.case_fragments_dir(file), cause)
        })?;
        let view = pending::view(
            &text,
            proposals.iter().filter(|(path, _)| !removed.contains(path)).map(|it| &it.1),
        );
        Ok(step.put_candidate(store.candidate_path(file), view.map(Cow::Owned))?)
    }

    fn import<'a>(
        step: &mut Step<'a>,
        candidates: &[Candidate<'a, CaseDetail>],
    ) -> Result<(), Refusal> {
        Ok(candidates.iter().try_for_each(|it| fragments::import(step, &it.detail.stored[0]))?)
    }

    /// Under nextest, a case file with many candidates is left without its view.
    fn write_view(store: &Store, path: &str) {
        if !store.candidate_path(path).exists() {
            // The candidates can be reviewed without it.
            let _ = pending::refresh_views(store, [path].into());
        }
    }
}

fn unreadable(error: &Error) -> Obstacle {
    Obstacle::Stale(format!("its file cannot be read now ({error})"))
}
