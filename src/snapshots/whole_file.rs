//! What the kinds whose snapshot is a whole file or folder have in common: a candidate beside it, and a record.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use tintype_core::fingerprint::Fingerprint;
use tintype_core::id::SnapshotId;
use tintype_core::record::Record;
use tintype_core::store::{self, Store};

use super::change::{Basis, Change, Obstacle, Status};
use super::files::{FileError, Form};
use super::kind::Listed;
use super::search::Search;
use super::step::{Decision, Refusal, Step};

/// The ids that have a record and, still, a candidate. A test may have put these anywhere.
pub fn recorded_ids(
    search: &Search<'_>,
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = String> {
    search
        .records
        .ids()
        .filter(move |id| is_wanted(id) && search.store.candidate_path(id).is_file())
        .map(str::to_owned)
}

pub fn listed(id: String) -> Listed<()> {
    Listed { id: SnapshotId::of_file(id), found: () }
}

/// The two files as a change, and the record of exactly this candidate. `None` if the candidate is gone.
///
/// `earlier` is a record to go by if the candidate has none, as when it has been edited by hand.
pub fn read(
    search: &Search<'_>,
    id: &SnapshotId,
    form: Form,
    earlier: Option<&Record>,
) -> Option<(Change, Option<Record>)> {
    let (pending, approved) = (search.store.candidate_path(id), search.store.approved_path(id));
    let unverified = |old, new| Change {
        basis: Basis::Unknown,
        pending: search.shown(&pending),
        ..Change::new(id.clone(), old, new)
    };
    let damaged = |new, reason| {
        Some((Change { status: Status::damaged(reason), ..unverified(None, new) }, None))
    };
    let new = match form.bytes(&pending).transpose()? {
        Ok(new) => new,
        Err(error) => return damaged(Vec::new(), format!("cannot read the candidate: {error}")),
    };
    let mut change = match form.bytes(&approved) {
        Ok(old) => unverified(old, new),
        Err(error) => return damaged(new, format!("cannot read the approved file: {error}")),
    };

    let fingerprint = Fingerprint::of(&change.new);
    let record = search.records.of(id, fingerprint);
    let base = record.or(earlier).map(|record| record.base);
    change.status = match base {
        _ if change.status == Status::Identical => Status::Identical,
        Some(base) if base != change.old.as_deref().map(Fingerprint::of) => {
            Status::stale("the approved file changed after the run")
        }
        None if search.records.may_have_lost(id) => {
            Status::damaged("its record may be the damaged one; run the test again")
        }
        _ if search.disputes().contains(id, fingerprint) => Status::Blocked(Obstacle::Conflict),
        _ => change.status,
    };
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    change.origin = record.or(earlier).map(|record| record.origin.clone());
    if record.is_some() {
        change.basis = Basis::Recorded;
    } else if base.is_none()
        && change.status == Status::Changed
        && modified(&pending) < modified(&approved)
    {
        change.basis = Basis::MayBeOutdated;
    }
    Some((change, record.cloned()))
}

/// Gives the approved file the change's new value. `shown` is what it held when the change was read.
pub fn approve<'a>(
    step: &mut Step<'a>,
    change: &'a Change,
    shown: Option<&'a [u8]>,
) -> Result<(), Refusal> {
    let path = step.store.approved_path(&change.id);
    if step.read(&path)?.as_deref() != shown {
        return Err(Refusal::ChangedAfterShown("the approved file"));
    }
    step.edit_approved(path, shown.map(Cow::Borrowed), Some(Cow::Borrowed(&change.new)));
    Ok(())
}

/// Removes the orphan that an approved snapshot is a move of, if it still has that `value`.
pub fn finish_move<'a>(
    step: &mut Step<'a>,
    decision: Decision,
    status: &Status,
    value: &'a [u8],
) -> Result<(), Refusal> {
    if let (Decision::Approve, Status::Moved { from }) = (decision, status)
        && step.read(&step.store.approved_path(from))?.as_deref() == Some(value)
    {
        step.edit_approved(step.store.approved_path(from), Some(Cow::Borrowed(value)), None);
    }
    Ok(())
}

pub fn remove_candidate<'a>(
    step: &mut Step<'a>,
    decision: Decision,
    change: &'a Change,
) -> Result<(), Refusal> {
    let path = step.store.candidate_path(&change.id);
    match change.is_damaged() {
        true => Ok(step.put_candidate(path, None)?),
        false => step.remove_candidate(decision, [(&*path, &*change.new)]),
    }
}

/// Copies another machine's candidate, whose file holds exactly its value.
pub fn import<'a>(
    step: &mut Step<'a>,
    change: &'a Change,
    record: Option<&Record>,
) -> Result<(), Refusal> {
    add_record(step.store, record)?;
    mark_as_imported(step.store, change)?;
    Ok(step
        .put_candidate(step.store.candidate_path(&change.id), Some(Cow::Borrowed(&change.new)))?)
}

/// Adds an imported candidate's record. It counts only while the candidate exists, so it needs no undoing.
pub fn add_record(store: &Store, record: Option<&Record>) -> Result<(), FileError> {
    let written = record.map_or(Ok(()), |record| store.append_records(&record.encode()));
    written.map_err(|cause| FileError::new("write", store, &store.records_path(), cause))
}

/// Keeps a test that passes on this machine from withdrawing the imported candidate.
fn mark_as_imported(store: &Store, change: &Change) -> Result<(), FileError> {
    let (path, line) = (store.imports_path(), store::import_line(&change.id, &change.new));
    let written = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|mut file| file.write_all(line.as_bytes()));
    written.map_err(|cause| FileError::new("write", store, &path, cause))
}
