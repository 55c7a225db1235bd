//! `--watch`: waits until a file that could change a run's result has changed.
//!
//! Notifications only wake this up. What has changed is decided by the files' contents, so a lost or doubled
//! event does no harm, and neither does saving the same bytes again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{self, Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use tintype_core::store;

use super::request::Request;
use super::stamp::{Stamp, hash_of_contents};
use super::test_run::Finished;
use crate::discovery::cargo::Cargo;
use crate::discovery::packages::Metadata;
use crate::discovery::workspace::Workspace;
use crate::tty::Console;

/// Editors and formatters save in several steps.
const SETTLE: Duration = Duration::from_millis(60);
const MAX_SETTLE_ROUNDS: usize = 20;
/// Nothing tells who changed a file during a run. After this many runs in a row that only such changes have
/// started, they are taken for the tests' own output.
const MAX_RUNS_WITHOUT_A_PAUSE: usize = 3;

pub struct Watcher {
    root: PathBuf,
    cargo: Cargo,
    /// The root, and the folders of local packages outside it. Any file there that git does not ignore may be
    /// one that a test reads.
    trees: BTreeSet<PathBuf>,
    /// What the build was made from, and the folders of fixtures. These count even if git ignores them.
    inputs: BTreeSet<PathBuf>,
    /// Where builds and reports go.
    excluded: Vec<PathBuf>,
    /// The source folders, while the build fails and so does not say what it read.
    suspects: BTreeSet<PathBuf>,
    /// The files that the tests write, and the folders in which they make new ones.
    outputs: HashSet<PathBuf>,
    runs_without_a_pause: usize,
    contents: HashMap<PathBuf, Content>,
    run_started: SystemTime,
    notifier: RecommendedWatcher,
    wakeups: Receiver<()>,
}

#[derive(Clone, Copy)]
struct Content {
    /// While this stays the same, the file need not be read again.
    stamp: Option<Stamp>,
    hash: u64,
}

impl Watcher {
    pub fn start(workspace: &Workspace, request: &Request) -> Result<Watcher> {
        let (root, metadata) = (workspace.root().to_owned(), Metadata::read(&request.cargo)?);
        let flagged = [&request.junit, &request.build.target_dir].into_iter().flatten();
        let mut excluded = Vec::from_iter(
            flagged.filter_map(|it| path::absolute(it).ok()).map(|it| store::normalize(&it)),
        );
        excluded.extend([metadata.target_directory.clone(), root.join(store::STATE)]);
        excluded.extend(workspace.store.pending_dir().map(Path::to_owned));
        // This program's own output may be going to a file in the tree.
        excluded.extend(
            ["/dev/stdout", "/dev/stderr"].iter().filter_map(|it| fs::canonicalize(it).ok()),
        );

        let (sender, wakeups) = mpsc::sync_channel(1);
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.try_send(());
            }
        })?;
        let mut watcher = Watcher {
            trees: BTreeSet::from([root.clone()]),
            cargo: request.cargo.clone(),
            inputs: workspace
                .settings
                .test
                .inputs
                .iter()
                .flat_map(|it| it.paths_in(&root))
                .map(|it| store::normalize(&it))
                .collect(),
            suspects: BTreeSet::new(),
            outputs: HashSet::new(),
            runs_without_a_pause: 0,
            contents: HashMap::new(),
            run_started: SystemTime::now(),
            root,
            excluded,
            notifier,
            wakeups,
        };
        watcher.add_trees(metadata.packages.iter().map(|package| package.dir().to_owned()));
        watcher.rescan()?;
        Ok(watcher)
    }

    /// Returns at once if a file was edited during the run that has just `finished`.
    pub fn wait(&mut self, finished: Option<&Finished>, console: Console) -> Result<()> {
        let was_edited = self.was_edited_during(finished, console)?;
        console.status(match self.runs_without_a_pause {
            2.. if was_edited => "Files have changed during this run too; running again.",
            _ => "Watching for changes; Ctrl-C stops.",
        });
        if !was_edited {
            self.runs_without_a_pause = 0;
            // A program that logs this one's output, such as `tee`, has yet to write that line.
            thread::sleep(SETTLE);
            if self.rescan()?.iter().all(|path| self.outputs.contains(path)) {
                self.wait_for_edit()?;
            }
        }
        self.run_started = SystemTime::now();
        Ok(())
    }

    fn was_edited_during(&mut self, finished: Option<&Finished>, console: Console) -> Result<bool> {
        // An editor may be in the middle of a save.
        thread::sleep(SETTLE);
        let known_before = HashSet::<PathBuf>::from_iter(self.contents.keys().cloned());
        let mut changed = self.rescan()?;
        self.learn_inputs(finished);
        // Of a file that was not known to matter until now, only its time can tell.
        let started = self.run_started;
        let newly_known = self.rescan()?.into_iter();
        changed.extend(newly_known.filter(|path| {
            fs::metadata(path).and_then(|it| it.modified()).is_ok_and(|it| it >= started)
        }));

        // The tests have run again since those approvals.
        let approved = finished.iter().flat_map(|finished| &finished.approved);
        let approved = HashSet::<_>::from_iter(approved.map(|id| self.root.join(id)));
        changed.retain(|path| !path.ancestors().any(|it| approved.contains(it)));
        // Cargo may have brought it up to date for this very run.
        changed.remove(&self.root.join("Cargo.lock"));
        if changed.iter().any(|path| self.is_input(path)) {
            self.runs_without_a_pause = 0;
            return Ok(true);
        }
        // A file with a new name in every run is known by its folder.
        let as_output = |path: &PathBuf| match path.parent() {
            Some(folder) if !known_before.contains(path) || !path.exists() => folder.to_owned(),
            _ => path.clone(),
        };
        let unexplained = BTreeSet::from_iter(
            changed.iter().map(as_output).filter(|it| !self.outputs.contains(it)),
        );
        self.runs_without_a_pause += 1;
        if self.runs_without_a_pause < MAX_RUNS_WITHOUT_A_PAUSE {
            return Ok(!unexplained.is_empty());
        }
        for path in unexplained {
            let name = path.strip_prefix(&self.root).unwrap_or(&path).display();
            console.warning(&format!("./{name} has changed during run after run, so it is taken for the tests' own output"));
            self.outputs.insert(path);
        }
        Ok(false)
    }

    fn wait_for_edit(&mut self) -> Result<()> {
        loop {
            self.wakeups.recv().context("cannot watch for changes any longer")?;
            (0..MAX_SETTLE_ROUNDS)
                .take_while(|_| self.wakeups.recv_timeout(SETTLE).is_ok())
                .count();
            let changed = self.rescan()?;
            if !changed.is_empty() {
                // Someone edits these by hand, so they are no output.
                self.outputs.retain(|path| !changed.contains(path));
                return Ok(());
            }
        }
    }

    fn is_input(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.inputs.contains(it))
    }

    fn learn_inputs(&mut self, finished: Option<&Finished>) {
        self.suspects.clear();
        match finished {
            Some(Finished { outputs, summary, .. }) => {
                self.add_trees(outputs.package_dirs());
                self.inputs.extend(outputs.inputs());
                let fixtures =
                    summary.suite_results.iter().flat_map(|suite| &suite.fixture_folders);
                self.inputs
                    .extend(fixtures.map(|folder| store::normalize(&self.root.join(folder))));
            }
            // A failed build does not say which package it stopped at.
            None => {
                let packages = Metadata::read_with_dependencies(&self.cargo)
                    .map(|it| it.packages)
                    .unwrap_or_default();
                for package in packages.iter().filter(|it| it.source.is_none()) {
                    let folders = package.targets.iter().filter_map(|it| it.src_path.parent());
                    self.suspects
                        .extend(folders.filter(|it| *it != package.dir()).map(Path::to_owned));
                    self.add_trees([package.dir().to_owned()]);
                }
            }
        }
        let configs = self
            .root
            .ancestors()
            .flat_map(|dir| [".cargo/config.toml", ".cargo/config"].map(|it| dir.join(it)));
        self.inputs.extend(configs.filter(|config| config.is_file()));
    }

    fn add_trees(&mut self, dirs: impl IntoIterator<Item = PathBuf>) {
        self.trees.extend(dirs.into_iter().filter(|dir| !dir.starts_with(&self.root)));
    }

    /// Watches every folder that matters, and returns the files whose contents differ from the last scan.
    fn rescan(&mut self) -> Result<HashSet<PathBuf>> {
        let (mut contents, mut folders) = (HashMap::new(), BTreeSet::new());
        for path in self.paths() {
            let Ok(metadata) = fs::metadata(&path) else { continue };
            if metadata.is_dir() {
                folders.insert(path);
            } else if metadata.is_file() {
                folders.extend(path.parent().map(Path::to_owned));
                let content = Content::of(&path, &metadata, self.contents.get(&path));
                contents.insert(path, content);
            }
        }
        for folder in folders {
            // Watching again is harmless, and a folder that was deleted and made anew needs it.
            if let Err(error) = self.notifier.watch(&folder, RecursiveMode::NonRecursive)
                && folder.read_dir().is_ok()
            {
                return Err(error).with_context(|| format!("cannot watch {}", folder.display()));
            }
        }
        let hash = |contents: &HashMap<PathBuf, Content>, path: &PathBuf| {
            contents.get(path).map(|it| it.hash)
        };
        let paths = contents.keys().chain(self.contents.keys());
        let changed = paths
            .filter(|path| hash(&contents, path) != hash(&self.contents, path))
            .cloned()
            .collect();
        self.contents = contents;
        Ok(changed)
    }

    /// The files and folders to look at, with links resolved.
    fn paths(&self) -> BTreeSet<PathBuf> {
        let is_excluded = |path: &Path| self.excluded.iter().any(|it| path.starts_with(it));
        let mut paths = BTreeSet::new();
        for start in self
            .trees
            .iter()
            .chain(&self.inputs)
            .chain(&self.suspects)
            .filter(|start| !is_excluded(start))
        {
            if !start.is_dir() {
                // One that is missing may come back, and then its folder changes.
                paths.extend(start.parent().map(Path::to_owned).into_iter().chain([start.clone()]));
                continue;
            }
            let (mut walk, excluded) = (WalkBuilder::new(start), self.excluded.clone());
            walk.standard_filters(self.trees.contains(start))
                .hidden(false)
                .parents(false)
                .require_git(false);
            walk.follow_links(true).filter_entry(move |entry| {
                !excluded.iter().any(|path| path == entry.path())
                    && !is_noise(&entry.file_name().to_string_lossy())
                    && !entry.path().join("CACHEDIR.TAG").exists()
            });
            paths.extend(walk.build().flatten().map(|entry| match entry.path_is_symlink() {
                true => fs::canonicalize(entry.path()).unwrap_or_else(|_| entry.into_path()),
                false => entry.into_path(),
            }));
        }
        paths
    }
}

impl Content {
    fn of(path: &Path, metadata: &fs::Metadata, known: Option<&Content>) -> Content {
        let stamp = Some(Stamp::of(metadata)).filter(Stamp::is_reliable);
        match known.filter(|known| stamp.is_some() && known.stamp == stamp) {
            Some(known) => *known,
            None => Content { stamp, hash: hash_of_contents(path) },
        }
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
