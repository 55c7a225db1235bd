//! What earlier runs leave for later ones: how long each suite takes, and what failed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tintype_core::store;
use tintype_runner::report::Summary;
use tintype_runner::result::{Status, WHOLE_SUITE};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    suites: BTreeMap<String, Entry>,
    /// Tests needed different values for one snapshot, and no whole run has shown otherwise since.
    #[serde(default)]
    pub has_conflict: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The last whole run's wall time, multiplied by the slots that it held.
    pub seconds: Option<f64>,
    pub failed_cases: BTreeSet<String>,
    /// The suite failed in a way that none of its cases accounts for.
    pub has_failed_whole: bool,
}

fn path(state_dir: &Path) -> PathBuf {
    state_dir.join("history-v1.json")
}

impl Entry {
    pub fn has_failed(&self) -> bool {
        self.has_failed_whole || !self.failed_cases.is_empty()
    }
}

impl History {
    /// `None` if there is none, or it is damaged.
    pub fn read(state_dir: &Path) -> Option<History> {
        serde_json::from_slice(&fs::read(path(state_dir)).ok()?).ok()
    }

    /// What `--failed` runs; `None` for everything. A conflict shows only if the test that passed runs too.
    pub fn failures(&self) -> Option<Rerun> {
        let failed = self.suites.iter().filter(|(_, entry)| entry.has_failed());
        let cases = |entry: &Entry| (!entry.has_failed_whole).then(|| entry.failed_cases.clone());
        (!self.has_conflict)
            .then(|| failed.map(|(suite, entry)| (suite.clone(), cases(entry))).collect())
    }

    pub fn note_failed_whole(&mut self, suite: &str) {
        self.suites.entry(suite.to_owned()).or_default().has_failed_whole = true;
    }

    pub fn forget_suites(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.suites.retain(|suite, _| !is_gone(suite));
    }

    pub fn write(&self, state_dir: &Path) -> std::io::Result<()> {
        store::replace(&path(state_dir), &serde_json::to_vec(self)?, None)
    }

    pub fn of(&self, suite: &str) -> Option<&Entry> {
        self.suites.get(suite)
    }

    /// Noise is left out, so that a steady run has nothing to write.
    pub fn note_cost(&mut self, suite: &str, seconds: f64) {
        let known = &mut self.suites.entry(suite.to_owned()).or_default().seconds;
        if known.is_none_or(|known| (known - seconds).abs() > 0.02 + known / 4.0) {
            *known = Some(seconds);
        }
    }

    /// A failure is remembered until its case passes, or its suite runs whole without it.
    pub fn note_verdicts(&mut self, summary: &Summary, ran_whole: impl Fn(&str) -> bool) {
        for suite in summary.suite_results.iter().filter(|suite| suite.status != Status::Skipped) {
            let entry = self.suites.entry(suite.name.clone()).or_default();
            if ran_whole(&suite.name) {
                // A case that was skipped this time has not passed since.
                let is_skipped = |name: &String| {
                    summary.skipped.iter().any(|it| *it.0 == *suite.name && it.1 == *name)
                };
                entry.failed_cases.retain(is_skipped);
                entry.has_failed_whole = false;
            }
            entry.has_failed_whole |= suite.status.is_failure();
        }
        for (suite, case) in &summary.passed {
            if let Some(entry) = self.suites.get_mut(&**suite) {
                entry.failed_cases.remove(case);
            }
        }
        // A failure outside any suite, as of insta's unclaimed files, always comes with one in a suite.
        for (suite, case) in &summary.failures {
            match self.suites.get_mut(&**suite) {
                Some(entry) if case.name == WHOLE_SUITE => entry.has_failed_whole = true,
                Some(entry) => _ = entry.failed_cases.insert(case.name.clone()),
                None => {}
            }
        }
    }
}

/// What to run again, by suite id: some cases, or with `None` the whole suite.
pub type Rerun = BTreeMap<String, Option<BTreeSet<String>>>;
