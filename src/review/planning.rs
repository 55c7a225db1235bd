//! Works out the file changes that a decision needs, checking that they still fit the files.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::record::Record;
use tintype::internal::store::{self, Store};

use super::apply::{Skipped, Verdict};
use super::files;
use super::journal::{FileChange, Item, Role};
use crate::discovery::candidates::{Candidate, Status};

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

pub fn plan<'a>(
    store: &Store,
    verdict: Verdict,
    candidates: &[&'a Candidate],
) -> Vec<Result<Step<'a>, Skipped>> {
    let plan_one = |candidate: &&'a Candidate| {
        let step = if verdict == Verdict::Approve {
            approve(store, candidate)
        } else {
            reject(store, candidate)
        };
        step.map_err(|reason| Skipped { id: candidate.id.clone(), reason })
    };
    candidates.par_iter().map(plan_one).collect()
}

fn approve<'a>(store: &Store, candidate: &'a Candidate) -> Result<Step<'a>, String> {
    if let Some(obstacle) = candidate.status.obstacle() {
        return Err(obstacle);
    }
    let path = store.approved_path(&candidate.path);
    if read(store, &path)? != candidate.old {
        return Err("stale: the approved file changed after it was shown".to_owned());
    }
    let mut step = Step::new(candidate);
    step.note(
        store,
        &path,
        Role::Approved,
        candidate.old.as_deref().map(Cow::Borrowed),
        Some(&candidate.new),
    )?;
    // If a test has written a newer candidate meanwhile, that one stays.
    if read(store, &candidate.pending)?.as_ref() == Some(&candidate.new) {
        step.note(
            store,
            &candidate.pending,
            Role::Candidate,
            Some(Cow::Borrowed(&candidate.new)),
            None,
        )?;
        step.writes.push(Write::Promote {
            candidate: candidate.pending.clone(),
            path,
            bytes: &candidate.new,
        });
    } else {
        step.writes.push(Write::Replace { path, bytes: Cow::Borrowed(&candidate.new) });
    }
    Ok(step)
}

fn reject<'a>(store: &Store, candidate: &'a Candidate) -> Result<Step<'a>, String> {
    let mut step = Step::new(candidate);
    match read(store, &candidate.pending)? {
        Some(bytes) if bytes == candidate.new || matches!(candidate.status, Status::Damaged(_)) => {
            step.remove(store, &candidate.pending, Role::Candidate, Cow::Owned(bytes))?;
        }
        Some(_) => {
            return Err(
                "a newer candidate was written after this one was shown, and is kept".to_owned()
            );
        }
        None => {}
    }
    Ok(step)
}

pub fn read(store: &Store, path: &Path) -> Result<Option<Vec<u8>>, String> {
    store::read(path).map_err(|error| format!("cannot read {}: {error}", store.show(path)))
}

impl<'a> Step<'a> {
    fn new(candidate: &'a Candidate) -> Step<'a> {
        let records = candidate.record.iter().map(Record::encode).collect();
        Step {
            item: Item { ids: vec![Cow::Borrowed(&candidate.id)], files: Vec::new(), records },
            writes: Vec::new(),
        }
    }

    pub fn remove(
        &mut self,
        store: &Store,
        path: &Path,
        role: Role,
        before: Cow<'a, [u8]>,
    ) -> Result<(), String> {
        self.writes.push(Write::Remove(path.to_owned()));
        self.note(store, path, role, Some(before), None)
    }

    fn note(
        &mut self,
        store: &Store,
        path: &Path,
        role: Role,
        before: Option<Cow<'a, [u8]>>,
        after: Option<&[u8]>,
    ) -> Result<(), String> {
        let mode =
            (after.is_none() && role == Role::Approved).then(|| files::mode_of(path)).flatten();
        let after = after.map(|bytes| Fingerprint::of(bytes).0);
        // A pending folder may be on another drive, where no relative path reaches.
        let path =
            store.id_of(path).or_else(|error| path.to_str().map(str::to_owned).ok_or(error))?;
        self.item.files.push(FileChange { path, role, before, after, mode });
        Ok(())
    }
}
