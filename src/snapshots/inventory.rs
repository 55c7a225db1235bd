//! Lists the candidates of every kind, and reads those that are wanted.

use std::collections::HashSet;

use anyhow::Result;
use rayon::prelude::*;
use tintype_core::event::Mismatch;
use tintype_core::id::SnapshotId;
use tintype_core::store::Store;

use super::candidates::Candidates;
use super::change::Change;
use super::kind::Listed;
use super::kinds::KINDS;
use super::query::{self, Query};
use super::registration::Opaque;
use super::search::Search;
use crate::discovery::cargo::Cargo;
use crate::discovery::manifest::{self, Manifest};
use crate::discovery::packages::Metadata;
use crate::discovery::walk;
use crate::problem::Problem;

pub struct Inventory<'a> {
    search: Search<'a>,
    /// Each with its kind's index in [`KINDS`]. They are in order of path, and then of kind.
    listed: Vec<(usize, Listed<Box<Opaque>>)>,
}

/// What a query selects when it matches one file of a directory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    File,
    Directory,
}

impl<'a> Inventory<'a> {
    /// Everything under the root, and everything that the state folder names.
    pub fn search(store: &'a Store) -> Result<Inventory<'a>> {
        let (search, listing) =
            rayon::join(|| Search::of_state(store), || pending_files_of_every_member(store));
        let mut search = search?;
        listing.complaints.into_iter().for_each(|complaint| search.complain(complaint));
        search.files = listing.files;
        Ok(Inventory::list(search))
    }

    /// The candidates of the mismatches that a run has just reported.
    pub fn of<'m>(
        store: &'a Store,
        mismatches: impl IntoIterator<Item = &'m Mismatch>,
    ) -> Result<Inventory<'a>> {
        let (mut search, mismatches) = (Search::of_state(store)?, Vec::from_iter(mismatches));
        let candidate_root = Store::new(store.candidate_root().to_owned(), None);
        let files =
            mismatches.iter().filter_map(|it| candidate_root.id_of(&it.candidate_path(store)).ok());
        search.files = HashSet::<String>::from_iter(files).into_iter().collect();
        let mut inventory = Inventory::list(search);
        inventory.retain(&mismatches.iter().map(|it| it.id.clone()).collect());
        Ok(inventory)
    }

    fn list(search: Search<'a>) -> Inventory<'a> {
        let (mut listed, mut whole_files) = (Vec::new(), HashSet::new());
        for (index, kind) in KINDS.iter().enumerate() {
            let is_unclaimed =
                |it: &Listed<_>| it.id.fragment().is_some() || whole_files.insert(it.id.clone());
            listed
                .extend(kind.find(&search).into_iter().filter(is_unclaimed).map(|it| (index, it)));
        }
        listed.sort_by(|a, b| a.1.id.path().cmp(b.1.id.path()));
        Inventory { search, listed }
    }

    /// What could not be looked at.
    pub fn complaints(&self) -> Vec<String> {
        self.search.complaints()
    }

    pub fn ids(&self) -> impl Iterator<Item = &SnapshotId> {
        self.listed.iter().map(|(_, listed)| &listed.id)
    }

    /// The candidates that any of the queries selects; with none, all.
    pub fn read_matching(mut self, queries: &[Query], reach: Reach) -> Result<Candidates, Problem> {
        // Any other query needs facts that only reading gives.
        let is_listed = |query: &Query| self.ids().any(|id| query.is_whole_id(id));
        if !queries.is_empty() && queries.iter().all(is_listed) {
            self.listed
                .retain(|(_, listed)| queries.iter().any(|query| query.is_whole_id(&listed.id)));
        }
        let mut candidates = self.read();
        let mut is_selected = query::select(queries, candidates.changes(), self.search.store)?;
        let mut rest = &mut is_selected[..];
        for snapshot in candidates.changes().chunk_by(Change::is_decided_with) {
            let own = rest.split_off_mut(..snapshot.len()).unwrap_or_default();
            if reach == Reach::Directory && own.contains(&true) {
                own.fill(true);
            }
        }
        candidates.retain(&is_selected);
        Ok(candidates)
    }

    fn retain(&mut self, ids: &HashSet<SnapshotId>) {
        self.listed.retain(|(_, listed)| ids.contains(&listed.id));
    }

    /// In order of path, and within a file in order of position.
    pub fn read(&self) -> Candidates {
        let files = self.listed.par_chunk_by(|a, b| (a.0, a.1.id.path()) == (b.0, b.1.id.path()));
        let read = files.flat_map_iter(|file| {
            let (kind, path) = (file[0].0, file[0].1.id.path());
            let listed = Vec::from_iter(file.iter().map(|(_, it)| (&it.id, &*it.found)));
            KINDS[kind].read(&self.search, path, &listed).into_iter().map(move |read| (kind, read))
        });
        let mut read: Vec<_> = read.collect();
        read.sort_by(|(_, a), (_, b)| {
            (a.change.id.path(), a.position).cmp(&(b.change.id.path(), b.position))
        });
        Candidates::new(self.search.store.clone(), read)
    }
}

/// The walk stays out of nested repositories, and cannot leave the root. Only where that may hide a member
/// is Cargo asked for the members' folders.
fn pending_files_of_every_member(store: &Store) -> walk::Listing {
    let is_pending = |name: &str| KINDS.iter().any(|kind| kind.is_pending_file(name));
    let mut listing = walk::files(store.candidate_root(), &is_pending);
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
                let paths = walk::files(dir, &is_pending).files.into_iter();
                listing.files.extend(paths.filter_map(|path| store.id_of(&dir.join(path)).ok()));
            }
            listing.files.sort();
            listing.files.dedup();
        }
        Err(error) => {
            listing.complaints.push(format!("some members may not have been searched: {error:#}"))
        }
    }
    listing
}
