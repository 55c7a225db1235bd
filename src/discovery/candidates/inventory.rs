//! Finds the candidates that exist, and picks among them before the costly reading.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result};
use rayon::prelude::*;
use tintype::internal::sightings::Disputes;
use tintype::internal::slug::STORE;
use tintype::internal::store::{self, Store};

use super::parts::Parts;
use super::{Candidate, whole};
use crate::discovery::cargo::Cargo;
use crate::discovery::manifest::{self, Manifest};
use crate::discovery::packages::Metadata;
use crate::discovery::query::{self, Query, Subject};
use crate::discovery::records::Records;
use crate::discovery::walk;
use crate::insta::{file, inline};
use crate::problem::Problem;

pub struct Inventory<'a> {
    store: &'a Store,
    records: Records,
    /// The ids of candidates for whole files.
    files: BTreeSet<String>,
    /// By the path of the file that they are parts of.
    parts: BTreeMap<String, Parts>,
    pub complaints: Vec<String>,
}

impl<'a> Inventory<'a> {
    /// Everything under the root, and everything that a record names.
    pub fn search(store: &'a Store) -> Result<Inventory<'a>> {
        let is_pending = |name: &str| id_of(name).is_some() || inline::source_path(name).is_some();
        let (inventory, listing) = rayon::join(
            || Inventory::from_state(store),
            || files_in_every_member(store, &is_pending),
        );
        let mut inventory = inventory?;
        inventory.complaints.extend(listing.complaints);
        for path in &listing.files {
            match inline::source_path(path) {
                Some(source) => inventory.add_insta_inline(&source),
                None => inventory.files.extend(id_of(path)),
            }
        }
        // That is only a view of its cases' candidates, unless a record says that it is a reformatted file.
        inventory.files.retain(|id| {
            !inventory.parts.contains_key(id) || inventory.records.latest(id).is_some()
        });
        let recorded = inventory
            .records
            .ids()
            .filter(|id| !inventory.files.contains(*id) && store.candidate_path(id).is_file());
        inventory.files.extend(recorded.map(str::to_owned).collect::<Vec<_>>());
        Ok(inventory)
    }

    /// The candidates with these ids, which a run has just written.
    pub fn of(store: &'a Store, ids: impl IntoIterator<Item = String>) -> Result<Inventory<'a>> {
        let (mut inventory, ids) = (Inventory::from_state(store)?, HashSet::from_iter(ids));
        let sources: BTreeSet<&str> = ids
            .iter()
            .filter_map(|id| Some(id.rsplit_once('#')?.0))
            .filter(|path| path.ends_with(".rs"))
            .collect();
        sources.into_iter().for_each(|source| inventory.add_insta_inline(source));
        let parts: HashSet<&str> = inventory.ids().collect();
        let files = ids.iter().filter(|id| !parts.contains(id.as_str())).cloned().collect();
        inventory.files = files;
        inventory.retain(&ids);
        Ok(inventory)
    }

    fn from_state(store: &'a Store) -> Result<Inventory<'a>> {
        let path = store.show(&store.records_path());
        let records = Records::read(store).with_context(|| format!("cannot read {path}"))?;
        let mut complaints = Vec::from_iter(damage(&path, "record", &records.damaged));
        let parts = Parts::read_all(store, &mut complaints)
            .context("cannot read the inline and case candidates")?;
        Ok(Inventory { store, records, files: BTreeSet::new(), parts, complaints })
    }

    fn add_insta_inline(&mut self, source: &str) {
        let path = self.store.candidate_root().join(inline::pending_path(source));
        match store::read(&path) {
            Ok(bytes) => {
                let file = inline::PendingFile::parse(&bytes.unwrap_or_default());
                self.complaints.extend(damage(&self.store.show(&path), "entry", &file.damaged));
                self.parts.entry(source.to_owned()).or_default().add_insta(source, file.entries);
            }
            Err(error) => {
                self.complaints.push(format!("cannot read {}: {error}", self.store.show(&path)))
            }
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str).chain(self.parts.values().flat_map(Parts::ids))
    }

    pub fn matching(&self, queries: &[Query]) -> Result<HashSet<String>, Problem> {
        let mut subjects: Vec<_> =
            self.files.iter().map(|id| Subject { id, owner: self.owner(id) }).collect();
        subjects.extend(self.parts.values().flat_map(Parts::subjects));
        let selected = query::select(queries, &subjects)?;
        Ok(subjects.iter().zip(selected).filter(|it| it.1).map(|it| it.0.id.to_owned()).collect())
    }

    pub fn retain(&mut self, ids: &HashSet<String>) {
        self.files.retain(|id| ids.contains(id));
        self.parts.values_mut().for_each(|parts| parts.retain(ids));
    }

    fn owner<'b>(&'b self, id: &'b str) -> Option<(&'b str, &'b str)> {
        if let Some(record) = self.records.latest(id) {
            return Some((&record.origin.package, &record.origin.suite));
        }
        let mut folders = id.strip_prefix(STORE)?.split('/').skip(1);
        Some((folders.next()?, folders.next()?))
    }

    /// In order of path, and within a file in order of place.
    pub fn read(&self) -> Vec<Candidate> {
        let (store, disputes) = (self.store, &Disputes::read(self.store));
        let files =
            self.files.par_iter().filter_map(|id| whole::read(store, &self.records, disputes, id));
        let parts = self
            .parts
            .par_iter()
            .flat_map_iter(|(path, parts)| parts.candidates(store, disputes, path));
        let mut candidates: Vec<Candidate> = files.chain(parts).collect();
        candidates.sort_by(|a, b| a.path.cmp(&b.path));
        candidates
    }
}

/// The walk stays out of nested repositories, and cannot leave the root. Only where that may hide a member
/// is Cargo asked for their folders.
fn files_in_every_member(
    store: &Store,
    is_wanted: &(dyn Fn(&str) -> bool + Sync),
) -> walk::Listing {
    let mut listing = walk::files(store.candidate_root(), is_wanted);
    let may_hide = |root: Manifest| listing.has_skipped_repository || root.has_member_outside();
    if store.pending_dir().is_some() || !Manifest::read(store.root()).is_ok_and(may_hide) {
        return listing;
    }
    let cargo =
        Cargo { manifest_path: Some(store.root().join(manifest::FILE_NAME)), ..Cargo::default() };
    match Metadata::read(&cargo) {
        Ok(metadata) => {
            for dir in
                metadata.packages.iter().map(|it| it.dir()).filter(|dir| *dir != store.root())
            {
                let paths = walk::files(dir, is_wanted).files.into_iter();
                listing.files.extend(paths.filter_map(|path| store.id_of(&dir.join(path)).ok()));
            }
        }
        Err(error) => {
            listing.complaints.push(format!("some members may not have been searched: {error:#}"))
        }
    }
    listing
}

/// The id that a file may be the candidate for, going by its name.
fn id_of(path: &str) -> Option<String> {
    store::id_for_candidate(path).or_else(|| {
        Some(format!("{}{}", path.strip_suffix(file::PENDING_SUFFIX)?, file::APPROVED_SUFFIX))
    })
}

fn damage(path: &str, noun: &str, lines: &[(usize, String)]) -> Option<String> {
    let more =
        if lines.len() > 1 { format!(", like {} more", lines.len() - 1) } else { String::new() };
    Some(format!("{path}:{}: this {noun} is damaged and is skipped{more}", lines.first()?.0))
}
