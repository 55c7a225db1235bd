//! What earlier runs leave for later ones: how long each suite takes, and what failed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tintype::internal::store;
use tintype_suite::runner::report::Summary;
use tintype_suite::runner::result::Status;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    suites: BTreeMap<String, Entry>,
    /// The ids of cases that have passed with no output section, whose first output is therefore a change.
    pub silent_cases: BTreeSet<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The last whole run's wall time, multiplied by the slots that it held.
    pub seconds: Option<f64>,
    pub failed_cases: BTreeSet<String>,
    /// The suite failed in a way that none of its cases accounts for.
    pub has_failed_whole: bool,
    pub fixture_folders: Vec<String>,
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
    /// It only orders and narrows runs, so a damaged file is as good as none.
    pub fn read(state_dir: &Path) -> History {
        fs::read(path(state_dir))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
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
                entry.failed_cases.clear();
                entry.has_failed_whole = false;
            }
            entry.fixture_folders.clone_from(&suite.fixture_folders);
            let has_culprit = summary.failures.iter().any(|(name, _)| **name == suite.name);
            entry.has_failed_whole |= suite.status.is_failure() && !has_culprit;
        }
        for (suite, case) in &summary.passed {
            if let Some(entry) = self.suites.get_mut(&**suite) {
                entry.failed_cases.remove(case);
            }
        }
        for (suite, case) in &summary.failures {
            self.suites
                .entry(suite.to_string())
                .or_default()
                .failed_cases
                .insert(case.name.clone());
        }
    }
}
