//! The cases that wait to run, and what the drivers of one suite share.

use std::collections::VecDeque;
use std::io;
use std::process::Command;
use std::sync::{Arc, Mutex};

use super::catalog::{Address, Catalog};
use super::worker::Worker;
use crate::args::{SEED_VARIABLE, SuiteArgs};
use crate::budget::Budget;
use crate::lock;
use crate::policy::{Policies, Policy};
use crate::report::Report;
use crate::result::{CaseResult, Cause, Status, SuiteResult};
use crate::selection::{Ignored, shuffle_key};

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

impl<'p> Pool<'p> {
    pub fn spawn(&self) -> io::Result<Worker<'p>> {
        let mut command = (self.command)();
        command.envs(self.args.seed.map(|seed| (SEED_VARIABLE, seed.to_string())));
        Worker::spawn(command, self.args.reformat, self.args.nocapture.then_some(self.report))
    }
}

pub struct Queued<'a> {
    pub address: Address<'a>,
    pub policy: Policy,
    /// The attempt before this one, for a retry.
    pub(super) earlier: Option<Box<CaseResult>>,
}

/// What the drivers of one suite share.
pub(super) struct Shared<'a, 'p> {
    pub pool: &'a Pool<'p>,
    pub queue: Mutex<VecDeque<Queued<'p>>>,
    pub result: Mutex<SuiteResult>,
    pub drivers: usize,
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
        let mut keyed = Vec::from_iter(
            queue.drain(..).map(|case| (shuffle_key(seed, case.address.name), case)),
        );
        keyed.sort_unstable_by_key(|(key, _)| *key);
        queue.extend(keyed.into_iter().map(|(_, case)| case));
    }
    (queue, skipped)
}

impl Shared<'_, '_> {
    /// Fails the suite for something that is no case's doing.
    pub fn fail(&self, cause: Cause, message: String, output: String) {
        let mut result = lock(&self.result);
        (result.status, result.message, result.output) =
            (Status::Failed(cause), Some(message), output);
    }

    pub fn has_failed(&self) -> bool {
        lock(&self.result).status.is_failure()
    }

    /// How many workers will share the queue. While other suites wait for slots, this one gets no more workers.
    pub fn sharers(&self) -> usize {
        if self.drivers == 1 || self.pool.budget.is_contended() { 1 } else { self.drivers }
    }
}
