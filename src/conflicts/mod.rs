//! The snapshots that a merge or a rebase has left in conflict, and how their tests come to run.

mod cases;
mod markers;

use std::borrow::Cow;
use std::collections::HashMap;

use tintype_core::id::SnapshotId;
use tintype_core::store::{self, Store};

use self::markers::{Markers, Sides};
use crate::committed::{Naming, in_directory};
use crate::git::Repository;
use crate::snapshots::insta::snap_file::SnapFile;
use crate::snapshots::step::{Plan, Step};
use crate::snapshots::{Change, Status};

/// What git has as unmerged, by its id in the store.
#[derive(Default)]
pub struct Unmerged {
    files: Vec<File>,
}

struct File {
    id: SnapshotId,
    is_snapshot: bool,
    /// The common ancestor's version, ours and theirs. One that does not exist is empty.
    versions: [Vec<u8>; 3],
}

impl File {
    /// In all of the file, or a part of it.
    fn markers_in(&self, text: &[u8]) -> Markers {
        Markers::of(text, [&self.versions[1], &self.versions[2]])
    }
}

impl Unmerged {
    /// Nothing, where there is no git or no repository.
    pub fn find(store: &Store) -> Unmerged {
        let find = || {
            let (repository, naming) =
                (Repository::around(store.root()).ok()?, Naming { globs: Vec::new() });
            let unmerged = repository.unmerged().ok()?;
            let ids = Vec::from_iter(unmerged.values().flatten().flatten().map(String::as_str));
            let mut objects = repository.objects(&ids).ok()?.into_iter();
            let file = |(path, ids): (String, [Option<String>; 3])| {
                let versions = ids.map(|id| id.and_then(|_| objects.next()).unwrap_or_default());
                let id = SnapshotId::of_file(store.id_of(&repository.top.join(&path)).ok()?);
                Some(File { id, is_snapshot: naming.is_snapshot_file(&path), versions })
            };
            Some(unmerged.into_iter().filter_map(file).collect())
        };
        Unmerged { files: find().unwrap_or_default() }
    }

    pub fn snapshots(&self) -> impl Iterator<Item = &SnapshotId> {
        self.files.iter().filter(|file| file.is_snapshot).map(|file| &file.id)
    }

    /// The snapshots that still have conflict markers, and those that have none.
    pub fn open_and_resolved(&self, store: &Store) -> [Vec<&SnapshotId>; 2] {
        let has_markers = |file: &&File| {
            let bytes = store::read(&store.approved_path(&file.id)).unwrap_or_default();
            !matches!(file.markers_in(&bytes.unwrap_or_default()), Markers::Absent)
        };
        let (open, resolved): (Vec<_>, Vec<_>) =
            self.files.iter().filter(|it| it.is_snapshot).partition(has_markers);
        [open, resolved].map(|files| files.into_iter().map(|file| &file.id).collect())
    }

    /// Where markers break a file's structure, the edits that move them into its values. Both sides stay in the file,
    /// and its test can read it, finds a mismatch, and proposes a value.
    pub fn plan_rearranging<'a>(&'a self, store: &'a Store) -> Plan<'a> {
        let mut plan = Plan::default();
        for file in self
            .files
            .iter()
            .filter(|file| file.id.ends_with(".snap") && in_directory(&file.id).is_none())
        {
            let path = store.approved_path(&file.id);
            let Ok(Some(before)) = store::read(&path) else { continue };
            let Some(sides) = file.markers_in(&before).sides() else { continue };
            let after = insta_file(&before, &sides)
                .or_else(|| cases::merged(&before, &sides, &file.versions[0]));
            if let Some(after) = after.map(String::into_bytes).filter(|after| *after != before) {
                let mut step = Step::new(store, [&*file.id]);
                step.edit_approved(path, Some(Cow::Owned(before)), Some(Cow::Owned(after)));
                plan.steps.push(step);
            }
        }
        plan
    }

    /// Gives each change whose approved value is in conflict its two sides. Markers in any other file are just text.
    pub fn mark_sides(store: &Store, changes: &mut [Change]) {
        fn inputs(change: &Change) -> &[u8] {
            change.origin.as_ref().map_or(&[], |it| it.description.as_bytes())
        }
        if !changes
            .iter()
            .any(|it| Markers::may_be_in(it.old_bytes()) || Markers::may_be_in(inputs(it)))
        {
            return;
        }
        let unmerged = Unmerged::find(store);
        let files = HashMap::<_, _>::from_iter(unmerged.files.iter().map(|file| (&*file.id, file)));
        for change in changes {
            let Some(file) = files.get(change.file()) else { continue };
            change.sides = file.markers_in(change.old_bytes()).sides().map(|sides| sides.texts);
            if !matches!(file.markers_in(inputs(change)), Markers::Absent) {
                change.status =
                    Status::stale("its inputs have conflict markers, which only you can resolve");
            }
        }
    }
}

/// Our header, and then both values between markers. They stay apart even if equal, so that insta writes the header anew.
fn insta_file(whole: &[u8], sides: &Sides) -> Option<String> {
    let [ours, theirs] = [SnapFile::parse(&sides.texts[0])?, SnapFile::parse(&sides.texts[1])?];
    if SnapFile::parse(whole).is_some_and(|file| file.header() == ours.header()) {
        return None;
    }
    let values = if ours.binary_extension().is_some() {
        String::new()
    } else {
        sides.between_markers(&ours.text(), &theirs.text())
    };
    Some(ours.header().to_owned() + &values)
}
