//! Brings in the pending folders of other machines' runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use tintype_core::store::{self, STATE, Store};

use super::apply::Applier;
use super::outcome::Outcome;
use crate::discovery::workspace::Workspace;
use crate::snapshots::step::Skipped;
use crate::snapshots::{self, AnyCandidate, Inventory, Obstacle, Status};
use crate::tty::Console;

/// One job's changes to one snapshot. Only a directory has several.
type Offer<'a> = &'a [AnyCandidate<'a>];

pub fn import(workspace: &Workspace, dirs: &[PathBuf], console: Console) -> Result<Outcome> {
    let mut jobs = Vec::new();
    for dir in job_folders(dirs)? {
        let job = Store::new(workspace.root().to_owned(), Some(dir));
        if job.candidate_root() == workspace.store.candidate_root() {
            bail!(
                "{} is where this workspace's own candidates are",
                job.candidate_root().display()
            );
        }
        let inventory = Inventory::search(&job)?;
        inventory.complaints().iter().for_each(|complaint| console.warning(complaint));
        jobs.push(inventory.read());
    }
    let jobs = Vec::from_iter(jobs.iter().map(|job| Vec::from_iter(job.iter())));
    let mut offers_by_id = BTreeMap::<&str, Vec<Offer<'_>>>::new();
    for offer in jobs.iter().flat_map(|job| job.chunk_by(|a, b| a.change.is_decided_with(b.change)))
    {
        offers_by_id.entry(offer[0].change.snapshot_id()).or_default().push(offer);
    }
    let (mut agreed, mut refused) = (Vec::new(), Vec::new());
    for (id, offers) in offers_by_id {
        match objection(&offers) {
            Some(reason) => refused.push(Skipped::new(id, &reason)),
            None => agreed.extend(offers[0]),
        }
    }
    let mut outcome = Outcome::default();
    if !agreed.is_empty() {
        outcome = Applier::new(workspace, None, console)
            .apply(|| snapshots::plan_import(&workspace.store, &agreed))?;
    }
    outcome.skipped.extend(refused);
    Ok(outcome)
}

/// A folder into which several artifacts were downloaded stands for each of them.
pub fn job_folders(dirs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for dir in dirs {
        let entries = fs::read_dir(dir)
            .with_context(|| format!("cannot read the folder {}", dir.display()))?;
        let nested =
            entries.flatten().map(|entry| entry.path()).filter(|path| path.join(STATE).is_dir());
        folders.extend(
            [dir.clone()]
                .into_iter()
                .chain(nested)
                .filter_map(|dir| std::path::absolute(dir).ok())
                .map(|dir| store::normalize(&dir)),
        );
    }
    folders.sort();
    folders.dedup();
    Ok(folders)
}

/// Why the jobs' candidates for one snapshot are not imported, if they are not.
fn objection(offers: &[Offer<'_>]) -> Option<String> {
    fn value(offer: Offer<'_>) -> impl Iterator<Item = (&str, bool, &[u8])> {
        offer
            .iter()
            .map(|it| (&*it.change.id, it.change.status == Status::Deleted, &*it.change.new))
    }
    let first = offers[0][0].change;
    // The folder may come from a stranger's pull request.
    let is_inside = |part: Component<'_>| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if !Path::new(first.id.path()).components().all(is_inside) || first.id.path().starts_with(STATE)
    {
        return Some("it is outside the workspace's own files, and is not imported".to_owned());
    }
    if let Some(other) = offers.iter().find(|other| value(other).ne(value(offers[0]))) {
        let [one, another] =
            [offers[0], *other].map(|offer| offer[0].store.candidate_root().display());
        return Some(format!("the jobs {one} and {another} disagree, so neither is imported"));
    }
    // A stale candidate is imported, and shows as stale here too.
    let mut obstacles = offers.iter().filter_map(|offer| offer[0].change.obstacle());
    let conflict = obstacles.find(|obstacle| **obstacle == Obstacle::Conflict);
    conflict.or(first.obstacle().filter(|_| first.is_damaged())).map(Obstacle::to_string)
}
