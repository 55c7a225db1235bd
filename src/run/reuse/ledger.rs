//! All that is remembered, with the state of the files for which it holds.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tintype_core::store;
use tintype_runner::report::Summary;
use tintype_runner::result::Status;

use super::catalog::{Catalog, LastEdits, Listing};
use super::files::{Files, Role, Roots};
use super::identity::{Identity, digest};
use super::opened::{Opened, OpenedFiles};
use super::passes::{Pass, Passes, Reason, RunKey};
use super::shelf::Shelf;
use super::sources::{Sources, Users};
use crate::discovery::packages::Metadata;
use crate::discovery::suites::Suite;
use crate::discovery::workspace::Workspace;
use crate::run::cargo::{Built, stand_in};
use crate::run::stamp::Stamp;

/// How long a tree that had too many files is taken to have them still.
const RECOUNT_AFTER: Duration = Duration::from_secs(3600);

/// Scanning more files than this takes time that shows, so it is done only for those who gain by it.
const FEW_FILES: usize = 5000;

/// Why the files are not scanned, and so nothing is remembered.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Pause {
    TooLarge {
        found: SystemTime,
    },
    /// There are more than a few files, and no run has had a use for the ledger.
    Unused,
}

/// The default one remembers nothing, and keeps nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    /// Another build of this program may lay the rest out differently.
    written_by: Option<Stamp>,
    pause: Option<Pause>,
    /// Whether any run has had `--changed`, a filter or doctests.
    has_use: bool,
    files: Files,
    sources: Sources,
    programs: BTreeSet<PathBuf>,
    /// The folders of the members below the root.
    inner_packages: Vec<PathBuf>,
    passes: Passes,
    pub shelf: Shelf,
    pub catalog: Catalog,
    #[serde(skip)]
    pub opened: OpenedFiles,
    #[serde(skip)]
    place: Place,
}

#[derive(Default)]
struct Place {
    file: PathBuf,
    root: PathBuf,
    repository: Option<PathBuf>,
    /// The settings' `inputs`.
    listed: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
}

/// What running one suite has shown.
pub struct Ran {
    pub suite: Arc<str>,
    /// Its seconds of work, if they say what a whole run costs.
    pub seconds: Option<f64>,
    /// `None` for a command.
    pub launch: Option<(RunKey, Identity)>,
    pub opened: Opened,
    /// All its cases, if it was asked for them.
    pub listed: Option<Vec<String>>,
    /// Whether its cases are settled when it is compiled, as libtest's are.
    pub has_fixed_cases: bool,
}

impl Ledger {
    /// Reads it, and drops what the files no longer bear out. `reports` are this run's own output.
    pub fn open(workspace: &Workspace, reports: &[PathBuf], has_use: bool) -> Ledger {
        let file = workspace.state_dir().join("ledger");
        let written_by = stand_in::own_path().ok().and_then(Stamp::of_path);
        let bytes = fs::read(&file).unwrap_or_default();
        let is_ours = postcard::from_bytes(&bytes).is_ok_and(|it: Option<Stamp>| it == written_by);
        let stored = is_ours.then(|| postcard::from_bytes(&bytes).ok()).flatten();

        let root = fs::canonicalize(workspace.root()).unwrap_or_else(|_| workspace.root().into());
        let listed =
            workspace.settings.test.inputs.iter().flat_map(|it| it.paths_in(&root)).collect();
        let repository = root.ancestors().find(|dir| dir.join(".git").exists()).map(Path::to_owned);
        let excluded = reports.iter().filter_map(|it| fs::canonicalize(it).ok()).collect();
        let place = Place { file, root, repository, listed, excluded };
        let mut ledger = Ledger { written_by, place, ..stored.unwrap_or_default() };
        ledger.has_use |= has_use;
        ledger.pause.take_if(|pause| match pause {
            Pause::TooLarge { found } => found.elapsed().map_or(true, |age| age > RECOUNT_AFTER),
            Pause::Unused => ledger.has_use,
        });
        ledger.scan();
        ledger
    }

    /// Forgets the suites' cases if they were listed under other flags.
    pub fn entering(mut self, flags: &[String]) -> Ledger {
        self.catalog.enter(flags);
        self
    }

    /// Learns what the build has read and made, and gets ready for the suites to run.
    pub fn follow_build(&mut self, built: &Built, metadata: &Metadata, all: &[Suite]) {
        if self.pause.is_some() {
            return;
        }
        let dirs = metadata.packages.iter().filter_map(|it| fs::canonicalize(it.dir()).ok());
        self.inner_packages = dirs.filter(|dir| !self.place.root.starts_with(dir)).collect();
        let has_new_source = self.sources.learn(&built.outputs, metadata, all, &self.files);
        self.programs.extend(built.programs.iter().cloned());
        let has_new_program = !self.programs.iter().all(|it| self.files.is_current(it));
        // A build script may have written anywhere, and a build leaves time for edits.
        if has_new_source || has_new_program || built.outputs.has_compiled {
            self.scan();
        }
    }

    /// Call this just before the suites start.
    pub fn start_recording(&mut self, target_dir: &Path, doctest_bytes: u64) {
        let is_blind = self.pause.is_some();
        let dir = target_dir.join(format!("tintype/doctests-{:016x}", digest(&self.place.root)));
        self.shelf.open(dir, if is_blind { 0 } else { doctest_bytes });
        if !is_blind {
            self.opened = OpenedFiles::watch(self.files.to_watch());
        }
    }

    /// The system takes some milliseconds over that, which need not delay the report.
    pub fn stop_recording(&mut self) {
        let opened = std::mem::take(&mut self.opened);
        std::thread::spawn(move || drop(opened));
    }

    fn pause_for(&mut self, pause: Pause) {
        let (written_by, has_use, place) =
            (self.written_by, self.has_use, std::mem::take(&mut self.place));
        *self = Ledger { written_by, has_use, place, pause: Some(pause), ..Ledger::default() };
    }

    fn scan(&mut self) {
        if self.pause.is_some() {
            return;
        }
        let Place { root, repository, listed, excluded, .. } = &self.place;
        let of_git = repository.iter().flat_map(|it| state_of_git(it));
        let roots = Roots {
            base: root.clone(),
            trees: repository
                .iter()
                .chain([root])
                .chain(BTreeSet::from_iter(self.sources.roots()))
                .cloned()
                .collect(),
            listed: listed.iter().chain(self.sources.watched_by_scripts()).cloned().collect(),
            programs: self.programs.iter().cloned().chain(of_git).collect(),
            excluded: excluded.clone(),
        };
        let Some((files, changes)) = self.files.rescan(roots) else {
            return self.pause_for(Pause::TooLarge { found: SystemTime::now() });
        };
        self.files = files;
        for change in &changes {
            self.passes.absorb(change, root, &self.inner_packages);
            self.shelf.absorb(change);
            let may_rebuild = change.role != Role::Program
                && *self.sources.users_of(&change.path, change.role) != Users::NOBODY;
            self.catalog.absorb(&self.sources.absorb(change), may_rebuild);
        }
    }

    /// The cases that the suite's filter chose when it passed, or else why it must run.
    pub fn pass(&self, key: &RunKey, identity: &Identity) -> Result<&[String], Reason> {
        self.pause.is_none().ok_or(Reason::TooManyFiles)?;
        Ok(&self.passes.find(key, identity)?.chosen)
    }

    /// Remembers which suites passed. An approval has changed files since they ran.
    pub fn record_passes(&mut self, suites: &[Suite], ran: &[Ran], summary: &Summary) {
        let is_trusted = summary.approved == 0 && !summary.is_unfinished && !summary.is_interrupted;
        for Ran { suite: id, launch, opened, .. } in ran {
            let mut results = summary.suite_results.iter().filter(|it| *it.name == **id);
            let package = suites.iter().find(|it| it.id == *id).and_then(Suite::package);
            let has_passed = results.all(|it| it.status == Status::Passed)
                && !summary.unsteady_suites.contains(id)
                // What the case missed, such as a server, may be there next time.
                && !summary.skipping_suites.contains(id);
            let (Some((key, identity)), Some(package), true) = (launch, package, has_passed) else {
                self.passes.forget(id);
                continue;
            };
            let passed = summary.passed.iter().filter(|it| key.is_filtered && it.0 == *id);
            let chosen = Vec::from_iter(passed.map(|it| it.1.clone()));
            if is_trusted && (!key.is_filtered || !chosen.is_empty()) {
                let package_dir = fs::canonicalize(package.dir()).unwrap_or_default();
                let (identity, opened) = (identity.clone(), opened.clone());
                self.passes.insert(key.clone(), Pass { identity, package_dir, opened, chosen });
            }
        }
    }

    /// Remembers each suite's cases. `ran_whole` says whether the summary has all of a suite's.
    pub fn record_cases(
        &mut self,
        suites: &[Suite],
        built: &Built,
        ran: &[Ran],
        summary: &Summary,
        ran_whole: &dyn Fn(&str) -> bool,
    ) {
        let mut reported = HashMap::<&str, Vec<String>>::new();
        let failed = summary.failures.iter().map(|(suite, case)| (suite, &case.name));
        let others = summary.passed.iter().chain(&summary.skipped).map(|it| (&it.0, &it.1));
        failed.chain(others).for_each(|it| reported.entry(it.0).or_default().push(it.1.clone()));

        let listings = suites.iter().filter(|it| it.package().is_some()).map(|suite| {
            let launches = built.launches(suite);
            let own =
                Vec::from_iter(ran.iter().filter(|it| it.suite == suite.id && it.has_fixed_cases));
            let listed = own.iter().map(|it| it.listed.as_deref()).collect::<Option<Vec<_>>>();
            let cases = listed.map(|lists| lists.concat()).or_else(|| {
                let is_whole = ran_whole(&suite.id)
                    && own.iter().all(|it| it.launch.as_ref().is_some_and(|it| !it.0.is_filtered));
                is_whole.then(|| reported.remove(&*suite.id).unwrap_or_default())
            });
            Listing { suite, launches, cases: cases.filter(|_| own.len() == launches.len()) }
        });
        let edits = LazyCell::new(|| LastEdits::new(&self.files, &self.sources));
        if self.pause.is_none() {
            self.catalog.record(listings.collect(), &|suite| edits.of(suite), built.started);
        }
    }

    /// A ledger that cannot be written costs only time: the older one is checked against the files like any other.
    pub fn save(mut self, has_use: bool) {
        self.has_use |= has_use;
        if !self.has_use && self.files.iter().count() > FEW_FILES {
            self.pause_for(Pause::Unused);
        }
        let is_text = |path: &Path| path.extension().is_some_and(|it| it == "md" || it == "rs");
        for (path, ..) in
            self.files.iter().filter(|it| is_text(it.0) && self.shelf.has_opened(it.0))
        {
            self.sources.learn_documentation(path);
        }
        if let Ok(bytes) = postcard::to_stdvec(&self) {
            // Renaming over a file would have ext4 write the new one to the disk at once.
            let _ = store::remove(&self.place.file)
                .and_then(|()| store::replace(&self.place.file, &bytes, None));
        }
    }
}

/// What changes with a commit, a switch of branch, `git add` or a tag. Any git command opens the first.
fn state_of_git(repository: &Path) -> [PathBuf; 5] {
    let dot_git = repository.join(".git");
    // In a linked worktree it is a file that names the real folder, which in turn names the one with the tags.
    let follow = |file: &Path, from: &Path| {
        Some(from.join(fs::read_to_string(file).ok()?.trim_prefix("gitdir:").trim()))
    };
    let own = follow(&dot_git, repository).unwrap_or(dot_git);
    let common = follow(&own.join("commondir"), &own).unwrap_or_else(|| own.clone());
    [
        own.join("HEAD"),
        own.join("logs/HEAD"),
        own.join("index"),
        common.join("packed-refs"),
        common.join("refs/tags"),
    ]
}
