//! The `--approve` flags of `tintype test`.

use std::collections::HashSet;

use anyhow::Result;

use super::apply::{Applier, Verdict};
use crate::discovery::candidates::{Candidate, Inventory, Status};
use crate::discovery::query::Query;
use crate::discovery::workspace::Workspace;
use crate::run::lock::WorkspaceLock;
use crate::tty::Console;

/// Which of a run's candidates to approve: those that any of the three selects.
pub struct Approval {
    pub queries: Vec<Query>,
    pub first_time: bool,
    pub all: bool,
}

/// Returns the ids that were approved, out of `ids`.
pub fn approve(
    workspace: &Workspace,
    lock: &WorkspaceLock,
    approval: &Approval,
    ids: HashSet<String>,
    console: Console,
) -> Result<HashSet<String>> {
    let inventory = Inventory::of(&workspace.store, ids)?;
    let mut asked_for = HashSet::new();
    for query in approval.queries.iter().filter(|_| inventory.ids().next().is_some()) {
        match inventory.matching(std::slice::from_ref(query)) {
            Ok(ids) => asked_for.extend(ids),
            // The run fails anyway, on the candidates that are left.
            Err(problem) => console.warning(&problem.to_string()),
        }
    }
    let candidates = inventory.read();
    let is_wanted = |it: &&Candidate| {
        approval.all
            || (approval.first_time && it.status == Status::New)
            || asked_for.contains(&it.id)
    };
    let wanted: Vec<&Candidate> = candidates.iter().filter(is_wanted).collect();
    let outcome = Applier::new(workspace, Some(lock), console).decide(Verdict::Approve, &wanted)?;
    outcome.report_skipped(console);
    Ok(outcome.done.into_iter().collect())
}
