//! A file that holds exactly the value. Its candidate is `<file>.new`, and has a record in the state folder.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::PathBuf;

use tintype_core::id::SnapshotId;
use tintype_core::record::Record;
use tintype_core::store;

use crate::snapshots::change::Status;
use crate::snapshots::kind::{Candidate, Kind, Listed, Read};
use crate::snapshots::search::Search;
use crate::snapshots::step::{Decision, Refusal, Step};
use crate::snapshots::{files, whole_file};

pub struct File;

pub struct FileDetail {
    pending: PathBuf,
    record: Option<Record>,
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
        named.into_iter().chain(recorded).map(|id| whole_file::listed(search, id)).collect()
    }

    fn read(
        search: &Search<'_>,
        path: &str,
        listed: &[(&SnapshotId, &())],
    ) -> Vec<Read<FileDetail>> {
        let read = whole_file::read(search, listed[0].0, search.records.latest(path));
        // Beside a file whose fragments have candidates, a `.new` without a record is only a view of those.
        let has_fragments = || {
            search.fragments.contains_key(path) || search.store.case_fragments_dir(path).exists()
        };
        let read = read.filter(|(_, record)| record.is_some() || !has_fragments());
        let pending = search.store.candidate_path(path);
        Vec::from_iter(read.map(|(change, record)| Read {
            change,
            position: None,
            detail: FileDetail { pending, record },
        }))
    }

    fn decide<'a>(
        step: &mut Step<'a>,
        decision: Decision,
        candidates: &[Candidate<'a, FileDetail>],
    ) -> Result<(), Refusal> {
        let (Candidate { change, detail, .. }, store) = (&candidates[0], step.store);
        let new = Some(Cow::Borrowed(&change.new[..]));
        step.records.extend(detail.record.iter().map(Record::encode));
        if change.is_damaged() {
            return Ok(step.put_candidate(detail.pending.clone(), None)?);
        }
        if decision == Decision::Approve {
            let path = store.approved_path(&change.id);
            if files::read(store, &path)? != change.old {
                return Err(Refusal::ChangedAfterShown("the approved file"));
            }
            step.edit_approved(path, change.old.as_deref().map(Cow::Borrowed), new.clone());
        }
        step.remove_candidate(decision, [(&*detail.pending, &*change.new)])?;
        if let (Decision::Approve, Status::Moved { from }) = (decision, &change.status)
            && files::read(store, &store.approved_path(from))?.as_ref() == Some(&change.new)
        {
            step.edit_approved(store.approved_path(from), new, None);
        }
        Ok(())
    }

    fn import<'a>(
        step: &mut Step<'a>,
        candidates: &[Candidate<'a, FileDetail>],
    ) -> Result<(), Refusal> {
        let Candidate { change, detail, .. } = candidates[0];
        whole_file::add_record(step.store, detail.record.as_ref())?;
        whole_file::mark_as_imported(step.store, change)?;
        Ok(step.put_candidate(
            step.store.candidate_path(&change.id),
            Some(Cow::Borrowed(&change.new)),
        )?)
    }
}
