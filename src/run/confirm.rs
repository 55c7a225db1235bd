//! Runs tests again once their snapshots have been approved. An approval proves nothing by itself: the value
//! may differ in every run, or another test may need the old one.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use tintype_core::event::Target;
use tintype_runner::exit::Exit;
use tintype_runner::interrupt;
use tintype_runner::report::{self, Report, Summary};
use tintype_runner::result::{CaseResult, Cause, Status, WHOLE_SUITE};

use super::execution::{Execution, INSTA_SUITE, Scratch};
use super::history::{History, Rerun};
use super::plan::Plan;
use super::reports;
use super::request::Request;
use super::reuse::Ledger;
use super::selected::{Selected, Survey};
use crate::discovery::lock::{IfLocked, WorkspaceLock};
use crate::discovery::workspace::Workspace;
use crate::tty::Console;

pub struct Confirmation<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    /// That of the first run, whose other candidates must stay.
    pub run_id: &'a str,
    pub console: Console,
}

/// The verdicts of the second run.
#[derive(Default)]
pub struct Confirmed {
    summary: Summary,
}

/// Whether the case's mismatches may be all that was wrong with it, and all have been approved.
pub fn is_approved(case: &CaseResult, approved: &HashSet<String>) -> bool {
    matches!(case.status, Status::Failed(Cause::Snapshot | Cause::Test))
        && !case.mismatches.is_empty()
        && case.mismatches.iter().all(|it| approved.contains(&*it.id))
}

impl Confirmation<'_> {
    /// Prints the outcome, and returns the exit code.
    pub fn after_review(
        &self,
        failures: &[(Arc<str>, CaseResult)],
        approved: &HashSet<String>,
    ) -> Result<Exit> {
        let _lock = WorkspaceLock::take(self.workspace, IfLocked::Wait, self.console)?;
        let _deferral = interrupt::defer();
        let confirmed = self.run(failures, approved)?;
        let mut text = String::new();
        for (suite, case) in confirmed.failures() {
            report::push_case(
                &mut text,
                &suite,
                &case,
                self.console.style,
                self.console.is_verbose,
            );
        }
        self.console.conclude(if text.is_empty() {
            "The approved tests pass.\n"
        } else {
            &text
        })?;
        Ok(confirmed.summary.conclusion().exit)
    }
    /// `failures` are the first run's. The caller holds the workspace lock.
    pub fn run(
        &self,
        failures: &[(Arc<str>, CaseResult)],
        approved: &HashSet<String>,
    ) -> Result<Confirmed> {
        let mut rerun = Rerun::new();
        for (suite, case) in
            failures.iter().filter(|it| *it.0 != *INSTA_SUITE && is_approved(&it.1, approved))
        {
            let cases = rerun.entry(suite.to_string()).or_insert(Some([].into()));
            if case.name == WHOLE_SUITE {
                *cases = None;
            }
            cases.iter_mut().for_each(|cases| _ = cases.insert(case.name.clone()));
        }
        if rerun.is_empty() {
            return Ok(Confirmed::default());
        }
        // Tests say which of Tintype's files they use. Any test may use a literal, or one of insta's files.
        let has_unknown_users = |(_, case): &(Arc<str>, CaseResult)| {
            let mut approved_ones = case.mismatches.iter().filter(|it| approved.contains(&*it.id));
            approved_ones.any(|it| matches!(it.target, Target::Literal { .. } | Target::InstaFile))
        };

        let Confirmation { workspace, request, run_id, console } = *self;
        let mut selected =
            Selected::new(workspace, request, Survey::take(workspace, request)?, Some(rerun))?;
        // A suite that was skipped has not said which files it uses.
        if request.skips_unchanged || failures.iter().any(has_unknown_users) {
            selected.add_every_test_binary()?;
        }
        let plan = Plan { built: selected.build(console.quiet())?, selected };
        let (scratch, store) = (Scratch::new(workspace)?, &workspace.store);
        let report = reports::unwritten(request, store, console);
        let execution = Execution {
            request,
            plan: &plan,
            store,
            scratch: &scratch,
            run_id,
            report: &report,
            ledger: &Ledger::default(),
            explains: false,
        };
        execution.run(&History::default(), true)?;
        let mut summary = report.finish(Summary::conclusion)?.0;
        // A case that had failed for some other reason keeps its first verdict.
        let unrelated = failures.iter().filter(|it| !is_approved(&it.1, approved));
        let unrelated: HashSet<_> = unrelated.map(|(suite, case)| (suite, &case.name)).collect();
        summary.failures.retain(|(suite, case)| !unrelated.contains(&(suite, &case.name)));
        Ok(Confirmed { summary })
    }
}

impl Confirmed {
    /// Each with its suite. A suite that failed outside its cases is among them too.
    fn failures(&self) -> impl Iterator<Item = (Arc<str>, CaseResult)> {
        let suites = self.summary.suite_results.iter().filter(|suite| suite.status.is_failure());
        let suites =
            suites.filter_map(|suite| Some((suite.name.as_str().into(), suite.as_case()?)));
        self.summary.failures.iter().cloned().chain(suites).map(|(suite, mut case)| {
            case.say("it fails after the approval, which `tintype snapshots undo` takes back");
            (suite, case)
        })
    }
    /// Turns the first run's verdicts, which `report` is holding back, into the final ones.
    pub fn release(&self, report: &Report, approved: &HashSet<String>) {
        let summary = &self.summary;
        let [passed, skipped] = [&summary.passed, &summary.skipped]
            .map(|cases| HashSet::<_>::from_iter(cases.iter().map(|it| (&*it.0, &*it.1))));
        let mut failures = BTreeMap::from_iter(
            self.failures().map(|(suite, case)| ((suite, case.name.clone()), case)),
        );
        report.revise_held(&mut |suite, case| {
            let has_suite_passed = || {
                summary
                    .suite_results
                    .iter()
                    .any(|it| it.name == suite && it.status == Status::Passed)
            };
            if let Some(second) = failures.remove(&(suite.into(), case.name.clone())) {
                *case = second;
            } else if is_approved(case, approved)
                && (passed.contains(&(suite, &*case.name))
                    || (case.name == WHOLE_SUITE && has_suite_passed()))
            {
                case.forgive();
            } else if is_approved(case, approved)
                && case.has_skipped_itself
                && skipped.contains(&(suite, &*case.name))
            {
                case.forgive();
                case.status = Status::Skipped;
            } else {
                case.mismatches.retain(|mismatch| !approved.contains(&*mismatch.id));
            }
        });
        report.release(
            approved.len(),
            failures.into_iter().map(|((suite, _), case)| (suite, case)).collect(),
        );
    }
}
