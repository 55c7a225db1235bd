//! What a run has shown about which snapshots are in use. Several shards' add up to a whole run's.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use tintype_runner::report::Summary;

use crate::discovery::packages::Metadata;
use crate::run::insta;
use crate::run::plan::Plan;

#[derive(Default, Serialize, Deserialize)]
pub struct Usage {
    /// The packages that no selector or target flag has narrowed.
    pub whole_packages: BTreeSet<String>,
    /// By id.
    pub suites: BTreeMap<String, SuiteUsage>,
    /// The ids of the snapshots that some case compared with.
    pub used: HashSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SuiteUsage {
    /// It got to its end, with no filter but the partition.
    pub is_whole: bool,
    /// It would have said so, had it used one of Tintype's snapshots. Behind a target runner it may be unable to.
    pub tells_of_own: bool,
    pub tells_of_insta: bool,
    pub passed: Vec<String>,
    /// The cases that got to their end, and failed only for their snapshots.
    pub mismatched: Vec<String>,
    /// The cases that were skipped or failed otherwise, and so may not have reached their assertions.
    pub stopped: Vec<String>,
    pub fixture_folders: Vec<String>,
}

impl Usage {
    /// `of_insta` has the ids of insta's files that were used.
    pub fn of_run(plan: &Plan<'_>, summary: &Summary, of_insta: Vec<String>) -> Usage {
        let mut suites = BTreeMap::<String, SuiteUsage>::new();
        let heard = HashSet::<&str>::from_iter(summary.owners.values().map(|owner| &*owner.0));
        for suite in plan.suites() {
            let results = || summary.suite_results.iter().filter(|it| *it.name == *suite.id);
            let launches = plan.built.launches(suite);
            let is_heard =
                launches.iter().all(|it| it.runner.is_empty()) || heard.contains(&*suite.id);
            let usage = SuiteUsage {
                is_whole: plan.ran_its_share(summary, &suite.id),
                tells_of_own: is_heard && results().any(|it| it.has_cases),
                tells_of_insta: launches.iter().all(insta::reports_references),
                fixture_folders: results().flat_map(|it| it.fixture_folders.clone()).collect(),
                ..SuiteUsage::default()
            };
            // One that cannot be divided is in a single shard.
            if results().next().is_some()
                || plan.selected.request.args.selection.partition.is_none()
            {
                suites.insert(suite.id.to_string(), usage);
            }
        }
        for (suite, case) in &summary.passed {
            suites.get_mut(&**suite).into_iter().for_each(|it| it.passed.push(case.clone()));
        }
        for (suite, case) in &summary.skipped {
            suites.get_mut(&**suite).into_iter().for_each(|it| it.stopped.push(case.clone()));
        }
        for (suite, case) in &summary.failures {
            let Some(suite) = suites.get_mut(&**suite) else { continue };
            suite.tells_of_own &= !case.hides_cases;
            if case.has_only_mismatched() { &mut suite.mismatched } else { &mut suite.stopped }
                .push(case.name.clone());
        }
        let packages = plan.selected.suites.packages.iter().filter(|_| plan.covers_its_packages());
        Usage {
            whole_packages: packages.map(|package| package.name.clone()).collect(),
            suites,
            used: summary.owners.keys().map(ToString::to_string).chain(of_insta).collect(),
        }
    }

    /// Adds another shard's, or another system's.
    pub fn add(&mut self, other: Usage) {
        self.whole_packages.extend(other.whole_packages);
        self.used.extend(other.used);
        for (id, more) in other.suites {
            let flawless = SuiteUsage {
                is_whole: true,
                tells_of_own: true,
                tells_of_insta: true,
                ..SuiteUsage::default()
            };
            let suite = self.suites.entry(id).or_insert(flawless);
            suite.is_whole &= more.is_whole;
            suite.tells_of_own &= more.tells_of_own;
            suite.tells_of_insta &= more.tells_of_insta;
            suite.passed.extend(more.passed);
            suite.mismatched.extend(more.mismatched);
            suite.stopped.extend(more.stopped);
            suite.fixture_folders.extend(more.fixture_folders);
        }
    }

    pub fn covers_workspace(&self, metadata: &Metadata) -> bool {
        metadata.packages.iter().all(|package| self.whole_packages.contains(&package.name))
    }
}

impl SuiteUsage {
    /// The cases that were skipped or failed.
    pub fn undecided(&self) -> impl Iterator<Item = &str> {
        self.mismatched.iter().chain(&self.stopped).map(String::as_str)
    }
}
