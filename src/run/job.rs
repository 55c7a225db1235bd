//! What every way of running a suite is given.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use tintype_suite::runner::args::SuiteArgs;
use tintype_suite::runner::budget::Budget;
use tintype_suite::runner::policy::Policies;
use tintype_suite::runner::report::Report;
use tintype_suite::runner::result::{CaseResult, SuiteResult};

use super::launcher::Launcher;
use crate::discovery::settings::Settings;
use crate::discovery::suites::Suite;
use crate::insta::running::InstaRun;

/// What all the suites of a run share.
pub struct Run<'a> {
    pub args: &'a SuiteArgs,
    pub report: &'a Report,
    pub budget: &'a Budget,
    /// For files that last no longer than the run.
    pub scratch: &'a Path,
    /// If the build has insta in it.
    pub insta: Option<&'a InstaRun<'a>>,
}

pub struct Job<'a> {
    pub run: &'a Run<'a>,
    pub suite: &'a Suite,
    pub policies: Policies,
    /// Under `--failed`, the cases that did.
    pub only: Option<&'a BTreeSet<String>>,
}

impl<'a> Job<'a> {
    pub fn new(
        run: &'a Run<'a>,
        suite: &'a Suite,
        settings: &Settings,
        only: Option<&'a BTreeSet<String>>,
    ) -> Job<'a> {
        let overrides = settings.test.overrides.iter();
        let overrides = overrides.filter(|it| {
            it.suite.as_ref().is_none_or(|selector| selector.matches(&suite.package, &suite.name))
        });
        let policies = Policies {
            flags: run.args.policy,
            overrides: overrides.map(|it| (it.pattern.clone(), it.policy())).collect(),
            settings: settings.test.policy(),
        };
        Job { run, suite, policies, only }
    }

    pub fn takes_every_case(&self) -> bool {
        self.only.is_none() && self.run.args.selection.is_everything()
    }

    pub fn admits(&self, case: &str) -> bool {
        self.run.args.selection.admits(&self.suite.id, case)
            && self.only.is_none_or(|only| only.contains(case))
    }

    /// For a suite that cannot be divided: why this run leaves it out, if it does.
    pub fn skip_as_a_whole(&self) -> Option<SuiteResult> {
        let reason = "it has no cases that a filter could select";
        self.run.args.selection.names_cases().then(|| SuiteResult::skipped(&self.suite.id, reason))
    }

    /// A suite that cannot be divided belongs to one partition.
    pub fn is_in_partition_as_a_whole(&self) -> bool {
        self.run
            .args
            .selection
            .partition
            .is_none_or(|partition| partition.holds(&self.suite.id, ""))
    }

    /// Adds the mismatches that only a case's output tells of.
    pub fn inspect(&self, case: &mut CaseResult) {
        self.run.insta.inspect(|insta| insta.inspect(self.suite, case));
    }

    pub fn insta_variables(&self, is_inspected: bool) -> Vec<(&'static str, OsString)> {
        // Output that libtest does not capture is no case's.
        let is_captured =
            !self.run.args.nocapture && std::env::var_os("RUST_TEST_NOCAPTURE").is_none();
        let package =
            self.suite.target().filter(|_| is_inspected && is_captured).map(|(package, _)| package);
        self.run.insta.map(|insta| insta.variables(package)).unwrap_or_default()
    }

    /// How many of this suite's cases may run at once.
    pub fn concurrency(&self, launcher: &Launcher<'_>) -> usize {
        // Cargo's `[env]` table may set the variable too.
        let from_variable = || launcher.variable("RUST_TEST_THREADS")?.to_str()?.parse().ok();
        match self.run.args.concurrency.or_else(from_variable) {
            _ if self.policies.of(None).is_serial() => 1,
            Some(limit) => limit.get(),
            None => usize::MAX,
        }
    }
}
