//! The `--approve` flags of `tintype test`.

use std::collections::HashSet;

use anyhow::Result;
use tintype_core::event::Mismatch;
use tintype_core::text::count;

use super::apply::Applier;
use crate::conflicts::Unmerged;
use crate::discovery::lock::WorkspaceLock;
use crate::discovery::workspace::Workspace;
use crate::snapshots::query::{self, Query};
use crate::snapshots::step::Decision;
use crate::snapshots::{Change, Inventory};
use crate::tty::Console;

/// Which of a run's candidates to approve: those that any of the three selects.
pub struct Approval {
    pub queries: Vec<Query>,
    pub first_time: bool,
    pub all: bool,
}

/// Returns the ids of the mismatches that were approved. The `doubtful` ones do not count as first-time ones.
pub fn approve(
    workspace: &Workspace,
    lock: &WorkspaceLock,
    approval: &Approval,
    mismatches: &[Mismatch],
    doubtful: &HashSet<String>,
    console: Console,
) -> Result<HashSet<String>> {
    let mut candidates = Inventory::of(&workspace.store, mismatches)?.read();
    let (changes, mut asked_for) = (candidates.changes(), HashSet::new());
    for query in approval.queries.iter().filter(|_| !changes.is_empty()) {
        match query::select(std::slice::from_ref(query), changes, &workspace.store) {
            Ok(hits) => asked_for
                .extend(changes.iter().zip(hits).filter(|it| it.1).map(|it| it.0.id.clone())),
            // The run fails anyway, on the candidates that are left.
            Err(problem) => console.warning(&problem.to_string()),
        }
    }
    Unmerged::mark_sides(&workspace.store, candidates.changes_mut());
    let is_wanted = |it: &Change| {
        approval.all
            || (approval.first_time && it.is_first() && !doubtful.contains(it.snapshot_id()))
            || asked_for.contains(&it.id)
    };
    let snapshots = candidates.changes().chunk_by(Change::is_decided_with);
    let held_back =
        snapshots.filter(|it| doubtful.contains(it[0].snapshot_id()) && !is_wanted(&it[0]));
    if let number @ 1.. = held_back.filter(|_| approval.first_time).count() {
        let snapshots = count(number, "new snapshot");
        console.warning(&format!(
            "left for review: {snapshots} that may replace unreferenced files of insta's"
        ));
    }
    let wanted = Vec::from_iter(candidates.iter().filter(|it| is_wanted(it.change)));
    let outcome =
        Applier::new(workspace, Some(lock), console).decide(Decision::Approve, &wanted)?;
    outcome.report_skipped(console);
    Ok(outcome.done.into_iter().collect())
}
