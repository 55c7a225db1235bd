//! One test run: lock, build, run, and close with a report.

pub mod cargo;
mod closing;
pub mod confirm;
mod doctests;
mod exit_status;
mod findings;
mod harness;
mod history;
mod job;
mod kind;
mod launcher;
mod libtest;
mod lines;
pub mod lock;
mod outdated;
mod ownership;
mod plan;
pub mod request;
mod schedule;
pub mod watch;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tintype::internal::finding::Finding;
use tintype::internal::sightings::{self, Sighting};
use tintype::internal::store::Store;
use tintype_suite::case_file::pending;
use tintype_suite::runner::args::random_seed;
use tintype_suite::runner::budget::Budget;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt;
use tintype_suite::runner::report::{
    self, Candidates, Closing, Format, Report, Summary, Unreferenced,
};
use tintype_suite::runner::result::{CaseResult, Cause, Status, SuiteResult, WHOLE_SUITE};

use self::cargo::dep_info;
use self::confirm::{Confirmation, Confirmed};
use self::history::History;
use self::job::Run;
use self::lock::WorkspaceLock;
use self::plan::{Plan, Selected};
use self::request::{IfUnreferenced, Request};
use crate::discovery::workspace::Workspace;
use crate::discovery::{records, suites};
use crate::insta::running::InstaRun;
use crate::problem::{self, Problem};
use crate::review::{automatic, images, orphans};
use crate::tty::Console;

/// Stands in reports for whichever suite wrote the insta candidates that no case claims.
const INSTA_SUITE: &str = "insta";

pub struct Finished {
    pub summary: Summary,
    pub exit: Exit,
    /// The ids of the candidates that it approved.
    pub approved: HashSet<String>,
    pub unreferenced: Unreferenced,
    pub run_id: String,
    pub outputs: dep_info::Outputs,
}

/// An error means that no report has been written; see [`report_abort`].
pub fn test(workspace: &Workspace, request: &Request, console: Console) -> Result<Finished> {
    let lock = WorkspaceLock::take(workspace, request.if_locked, console)?;
    let _deferral = interrupt::defer();
    // Should this run be killed, the last one's report must not pass for its own.
    request.junit.as_deref().map(create_report_file).transpose()?;
    let state_dir = workspace.state_dir();
    let history = History::read(&state_dir);
    let failures = history.as_ref().filter(|_| request.only_failed).map(History::failures);
    let mut history = history.unwrap_or_default();

    let selected = Selected::new(workspace, request, failures)?;
    let ids = Vec::from_iter(selected.suites.selected.iter().map(|suite| Arc::clone(&suite.id)));
    let plan = selected.build(console).inspect_err(|_| {
        ids.iter().for_each(|suite| history.note_failed_whole(suite));
        // The build's error is the one to tell.
        let _ = history.write(&state_dir);
    })?;

    let scratch = Scratch::new(workspace)?;
    // A check is a run whose candidates go where they will be thrown away.
    let store = match request.keeps_candidates {
        true => workspace.store.clone(),
        false => Store::new(workspace.root().to_owned(), Some(scratch.0.join("pending"))),
    };
    let run_id = format!("tintype-{}", random_seed());
    let report = open_report(request, &store, console)?;
    if request.approval.is_some() {
        report.hold();
    }
    let execution = Execution {
        request,
        plan: &plan,
        store: &store,
        scratch: &scratch,
        run_id: &run_id,
        report: &report,
    };
    let mut approved = HashSet::new();
    let outcome = execution.run(&history, false).and_then(|costs| {
        if let Some(approval) = request.approval.as_ref().filter(|_| !interrupt::is_requested()) {
            let failures = report.held_failures();
            let ids =
                failures.iter().flat_map(|(_, case)| &case.mismatches).map(|it| it.id.clone());
            approved = automatic::approve(workspace, &lock, approval, ids.collect(), console)?;
            let confirmation = Confirmation { workspace, request, run_id: &run_id, console };
            confirmation.run(&failures, &approved)?.release(&report, &approved);
        }
        Ok(costs)
    });
    // Nothing is held any longer, unless an error or a signal came first.
    Confirmed { summary: Summary::default() }.release(&report, &approved);
    let costs = match outcome {
        Ok(costs) => costs,
        Err(error) => {
            let summary = finish_with_error(report, &error);
            let (exit, unreferenced) = (problem::report(&error, console), Unreferenced::default());
            return Ok(Finished {
                summary,
                exit,
                approved,
                unreferenced,
                run_id,
                outputs: plan.built.outputs,
            });
        }
    };

    let closer = closing::Closer { workspace, request, plan: &plan, store: &store, console };
    let mut unreferenced = Unreferenced::default();
    let close = |summary: &Summary| {
        if request.unreferenced != IfUnreferenced::Ignore {
            unreferenced = ownership::unreferenced(workspace, &plan, summary);
        }
        closer.close(summary, &unreferenced)
    };
    let (summary, closing) = report.finish(close).context("cannot write the report")?;
    let mut exit = closing.exit;
    if let Some(problem) = closer.nothing_ran(&summary).filter(|_| exit == Exit::NoMatch) {
        problem::report(&problem.into(), console);
    }
    let saved = save_history(workspace, &plan, history, &costs, &summary)
        .and_then(|()| {
            orphans::remember(workspace, &unreferenced.orphaned, &summary)
                .context("cannot save the list of orphaned snapshots")
        })
        .and_then(|()| tidy(workspace, &store, &plan, &summary));
    if let Err(error) = saved {
        let error_exit = problem::report(&error, console);
        exit = if exit == Exit::Done { error_exit } else { exit };
    }
    Ok(Finished { summary, exit, approved, unreferenced, run_id, outputs: plan.built.outputs })
}

/// The running of a plan's suites, into one report.
struct Execution<'a> {
    request: &'a Request,
    plan: &'a Plan<'a>,
    store: &'a Store,
    scratch: &'a Scratch,
    run_id: &'a str,
    report: &'a Report,
}

impl Execution<'_> {
    /// Returns the seconds of work in each suite that ran whole. A run that `confirms` approvals finds the
    /// first run's other candidates among its own.
    fn run(&self, history: &History, confirms: bool) -> Result<Vec<(String, f64)>> {
        let Execution { request, plan, store, scratch, run_id, report } = *self;
        let cargo_root = &plan.selected.metadata.workspace_root;
        let insta = plan
            .built
            .has_insta
            .then(|| InstaRun::new(store, cargo_root, request.keeps_candidates, run_id, &scratch.0))
            .transpose()?;
        let budget = Budget::new(plan.jobs());
        let run = Run {
            args: &request.args,
            report,
            budget: &budget,
            scratch: &scratch.0,
            insta: insta.as_ref(),
        };
        let costs = plan.execute(&run, store, history)?;

        let unclaimed =
            insta.map(|insta| insta.finish(confirms || report.has_failure())).transpose();
        let unclaimed =
            unclaimed.context("cannot gather insta's pending files")?.unwrap_or_default();
        if !unclaimed.is_empty() && !confirms {
            let mut case = CaseResult::new(WHOLE_SUITE.to_owned(), Status::Passed);
            unclaimed.into_iter().for_each(|mismatch| case.add(Finding::Mismatch(mismatch)));
            report.cases(&INSTA_SUITE.into(), [case]);
        }
        // Two names can come to one path by accident, and then the test that matched has not said so.
        for id in report.disputed_snapshots() {
            let matched = Sighting { place: id, value: None, case: String::new() };
            sightings::append(store, &scratch.name(), &matched)
                .context("cannot note a conflict")?;
        }
        Ok(costs)
    }
}

fn save_history(
    workspace: &Workspace,
    plan: &Plan<'_>,
    before: History,
    costs: &[(String, f64)],
    summary: &Summary,
) -> Result<()> {
    let mut history = before.clone();
    costs.iter().for_each(|(suite, seconds)| history.note_cost(suite, *seconds));
    history.note_verdicts(summary, |suite| plan.ran_whole(summary, suite));
    if plan.is_unfiltered()
        && plan.covers_its_packages()
        && !summary.is_unfinished
        && !summary.is_interrupted
    {
        let existing = suites::everything(&plan.selected.metadata, &workspace.settings)?;
        history.forget_suites(|id| !existing.iter().any(|suite| *suite.id == *id));
    }
    if history == before && before != History::default() {
        return Ok(());
    }
    history.write(&workspace.state_dir()).context("cannot save the results of this run")
}

/// Leaves only the candidates that still stand. `written` is where this run put its own.
fn tidy(workspace: &Workspace, written: &Store, plan: &Plan<'_>, summary: &Summary) -> Result<()> {
    let tidy = |store: &Store| {
        outdated::remove(store, written, plan, summary)?;
        pending::refresh_views(store, pending::files_used(summary))?;
        records::compact(store)
    };
    tidy(&workspace.store).context("cannot remove outdated candidates")?;
    if workspace.store.pending_dir().is_some() {
        // The source tree may be read-only, which is one reason for a pending folder.
        let _ = tidy(&Store::new(workspace.root().to_owned(), None));
    }
    if summary.mismatches().next().is_none() {
        // They are drawn again whenever they are wanted.
        let _ = fs::remove_dir_all(images::differences_dir(written));
    }
    Ok(())
}

/// Builds the suites, and runs nothing.
pub fn build(workspace: &Workspace, request: &Request, console: Console) -> Result<()> {
    let _lock = WorkspaceLock::take(workspace, request.if_locked, console)?;
    let _deferral = interrupt::defer();
    Selected::new(workspace, request, None)?.build(console).map(drop)
}

/// Builds the suites, and asks each for its cases.
pub fn list_cases(
    workspace: &Workspace,
    request: &Request,
    console: Console,
) -> Result<Vec<plan::SuiteCases>> {
    let _lock = WorkspaceLock::take(workspace, request.if_locked, console)?;
    let _deferral = interrupt::defer();
    let plan = Selected::new(workspace, request, None)?.build(console)?;
    let (scratch, budget) = (Scratch::new(workspace)?, Budget::new(plan.jobs()));
    let report = Report::new(report_options(request, &workspace.store, console), Vec::new());
    let run = Run {
        args: &request.args,
        report: &report,
        budget: &budget,
        scratch: &scratch.0,
        insta: None,
    };
    plan.list(&run, &workspace.store)
}

/// A folder for files that last no longer than one run. It is inside the workspace, where a target runner's
/// container or emulator is likeliest to see it. Tests know the run by its name.
struct Scratch(PathBuf);

impl Scratch {
    fn new(workspace: &Workspace) -> Result<Scratch> {
        let parent = workspace.state_dir().join("run");
        // Only a killed run leaves one behind, and no earlier one of this command is still in use.
        let _ = fs::remove_dir_all(&parent);
        let dir = parent.join(format!("tintype-{}", random_seed()));
        fs::create_dir_all(&dir).context("cannot create a folder for this run")?;
        Ok(Scratch(dir))
    }

    fn name(&self) -> String {
        self.0.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.parent().unwrap_or(&self.0));
    }
}

/// Writes the reports that programs read for a run that stopped before any test, as when the build fails.
pub fn report_abort(request: &Request, error: &anyhow::Error, console: Console) {
    let mut outputs = Vec::from_iter(junit_output(request).ok().flatten());
    if !matches!(request.format(), Format::Pretty | Format::Minimal) {
        outputs.push((request.format(), Box::new(io::stdout())));
    }
    let options = report_options(request, &Store::new(PathBuf::new(), None), console);
    finish_with_error(
        Report::new(report::Options { shows_progress: false, ..options }, outputs),
        error,
    );
}

fn finish_with_error(report: Report, error: &anyhow::Error) -> Summary {
    let exit = problem::exit_of(error);
    let name = if exit == Exit::BuildFailed { "(build)" } else { "tintype" };
    let output =
        error.downcast_ref::<Problem>().map(|problem| problem.log.clone()).unwrap_or_default();
    report.suite(SuiteResult {
        output,
        ..SuiteResult::failed(name, Cause::Test, format!("{error:#}"))
    });
    report.note_unfinished();
    report
        .finish(|summary| Closing { exit, ..summary.closing() })
        .map(|it| it.0)
        .unwrap_or_default()
}

type Output = (Format, Box<dyn Write + Send>);

fn open_report(request: &Request, store: &Store, console: Console) -> Result<Report> {
    let mut outputs: Vec<Output> = vec![(request.format(), Box::new(io::stdout()))];
    outputs.extend(junit_output(request)?);
    Ok(Report::new(report_options(request, store, console), outputs))
}

fn junit_output(request: &Request) -> Result<Option<Output>> {
    let file = request.junit.as_deref().map(create_report_file).transpose()?;
    Ok(file.map(|file| (Format::Junit, Box::new(file) as _)))
}

fn create_report_file(path: &Path) -> Result<File> {
    let create =
        || fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
    create().with_context(|| format!("cannot write {}", path.display()))
}

fn report_options(request: &Request, store: &Store, console: Console) -> report::Options {
    report::Options {
        style: console.style,
        is_verbose: console.is_verbose || request.args.verbose,
        shows_progress: console.shows_progress() && !request.args.nocapture,
        fails_fast: request.args.fail_fast,
        seed: request.args.seed.filter(|_| request.args.shuffle),
        candidates: Arc::new(Candidates {
            store: store.clone(),
            are_kept: request.keeps_candidates,
        }),
    }
}
