//! Works out the file changes that a decision needs, checking that they still fit the files.

mod cases;
mod literals;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::record::Record;
use tintype::internal::store::{self, Store};

use super::apply::{Skipped, Verdict};
use super::files;
use super::journal::{FileChange, Item, Role};
use crate::discovery::candidates::{Candidate, Kind, PendingFile, Status};

const CHANGED_SINCE: &str = "stale: the approved file changed after it was shown";

/// A journal item, and the writes that carry it out.
pub struct Step<'a> {
    pub item: Item<'a>,
    pub writes: Vec<Write<'a>>,
}

pub enum Write<'a> {
    Replace {
        path: PathBuf,
        bytes: Cow<'a, [u8]>,
    },
    /// `candidate` holds `bytes`, and goes.
    Promote {
        candidate: PathBuf,
        path: PathBuf,
        bytes: &'a [u8],
    },
    Remove(PathBuf),
}

pub type Planned<'a> = Result<Step<'a>, Skipped>;
type Bytes<'a> = Option<Cow<'a, [u8]>>;

pub fn plan<'a>(store: &Store, verdict: Verdict, candidates: &[&'a Candidate]) -> Vec<Planned<'a>> {
    let (mut planned, mut wholes, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    for &candidate in candidates {
        match candidate.status.obstacle().filter(|_| verdict == Verdict::Approve) {
            Some(reason) => planned.push(Err(candidate.skipped(reason))),
            None if candidate.is_part() => parts.push(candidate),
            None => wholes.push(candidate),
        }
    }
    // All the parts of a file are one write.
    parts.sort_by_key(|candidate| &candidate.path);
    planned.par_extend(wholes.par_iter().map(|candidate| {
        match parts.binary_search_by_key(&&candidate.path, |part| &part.path) {
            Ok(_) => Err(candidate.skipped("parts of the same file are decided first")),
            Err(_) => whole(store, verdict, candidate).map_err(|reason| candidate.skipped(reason)),
        }
    }));
    planned.par_extend(
        parts
            .par_chunk_by(|a, b| a.path == b.path)
            .flat_map_iter(|parts| file_of_parts(store, verdict, parts)),
    );
    planned
}

fn file_of_parts<'a>(
    store: &Store,
    verdict: Verdict,
    candidates: &[&'a Candidate],
) -> Vec<Planned<'a>> {
    let mut skipped = Vec::new();
    let step =
        if matches!(candidates[0].kind, Kind::Case { .. }) { cases::step } else { literals::step };
    match step(store, verdict, candidates, &mut skipped) {
        Ok(step) => skipped.into_iter().chain([Ok(step)]).collect(),
        Err(reason) => candidates.iter().map(|candidate| Err(candidate.skipped(&reason))).collect(),
    }
}

fn whole<'a>(
    store: &Store,
    verdict: Verdict,
    candidate: &'a Candidate,
) -> Result<Step<'a>, String> {
    let mut step = Step::new([candidate.id.as_str()]);
    match &candidate.kind {
        Kind::InstaFile { record, approved, pending } => {
            step.item.records.extend(record.iter().map(Record::encode));
            for file in approved.iter().filter(|_| verdict == Verdict::Approve) {
                if read(store, &file.path)? != file.before {
                    return Err(CHANGED_SINCE.to_owned());
                }
                step.change(
                    store,
                    &file.path,
                    Role::Approved,
                    borrowed(&file.before),
                    borrowed(&file.after),
                )?;
            }
            step.remove_pending(store, verdict, pending)?;
        }
        Kind::File { record } => {
            step.item.records.extend(record.iter().map(Record::encode));
            if verdict == Verdict::Approve {
                promote(store, candidate, &mut step)
            } else {
                reject(store, candidate, &mut step)
            }?;
        }
        Kind::Expect { .. } | Kind::InstaInline { .. } | Kind::Case { .. } => {
            unreachable!("parts are planned file by file")
        }
    }
    Ok(step)
}

fn promote<'a>(store: &Store, candidate: &'a Candidate, step: &mut Step<'a>) -> Result<(), String> {
    let (path, new) =
        (store.approved_path(&candidate.path), Some(Cow::Borrowed(&candidate.new[..])));
    if read(store, &path)? != candidate.old {
        return Err(CHANGED_SINCE.to_owned());
    }
    step.change(store, &path, Role::Approved, borrowed(&candidate.old), new.clone())?;
    // If a test has written a newer candidate meanwhile, that one stays.
    if read(store, &candidate.pending)?.as_ref() == Some(&candidate.new) {
        step.change(store, &candidate.pending, Role::Candidate, new.clone(), None)?;
        step.writes = vec![Write::Promote {
            candidate: candidate.pending.clone(),
            path,
            bytes: &candidate.new,
        }];
    }
    if let Status::Moved { from } = &candidate.status
        && read(store, &store.approved_path(from))?.as_ref() == Some(&candidate.new)
    {
        step.change(store, &store.approved_path(from), Role::Approved, new, None)?;
    }
    Ok(())
}

fn reject<'a>(store: &Store, candidate: &'a Candidate, step: &mut Step<'a>) -> Result<(), String> {
    match read(store, &candidate.pending)? {
        Some(bytes)
            if bytes != candidate.new && !matches!(candidate.status, Status::Damaged(_)) =>
        {
            Err(NEWER.to_owned())
        }
        bytes => {
            step.change(store, &candidate.pending, Role::Candidate, bytes.map(Cow::Owned), None)
        }
    }
}

const NEWER: &str = "a newer candidate was written after this one was shown, and is kept";

fn borrowed(bytes: &Option<Vec<u8>>) -> Bytes<'_> {
    bytes.as_deref().map(Cow::Borrowed)
}

pub fn read(store: &Store, path: &Path) -> Result<Option<Vec<u8>>, String> {
    store::read(path).map_err(|error| format!("cannot read {}: {error}", store.show(path)))
}

impl Candidate {
    pub fn skipped(&self, reason: impl Into<String>) -> Skipped {
        Skipped { id: self.id.clone(), reason: reason.into() }
    }
}

impl<'a> Step<'a> {
    pub fn new(ids: impl IntoIterator<Item = &'a str>) -> Step<'a> {
        Step {
            item: Item {
                ids: ids.into_iter().map(Cow::Borrowed).collect(),
                files: Vec::new(),
                records: Vec::new(),
            },
            writes: Vec::new(),
        }
    }

    /// `None` is no file.
    pub fn change(
        &mut self,
        store: &Store,
        path: &Path,
        role: Role,
        before: Bytes<'a>,
        after: Bytes<'a>,
    ) -> Result<(), String> {
        if before == after {
            return Ok(());
        }
        self.item.files.push(FileChange {
            // A pending folder may be on another drive, where no relative path reaches.
            path: store
                .id_of(path)
                .or_else(|error| path.to_str().map(str::to_owned).ok_or(error))?,
            role,
            before,
            after: after.as_deref().map(|bytes| Fingerprint::of(bytes).0),
            mode: (after.is_none() && role == Role::Approved)
                .then(|| files::mode_of(path))
                .flatten(),
        });
        self.writes.push(after.map_or_else(
            || Write::Remove(path.to_owned()),
            |bytes| Write::Replace { path: path.to_owned(), bytes },
        ));
        Ok(())
    }

    /// Replaces whatever candidate file is there.
    pub fn put_candidate(
        &mut self,
        store: &Store,
        path: &Path,
        after: Bytes<'a>,
    ) -> Result<(), String> {
        self.change(store, path, Role::Candidate, read(store, path)?.map(Cow::Owned), after)
    }

    /// Removes the files, unless a test has replaced one since they were read.
    fn remove_pending(
        &mut self,
        store: &Store,
        verdict: Verdict,
        files: &'a [PendingFile],
    ) -> Result<(), String> {
        let current =
            files.iter().map(|file| read(store, &file.path)).collect::<Result<Vec<_>, _>>()?;
        if files
            .iter()
            .zip(&current)
            .any(|(file, current)| current.as_ref().is_some_and(|bytes| *bytes != file.bytes))
        {
            return if verdict == Verdict::Reject { Err(NEWER.to_owned()) } else { Ok(()) };
        }
        files.iter().zip(current).try_for_each(|(file, current)| {
            self.change(store, &file.path, Role::Candidate, current.map(Cow::Owned), None)
        })
    }
}
