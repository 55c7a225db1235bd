//! A folder that holds the files of a directory. Its candidate is a whole folder beside it, and has a record in the
//! state folder. Each file that differs is a change, and all of them are decided as one.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use tintype_core::directory::{Difference, Tree};
use tintype_core::fingerprint::Fingerprint;
use tintype_core::id::SnapshotId;
use tintype_core::record::Record;
use tintype_core::store;

use crate::snapshots::change::{Change, PartOf, Status};
use crate::snapshots::files::Form;
use crate::snapshots::kind::{Candidate, Kind, Listed, Read};
use crate::snapshots::search::Search;
use crate::snapshots::step::{Decision, Refusal, Step};
use crate::snapshots::whole_file;

pub struct Directory;

pub struct Whole {
    /// Its values are [packed](Tree::pack) trees.
    change: Change,
    record: Option<Record>,
}

impl Kind for Directory {
    type Found = ();
    type Detail = Arc<Whole>;

    const MAY_MOVE: bool = true;

    fn find(search: &Search<'_>) -> Vec<Listed<()>> {
        let named = search.files.iter().filter_map(|path| store::id_for_candidate(path));
        let ids = BTreeSet::from_iter(named.chain(search.records.ids().map(str::to_owned)));
        ids.into_par_iter()
            .filter(|id| store::is_directory_snapshot(&search.store.candidate_path(id)))
            .map(whole_file::listed)
            .collect()
    }

    fn read(
        search: &Search<'_>,
        path: &str,
        listed: &[(&SnapshotId, &())],
    ) -> Vec<Read<Arc<Whole>>> {
        let earlier = search.records.latest(path);
        let Some((change, record)) =
            whole_file::read(search, listed[0].0, Form::Directory, earlier)
        else {
            return Vec::new();
        };
        let (changes, whole) = (changes_of(search, &change), Arc::new(Whole { change, record }));
        let read = |(position, change)| Read {
            change,
            position: Some(position),
            detail: Arc::clone(&whole),
        };
        changes.into_iter().enumerate().map(read).collect()
    }

    fn decide<'a>(
        step: &mut Step<'a>,
        decision: Decision,
        candidates: &[Candidate<'a, Arc<Whole>>],
    ) -> Result<(), Refusal> {
        let Whole { change, record } = &**candidates[0].detail;
        step.form = Form::Directory;
        step.records.extend(record.iter().map(Record::encode));
        if decision == Decision::Approve {
            whole_file::approve(step, change, change.old.as_deref())?;
        }
        whole_file::remove_candidate(step, decision, change)?;
        whole_file::finish_move(step, decision, &candidates[0].change.status, &change.new)
    }

    fn import<'a>(
        step: &mut Step<'a>,
        candidates: &[Candidate<'a, Arc<Whole>>],
    ) -> Result<(), Refusal> {
        let Whole { change, record } = &**candidates[0].detail;
        step.form = Form::Directory;
        whole_file::import(step, change, record.as_ref())
    }
}

/// A directory that cannot be approved, or in which nothing differs, is one change to the list of its files.
fn changes_of(search: &Search<'_>, whole: &Change) -> Vec<Change> {
    let [old, new] =
        [whole.old_bytes(), &whole.new].map(|packed| Tree::unpack(packed).unwrap_or_default());
    let like_whole = |change| Change {
        basis: whole.basis,
        origin: whole.origin.clone(),
        pending: whole.pending.clone(),
        ..change
    };
    let differences = old.differences(&new);
    if whole.obstacle().is_some() || differences.is_empty() {
        let listed =
            Change::new(whole.id.clone(), whole.old.as_ref().map(|_| listing(&old)), listing(&new));
        return vec![Change { status: whole.status.clone(), ..like_whole(listed) }];
    }
    let part_of = Some(PartOf { changed_files: differences.len(), is_first: whole.old.is_none() });
    let pending = search.store.candidate_path(&whole.id);
    let change = |Difference { path, old, new }| {
        let id = SnapshotId::in_directory(&whole.id, path);
        let change = Change::new(id, old.map(<[u8]>::to_vec), new.unwrap_or_default().to_vec());
        let change = Change { part_of, ..like_whole(change) };
        match new {
            Some(_) => Change { pending: search.shown(&pending.join(path)), ..change },
            None => Change { status: Status::Deleted, ..change },
        }
    };
    differences.into_iter().map(change).collect()
}

fn listing(tree: &Tree) -> Vec<u8> {
    let line =
        |(path, bytes): (&String, &Vec<u8>)| format!("{path} {}\n", Fingerprint::of(bytes).short());
    String::from_iter(tree.0.iter().map(line)).into_bytes()
}
