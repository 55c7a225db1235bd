//! Takes back what a journal describes. Any part of it may or may not have happened, so this goes by
//! what the files hold, and can itself be interrupted and repeated.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::store::{self, Store};

use super::exclusion::Exclusion;
use super::journal::{self, FileChange, Item};
use super::outcome::Outcome;
use crate::discovery::workspace::Workspace;
use crate::snapshots::files::{self, Form};
use crate::snapshots::folders;
use crate::snapshots::step::{Role, Skipped};
use crate::tty::Console;

pub struct Undone {
    pub outcome: Outcome,
    /// Some of it is still in the journal.
    pub is_partial: bool,
}

/// Undoes the latest command; `None` if there is none. What is refused stays in the journal for
/// another try, unless `discards`.
pub fn latest(workspace: &Workspace, discards: bool, console: Console) -> Result<Option<Undone>> {
    let state_dir = workspace.state_dir();
    if journal::latest(&state_dir)?.is_none() {
        return Ok(None);
    }
    let _exclusion = Exclusion::take(workspace, None, console)?;
    let Some(path) = journal::latest(&state_dir)? else { return Ok(None) };
    let name = workspace.store.show(&path);
    let bytes = fs::read(&path).with_context(|| format!("cannot read {name}"))?;
    let (items, damaged) = journal::read(&bytes);
    let (mut outcome, refused) = restore(&workspace.store, &items);

    if damaged > 0 {
        let kept = path.with_extension(format!("{}.damaged", Fingerprint::of(&bytes).short()));
        fs::hard_link(&path, &kept)
            .or_else(|_| fs::write(&kept, &bytes))
            .with_context(|| format!("cannot keep a copy of {name}"))?;
        let reason = format!(
            "part of this journal is damaged, and is skipped; it is kept as {}",
            workspace.store.show(&kept)
        );
        outcome.skipped.push(Skipped { id: name.clone(), reason });
    }
    let is_partial = !refused.is_empty() && !discards;
    if !is_partial {
        fs::remove_file(&path)
    } else {
        let mut rest = Vec::new();
        journal::write_frames(&mut rest, refused.into_iter())
            .and_then(|()| store::replace(&path, &rest, None))
    }
    .with_context(|| format!("cannot update {name}"))?;
    Ok(Some(Undone { outcome, is_partial }))
}

/// Also returns the items that were not restored, in their order.
pub fn restore<'a>(store: &Store, items: &'a [Item<'a>]) -> (Outcome, Vec<&'a Item<'a>>) {
    let mut outcome = Outcome::default();
    let records: Vec<&str> =
        items.iter().flat_map(|item| &item.records).map(String::as_str).collect();
    // Without its record, a restored candidate could overwrite later changes.
    let recorded =
        if records.is_empty() { Ok(()) } else { store.append_records(&records.join("\n")) };

    let mut touches = HashMap::<&str, Vec<(usize, &FileChange<'_>)>>::new();
    for (index, item) in items.iter().enumerate() {
        item.files
            .iter()
            .for_each(|change| touches.entry(&change.path).or_default().push((index, change)));
    }
    let restore_one = |index: usize| match &recorded {
        Ok(()) => restore_item(store, &items[index], &|change, current| {
            let mut earlier = touches[&*change.path].iter().filter(|touch| touch.0 <= index);
            earlier.any(|touch| touch.1.before.as_deref() == current)
        }),
        Err(error) => Err(format!("cannot write the records: {error}")),
    };
    // Items that share a file must be taken back last first; the others in any order.
    let (shared, apart): (Vec<usize>, Vec<usize>) = (0..items.len()).rev().partition(|&index| {
        items[index].files.iter().any(|change| touches[&*change.path].len() > 1)
    });
    let mut results: Vec<_> = apart.par_iter().map(|&index| (index, restore_one(index))).collect();
    results.extend(shared.into_iter().map(|index| (index, restore_one(index))));
    results.sort_by_key(|result| result.0);

    let folders: BTreeSet<&Path> =
        touches.keys().filter_map(|path| Path::new(path).parent()).collect();
    folders.into_iter().for_each(|folder| files::sweep(&store.root().join(folder)));
    let mut refused = Vec::new();
    for (index, result) in results {
        let ids = items[index].ids.iter().map(|id| id.to_string());
        match result {
            Ok(()) => outcome.done.extend(ids),
            Err(reason) => {
                outcome.skipped.extend(ids.map(|id| Skipped { id, reason: reason.clone() }));
                refused.push(&items[index]);
            }
        }
    }
    (outcome, refused)
}

/// `is_back` says whether a file already holds what it did before this change, or an earlier one.
fn restore_item(
    store: &Store,
    item: &Item<'_>,
    is_back: &dyn Fn(&FileChange<'_>, Option<&[u8]>) -> bool,
) -> Result<(), String> {
    let mut due = Vec::new();
    for change in &item.files {
        let current = change
            .form()
            .read(store, &store.root().join(&change.path))
            .map_err(|error| error.to_string())?;
        if current.as_deref().map(|bytes| Fingerprint::of(bytes).0) == change.after {
            due.push(change);
        } else if change.role() == Role::Approved && !is_back(change, current.as_deref()) {
            return Err(format!("{} has been edited since, so it is left as it is", change.path));
        }
    }
    // Last first, so that the candidate is back before its bytes leave the approved file.
    for change in due.iter().rev() {
        let path = store.root().join(&change.path);
        let written = match (change.form(), change.before.as_deref()) {
            (Form::Directory, before) => folders::write(store, &path, before),
            (Form::File, Some(bytes)) => files::write(&path, bytes, change.mode),
            (Form::File, None) => files::resolve(&path).and_then(|(path, _)| store::remove(&path)),
        };
        if let (None, Ok((path, _))) = (&change.before, files::resolve(&path)) {
            files::remove_empty_parents(&path, store.root());
        }
        written.map_err(|error| format!("cannot restore {}: {error}", change.path))?;
    }
    // That order leaves a candidate older than its approved file, which would mark it as outdated.
    let time_of =
        |change: &&FileChange<'_>| fs::metadata(store.root().join(&change.path))?.modified();
    if let Some(time) = due.iter().flat_map(time_of).max() {
        for candidate in due.iter().filter(|it| it.role() == Role::Candidate) {
            let _ = fs::set_times(
                store.root().join(&candidate.path),
                fs::FileTimes::new().set_modified(time),
            );
        }
    }
    Ok(())
}
