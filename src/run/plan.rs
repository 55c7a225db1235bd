//! From a request to built suites, and from those to running ones.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;
use tintype_core::store::Store;
use tintype_core::text::count;
use tintype_runner::exit::Exit;
use tintype_runner::process::Orphans;
use tintype_runner::report::Summary;
use tintype_runner::result::{Cause, Status, SuiteResult};

use super::cargo::{Builder, Built, Config};
use super::history::{History, Rerun};
use super::request::Request;
use super::schedule;
use super::suites::detect::{self, CustomHarness, Manifests};
use super::suites::job::{Job, Run};
use super::suites::launcher::Launcher;
use super::suites::task::{SuiteKind, Task};
use crate::discovery::packages::Metadata;
use crate::discovery::scope::{Scope, Suites};
use crate::discovery::suites::{self, Definition, Suite};
use crate::discovery::workspace::Workspace;
use crate::problem::Problem;
use crate::run::insta::Pass;
use crate::tty::Console;

pub type SuiteCases = (Arc<str>, Option<Vec<String>>);

/// The suites that a request comes to, before they are built.
pub struct Selected<'a> {
    workspace: &'a Workspace,
    request: &'a Request,
    config: Config,
    pub metadata: Metadata,
    pub suites: Suites,
    /// `None` if everything that the request selects runs.
    pub rerun: Option<Rerun>,
}

pub struct Plan<'a> {
    pub selected: Selected<'a>,
    pub built: Built,
}

impl<'a> Selected<'a> {
    pub fn new(
        workspace: &'a Workspace,
        request: &'a Request,
        rerun: Option<Rerun>,
    ) -> Result<Selected<'a>> {
        let state_dir = workspace.state_dir();
        let (metadata, config) = std::thread::scope(|scope| {
            let config =
                scope.spawn(|| Config::ask(&request.cargo, &request.build.platforms, &state_dir));
            let metadata = Metadata::read(&request.cargo);
            (metadata, config.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (metadata, config) = (metadata?, config?);
        // A suite that is gone may have been renamed, and then any suite may be the one.
        let existing = suites::everything(&metadata, &workspace.settings)?;
        let rerun =
            rerun.filter(|it| it.keys().all(|id| existing.iter().any(|suite| *suite.id == **id)));
        let suites = match &rerun {
            Some(rerun) => select_again(workspace, &request.scope, &metadata, rerun)?,
            None => select(workspace, &request.scope, &metadata)?,
        };
        Ok(Selected { workspace, request, config, metadata, suites, rerun })
    }

    /// Widens a rerun to the whole of each of its suites, and of every other test binary in the request's scope.
    pub fn add_every_test_binary(&mut self) -> Result<()> {
        let Some(rerun) = &mut self.rerun else { return Ok(()) };
        let in_scope =
            self.request.scope.select(&self.metadata, &self.workspace.settings)?.selected;
        let others =
            in_scope.into_iter().filter(|it| it.target().is_some() && !rerun.contains_key(&*it.id));
        self.suites.selected.extend(others);
        rerun.extend(self.suites.selected.iter().map(|suite| (suite.id.to_string(), None)));
        Ok(())
    }

    pub fn build(self, console: Console) -> Result<Plan<'a>> {
        let Request { cargo, build: flags, scope, .. } = self.request;
        let builder = Builder {
            cargo,
            flags,
            target_flags: &scope.targets,
            is_partial: !scope.selectors.is_empty() || self.rerun.is_some(),
            config: &self.config,
            metadata: &self.metadata,
            suites: &self.suites,
            console,
        };
        Ok(Plan { built: builder.build()?, selected: self })
    }
}

fn select(workspace: &Workspace, scope: &Scope, metadata: &Metadata) -> Result<Suites> {
    let suites = scope.select(metadata, &workspace.settings)?;
    if !suites.selected.is_empty() || !scope.targets.is_empty() {
        return Ok(suites);
    }
    let hint = match suites.left_out {
        0 if !suites.packages_left_out.is_empty() => {
            "`--workspace` takes the other packages too".to_owned()
        }
        0 => "add a test file such as tests/parser_tests.rs".to_owned(),
        left_out => {
            format!("`--all-targets` runs the {} with other names", count(left_out, "test target"))
        }
    };
    bail!(Problem::no_match(
        "no suite found: no test target's name ends in `_tests` or `-tests`",
        Some(hint)
    ))
}

/// A suite is run again even if it took a flag such as `--all-targets` to run it the first time.
fn select_again(
    workspace: &Workspace,
    scope: &Scope,
    metadata: &Metadata,
    rerun: &Rerun,
) -> Result<Suites> {
    let mut suites =
        Scope { all_targets: true, ..scope.clone() }.select(metadata, &workspace.settings)?;
    if scope.targets.is_empty() {
        suites.selected =
            suites.all.iter().filter(|suite| scope.is_asked_for(suite)).cloned().collect();
    }
    suites.selected.retain(|suite| rerun.contains_key(&*suite.id));
    Ok(suites)
}

impl Plan<'_> {
    pub fn suites(&self) -> &[Suite] {
        &self.selected.suites.selected
    }

    /// How many cases may run at once. A limit on a suite's threads is one on the whole run, since under
    /// Cargo suites never overlap.
    pub fn jobs(&self) -> usize {
        let Request { jobs, args, .. } = self.selected.request;
        let launches = self.suites().iter().flat_map(|suite| self.built.launches(suite));
        let limit = jobs.or(args.concurrency).or(launches.filter_map(|it| it.test_threads()).min());
        limit.map_or_else(|| args.jobs(), NonZeroUsize::get)
    }

    /// Runs everything, and returns the seconds of work in each suite that ran whole.
    pub fn execute(
        &self,
        run: &Run<'_>,
        store: &Store,
        history: &History,
    ) -> Result<Vec<(String, f64)>> {
        let _orphans = Orphans::adopt();
        self.with_tasks(run, store, |tasks, not_run| {
            run.report.expect_suites(tasks.len() + not_run.len());
            not_run.into_iter().for_each(|suite| run.report.suite(suite));
            let costs = schedule::run_all(tasks, history);
            Ok(costs.into_iter().map(|(suite, seconds)| (suite.to_owned(), seconds)).collect())
        })
    }

    /// Each suite's id with its cases, in order. A suite without cases has `None`.
    pub fn list(&self, run: &Run<'_>, store: &Store) -> Result<Vec<SuiteCases>> {
        self.with_tasks(run, store, |tasks, _| {
            let list = |task: &Task<'_>| {
                let id = &task.job.suite.id;
                let cases =
                    task.list().map_err(|it| Problem::new(Exit::Failed, format!("{id}: {it}")))?;
                Ok((Arc::clone(id), cases))
            };
            let mut suites = tasks.par_iter().map(list).collect::<Result<Vec<_>>>()?;
            suites.sort();
            Ok(suites)
        })
    }

    /// `work` gets the suites to run, and the verdicts on those that Cargo leaves out.
    fn with_tasks<T>(
        &self,
        run: &Run<'_>,
        store: &Store,
        work: impl FnOnce(Vec<Task<'_>>, Vec<SuiteResult>) -> Result<T>,
    ) -> Result<T> {
        let Selected { workspace, request, rerun, .. } = &self.selected;
        let manifests = Manifests::read(self.suites())?;
        manifests.check_declarations(self.suites(), store)?;
        let only = |suite: &Suite| rerun.as_ref()?.get(&*suite.id)?.as_ref();
        let jobs = Vec::from_iter(
            self.suites().iter().map(|it| Job::new(run, it, &workspace.settings, only(it))),
        );

        let (mut tasks, mut not_run) = (Vec::new(), Vec::new());
        for job in &jobs {
            if let Definition::Command(command) = &job.suite.definition {
                tasks.push(Task { job, kind: SuiteKind::Command(command, store) });
            } else if self.built.launches(job.suite).is_empty() {
                not_run.extend(self.verdict_without_launch(job.suite));
            }
            for launch in self.built.launches(job.suite) {
                let launcher = Launcher { launch, store, insta: run.insta, pass: Pass::Verdict };
                let kind = match job.suite.target() {
                    None => SuiteKind::Doctests(launcher),
                    Some((package, target)) if manifests.uses_libtest(package, target) => {
                        SuiteKind::Libtest(launcher)
                    }
                    Some(_) => match detect::custom_harness(&launch.program)? {
                        CustomHarness::Tintype => SuiteKind::Harness(launcher),
                        CustomHarness::Mimic => {
                            SuiteKind::Mimic(launcher, &request.raw_args.shared)
                        }
                        CustomHarness::Unknown => {
                            SuiteKind::Foreign(launcher, &request.raw_args.shared)
                        }
                    },
                };
                tasks.push(Task { job, kind });
            }
        }

        // A foreign harness that runs by itself may have any options, even ones that Tintype has too.
        if tasks.iter().all(|task| matches!(task.kind, SuiteKind::Foreign(..))) {
            for task in &mut tasks {
                if let SuiteKind::Foreign(_, args) = &mut task.kind {
                    *args = &request.raw_args.all;
                }
            }
        } else if let Some(problem) = request.raw_args.problem() {
            bail!(problem);
        }
        tasks.retain(|task| {
            matches!(
                task.kind,
                SuiteKind::Libtest(_) | SuiteKind::Harness(_) | SuiteKind::Mimic(..)
            ) || task.job.is_in_partition_as_a_whole()
        });
        work(tasks, not_run)
    }

    fn verdict_without_launch(&self, suite: &Suite) -> Option<SuiteResult> {
        let features = suite.target().map_or(&[][..], |(_, target)| &target.required_features);
        if !features.is_empty() {
            Some(SuiteResult::skipped(
                &suite.id,
                format!("it needs the features {}", features.join(", ")),
            ))
        } else if !self.selected.request.scope.targets.is_empty() {
            None
        } else if suite.is_doctests() {
            Some(SuiteResult::skipped(&suite.id, "Cargo runs no doctests for this target"))
        } else {
            Some(SuiteResult::failed(&suite.id, Cause::Test, "Cargo did not say how to start it"))
        }
    }

    pub fn is_unfiltered(&self) -> bool {
        let args = &self.selected.request.args;
        args.selection.is_everything() && self.selected.rerun.is_none() && !args.reformat
    }

    /// Whether no selector or target flag narrows the run within its packages.
    pub fn covers_its_packages(&self) -> bool {
        let scope = &self.selected.request.scope;
        scope.selectors.is_empty() && scope.targets.is_empty()
    }

    pub fn covers_workspace(&self) -> bool {
        self.covers_its_packages()
            && self.selected.suites.packages.len() == self.selected.metadata.packages.len()
    }

    /// Whether the suite got to its end, with no filter to leave a case out.
    pub fn ran_whole(&self, summary: &Summary, suite_id: &str) -> bool {
        let mut results = summary.suite_results.iter().filter(|it| it.name == suite_id).peekable();
        results.peek().is_some()
            && results.all(|it| matches!(it.status, Status::Passed | Status::Flaky))
            && self.selected.request.args.selection.is_everything()
            && !summary.is_unfinished
            && !summary.is_interrupted
    }
}
