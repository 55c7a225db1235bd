//! One test run: lock, build, run, and close with a report.

mod build;
pub mod cargo;
mod closing;
mod doctests;
mod features;
mod findings;
mod harness;
mod history;
mod job;
mod kind;
mod launcher;
mod libtest;
mod lines;
mod literals;
pub mod lock;
mod opaque;
mod ownership;
mod plan;
mod recall;
pub mod request;
mod schedule;
pub mod toolchain;
pub mod watch;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::{panic, thread};

use anyhow::{Context, Result};
use tintype::internal::store::Store;
use tintype_suite::case_file::pending;
use tintype_suite::runner::budget::Budget;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt;
use tintype_suite::runner::report::{self, Candidates, Format, Report, Summary};

use self::history::History;
use self::job::Run;
use self::lock::WorkspaceLock;
use self::ownership::Purpose;
use self::plan::Plan;
use self::request::{Request, Unreferenced};
use crate::discovery::records;
use crate::discovery::workspace::Workspace;
use crate::insta::running::InstaRun;
use crate::review::{automatic, images, orphans};
use crate::tty::Console;

pub struct Finished {
    pub summary: Summary,
    pub exit: Exit,
    /// The ids of the candidates that it approved.
    pub approved: HashSet<String>,
    pub unreferenced: Vec<String>,
}

pub fn test(workspace: &Workspace, request: &Request, console: Console) -> Result<Finished> {
    let lock = WorkspaceLock::take(workspace, request.if_locked, console)?;
    let _deferral = interrupt::defer();
    let state_dir = workspace.state_dir();
    let history = History::read(&state_dir);
    let plan = Plan::make(workspace, request, &history, console)?;

    let scratch = fresh_scratch(&state_dir)?;
    // A check is a run whose candidates go where they will be thrown away.
    let store = match request.keeps_candidates {
        true => workspace.store.clone(),
        false => Store::new(workspace.root().to_owned(), Some(scratch.path().join("pending"))),
    };
    let report = open_report(request, &store, console)?;
    if request.approval.is_some() {
        report.hold();
    }
    let budget = Budget::new(request.jobs());
    let insta = plan
        .uses_insta()
        .then(|| {
            InstaRun::new(
                &store,
                &plan.metadata.workspace_root,
                request.keeps_candidates,
                scratch.path(),
            )
        })
        .transpose()?;
    let run = Run {
        args: &request.args,
        report: &report,
        budget: &budget,
        scratch: scratch.path(),
        insta: insta.as_ref(),
    };
    let (costs, listed) = thread::scope(|scope| {
        let listed = scope.spawn(|| ownership::Listed::early(workspace, &plan, &history));
        (
            plan.execute(&run, &store),
            listed.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
        )
    });
    let costs = costs?;
    if let Some(unclaimed) = insta
        .as_ref()
        .map(InstaRun::finish)
        .transpose()
        .context("cannot gather insta's pending files")?
        .flatten()
    {
        report.cases(&"insta".into(), [unclaimed]);
    }

    let matches = report.take_matches();
    literals::note_conflicts(&store, &HashSet::from_iter(matches.literals))
        .context("cannot compare the inline candidates")?;
    let mut approved = HashSet::new();
    if let Some(approval) = &request.approval {
        let ids = if interrupt::is_requested() { HashSet::new() } else { report.held_mismatches() };
        let outcome =
            automatic::approve(workspace, &lock, approval, ids, &history.silent_cases, console)
                .map(|ids| approved = ids);
        report.release(&approved);
        outcome?;
    }
    let closer = closing::Closer { workspace, request, plan: &plan, store: &store, console };
    let mut unreferenced = Vec::new();
    let close = |summary: &Summary| {
        if request.unreferenced != Unreferenced::Ignore {
            unreferenced =
                ownership::unreferenced(workspace, &plan, summary, &listed, Purpose::Pruning);
        }
        closer.close(summary, &unreferenced)
    };
    let (summary, closing) = report.finish(close).context("cannot write the report")?;

    let movable = match summary.mismatches().any(|(_, _, mismatch)| mismatch.is_first) {
        true => ownership::unreferenced(workspace, &plan, &summary, &listed, Purpose::Moving),
        false => unreferenced.clone(),
    };
    orphans::remember(workspace, &movable, &summary)
        .context("cannot save the results of this run")?;
    let mut updated = history.clone();
    costs.iter().for_each(|(suite, seconds)| updated.note_cost(suite, *seconds));
    updated.silent_cases.extend(matches.silent_cases);
    updated.note_verdicts(&summary, |suite| plan.ran_whole(&summary, suite));
    if updated != history {
        updated.write(&state_dir).context("cannot save the results of this run")?;
    }
    literals::drop_abandoned(&store, &plan, &summary)
        .context("cannot remove outdated inline candidates")?;
    pending::refresh_views(&store, &summary).context("cannot write the case files' candidates")?;
    records::compact(&store).context("cannot tidy the candidates' records")?;
    if closing.candidates == 0 {
        // They are drawn again whenever they are wanted.
        let _ = fs::remove_dir_all(images::differences_dir(&store));
    }
    match closer.nothing_ran(&summary) {
        Some(problem) if closing.exit == Exit::NoMatch => Err(problem.into()),
        _ => Ok(Finished { summary, exit: closing.exit, approved, unreferenced }),
    }
}

/// Builds the suites, and asks each for its cases.
pub fn list_cases(
    workspace: &Workspace,
    request: &Request,
    console: Console,
) -> Result<Vec<plan::SuiteCases>> {
    let _lock = WorkspaceLock::take(workspace, request.if_locked, console)?;
    let _deferral = interrupt::defer();
    let history = History::default();
    let plan = Plan::make(workspace, request, &history, console)?;
    let (scratch, budget) = (fresh_scratch(&workspace.state_dir())?, Budget::new(request.jobs()));
    let report = open_report(request, &workspace.store, console)?;
    plan.list(
        &Run {
            args: &request.args,
            report: &report,
            budget: &budget,
            scratch: scratch.path(),
            insta: None,
        },
        &workspace.store,
    )
}

/// Inside the workspace, where a target runner's container or emulator is likeliest to see it.
fn fresh_scratch(state_dir: &Path) -> Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    // Only a killed run leaves one behind.
    let _ = fs::remove_dir_all(state_dir.join("run"));
    builder
        .prefix("run")
        .rand_bytes(0)
        .tempdir_in(state_dir)
        .context("cannot create a folder for this run")
}

fn open_report(request: &Request, store: &Store, console: Console) -> Result<Report> {
    let mut outputs: Vec<(Format, Box<dyn Write + Send>)> =
        vec![(request.format(), Box::new(io::stdout()))];
    if let Some(path) = &request.junit {
        let create =
            || fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create(path));
        outputs.push((
            Format::Junit,
            Box::new(create().with_context(|| format!("cannot write {}", path.display()))?),
        ));
    }
    let options = report::Options {
        style: console.style,
        is_verbose: console.is_verbose || request.args.verbose,
        shows_progress: console.shows_progress() && !request.args.nocapture,
        fails_fast: request.args.fail_fast,
        seed: request.args.seed.filter(|_| request.args.shuffle),
        candidates: Arc::new(Candidates {
            store: store.clone(),
            are_kept: request.keeps_candidates,
        }),
    };
    Ok(Report::new(options, outputs))
}
