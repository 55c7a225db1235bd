//! `run-tests`: the suite binary as its own runner.

use std::env;
use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tintype::internal::store::Store;
use tintype::internal::text::{self, count};
use tintype::internal::{harness, preview};

use super::{Verb, catalog, complain, in_process, unmatched};
use crate::Suite;
use crate::case_file::pending;
use crate::runner::args::SuiteArgs;
use crate::runner::budget::Budget;
use crate::runner::exit::Exit;
use crate::runner::interrupt;
use crate::runner::policy::Policies;
use crate::runner::pool::{self, Pool};
use crate::runner::process::{Orphans, has_children};
use crate::runner::report::style::Style;
use crate::runner::report::{self, Candidates, Closing, Report, Summary};
use crate::runner::result::{Cause, SuiteResult};

const DIFFS_SHOWN: usize = 3;

pub fn run(suite: &Suite<'_>, args: &SuiteArgs, verb: Verb) -> io::Result<Exit> {
    let store = harness::store(&suite.context);
    let options = report::Options {
        style: Style::choose(args.color, io::stdout().is_terminal()),
        is_verbose: args.verbose,
        shows_progress: io::stderr().is_terminal() && !args.nocapture && cfg!(unix),
        fails_fast: args.fail_fast,
        seed: args.seed.filter(|_| args.shuffle),
        candidates: Arc::new(Candidates { store: store.clone(), are_kept: true }),
    };
    let report = Report::new(
        options.clone(),
        vec![(args.format.unwrap_or_default(), Box::new(io::stdout()))],
    );
    let started = Instant::now();
    let result = run_cases(suite, args, &report)?;
    report.suite(SuiteResult { duration: started.elapsed(), ..result });

    let mut complaint = None;
    let (summary, closing) = report.finish(|summary| {
        let mut closing = close(summary, store, &options);
        let is_idle = summary.ran_nothing()
            && args.selection.partition.is_none()
            && (verb != Verb::Libtest || suite.entries.is_empty());
        if closing.exit == Exit::Done {
            complaint = unmatched(args, verb).or_else(|| is_idle.then(|| "no case ran".to_owned()));
            closing.exit = if complaint.is_some() { Exit::NoMatch } else { Exit::Done };
        }
        closing
    })?;
    match env::var_os("NEXTEST") {
        Some(_) => pending::refresh_small_views(store, pending::files_used(&summary))?,
        None => pending::refresh_views(store, pending::files_used(&summary))?,
    }
    Ok(complaint.map_or(closing.exit, |complaint| complain(&complaint, closing.exit)))
}

fn run_cases(suite: &Suite<'_>, args: &SuiteArgs, report: &Report) -> io::Result<SuiteResult> {
    let id: Arc<str> = suite.id().into();
    let catalog = match catalog::exact(suite, args).map_or_else(|| catalog::whole(suite), Ok) {
        Ok(catalog) => catalog,
        Err(error) => return Ok(SuiteResult::failed(&id, Cause::Test, error)),
    };
    let (policies, admits) =
        (Policies { flags: args.policy, ..Policies::default() }, |name: &str| {
            catalog::admits(&id, args, name)
        });
    let concurrency = args.jobs();
    let names_one_case = args.selection.is_exact && args.selection.filters.len() == 1;
    if args.nocapture && !args.isolate && (concurrency == 1 || names_one_case) {
        let (queue, skipped) = pool::choose(&catalog, args, &policies, &admits);
        report.cases(&id, skipped);
        return in_process::run(suite, &id, queue, report).map(|()| SuiteResult::new(&id));
    }

    interrupt::install()?;
    let _deferral = interrupt::defer();
    // What `main` has started is its own to end.
    let _orphans = (!has_children()).then(Orphans::adopt);
    let (binary, budget) = (env::current_exe()?, Budget::new(concurrency));
    let command = || Command::new(&binary);
    let pool = Pool {
        suite: &id,
        command: &command,
        args,
        policies: &policies,
        report,
        budget: &budget,
        concurrency,
        intercept: &Some,
    };
    Ok(pool.run(&catalog, &admits, None, budget.take(1, Duration::ZERO)))
}

fn close(summary: &Summary, store: &Store, options: &report::Options) -> Closing {
    let mut closing = summary.closing();
    let shown = if options.is_verbose { usize::MAX } else { DIFFS_SHOWN };
    for (suite, case, mismatch) in summary.mismatches().take(shown) {
        report::push_case(&mut closing.diffs, suite, case, options.style, options.is_verbose);
        let _ = writeln!(closing.diffs, "{}", text::printable(&preview::mismatch(store, mismatch)));
    }
    if let Some(more @ 1..) = closing.candidates.checked_sub(shown) {
        let _ = writeln!(closing.diffs, "And {}.\n", count(more, "more snapshot"));
    }
    closing.notes.extend(summary.dispute_notes());
    if closing.candidates > 0 {
        closing
            .commands
            .push(("Review", format!("{} snapshots review", preview::invocation(store))));
    }
    closing
}
