//! Brings in the pending folders of other machines' runs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::part::{Part, Place};
use tintype::internal::record::Record;
use tintype::internal::store::{self, STATE, Store};

use super::apply::{Applier, Outcome, Skipped};
use super::planning::{Planned, Step, read};
use crate::discovery::candidates::{Candidate, Inventory, Kind, Status};
use crate::discovery::workspace::Workspace;
use crate::insta::inline::{self, Entry};
use crate::tty::Console;

/// A candidate, and the job that it came from.
type Offer<'a> = (&'a Store, &'a Candidate);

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
        inventory.complaints.iter().for_each(|complaint| console.warning(complaint));
        let candidates = inventory.read();
        jobs.push((job, candidates));
    }
    let mut by_id = BTreeMap::<&str, Vec<Offer<'_>>>::new();
    for (job, candidates) in &jobs {
        candidates
            .iter()
            .for_each(|candidate| by_id.entry(&candidate.id).or_default().push((job, candidate)));
    }
    let (mut agreed, mut refused) = (Vec::new(), Vec::new());
    for offers in by_id.values() {
        match objection(offers) {
            Some(reason) => refused.push(offers[0].1.skipped(reason)),
            None => agreed.push(offers[0]),
        }
    }

    let store = &workspace.store;
    let mut outcome = Outcome::default();
    if !agreed.is_empty() {
        outcome = Applier::new(workspace, None, console).apply(|| plan(store, &agreed))?;
    }
    outcome.skipped.extend(refused);
    Ok(outcome)
}

/// No local case owns this folder, so none empties it.
pub fn parts_dir(store: &Store) -> PathBuf {
    store.parts_dir().join("imported")
}

/// A folder into which several artifacts were downloaded stands for each of them.
fn job_folders(dirs: &[PathBuf]) -> Result<Vec<PathBuf>> {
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

fn objection(offers: &[Offer<'_>]) -> Option<String> {
    let (_, first) = offers[0];
    // The folder may come from a stranger's pull request.
    let is_inside = |part: Component<'_>| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if !Path::new(&first.path).components().all(is_inside) || first.path.starts_with(STATE) {
        return Some("it is outside the workspace's own files, and is not imported".to_owned());
    }
    if let Some((job, other)) =
        offers.iter().find(|(_, other)| other.new != first.new || other.status == Status::Conflict)
    {
        let folders = [offers[0].0, job].map(|job| job.candidate_root().display());
        return other.status.obstacle().filter(|_| other.new == first.new).or_else(|| {
            Some(format!(
                "the jobs {} and {} disagree, so neither is imported",
                folders[0], folders[1]
            ))
        });
    }
    first.status.obstacle().filter(|_| matches!(first.status, Status::Damaged(_)))
}

fn plan<'a>(store: &Store, offers: &[Offer<'a>]) -> Vec<Planned<'a>> {
    let plan_file = |offers: &[Offer<'a>]| {
        let mut step = Step::new(offers.iter().map(|(_, candidate)| candidate.id.as_str()));
        let (mut entries, first) = (Vec::new(), offers[0].1);
        for &(job, candidate) in offers {
            add(store, job, candidate, &mut step, &mut entries)
                .map_err(|reason| candidate.skipped(reason))?;
        }
        add_insta_entries(store, &first.path, entries, &mut step)
            .map_err(|reason| first.skipped(reason))?;
        Ok::<_, Skipped>(step)
    };
    offers.chunk_by(|a, b| a.1.path == b.1.path).map(plan_file).collect()
}

fn add<'a>(
    store: &Store,
    job: &Store,
    candidate: &'a Candidate,
    step: &mut Step<'a>,
    entries: &mut Vec<Entry>,
) -> Result<(), String> {
    let mut put =
        |path: PathBuf, bytes: Cow<'a, [u8]>| step.put_candidate(store, &path, Some(bytes));
    let here = |path: &Path| {
        store.candidate_root().join(path.strip_prefix(job.candidate_root()).unwrap_or(path))
    };
    match &candidate.kind {
        Kind::File { record } => {
            note(store, record.as_ref(), &store::import_line(&candidate.id, &candidate.new))?;
            put(here(&candidate.pending), Cow::Borrowed(&candidate.new))
        }
        Kind::InstaFile { record, pending, .. } => {
            note(store, record.as_ref(), "")?;
            pending
                .iter()
                .rev()
                .try_for_each(|file| put(here(&file.path), Cow::Borrowed(&file.bytes)))
        }
        Kind::Expect { pending, .. } | Kind::Case { pending, .. } => {
            let file = &pending[0];
            if let Some(Part { place: Place::Literal { source, .. }, .. }) =
                Part::decode(&file.bytes)
                && let Ok(copy) = fs::read(job.source_copy(source))
            {
                store::replace(&store.source_copy(source), &copy, None)
                    .map_err(|error| format!("cannot write: {error}"))?;
            }

            put(
                parts_dir(store).join(format!("{}.part", Fingerprint::of(candidate.id.as_bytes()))),
                Cow::Borrowed(&file.bytes),
            )
        }
        Kind::InstaInline { entries: own, .. } => {
            entries.extend(own.first().cloned().map(Entry::of_other_source));
            Ok(())
        }
    }
}

/// Lines that count only while their candidate exists, so they need no undoing.
fn note(store: &Store, record: Option<&Record>, import_line: &str) -> Result<(), String> {
    let write = || {
        record.map_or(Ok(()), |record| store.append_records(&record.encode()))?;
        File::options()
            .create(true)
            .append(true)
            .open(store.imports_path())?
            .write_all(import_line.as_bytes())
    };
    write().map_err(|error| format!("cannot write its record: {error}"))
}

fn add_insta_entries(
    store: &Store,
    source: &str,
    entries: Vec<Entry>,
    step: &mut Step<'_>,
) -> Result<(), String> {
    if entries.is_empty() {
        return Ok(());
    }
    let path = store.candidate_root().join(inline::pending_path(source));
    let mut list = inline::PendingFile::parse(&read(store, &path)?.unwrap_or_default());
    list.entries.retain(|local| !entries.iter().any(|entry| entry.line == local.line));
    list.entries.extend(entries);
    step.put_candidate(store, &path, list.to_bytes().map(Cow::Owned))
}
