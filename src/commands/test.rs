//! `tintype test`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap_complete::ArgValueCompleter;
use tintype_suite::runner::args::{Action, SuiteArgs};
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::policy::{self, Policy};
use tintype_suite::runner::report::Format;
use tintype_suite::runner::result::{Cause, Status};
use tintype_suite::runner::selection::Partition;

use super::selection::{CargoArgs, SuiteSelection};
use super::{App, completions};
use crate::discovery::candidates::Inventory;
use crate::discovery::query::Query;
use crate::discovery::workspace::Workspace;
use crate::problem::{self, Problem};
use crate::review::automatic::Approval;
use crate::review::{self, session};
use crate::run::lock::IfLocked;
use crate::run::request::{Request, Unreferenced};
use crate::run::watch::Watcher;
use crate::run::{self, Finished};

/// Build and run the workspace's suites
///
/// A suite is a test target whose name ends in `_tests` or `-tests`. A snapshot that differs from its
/// approved file fails its case, and leaves a candidate for `tintype snapshots review`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: SuiteSelection,
    /// Run only cases whose name, or a part of it after `::` or `/`, starts with this
    #[arg(long, value_name = "PREFIX")]
    pattern: Vec<String>,
    /// Run only the cases that failed last time
    #[arg(long)]
    failed: bool,
    /// Run a stable share of the cases, for a CI matrix
    #[arg(long, value_name = "M/N")]
    partition: Option<Partition>,
    /// How many cases run at once, over all suites [default: the number of CPUs]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fail a case that takes longer, such as `90s` or `2m`
    #[arg(long, value_name = "TIME", value_parser = policy::parse_timeout)]
    timeout: Option<Duration>,
    /// Try a failed case again, up to N times; a snapshot mismatch is never retried
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// Start no case after the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Give each case a new process
    #[arg(long)]
    isolate: bool,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
    /// If another run holds the workspace, queue behind it
    #[arg(long)]
    wait: bool,
    /// The format of the report [default: pretty]
    #[arg(long, value_parser = PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>()))]
    format: Option<Format>,
    /// Also write a JUnit report to this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
    #[command(flatten)]
    snapshots: SnapshotArgs,
    #[command(flatten)]
    cargo: CargoArgs,
    /// For the suites: --pattern, --format, --shuffle, --seed, --concurrency, --reformat, and libtest's filters,
    /// --exact, --skip, --ignored, --include-ignored and --nocapture
    #[arg(last = true, value_name = "SUITE-ARGS", help_heading = "Arguments")]
    suite_args: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Snapshot options")]
struct SnapshotArgs {
    /// Write no candidates
    #[arg(long, conflicts_with_all = ["review", "approve", "approve_new", "approve_all"])]
    check: bool,
    /// Go on to review this run's candidates
    #[arg(long)]
    review: bool,
    /// Approve this run's candidates that match
    #[arg(long, value_name = "QUERY", add = ArgValueCompleter::new(completions::candidates))]
    approve: Vec<Query>,
    /// Approve this run's first-time candidates
    #[arg(long)]
    approve_new: bool,
    /// Approve all of this run's candidates
    #[arg(long)]
    approve_all: bool,
    /// Approve even though the variable CI is set
    #[arg(long)]
    on_ci: bool,
    /// What to do about snapshots that no case owns
    #[arg(long, value_name = "ACTION", default_value = "warn")]
    unreferenced: IfUnreferenced,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum IfUnreferenced {
    /// Do not look for them
    Ignore,
    /// List them
    Warn,
    /// List them, and fail the run
    Reject,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (reviews, is_allowed_on_ci) = (args.snapshots.review, args.snapshots.on_ci);
    let watches = args.watch;
    let mut request = args.into_request(app)?;
    if reviews || request.approval.is_some() {
        review::check_may_approve(is_allowed_on_ci)?;
    }
    if reviews && !matches!(request.format(), Format::Pretty | Format::Minimal) {
        bail!(
            Problem::refusal("`--review` would mix its prompts into the report")
                .hint("use `--junit FILE`, or review afterwards")
        );
    }
    let mut workspace = app.cargo_workspace(request.cargo.manifest_path.as_deref())?;
    if !watches {
        return Ok(run_once(app, &workspace, &request, reviews)?.exit);
    }
    let mut watcher = Watcher::start(&workspace, &request)?;
    loop {
        let finished = run_once(app, &workspace, &request, reviews);
        match finished
            .as_ref()
            .map_or_else(|error| problem::report(error, app.console), |finished| finished.exit)
        {
            exit @ (Exit::Interrupted | Exit::Locked) => return Ok(exit),
            _ => app.console.status("Watching for changes; Ctrl-C stops."),
        }
        watcher.wait(finished.as_ref().ok())?;
        request.if_locked = IfLocked::Wait;
        request.args.selection.forget_matches();
        while let Err(error) = app
            .cargo_workspace(request.cargo.manifest_path.as_deref())
            .map(|reread| workspace = reread)
        {
            problem::report(&error, app.console);
            watcher.wait(None)?;
        }
    }
}

fn run_once(
    app: &App,
    workspace: &Workspace,
    request: &Request,
    reviews: bool,
) -> Result<Finished> {
    let mut finished = run::test(workspace, request, app.console)?;
    let ids: Vec<String> =
        finished.summary.mismatches().map(|(_, _, mismatch)| mismatch.id.clone()).collect();
    if !reviews || finished.exit != Exit::Failed || ids.is_empty() {
        return Ok(finished);
    }
    let reviewed = session::review(
        workspace,
        Inventory::of(&workspace.store, ids.clone())?.read(),
        true,
        app.console,
    )?;
    // The run turns green if its only failures were mismatches, and all of them are approved.
    let summary = &finished.summary;
    let is_settled = ids.iter().all(|id| reviewed.approved.contains(id))
        && summary.failures.iter().all(|(_, case)| case.status == Status::Failed(Cause::Snapshot))
        && summary.suite_results.iter().all(|suite| !suite.status.is_failure())
        && !summary.is_unfinished
        && (request.unreferenced != Unreferenced::Reject
            || finished.unreferenced.iter().all(|id| !workspace.root().join(id).exists()));
    if is_settled || reviewed.exit == Exit::Interrupted {
        finished.exit = reviewed.exit;
    }
    finished.approved.extend(reviewed.approved);
    Ok(finished)
}

impl Args {
    fn into_request(self, app: &App) -> Result<Request> {
        let mut args = SuiteArgs::parse(self.suite_args).map_err(|error| {
            Problem::refusal(format!("in the arguments after `--`: {error}"))
                .hint("`tintype test --help` lists them")
        })?;
        if args.action != Action::Run {
            bail!(
                Problem::refusal("the arguments after `--` must ask for a run")
                    .hint("to list cases, use `tintype list --cases`")
            );
        }
        args.selection.patterns.extend(self.pattern.into_iter().map(Into::into));
        args.selection.partition = self.partition.or(args.selection.partition);
        args.format = self.format.or(args.format);
        args.policy =
            Policy { timeout: self.timeout, retries: self.retries, serial: None }.or(args.policy);
        args.fail_fast |= self.fail_fast;
        args.isolate |= self.isolate;
        args.shuffle_seed();

        let (mut scope, cargo) = self.selection.resolve(self.cargo);
        // What failed is run again even if it took `--all-targets` to run it.
        scope.all_targets |= self.failed;
        let SnapshotArgs {
            check, approve: queries, approve_new: first_time, approve_all: all, ..
        } = self.snapshots;
        Ok(Request {
            args,
            jobs: self.jobs,
            if_locked: if self.wait { IfLocked::Wait } else { IfLocked::Fail },
            only_failed: self.failed,
            keeps_candidates: !check,
            approval: (all || first_time || !queries.is_empty()).then_some(Approval {
                queries,
                first_time,
                all,
            }),
            unreferenced: match self.snapshots.unreferenced {
                IfUnreferenced::Ignore => Unreferenced::Ignore,
                IfUnreferenced::Warn => Unreferenced::Warn,
                IfUnreferenced::Reject => Unreferenced::Reject,
            },
            junit: self.junit,
            ..Request::new(scope, cargo, app.invocation.clone())
        })
    }
}
