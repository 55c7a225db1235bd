//! Reads the candidate for a whole file: Tintype's own, or insta's.

use std::fs;
use std::path::Path;

use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::record::Record;
use tintype::internal::sightings::Disputes;
use tintype::internal::store::{self, Store};

use super::{Candidate, Kind, PendingFile, Replacement, Status};
use crate::discovery::records::Records;
use crate::insta::file::{APPROVED_SUFFIX, SnapFile};

/// `None` if it is gone, or is another tool's.
pub fn read(store: &Store, records: &Records, disputes: &Disputes, id: &str) -> Option<Candidate> {
    let (id, path, pending) = (id.to_owned(), id.to_owned(), store.candidate_path(id));
    let new = store::read(&pending).transpose()?;
    let mut candidate = Candidate {
        id,
        path,
        pending,
        status: Status::New,
        origin: None,
        old: None,
        new: Vec::new(),
        may_be_outdated: false,
        kind: Kind::File { record: None },
    };
    let read = new.map_err(|error| format!("cannot read the candidate: {error}")).and_then(|new| {
        candidate.new = new;
        fill(store, records, disputes, &mut candidate)
    });
    match read {
        Ok(is_ours) => is_ours.then_some(candidate),
        Err(reason) => Some(Candidate { status: Status::Damaged(reason), ..candidate }),
    }
}

fn fill(
    store: &Store,
    records: &Records,
    disputes: &Disputes,
    candidate: &mut Candidate,
) -> Result<bool, String> {
    let fingerprint = Fingerprint::of(&candidate.new);
    let record = records.of(&candidate.id, fingerprint).cloned();
    let is_snap = candidate.id.ends_with(APPROVED_SUFFIX);
    let is_insta = is_snap && SnapFile::parse(&candidate.new).is_some();
    // A case file's `.snap.new` is only a view of its cases' candidates.
    if is_snap && !is_insta && record.is_none() {
        let was_instas = store::read(&store.approved_path(&candidate.id))
            .is_ok_and(|old| old.is_some_and(|old| SnapFile::parse(&old).is_some()));
        return if was_instas {
            Err("insta's header is missing from the candidate".to_owned())
        } else {
            Ok(false)
        };
    }
    candidate.origin = record.as_ref().map(|record| record.origin.clone());
    candidate.old = store::read(&store.approved_path(&candidate.id))
        .map_err(|error| format!("cannot read the approved file: {error}"))?;
    // A candidate that was edited by hand is still a change to the file that the run saw. insta's may
    // have been written anew by another runner.
    let seen_by = record.as_ref().or_else(|| records.latest(&candidate.id).filter(|_| !is_insta));
    candidate.status = match (seen_by, candidate.old.as_deref()) {
        (_, old) if old == Some(&candidate.new) => Status::Identical,
        (Some(record), old) if record.base != old.map(Fingerprint::of) => {
            Status::Stale("the approved file changed after the run".to_owned())
        }
        (None, _) if records.may_have_lost(&candidate.id) => {
            Status::Damaged("its record may be the damaged one; run the test again".to_owned())
        }
        _ if disputes.contains(&candidate.id, fingerprint) => Status::Conflict,
        (_, None) => Status::New,
        (_, Some(_)) => Status::Changed,
    };
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    candidate.may_be_outdated = seen_by.is_none()
        && candidate.status == Status::Changed
        && modified(&candidate.pending) < modified(&store.approved_path(&candidate.id));
    if is_insta {
        unwrap_insta(store, candidate, record)?;
    } else {
        candidate.kind = Kind::File { record };
    }
    Ok(true)
}

/// Turns `old` and `new` from insta's files into the values in them.
fn unwrap_insta(
    store: &Store,
    candidate: &mut Candidate,
    record: Option<Record>,
) -> Result<(), String> {
    let (old_bytes, new_bytes) = (candidate.old.take(), std::mem::take(&mut candidate.new));
    let Some(new) = SnapFile::parse(&new_bytes) else { return Ok(()) };
    let (old, path) =
        (old_bytes.as_deref().and_then(SnapFile::parse), store.approved_path(&candidate.id));
    let read = |path: &Path| {
        store::read(path).map_err(|error| format!("cannot read {}: {error}", store.show(path)))
    };
    let (mut approved, mut pending) = (Vec::new(), Vec::new());

    candidate.old = old.as_ref().map(|old| old.text().into_bytes()).or_else(|| old_bytes.clone());
    if let Some(extension) = old.as_ref().and_then(SnapFile::binary_extension) {
        candidate.old = read(&path.with_added_extension(extension))?;
        if new.binary_extension() != Some(extension) {
            approved.push(Replacement {
                path: path.with_added_extension(extension),
                before: candidate.old.clone(),
                after: None,
            });
        }
    }
    candidate.new = new.text().into_bytes();
    if let Some(extension) = new.binary_extension() {
        let (data_path, pending_path) = (
            path.with_added_extension(extension),
            candidate.pending.with_added_extension(extension),
        );
        candidate.new = read(&pending_path)?
            .ok_or_else(|| format!("{} is missing", store.show(&pending_path)))?;
        approved.insert(
            0,
            Replacement {
                before: read(&data_path)?,
                path: data_path,
                after: Some(candidate.new.clone()),
            },
        );
        pending.push(PendingFile { path: pending_path, bytes: candidate.new.clone() });
    }
    approved.push(Replacement {
        path,
        after: Some(new.accepted().into_bytes()),
        before: old_bytes,
    });
    pending.insert(0, PendingFile { path: candidate.pending.clone(), bytes: new_bytes });
    candidate.kind = Kind::InstaFile { record, approved, pending };
    Ok(())
}
