//! What is done with snapshots that no case owns: remembered, offered as moves, and pruned.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tintype::internal::store;
use tintype_suite::runner::report::Summary;

use super::apply::{Applier, Outcome, Skipped};
use super::files;
use super::journal::Role;
use super::planning::{Step, read};
use crate::discovery::candidates::{Candidate, Kind, Status};
use crate::discovery::workspace::Workspace;
use crate::tty::Console;

fn list_path(workspace: &Workspace) -> PathBuf {
    workspace.state_dir().join("unreferenced-v1.json")
}

/// It only makes offers, so a damaged list is as good as none.
fn remembered(workspace: &Workspace) -> BTreeSet<String> {
    fs::read(list_path(workspace))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

/// Adds what a run has found, and drops what it has seen in use.
pub fn remember(workspace: &Workspace, found: &[String], summary: &Summary) -> std::io::Result<()> {
    let before = remembered(workspace);
    let standing = before.iter().filter(|id| {
        !summary.owners.contains_key(*id) && workspace.store.approved_path(id).exists()
    });
    let after: BTreeSet<String> = standing.chain(found).cloned().collect();
    if after == before {
        Ok(())
    } else {
        store::replace(&list_path(workspace), &serde_json::to_vec(&after)?, None)
    }
}

/// Marks each new snapshot that equals an orphan as a move of it.
pub fn find_moves(workspace: &Workspace, candidates: &mut [Candidate]) {
    let mut movable = candidates
        .iter_mut()
        .filter(|it| it.status == Status::New && matches!(it.kind, Kind::File { .. }))
        .peekable();
    let mut by_bytes = HashMap::<Vec<u8>, Vec<String>>::new();
    for id in movable.peek().map(|_| remembered(workspace)).unwrap_or_default().into_iter().rev() {
        if let Ok(Some(bytes)) = store::read(&workspace.store.approved_path(&id)) {
            by_bytes.entry(bytes).or_default().push(id);
        }
    }
    for candidate in movable {
        if let Some(from) = by_bytes.get_mut(&candidate.new).and_then(Vec::pop) {
            candidate.status = Status::Moved { from };
        }
    }
}

/// Deletes the snapshots, behind the journal.
pub fn prune(workspace: &Workspace, ids: &[String], console: Console) -> Result<Outcome> {
    let store = &workspace.store;
    let plan = || {
        let steps = ids.iter().map(|id| {
            let (mut step, path) = (Step::new([id.as_str()]), store.approved_path(id));
            let planned = read(store, &path).and_then(|bytes| {
                step.change(store, &path, Role::Approved, bytes.map(Cow::Owned), None)
            });
            planned.map(|()| step).map_err(|reason| Skipped { id: id.clone(), reason })
        });
        steps.collect()
    };
    let outcome = Applier::new(workspace, None, console).apply(plan)?;
    outcome
        .done
        .iter()
        .for_each(|id| files::remove_empty_parents(&store.approved_path(id), store.root()));
    Ok(outcome)
}
