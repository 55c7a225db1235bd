//! Runs a harness suite's cases in worker processes. The suite binary and the command both supervise with this.

pub mod catalog;
pub mod channel;
mod lane;
pub mod protocol;
mod worker;

use std::collections::VecDeque;
use std::io;
use std::process::Command;
use std::sync::{Arc, Mutex};

use self::catalog::{Address, Catalog};
use self::lane::Lane;
pub use self::worker::{Listing, Worker};
use super::args::{SEED_VARIABLE, SuiteArgs};
use super::budget::{Budget, Slots};
use super::lock;
use super::policy::{Policies, Policy};
use super::report::Report;
use super::result::{CaseResult, Cause, Status, SuiteResult};
use super::selection::{Ignored, shuffle_key};

pub struct Pool<'a> {
    pub suite: &'a Arc<str>,
    /// Starts the suite binary, with no arguments yet.
    pub command: &'a (dyn Fn() -> Command + Sync),
    pub args: &'a SuiteArgs,
    pub policies: &'a Policies,
    pub report: &'a Report,
    pub budget: &'a Budget,
    /// How many of this suite's cases may run at once.
    pub concurrency: usize,
    /// Sees each result before it is retried or reported, and may keep it to report later.
    pub intercept: &'a (dyn Fn(CaseResult) -> Option<CaseResult> + Sync),
}

pub struct Queued<'a> {
    pub address: Address<'a>,
    pub policy: Policy,
    earlier: Option<Box<CaseResult>>,
}

/// What the lanes of one suite share.
struct Shared<'a, 'p> {
    pool: &'a Pool<'p>,
    queue: Mutex<VecDeque<Queued<'p>>>,
    result: Mutex<SuiteResult>,
    lanes: usize,
}

/// The cases to run, in order, and the results of those that are skipped.
pub fn choose<'a>(
    catalog: &'a Catalog,
    args: &SuiteArgs,
    policies: &Policies,
    admits: &dyn Fn(&str) -> bool,
) -> (Vec<Queued<'a>>, Vec<CaseResult>) {
    let (mut queue, mut skipped) = (Vec::new(), Vec::new());
    let common_policy = (!policies.vary_by_case()).then(|| policies.of(None));
    for (address, case) in catalog.cases() {
        match (&case.skip, args.selection.ignored) {
            (None, Ignored::Only) => {}
            _ if !admits(address.name) => {}
            (Some(reason), Ignored::Skip) => {
                let mut result = CaseResult::new(case.name.clone(), Status::Skipped);
                result.say(reason);
                skipped.push(result);
            }
            _ => {
                let policy = catalog.groups[address.group]
                    .policy
                    .or(common_policy.unwrap_or_else(|| policies.of(Some(address.name))));
                queue.push(Queued { address, policy, earlier: None });
            }
        }
    }
    if let Some(seed) = args.seed.filter(|_| args.shuffle) {
        queue.sort_by_cached_key(|case| shuffle_key(seed, case.address.name));
    }
    (queue, skipped)
}

impl<'p> Pool<'p> {
    pub fn spawn(&self) -> io::Result<Worker<'p>> {
        let mut command = (self.command)();
        command.envs(self.args.seed.map(|seed| (SEED_VARIABLE, seed.to_string())));
        Worker::spawn(command, self.args.reformat, self.args.nocapture.then_some(self.report))
    }

    /// `worker` is the one that listed the cases, if one did.
    pub fn run(
        &self,
        catalog: &'p Catalog,
        admits: &dyn Fn(&str) -> bool,
        worker: Option<Worker<'p>>,
        slots: Slots<'_>,
    ) -> SuiteResult {
        let (queue, skipped) = choose(catalog, self.args, self.policies, admits);
        self.report.cases(self.suite, skipped);
        let (serial, parallel): (VecDeque<_>, VecDeque<_>) =
            queue.into_iter().partition(|case| case.policy.is_serial());

        let mut result = SuiteResult::new(self.suite);
        result.fixture_folders =
            catalog.groups.iter().filter_map(|group| group.fixture_folder.clone()).collect();
        result = self.drain(parallel, result, worker, slots, self.concurrency);
        if !serial.is_empty() {
            result = self.drain(serial, result, None, self.budget.take_all(), 1);
        }
        result
    }

    fn drain(
        &self,
        queue: VecDeque<Queued<'p>>,
        result: SuiteResult,
        worker: Option<Worker<'p>>,
        slots: Slots<'_>,
        lanes: usize,
    ) -> SuiteResult {
        let shared = Shared {
            pool: self,
            queue: Mutex::new(queue),
            result: Mutex::new(result),
            lanes: lanes.min(self.budget.total()),
        };
        // The first lane runs on this thread, which a worker's life is tied to.
        let first_worker = Mutex::new(worker);
        slots.spread(lanes, &|recruit| {
            let worker = lock(&first_worker).take();
            if let Err(error) = (Lane { shared: &shared, worker, recruit }).run() {
                shared.fail(Cause::Crash, error.to_string(), String::new());
            }
        });
        lock(&shared.result).clone()
    }
}

impl Shared<'_, '_> {
    /// Fails the suite for something that is no case's doing.
    fn fail(&self, cause: Cause, message: String, output: String) {
        let mut result = lock(&self.result);
        (result.status, result.message, result.output) =
            (Status::Failed(cause), Some(message), output);
    }

    fn has_failed(&self) -> bool {
        lock(&self.result).status.is_failure()
    }

    /// Into how many batches the queue should be cut. While other suites wait, no help is coming.
    fn sharers(&self) -> usize {
        if self.lanes == 1 || self.pool.budget.is_contended() { 1 } else { self.lanes }
    }
}
