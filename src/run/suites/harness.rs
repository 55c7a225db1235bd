//! A `tintype-suite` binary, whose workers this program supervises directly.

use std::io;
use std::sync::Mutex;

use tintype_runner::budget::Slots;
use tintype_runner::lock;
use tintype_runner::pool::{Listing, Pool, Worker};
use tintype_runner::process::Ending;
use tintype_runner::result::{Cause, SuiteResult};

use super::events::{self, Log};
use super::job::Job;
use super::launcher::Launcher;

pub fn run(job: &Job<'_>, launcher: &Launcher<'_>, slots: Slots<'_>) -> io::Result<SuiteResult> {
    let (run, id, log) = (job.run, &job.suite.id, Log::in_dir(job.run.scratch));
    let command = || launcher.command(log.path());
    // The cases that stopped at an insta mismatch. They are reported once they have run again.
    let stopped = Mutex::new(Vec::new());
    let pool = Pool {
        suite: id,
        command: &command,
        args: run.args,
        policies: &job.policies,
        report: run.report,
        budget: run.budget,
        concurrency: job.concurrency(launcher),
        intercept: &|mut case| {
            if job.inspect(&mut case, Some(launcher)) {
                lock(&stopped).push(case);
                return None;
            }
            Some(case)
        },
    };
    let mut worker = pool.spawn()?;
    let result = match worker.list(job.policies.of(None).timeout)? {
        Listing::Cases(catalog) => {
            let chooser = job.chooser(catalog.cases().map(|(address, _)| address.name));
            pool.run(&catalog, &chooser, Some(worker), slots)
        }
        Listing::Invalid(reason) => SuiteResult::failed(id, Cause::Test, reason.0),
        // `main` has chosen not to run its suite, which leaves a target that is judged by its exit status.
        Listing::Ended(ending, output) if ending.is_success() && !worker.has_greeted => {
            match run.args.selection.names_cases() {
                true => job.skipped_for_having_no_cases(),
                false => SuiteResult { has_cases: false, output, ..SuiteResult::new(id) },
            }
        }
        Listing::Ended(ending, output) => SuiteResult {
            output,
            ..SuiteResult::failed(id, ending.cut_short().0, before_cases(ending))
        },
    };
    for mut case in std::mem::take(&mut *lock(&stopped)) {
        let (_slots, name) = (run.budget.take_all(), case.name.clone());
        job.gather(&mut case, launcher, &job.args_for_one(&name))?;
        run.report.cases(id, [case]);
    }
    // Only assertions in `main` itself are logged.
    run.report.cases(id, events::outside_cases(log.collect()?, launcher.store)?);
    Ok(result)
}

pub fn list(job: &Job<'_>, launcher: &Launcher<'_>) -> io::Result<Option<Vec<String>>> {
    let mut worker =
        Worker::spawn(launcher.command(Log::in_dir(job.run.scratch).path()), false, None)?;
    match worker.list(job.policies.of(None).timeout)? {
        Listing::Cases(catalog) => worker
            .dismiss()
            .map(|_| Some(catalog.cases().map(|(_, case)| case.name.clone()).collect())),
        Listing::Invalid(reason) => Err(io::Error::other(reason.0)),
        Listing::Ended(ending, _) if ending.is_success() && !worker.has_greeted => Ok(None),
        Listing::Ended(ending, output) => {
            Err(io::Error::other(format!("{}\n{output}", before_cases(ending))))
        }
    }
}

fn before_cases(ending: Ending) -> String {
    format!("before any case, {}", ending.cut_short().1)
}
