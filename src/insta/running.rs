//! Runs tests that use insta so that they go on after a mismatch, and still fail.
//!
//! Going on makes insta pass. A mismatch is therefore looked for twice: in the summary that insta
//! prints into its case's output, and at the end in the pending files that the run has left.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;
use std::{fs, io};

use tintype::internal::finding::{Finding, Mismatch};
use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::record::{Origin, Record};
use tintype::internal::store::{self, Store};
use tintype_suite::runner::args::random_seed;
use tintype_suite::runner::lock;
use tintype_suite::runner::result::{CaseResult, Status};

use super::file::{APPROVED_SUFFIX, PENDING_SUFFIX, SnapFile};
use super::inline::{self, PendingFile};
use crate::discovery::packages::Package;
use crate::discovery::suites::Suite;
use crate::discovery::walk;

const SUMMARY_TITLE: &str = "━ Snapshot Summary ━";
const SUMMARY_END: &str = "To update snapshots run";

pub struct InstaRun<'a> {
    store: &'a Store,
    /// insta's paths start at Cargo's root, even when Tintype's is set elsewhere.
    cargo_root: &'a Path,
    keeps_candidates: bool,
    id: String,
    started: SystemTime,
    /// From the id of each mismatch seen so far to who had it.
    seen: Mutex<HashMap<String, Origin>>,
    /// By package id.
    starts_cargo: Mutex<HashMap<String, bool>>,
}

impl<'a> InstaRun<'a> {
    /// `scratch` has just been created, so its time is the start by the file system's own clock.
    pub fn new(
        store: &'a Store,
        cargo_root: &'a Path,
        keeps_candidates: bool,
        scratch: &Path,
    ) -> io::Result<InstaRun<'a>> {
        let (id, started) =
            (format!("tintype-{}", random_seed()), fs::metadata(scratch)?.modified()?);
        Ok(InstaRun {
            store,
            cargo_root,
            keeps_candidates,
            id,
            started,
            seen: Mutex::default(),
            starts_cargo: Mutex::default(),
        })
    }

    /// `package` is that of a suite whose cases are [inspected](Self::inspect). No other may be told to go on.
    pub fn variables(&self, package: Option<&Package>) -> Vec<(&'static str, OsString)> {
        // An inner run in another workspace would inherit these variables, and pass or look in the wrong place.
        let is_sealed = package.is_some_and(|package| {
            !*lock(&self.starts_cargo)
                .entry(package.id.clone())
                .or_insert_with(|| starts_cargo(package))
        });
        let goes_on = is_sealed && self.keeps_candidates;
        let mut variables = vec![
            ("INSTA_UPDATE", if self.keeps_candidates { "new" } else { "no" }),
            ("INSTA_FORCE_PASS", if goes_on { "1" } else { "0" }),
            ("INSTA_FORCE_UPDATE", "0"),
            ("INSTA_FORCE_UPDATE_SNAPSHOTS", "0"),
            ("INSTA_PENDING_DIR", ""),
            // Makes one run of all the processes, for insta's list of inline values.
            ("NEXTEST_RUN_ID", &self.id),
        ];
        if goes_on {
            variables.extend([("INSTA_OUTPUT", "summary"), ("INSTA_GLOB_FAIL_FAST", "1")]);
        }
        // Spares every process a `cargo metadata`. A doctest is compiled with its variables, and insta reads this one then.
        let root = is_sealed.then(|| ("INSTA_WORKSPACE_ROOT", self.cargo_root.into()));
        variables.into_iter().map(|(name, value)| (name, value.into())).chain(root).collect()
    }

    /// Turns the summaries in a case's output into mismatches.
    pub fn inspect(&self, suite: &Suite, case: &mut CaseResult) {
        if !self.keeps_candidates || !case.output.contains(SUMMARY_TITLE) {
            return;
        }
        let output = std::mem::take(&mut case.output);
        let mut lines = output.split_inclusive('\n');
        while let Some(line) = lines.next() {
            if !line.contains(SUMMARY_TITLE) {
                case.output.extend((!line.starts_with("stored new snapshot ")).then_some(line));
                continue;
            }
            let summary: Vec<&str> =
                lines.by_ref().take_while(|line| !line.contains(SUMMARY_END)).collect();
            let field = |label: &str| {
                summary.iter().find_map(|line| line.strip_prefix(label)).map(str::trim_end)
            };
            let Some(mismatch) = field("Source: ")
                .and_then(|location| self.mismatch(field("Snapshot file: "), location))
            else {
                case.output.extend([line].into_iter().chain(summary));
                continue;
            };
            let (package, case_name, location) =
                (suite.package.clone(), case.name.clone(), mismatch.location.clone());
            let origin = Origin {
                package,
                suite: suite.name.clone(),
                case: case_name,
                location,
                description: String::new(),
            };
            lock(&self.seen).insert(mismatch.id.clone(), origin);
            case.add(Finding::Mismatch(mismatch));
        }
    }

    fn mismatch(&self, snapshot_file: Option<&str>, location: &str) -> Option<Mismatch> {
        let id_of = |path: &str| self.store.id_of(&self.cargo_root.join(path)).ok();
        let (source, line) = location.rsplit_once(':')?;
        Some(match snapshot_file {
            Some(path) => self.file_mismatch(id_of(path)?, location.to_owned()),
            None => self.inline_mismatch(&id_of(source)?, line.parse().ok()?),
        })
    }

    fn file_mismatch(&self, id: String, location: String) -> Mismatch {
        Mismatch {
            is_first: !self.store.approved_path(&id).exists(),
            id,
            location,
            pending: None,
            description: String::new(),
        }
    }

    fn inline_mismatch(&self, source: &str, line: u32) -> Mismatch {
        let pending =
            Some(self.store.show(&self.store.candidate_root().join(inline::pending_path(source))));
        Mismatch {
            id: format!("{source}#{line}"),
            location: format!("{source}:{line}"),
            is_first: false,
            pending,
            description: String::new(),
        }
    }

    /// Gives this run's pending files their records and their place. Returns a failure for those that no case has claimed.
    pub fn finish(&self) -> io::Result<Option<CaseResult>> {
        if !self.keeps_candidates {
            return Ok(None);
        }
        let (root, seen) = (self.store.root(), lock(&self.seen));
        let mut unclaimed = CaseResult::new("(insta)".to_owned(), Status::Passed);
        let mut records = Vec::new();
        let listing = walk::files(root, &|name| {
            name.contains(PENDING_SUFFIX) || inline::source_path(name).is_some()
        });
        // The search stays out of nested repositories, where snapshots may be kept.
        let named = seen.keys().map(|id| match id.rsplit_once(".rs#") {
            Some((stem, _)) => inline::pending_path(&format!("{stem}.rs")),
            None => format!("{id}.new"),
        });
        for path in BTreeSet::from_iter(listing.files.into_iter().chain(named)) {
            if !fs::metadata(root.join(&path))
                .and_then(|file| file.modified())
                .is_ok_and(|time| time >= self.started)
            {
                continue;
            }
            let bytes = fs::read(root.join(&path))?;
            let mut mismatches = Vec::new();
            if let Some(source) = inline::source_path(&path) {
                let entries = PendingFile::parse(&bytes)
                    .entries
                    .into_iter()
                    .filter(|entry| entry.run_id == self.id);
                mismatches.extend(entries.map(|entry| self.inline_mismatch(&source, entry.line)));
            } else if let Some((stem, file)) =
                path.strip_suffix(PENDING_SUFFIX).zip(SnapFile::parse(&bytes))
            {
                let id = format!("{stem}{APPROVED_SUFFIX}");
                let base = store::read(&self.store.approved_path(&id))?
                    .map(|approved| Fingerprint::of(&approved));
                let record = |origin: &Origin| Record {
                    id: id.clone(),
                    base,
                    candidate: Fingerprint::of(&bytes),
                    origin: origin.clone(),
                };
                records.extend(seen.get(&id).map(|origin| record(origin).encode()));
                mismatches.push(self.file_mismatch(id, file.location().unwrap_or_default()));
            }
            mismatches
                .into_iter()
                .filter(|it| !seen.contains_key(&it.id))
                .for_each(|it| unclaimed.add(Finding::Mismatch(it)));
            if let Some(pending_dir) = self.store.pending_dir() {
                store::replace(&pending_dir.join(&path), &bytes, None)
                    .and_then(|()| fs::remove_file(root.join(&path)))?;
            }
        }
        if !records.is_empty() {
            store::create_state_dir(self.store.candidate_root())
                .and_then(|_| self.store.append_records(&records.join("\n")))?;
        }
        Ok(unclaimed.status.is_failure().then_some(unclaimed))
    }
}

/// Its source names Cargo as a program to run.
fn starts_cargo(package: &Package) -> bool {
    const SPELLINGS: [&str; 5] =
        ["\"cargo\"", "\"CARGO\"", "\"cargo test", "\"cargo insta", "\"cargo nextest"];
    package.dependencies.iter().any(|it| it.name == "escargot")
        || package
            .sources()
            .any(|(_, text)| SPELLINGS.iter().any(|spelling| text.contains(spelling)))
}
