//! Finds the candidates of a workspace, and reads each with what it would replace.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;
use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::record::{Origin, Record};
use tintype::internal::slug::STORE;
use tintype::internal::store::{self, Store};

use super::query::{self, Query, Subject};
use super::records::Records;
use super::walk;
use crate::problem::Problem;

/// A proposed change, as it was when it was read.
pub struct Candidate {
    pub id: String,
    /// The file that approving changes, from the root.
    pub path: String,
    pub pending: PathBuf,
    pub status: Status,
    /// `None` if nothing says what it was compared against.
    pub record: Option<Record>,
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    New,
    Changed,
    /// The approved file already has these bytes.
    Identical,
    Stale(String),
    Damaged(String),
}

impl Status {
    pub fn label(&self) -> &'static str {
        match self {
            Status::New => "new",
            Status::Changed => "changed",
            Status::Identical => "identical",
            Status::Stale(_) => "stale",
            Status::Damaged(_) => "damaged",
        }
    }

    /// Why the candidate must not be applied.
    pub fn obstacle(&self) -> Option<String> {
        match self {
            Status::Stale(reason) | Status::Damaged(reason) => {
                Some(format!("{}: {reason}", self.label()))
            }
            Status::New | Status::Changed | Status::Identical => None,
        }
    }
}

impl Candidate {
    pub fn origin(&self) -> Option<&Origin> {
        self.record.as_ref().map(|record| &record.origin)
    }

    pub fn is_verified(&self) -> bool {
        self.record.is_some()
    }

    pub fn old_bytes(&self) -> &[u8] {
        self.old.as_deref().unwrap_or_default()
    }
}

/// The candidates that exist, before any is read.
pub struct Inventory<'a> {
    store: &'a Store,
    records: Records,
    ids: Vec<String>,
    pub complaints: Vec<String>,
}

impl<'a> Inventory<'a> {
    /// Everything under the root, and everything that a record names.
    pub fn search(store: &'a Store) -> Result<Inventory<'a>> {
        let is_candidate = |name: &str| store::id_for_candidate(name).is_some();
        let (inventory, listing) = rayon::join(
            || Inventory::of(store, Vec::new()),
            || walk::files(store.candidate_root(), &is_candidate),
        );
        let mut inventory = inventory?;
        let mut ids: BTreeSet<String> =
            listing.files.iter().filter_map(|path| store::id_for_candidate(path)).collect();
        let recorded = inventory
            .records
            .ids()
            .filter(|id| !ids.contains(*id) && store.candidate_path(id).is_file());
        ids.extend(recorded.map(str::to_owned).collect::<Vec<_>>());
        inventory.ids = ids.into_iter().collect();
        inventory.complaints.extend(listing.complaints);
        Ok(inventory)
    }

    /// The candidates with these ids, which a run has just written.
    pub fn of(store: &'a Store, mut ids: Vec<String>) -> Result<Inventory<'a>> {
        let path = store.show(&store.records_path());
        let records = Records::read(store).with_context(|| format!("cannot read {path}"))?;
        let complaints = records.damaged.first().map(|(line, _)| match records.damaged.len() {
            1 => format!("{path}:{line}: this record is damaged, and is skipped"),
            count => format!(
                "{path}:{line}: this record and {} more are damaged, and are skipped",
                count - 1
            ),
        });
        ids.sort();
        ids.dedup();
        Ok(Inventory { store, records, ids, complaints: complaints.into_iter().collect() })
    }

    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    pub fn matching(&self, queries: &[Query]) -> Result<Vec<String>, Problem> {
        let subjects: Vec<_> =
            self.ids.iter().map(|id| Subject { id, owner: self.owner(id) }).collect();
        let selected = query::select(queries, &subjects)?;
        Ok(self.ids.iter().zip(selected).filter(|it| it.1).map(|it| it.0.clone()).collect())
    }

    pub fn narrow(&mut self, queries: &[Query]) -> Result<(), Problem> {
        self.ids = self.matching(queries)?;
        Ok(())
    }

    fn owner<'b>(&'b self, id: &'b str) -> Option<(&'b str, &'b str)> {
        if let Some(record) = self.records.latest(id) {
            return Some((&record.origin.package, &record.origin.suite));
        }
        let mut folders = id.strip_prefix(STORE)?.split('/').skip(1);
        Some((folders.next()?, folders.next()?))
    }

    /// In order of id.
    pub fn read(&self) -> Vec<Candidate> {
        self.ids.par_iter().filter_map(|id| self.read_one(id)).collect()
    }

    fn read_one(&self, id: &str) -> Option<Candidate> {
        let pending = self.store.candidate_path(id);
        let new = store::read(&pending).transpose()?;
        let old = store::read(&self.store.approved_path(id));
        let (id, path) = (id.to_owned(), id.to_owned());
        let mut candidate = Candidate {
            id,
            path,
            pending,
            status: Status::New,
            record: None,
            old: None,
            new: Vec::new(),
        };
        candidate.status = match (new, old) {
            (Err(error), _) => Status::Damaged(format!("cannot read the candidate: {error}")),
            (Ok(new), old) => {
                candidate.record = self.records.of(&candidate.id, Fingerprint::of(&new)).cloned();
                candidate.new = new;
                match old {
                    Ok(old) => {
                        candidate.old = old;
                        self.status_of(&candidate)
                    }
                    Err(error) => {
                        Status::Damaged(format!("cannot read the approved file: {error}"))
                    }
                }
            }
        };
        Some(candidate)
    }

    fn status_of(&self, candidate: &Candidate) -> Status {
        let old = candidate.old.as_deref();
        // A candidate that was edited by hand is still a change to the file that the run saw.
        let record = candidate.record.as_ref().or_else(|| self.records.latest(&candidate.id));
        match record {
            _ if old == Some(&candidate.new) => Status::Identical,
            Some(record) if record.base != old.map(Fingerprint::of) => Status::Stale(
                "the approved file changed after the run; run the test again".to_owned(),
            ),
            None if self.records.may_have_lost(&candidate.id) => {
                Status::Damaged("its record may be the damaged one; run the test again".to_owned())
            }
            _ if old.is_none() => Status::New,
            _ => Status::Changed,
        }
    }
}
