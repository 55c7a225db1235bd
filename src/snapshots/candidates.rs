//! Candidates that have been read, and the plans for deciding or importing them.

use std::collections::BTreeSet;

use rayon::prelude::*;
use tintype_core::store::Store;

use super::change::{Change, partly_among};
use super::kind::{Candidate, Read};
use super::kinds::KINDS;
use super::registration::{AnyKind, Opaque};
use super::step::{Decision, Plan, Refusal, Skipped, Step};

/// The changes, and for each what its kind needs to apply it.
pub struct Candidates {
    store: Store,
    changes: Vec<Change>,
    /// Each with its kind's index in [`KINDS`].
    details: Vec<(usize, Box<Opaque>)>,
}

/// One of [`Candidates`].
#[derive(Clone, Copy)]
pub struct AnyCandidate<'a> {
    pub change: &'a Change,
    /// The store that it was found in.
    pub store: &'a Store,
    kind: usize,
    detail: &'a Opaque,
}

impl Candidates {
    pub(super) fn new(store: Store, read: Vec<(usize, Read<Box<Opaque>>)>) -> Candidates {
        let (changes, details) =
            read.into_iter().map(|(kind, it)| (it.change, (kind, it.detail))).unzip();
        Candidates { store, changes, details }
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// For facts that come from elsewhere. A change's values must stay as they are.
    pub fn changes_mut(&mut self) -> &mut [Change] {
        &mut self.changes
    }

    /// `is_kept` has an entry for each change.
    pub(super) fn retain(&mut self, is_kept: &[bool]) {
        let (mut of_changes, mut of_details) = (is_kept.iter(), is_kept.iter());
        self.changes.retain(|_| of_changes.next() == Some(&true));
        self.details.retain(|_| of_details.next() == Some(&true));
    }

    /// The candidate of the change with this index.
    pub fn get(&self, index: usize) -> AnyCandidate<'_> {
        let (kind, detail) = &self.details[index];
        AnyCandidate {
            change: &self.changes[index],
            store: &self.store,
            kind: *kind,
            detail: &**detail,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = AnyCandidate<'_>> {
        (0..self.changes.len()).map(|index| self.get(index))
    }

    /// The changes of the kinds that can be moved.
    pub(super) fn movable(&mut self) -> impl Iterator<Item = &mut Change> {
        self.changes
            .iter_mut()
            .zip(&self.details)
            .filter(|(_, (kind, _))| KINDS[*kind].may_move())
            .map(|it| it.0)
    }

    /// Makes sure that the file which each change names as pending is there to be opened.
    pub fn write_views(&self) {
        for (kind, path) in
            BTreeSet::from_iter(self.iter().map(|it| (it.kind, it.change.id.path())))
        {
            KINDS[kind].write_view(&self.store, path);
        }
    }
}

/// The candidates that the decision may be made for, and why it may not for the others.
pub fn decidable<'a>(
    decision: Decision,
    candidates: &[AnyCandidate<'a>],
) -> (Vec<AnyCandidate<'a>>, Vec<Skipped>) {
    if decision == Decision::Reject {
        return (candidates.to_vec(), Vec::new());
    }
    let partial = partly_among(candidates.iter().map(|it| it.change));
    let mut skipped =
        Vec::from_iter(partial.iter().map(|id| Skipped::new(id, &Refusal::PartOfDirectory)));
    let mut allowed = Vec::new();
    for &candidate in candidates.iter().filter(|it| !partial.contains(it.change.snapshot_id())) {
        match candidate.change.obstacle() {
            Some(obstacle) => skipped.push(Skipped::new(&candidate.change.id, obstacle)),
            None => allowed.push(candidate),
        }
    }
    (allowed, skipped)
}

/// The edits that approve or reject the candidates, given the files as they are now.
pub fn plan_decision<'a>(
    store: &'a Store,
    decision: Decision,
    candidates: &[AnyCandidate<'a>],
) -> Plan<'a> {
    let (mut allowed, skipped) = decidable(decision, candidates);
    let mut plan = Plan { skipped, ..Plan::default() };
    let fragments = allowed.iter().map(|it| &it.change.id).filter(|id| id.fragment().is_some());
    let fragmented = BTreeSet::from_iter(fragments.map(|id| id.path()));
    for whole in allowed.extract_if(.., |it| {
        it.change.id.fragment().is_none() && fragmented.contains(it.change.id.path())
    }) {
        plan.skip(&whole.change.id, &Refusal::FragmentsFirst);
    }
    let decide: &Planner<'a, '_> =
        &|kind, step, candidates| kind.decide(step, decision, candidates);
    plan.extend(plan_each_file(
        store,
        allowed,
        &[decide, &|kind, step, candidates| kind.finish(step, candidates)],
    ));
    plan
}

/// The edits that copy candidates from other stores into this one.
pub fn plan_import<'a>(store: &'a Store, candidates: &[AnyCandidate<'a>]) -> Plan<'a> {
    let import: &Planner<'a, '_> = &|kind, step, candidates| kind.import(step, candidates);
    Plan::from_iter(plan_each_file(store, candidates.to_vec(), &[import]))
}

type Planner<'a, 'p> = dyn Fn(&dyn AnyKind, &mut Step<'a>, &[Candidate<'a, Opaque>]) -> Result<(), Refusal>
    + Sync
    + 'p;

/// One step for each approved file. Where several kinds share a file, each adds to it in turn, round by round.
fn plan_each_file<'a>(
    store: &'a Store,
    mut candidates: Vec<AnyCandidate<'a>>,
    rounds: &[&Planner<'a, '_>],
) -> Vec<(Step<'a>, Result<(), Refusal>)> {
    candidates.sort_by_key(|it| (it.change.id.path(), it.kind));
    let plan_file = |file: &[AnyCandidate<'a>]| {
        let snapshots = file.chunk_by(|a, b| a.change.is_decided_with(b.change));
        let mut step = Step::new(store, snapshots.map(|it| it[0].change.snapshot_id()));
        let kinds = file.chunk_by(|a, b| a.kind == b.kind);
        let mut turns =
            rounds.iter().flat_map(|planner| kinds.clone().map(move |alike| (planner, alike)));
        let planned = turns.try_for_each(|(planner, alike)| {
            let own = Vec::from_iter(alike.iter().map(|it| Candidate {
                change: it.change,
                detail: it.detail,
                store: it.store,
            }));
            planner(KINDS[alike[0].kind], &mut step, &own)
        });
        (step, planned)
    };
    candidates
        .par_chunk_by(|a, b| a.change.id.path() == b.change.id.path())
        .map(plan_file)
        .collect()
}
