//! A file that holds exactly the value. Its candidate is `<file>.new`, and has a record in the state folder.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::PathBuf;

use tintype_core::id::SnapshotId;
use tintype_core::record::Record;
use tintype_core::store;

use crate::snapshots::change::{Change, Status};
use crate::snapshots::files::{FileError, Form};
use crate::snapshots::insta::snap_file::SnapFile;
use crate::snapshots::kind::{Candidate, Kind, Listed, Read};
use crate::snapshots::ports::Ports;
use crate::snapshots::search::Search;
use crate::snapshots::step::{Decision, Refusal, Step};
use crate::snapshots::{files, whole_file};

pub struct File;

pub struct FileDetail {
    record: Option<Record>,
    /// The files of the insta snapshot that it replaces, as they were shown.
    replaced: Vec<(PathBuf, Vec<u8>)>,
}

impl Kind for File {
    type Found = ();
    type Detail = FileDetail;

    const MAY_MOVE: bool = true;

    fn is_pending_file(name: &str) -> bool {
        store::id_for_candidate(name).is_some()
    }

    fn find(search: &Search<'_>) -> Vec<Listed<()>> {
        let named: HashSet<String> =
            search.files.iter().filter_map(|path| store::id_for_candidate(path)).collect();
        let recorded = Vec::from_iter(whole_file::recorded_ids(search, |id| !named.contains(id)));
        named.into_iter().chain(recorded).map(whole_file::listed).collect()
    }

    fn read(
        search: &Search<'_>,
        path: &str,
        listed: &[(&SnapshotId, &())],
    ) -> Vec<Read<FileDetail>> {
        let read = whole_file::read(search, listed[0].0, Form::File, search.records.latest(path));
        // Beside a file whose fragments have candidates, a `.new` without a record is only a view of those.
        let has_fragments = || {
            search.fragments.contains_key(path) || search.store.case_fragments_dir(path).exists()
        };
        let read = read.filter(|(_, record)| record.is_some() || !has_fragments());
        Vec::from_iter(read.map(|(mut change, record)| {
            let replaced = compare_with_insta(search, &mut change).unwrap_or_default();
            Read { change, position: None, detail: FileDetail { record, replaced } }
        }))
    }

    fn decide<'a>(
        step: &mut Step<'a>,
        decision: Decision,
        candidates: &[Candidate<'a, FileDetail>],
    ) -> Result<(), Refusal> {
        let (Candidate { change, detail, .. }, store) = (&candidates[0], step.store);
        step.records.extend(detail.record.iter().map(Record::encode));
        if decision == Decision::Approve {
            whole_file::approve(
                step,
                change,
                change.old.as_deref().filter(|_| change.replaces.is_none()),
            )?;
            for (path, bytes) in &detail.replaced {
                if files::read(store, path)?.as_ref() != Some(bytes) {
                    return Err(Refusal::ChangedAfterShown("the insta snapshot that it replaces"));
                }
                step.edit_approved(path.clone(), Some(Cow::Borrowed(bytes)), None);
            }
        }
        whole_file::remove_candidate(step, decision, change)?;
        whole_file::finish_move(step, decision, &change.status, &change.new)
    }

    fn import<'a>(
        step: &mut Step<'a>,
        candidates: &[Candidate<'a, FileDetail>],
    ) -> Result<(), Refusal> {
        let Candidate { change, detail, .. } = candidates[0];
        if let Some(old) = &change.replaces {
            let failure =
                |cause| FileError::new("write", step.store, step.store.candidate_root(), cause);
            Ports::append(step.store, &change.id, old).map_err(failure)?;
        }
        whole_file::import(step, change, detail.record.as_ref())
    }
}

/// Makes the insta snapshot that a new one replaces its old value, and returns that snapshot's files.
fn compare_with_insta(search: &Search<'_>, change: &mut Change) -> Option<Vec<(PathBuf, Vec<u8>)>> {
    let id = search.ports.0.get(&*change.id).filter(|_| change.status == Status::New)?;
    let read = |path: PathBuf| {
        Some((files::read(search.store, &path).ok()??, path)).map(|it| (it.1, it.0))
    };
    let header = read(search.store.approved_path(id))?;
    let file = SnapFile::parse(&header.1)?;
    let data = file.binary_extension().map(|it| read(header.0.with_added_extension(it)));
    let old = match &data {
        Some(data) => data.as_ref()?.1.clone(),
        // insta kept neither the line endings nor the white space at the end, so those are no change.
        None => {
            let (old, new) = (file.text(), String::from_utf8_lossy(&change.new));
            match new.replace("\r\n", "\n").trim_end() == old.trim_end() {
                true => change.new.clone(),
                false => [old.trim_end(), &new[new.trim_end().len()..]].concat().into_bytes(),
            }
        }
    };
    change.status = if old == change.new { Status::Ported } else { Status::Changed };
    (change.old, change.replaces) = (Some(old), Some(id.clone()));
    Some([header].into_iter().chain(data.flatten()).collect())
}
