//! `--watch`: waits until a file that could change a run's result has changed.
//!
//! Notifications only wake this up. What has changed is decided by listing the files again, so a lost
//! or doubled event does no harm.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use tintype::internal::store;

use super::Finished;
use super::request::Request;
use crate::discovery::packages::Metadata;
use crate::discovery::workspace::Workspace;

/// Editors and formatters save in several steps.
const SETTLE: Duration = Duration::from_millis(60);
const MAX_SETTLE_ROUNDS: usize = 20;

type Stamps = HashMap<PathBuf, (Option<SystemTime>, u64)>;

pub struct Watcher {
    root: PathBuf,
    /// The root, and the path dependencies outside it.
    trees: BTreeSet<PathBuf>,
    /// Where runs write.
    outputs: Vec<PathBuf>,
    notifier: RecommendedWatcher,
    wakeups: Receiver<()>,
    folders: HashSet<PathBuf>,
    stamps: Stamps,
}

impl Watcher {
    pub fn start(workspace: &Workspace, request: &Request) -> Result<Watcher> {
        let (root, metadata) =
            (workspace.root().to_owned(), Metadata::read(request.cargo.manifest_path.as_deref())?);
        let dependencies = metadata
            .packages
            .iter()
            .flat_map(|package| &package.dependencies)
            .filter_map(|it| it.path.as_deref());
        let dirs = metadata.packages.iter().map(|package| package.dir()).chain(dependencies);
        let trees = dirs
            .filter(|dir| !dir.starts_with(&root))
            .map(Path::to_owned)
            .chain([root.clone()])
            .collect();
        let flagged = [&request.junit, &request.cargo.target_dir]
            .into_iter()
            .flatten()
            .filter_map(|path| path::absolute(path).ok());
        let mut outputs: Vec<PathBuf> = flagged.map(|path| store::normalize(&path)).collect();
        outputs.extend([metadata.target_directory.clone(), root.join(store::STATE)]);
        outputs.extend(workspace.store.pending_dir().map(Path::to_owned));

        let (sender, wakeups) = mpsc::sync_channel(1);
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.try_send(());
            }
        })?;
        let mut watcher = Watcher {
            root,
            trees,
            outputs,
            notifier,
            wakeups,
            folders: HashSet::new(),
            stamps: Stamps::new(),
        };
        watcher.rescan()?;
        Ok(watcher)
    }

    /// Returns at once if an input was edited during the run that has just `finished`.
    pub fn wait(&mut self, finished: Option<&Finished>) -> Result<()> {
        if self.rescan()?.iter().any(|path| self.was_edited_by_hand(path, finished)) {
            return Ok(());
        }
        loop {
            self.wakeups.recv().context("cannot watch for changes any longer")?;
            (0..MAX_SETTLE_ROUNDS)
                .take_while(|_| self.wakeups.recv_timeout(SETTLE).is_ok())
                .count();
            if !self.rescan()?.is_empty() {
                return Ok(());
            }
        }
    }

    /// Tests and Cargo write files too, so of the changes during a run only those to known inputs count.
    fn was_edited_by_hand(&self, path: &Path, finished: Option<&Finished>) -> bool {
        let id = path
            .strip_prefix(&self.root)
            .unwrap_or(path)
            .to_string_lossy()
            .replace(path::MAIN_SEPARATOR, "/");
        let is_approval = |approved: &String| {
            approved.strip_prefix(&id).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        };
        let mut fixture_folders = finished
            .iter()
            .flat_map(|it| &it.summary.suite_results)
            .flat_map(|suite| &suite.fixture_folders);
        let is_input = [".rs", ".toml", ".snap"].iter().any(|ending| id.ends_with(ending))
            || fixture_folders.any(|folder| id.starts_with(folder));
        is_input && !finished.is_some_and(|finished| finished.approved.iter().any(is_approval))
    }

    /// Returns the files that differ from the last scan. Ignored folders are neither listed nor watched.
    fn rescan(&mut self) -> Result<Vec<PathBuf>> {
        let mut walk = WalkBuilder::new(&self.root);
        self.trees.iter().filter(|tree| **tree != self.root).for_each(|tree| _ = walk.add(tree));
        let outputs = self.outputs.clone();
        walk.hidden(false).parents(false).require_git(false).filter_entry(move |entry| {
            let is_output = outputs.iter().any(|output| output == entry.path());
            !is_output
                && !is_noise(&entry.file_name().to_string_lossy())
                && !entry.path().join("CACHEDIR.TAG").exists()
        });
        let (mut stamps, mut folders) = (Stamps::new(), HashSet::new());
        for (metadata, path) in walk
            .build()
            .flatten()
            .filter_map(|entry| Some((entry.metadata().ok()?, entry.into_path())))
        {
            if !metadata.is_dir() {
                stamps.insert(path, (metadata.modified().ok(), metadata.len()));
                continue;
            }
            // Watching again is harmless, and a folder that was deleted and made anew needs it.
            match self.notifier.watch(&path, RecursiveMode::NonRecursive) {
                Err(error) if path.is_dir() && !self.folders.contains(&path) => {
                    return Err(error).with_context(|| format!("cannot watch {}", path.display()));
                }
                _ => _ = folders.insert(path),
            }
        }
        let changed = stamps
            .keys()
            .chain(self.stamps.keys())
            .filter(|path| stamps.get(*path) != self.stamps.get(*path))
            .cloned()
            .collect();
        (self.stamps, self.folders) = (stamps, folders);
        Ok(changed)
    }
}

/// Candidates, temporary files, and folders that are not the project's own.
fn is_noise(name: &str) -> bool {
    [".git", ".hg", ".jj", "node_modules"].contains(&name)
        || [".new", ".pending-snap", ".swp", ".swx", "~"]
            .iter()
            .any(|ending| name.ends_with(ending))
        || name.starts_with(".#")
        || name.contains(".new.")
        || store::is_temporary(name)
}
