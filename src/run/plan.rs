//! From a request to built suites, and from those to running ones.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::{panic, thread};

use anyhow::{Result, bail};
use rayon::prelude::*;
use tintype::internal::store::Store;
use tintype::internal::text::count;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt;
use tintype_suite::runner::process::Orphans;
use tintype_suite::runner::report::Summary;
use tintype_suite::runner::result::{Status, SuiteResult};

use super::build::{Builder, Built};
use super::doctests::Doctests;
use super::history::History;
use super::job::{Job, Run};
use super::kind::{self, Manifests};
use super::launcher::{Launcher, Surroundings};
use super::recall::Recall;
use super::request::Request;
use super::schedule::{self, Task, Way};
use super::toolchain::Toolchain;
use crate::discovery::packages::Metadata;
use crate::discovery::suites::{Scope, Source, Suite, Suites};
use crate::discovery::workspace::Workspace;
use crate::problem::Problem;
use crate::tty::Console;

pub type SuiteCases = (Arc<str>, Option<Vec<String>>);

pub struct Plan<'a> {
    workspace: &'a Workspace,
    request: &'a Request,
    history: &'a History,
    pub metadata: Metadata,
    pub suites: Suites,
    built: Built,
    toolchain: Toolchain,
}

impl<'a> Plan<'a> {
    pub fn make(
        workspace: &'a Workspace,
        request: &'a Request,
        history: &'a History,
        console: Console,
    ) -> Result<Plan<'a>> {
        let recall = Recall { state_dir: workspace.state_dir() };
        let build = |metadata: &Metadata| {
            let suites = select(workspace, request, history, metadata)?;
            let built =
                Builder { flags: &request.cargo, scope: &request.scope, console }.build(&suites)?;
            anyhow::Ok((suites, built))
        };
        // Asking Cargo what there is to build takes as long as a build with nothing to do, so the
        // build starts on last time's answer, and counts only if that is still the answer.
        thread::scope(|scope| {
            let survey = scope.spawn(|| {
                let toolchain = Toolchain::probe(&request.cargo, &recall)?;
                anyhow::Ok((
                    Metadata::read_with(toolchain.cargo(), request.cargo.manifest_path.as_deref())?,
                    toolchain,
                ))
            });
            let early = recall.metadata().map(|guess| (build(&guess), guess));
            let (metadata, toolchain) =
                survey.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
            let (suites, built) = match early {
                Some((outcome, guess))
                    if guess.json == metadata.json || interrupt::is_requested() =>
                {
                    outcome?
                }
                _ => {
                    recall.save_metadata(&metadata);
                    build(&metadata)?
                }
            };
            Ok(Plan { workspace, request, history, metadata, suites, built, toolchain })
        })
    }

    /// Runs everything, and returns the seconds of work in each suite that ran whole.
    pub fn execute(&self, run: &Run<'_>, store: &Store) -> Result<Vec<(String, f64)>> {
        let _orphans = Orphans::adopt();
        self.with_tasks(run, store, |tasks, doctests, skipped| {
            run.report.expect_suites(tasks.len() + doctests.jobs.len() + skipped.len());
            skipped.into_iter().for_each(|suite| run.report.suite(suite));
            let costs = schedule::run_all(tasks, self.history);
            if !doctests.jobs.is_empty() && !run.report.refuses_to_start() {
                doctests.run(run.budget.total())?;
            }
            Ok(costs.into_iter().map(|(suite, seconds)| (suite.to_owned(), seconds)).collect())
        })
    }

    /// Each suite's id with its cases, in order. A suite without cases has `None`.
    pub fn list(&self, run: &Run<'_>, store: &Store) -> Result<Vec<SuiteCases>> {
        self.with_tasks(run, store, |tasks, doctests, _| {
            let list = |task: &Task<'_>| {
                let id = &task.job.suite.id;
                Ok((
                    Arc::clone(id),
                    task.list()
                        .map_err(|error| Problem::new(Exit::Failed, format!("{id}: {error}")))?,
                ))
            };
            let mut suites = tasks.par_iter().map(list).collect::<Result<Vec<_>>>()?;
            if !doctests.jobs.is_empty() {
                suites.extend(
                    doctests
                        .jobs
                        .iter()
                        .map(|job| Arc::clone(&job.suite.id))
                        .zip(doctests.list()?.into_iter().map(Some)),
                );
            }
            suites.sort();
            Ok(suites)
        })
    }

    /// Sorts the selected suites into those that this program runs, those that Cargo runs, and the skipped.
    fn with_tasks<T>(
        &self,
        run: &Run<'_>,
        store: &Store,
        work: impl FnOnce(Vec<Task<'_>>, Doctests<'_>, Vec<SuiteResult>) -> Result<T>,
    ) -> Result<T> {
        let Request { cargo, scope, .. } = self.request;
        let mut output_dir = std::path::absolute(
            cargo.target_dir.as_ref().unwrap_or(&self.metadata.target_directory),
        )?;
        output_dir.extend(
            self.toolchain.target_subdir.as_deref().into_iter().chain([cargo.profile_dir()]),
        );
        let surroundings =
            Surroundings { toolchain: &self.toolchain, built: &self.built, output_dir, store };
        let manifests = Manifests::read(&self.suites.selected)?;
        manifests.check_declarations(&self.suites.selected, store)?;
        let jobs: Vec<Job<'_>> = self
            .suites
            .selected
            .iter()
            .map(|suite| Job::new(run, suite, &self.workspace.settings, self.failed_cases(suite)))
            .collect();

        let (mut tasks, mut doctest_jobs, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for job in &jobs {
            let way = match &job.suite.source {
                Source::Doctests(..) => {
                    doctest_jobs.extend(job.is_in_partition_as_a_whole().then_some(job));
                    continue;
                }
                Source::Command(command) => Way::Command(command, store),
                Source::Target(package, target) => {
                    let Some(binary) = self.built.binary(package, target) else {
                        let reason = format!(
                            "it needs the features {}",
                            target.required_features.join(", ")
                        );
                        skipped.push(SuiteResult::skipped(&job.suite.id, reason));
                        continue;
                    };
                    let mut launcher = Launcher::new(&surroundings, package, target, binary)?;
                    launcher.variables.extend(
                        job.insta_variables(true)
                            .into_iter()
                            .map(|(name, value)| (name.into(), value)),
                    );
                    match manifests.uses_libtest(package, target) {
                        true => Way::Libtest(launcher),
                        false if kind::links_harness(binary)? => Way::Harness(launcher),
                        false => Way::Foreign(launcher),
                    }
                }
            };
            match (&way, job.skip_as_a_whole()) {
                (Way::Foreign(_) | Way::Command(..), _) if !job.is_in_partition_as_a_whole() => {}
                (Way::Foreign(_) | Way::Command(..), Some(skip)) => skipped.push(skip),
                _ => tasks.push(Task { job, way }),
            }
        }
        let workspace_root = &self.metadata.workspace_root;
        work(
            tasks,
            Doctests {
                jobs: doctest_jobs,
                all: &self.suites.all,
                flags: cargo,
                scope,
                workspace_root,
            },
            skipped,
        )
    }

    /// Under `--failed`, the cases to run again; `None` for all of them.
    fn failed_cases(&self, suite: &Suite) -> Option<&BTreeSet<String>> {
        let entry = self
            .history
            .of(&suite.id)
            .filter(|entry| self.request.only_failed && !entry.has_failed_whole)?;
        Some(&entry.failed_cases)
    }

    /// A run of doctests alone has built nothing to tell by.
    pub fn uses_insta(&self) -> bool {
        self.built.has_insta
            || self
                .metadata
                .packages
                .iter()
                .flat_map(|package| &package.dependencies)
                .any(|it| it.name == "insta")
    }

    pub fn has_target_runner(&self) -> bool {
        self.toolchain.runner.is_some()
    }

    pub fn is_unfiltered(&self) -> bool {
        self.request.args.selection.is_everything()
            && !self.request.only_failed
            && !self.request.args.reformat
    }

    pub fn covers_workspace(&self) -> bool {
        let Scope { selectors, packages, excluded, .. } = &self.request.scope;
        selectors.is_empty() && packages.is_empty() && excluded.is_empty()
    }

    /// Every case that the suite has was given a verdict.
    pub fn ran_whole(&self, summary: &Summary, suite_id: &str) -> bool {
        let has_ended = summary
            .suite_results
            .iter()
            .any(|it| it.name == suite_id && matches!(it.status, Status::Passed | Status::Flaky));
        has_ended
            && self.request.args.selection.is_everything()
            && !summary.is_unfinished
            && !summary.is_interrupted
    }
}

fn select(
    workspace: &Workspace,
    request: &Request,
    history: &History,
    metadata: &Metadata,
) -> Result<Suites> {
    let mut suites = request.scope.select(metadata, &workspace.settings)?;
    if request.only_failed {
        suites
            .selected
            .retain(|suite| history.of(&suite.id).is_some_and(|entry| entry.has_failed()));
    } else if suites.selected.is_empty() {
        let hint = match suites.left_out {
            0 => "add a test file such as tests/parser_tests.rs".to_owned(),
            left_out => format!(
                "`--all-targets` runs the {} with other names",
                count(left_out, "test target")
            ),
        };
        bail!(Problem::no_match(
            "no suite found: no test target's name ends in `_tests` or `-tests`",
            Some(hint)
        ));
    }
    Ok(suites)
}
