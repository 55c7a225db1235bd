//! insta's `.snap` file: a header and then the value, or for a binary snapshot a header beside a file of data.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;

use rayon::prelude::*;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::id::SnapshotId;
use tintype_core::record::Record;
use tintype_core::store;

use crate::snapshots::change::{Change, Status};
use crate::snapshots::insta::snap_file::{APPROVED_SUFFIX, PENDING_SUFFIX, SnapFile, SnapName};
use crate::snapshots::kind::{Candidate, Kind, Listed, Read};
use crate::snapshots::search::{PendingFile, Search};
use crate::snapshots::step::{Decision, Refusal, Step};
use crate::snapshots::{files, whole_file};

pub struct InstaFile;

/// The files, of which the change shows only the values.
#[derive(Default)]
pub struct InstaFiles {
    record: Option<Record>,
    approved: Vec<Replacement>,
    pending: Vec<PendingFile>,
}

/// `None` is no file.
struct Replacement {
    path: PathBuf,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

impl Kind for InstaFile {
    type Found = ();
    type Detail = InstaFiles;

    fn is_pending_file(name: &str) -> bool {
        name.ends_with(PENDING_SUFFIX)
    }

    fn find(search: &Search<'_>) -> Vec<Listed<()>> {
        let stems = search.files.iter().filter_map(|path| path.strip_suffix(PENDING_SUFFIX));
        let mut ids = BTreeSet::from_iter(stems.map(|stem| [stem, APPROVED_SUFFIX].concat()));
        ids.extend(whole_file::recorded_ids(search, |id| id.ends_with(APPROVED_SUFFIX)));
        ids.into_par_iter().filter(|id| is_instas(search, id)).map(whole_file::listed).collect()
    }

    fn read(
        search: &Search<'_>,
        _path: &str,
        listed: &[(&SnapshotId, &())],
    ) -> Vec<Read<InstaFiles>> {
        // Another runner may have written the candidate anew, so an earlier record says nothing about it.
        let Some((mut change, record)) =
            whole_file::read(search, listed[0].0, files::Form::File, None)
        else {
            return Vec::new();
        };
        let mut detail = InstaFiles { record, ..InstaFiles::default() };
        if let Err(status) = unwrap_values(search, &mut change, &mut detail)
            && !change.is_damaged()
        {
            change.status = status;
        }
        vec![Read { change, position: None, detail }]
    }

    fn decide<'a>(
        step: &mut Step<'a>,
        decision: Decision,
        candidates: &[Candidate<'a, InstaFiles>],
    ) -> Result<(), Refusal> {
        let Candidate { change, detail, .. } = candidates[0];
        step.records.extend(detail.record.iter().map(Record::encode));
        // It is too damaged for its files to be known.
        if detail.pending.is_empty() {
            return Ok(step.put_candidate(step.store.candidate_path(&change.id), None)?);
        }
        for file in detail.approved.iter().filter(|_| decision == Decision::Approve) {
            if files::read(step.store, &file.path)? != file.before {
                return Err(Refusal::ChangedAfterShown("the approved file"));
            }
            let [before, after] =
                [&file.before, &file.after].map(|it| it.as_deref().map(Cow::Borrowed));
            step.edit_approved(file.path.clone(), before, after);
        }
        step.remove_candidate(decision, detail.pending.iter().map(PendingFile::as_shown))
    }

    fn import<'a>(
        step: &mut Step<'a>,
        candidates: &[Candidate<'a, InstaFiles>],
    ) -> Result<(), Refusal> {
        let Candidate { detail, store: job, .. } = candidates[0];
        whole_file::add_record(step.store, detail.record.as_ref())?;
        // The data goes first, so that the header is never there without it.
        for PendingFile { path, bytes } in detail.pending.iter().rev() {
            let here = step
                .store
                .candidate_root()
                .join(path.strip_prefix(job.candidate_root()).unwrap_or(path));
            step.put_candidate(here, Some(Cow::Borrowed(bytes)))?;
        }
        Ok(())
    }
}

/// Other tools, and case files, use the same suffix. So this goes by insta's header: on the candidate, or on
/// the approved file of a candidate that no Tintype test has written.
fn is_instas(search: &Search<'_>, id: &str) -> bool {
    let has_header = |bytes: &[u8]| SnapFile::parse(bytes).is_some();
    let was_instas = || {
        store::read(&search.store.approved_path(id))
            .is_ok_and(|old| old.is_some_and(|old| has_header(&old)))
    };
    match store::read(&search.store.candidate_path(id)) {
        Ok(Some(new)) => {
            has_header(&new)
                || (search.records.of(id, Fingerprint::of(&new)).is_none() && was_instas())
        }
        Ok(None) => false,
        // It is listed as damaged.
        Err(_) => true,
    }
}

/// Moves the files out of the change and into `detail`, and leaves the change with the values in them.
fn unwrap_values(
    search: &Search<'_>,
    change: &mut Change,
    detail: &mut InstaFiles,
) -> Result<(), Status> {
    let (old_file, new_file) = (change.old.take(), mem::take(&mut change.new));
    let (store, mut data) = (search.store, None);
    let new = SnapFile::parse(&new_file)
        .ok_or_else(|| Status::damaged("insta's header is missing from the candidate"))?;
    let metadata = new.metadata();
    change.context = Some(metadata.context());
    change.origin = change.origin.take().or_else(|| {
        let module = SnapName::of(&change.id).module;
        search.insta_origins.of(store, &metadata.source?, metadata.assertion_line?, module)
    });
    let old = old_file.as_deref().and_then(SnapFile::parse);
    let (approved, pending) = (store.approved_path(&change.id), store.candidate_path(&change.id));
    let read = |path: &PathBuf| files::read(store, path).map_err(Status::damaged);

    change.old = old.as_ref().map(|old| old.text().into_bytes()).or_else(|| old_file.clone());
    change.new = new.text().into_bytes();
    if let Some(extension) = new.binary_extension() {
        let (path, data_path) =
            (approved.with_added_extension(extension), pending.with_added_extension(extension));
        change.new = read(&data_path)?
            .ok_or_else(|| Status::damaged(format!("{} is missing", store.show(&data_path))))?;
        detail.approved.push(Replacement {
            before: read(&path)?,
            after: Some(change.new.clone()),
            path,
        });
        data = Some(PendingFile { path: data_path, bytes: change.new.clone() });
    }
    if let Some(extension) = old.as_ref().and_then(SnapFile::binary_extension) {
        let path = approved.with_added_extension(extension);
        change.old = read(&path)?;
        if new.binary_extension() != Some(extension) {
            detail.approved.push(Replacement { path, before: change.old.clone(), after: None });
        }
    }
    let after = Some(new.accepted().into_bytes());
    detail.approved.push(Replacement { path: approved, before: old_file, after });
    detail.pending.push(PendingFile { path: pending, bytes: new_file });
    detail.pending.extend(data);
    Ok(())
}
