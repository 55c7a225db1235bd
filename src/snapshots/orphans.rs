//! Remembers a run's orphaned snapshots, so that a review can offer each as the source of a move.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tintype_core::directory::Tree;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::store;
use tintype_runner::report::Summary;

use super::candidates::Candidates;
use super::change::{Change, Status};
use super::files::Form;
use crate::discovery::walk;
use crate::discovery::workspace::Workspace;

/// Snapshots whose cases are gone, with the checkout of which that is true.
#[derive(Serialize, Deserialize)]
pub struct Orphans {
    pub ids: Vec<String>,
    checkout: u64,
}

impl Orphans {
    pub fn in_this_checkout(workspace: &Workspace, ids: Vec<String>) -> Orphans {
        Orphans { checkout: checkout_fingerprint(workspace.root(), &ids), ids }
    }

    pub fn is_current(&self, workspace: &Workspace) -> bool {
        self.checkout == checkout_fingerprint(workspace.root(), &self.ids)
    }
}

/// Covers all that could give one of `ids` a case again: the source, the case files, and the names of the
/// fixtures beside them.
fn checkout_fingerprint(root: &Path, ids: &[String]) -> u64 {
    let defines_cases = |name: &str| [".rs", ".toml", ".snap"].iter().any(|it| name.ends_with(it));
    let mut facts = BTreeSet::new();
    for path in walk::files_of_anyone(root, &defines_cases).files {
        let bytes = fs::read(root.join(&path)).unwrap_or_default();
        facts.insert(format!("{path} {}", Fingerprint::of(&bytes)));
    }
    for folder in BTreeSet::from_iter(ids.iter().filter_map(|id| Path::new(id).parent())) {
        let names = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let paths =
            names.map(|entry| folder.join(entry.file_name()).to_string_lossy().into_owned());
        facts.extend(paths.filter(|path| !path.contains(".expected")));
    }
    Fingerprint::of(Vec::from_iter(facts).join("\n").as_bytes()).0
}

fn list_path(workspace: &Workspace) -> PathBuf {
    workspace.state_dir().join("orphans.json")
}

/// The saved orphans. The list is only used to suggest moves, so a damaged or outdated one counts as empty.
fn remembered(workspace: &Workspace) -> Vec<String> {
    let list = fs::read(list_path(workspace))
        .ok()
        .and_then(|it| serde_json::from_slice::<Orphans>(&it).ok());
    list.filter(|list| list.is_current(workspace)).map(|list| list.ids).unwrap_or_default()
}

/// Keeps a run's orphans for the review of its new snapshots.
pub fn remember(
    workspace: &Workspace,
    orphaned: &[String],
    summary: &Summary,
) -> std::io::Result<()> {
    let has_new = summary.mismatches().any(|(_, _, mismatch)| mismatch.is_first);
    let mut ids = BTreeSet::from_iter(remembered(workspace));
    ids.retain(|id| {
        !summary.owners.contains_key(id.as_str()) && workspace.store.approved_path(id).exists()
    });
    ids.extend(orphaned.iter().cloned());
    if ids.is_empty() || !(has_new || workspace.store.records_path().exists()) {
        return store::remove(&list_path(workspace));
    }
    let list = Orphans::in_this_checkout(workspace, ids.into_iter().collect());
    store::replace(&list_path(workspace), &serde_json::to_vec(&list)?, None)
}

/// Marks each new snapshot that equals an orphan as a move of it.
pub fn find_moves(workspace: &Workspace, candidates: &mut Candidates) {
    let mut movable =
        Vec::from_iter(candidates.movable().filter(|it| it.status == Status::New && it.is_first()));
    let mut by_value = HashMap::<(Form, Vec<u8>), Vec<String>>::new();
    for id in movable.first().map(|_| remembered(workspace)).unwrap_or_default().into_iter().rev() {
        let path = workspace.store.approved_path(&id);
        if let Ok(Some(bytes)) = store::read_whole(&path) {
            by_value.entry((Form::at(&path), bytes)).or_default().push(id);
        }
    }
    if by_value.is_empty() {
        return;
    }
    for snapshot in movable.chunk_by_mut(|a, b| a.is_decided_with(b)) {
        let file =
            |it: &&mut Change| (it.id.fragment().unwrap_or_default().to_owned(), it.new.clone());
        let value = match snapshot[0].part_of {
            Some(_) => (Form::Directory, Tree(snapshot.iter().map(file).collect()).pack()),
            None => (Form::File, snapshot[0].new.clone()),
        };
        if let Some(from) = by_value.get_mut(&value).and_then(Vec::pop) {
            snapshot.iter_mut().for_each(|it| it.status = Status::Moved { from: from.clone() });
        }
    }
}
