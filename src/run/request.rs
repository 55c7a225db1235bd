//! What to run and how, with flags and arguments already resolved.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use tintype_suite::runner::args::SuiteArgs;
use tintype_suite::runner::report::Format;

use super::cargo::CargoFlags;
use super::lock::IfLocked;
use crate::discovery::suites::Scope;
use crate::review::automatic::Approval;

pub struct Request {
    pub scope: Scope,
    pub cargo: CargoFlags,
    pub args: SuiteArgs,
    pub jobs: Option<NonZeroUsize>,
    pub if_locked: IfLocked,
    pub only_failed: bool,
    pub keeps_candidates: bool,
    pub approval: Option<Approval>,
    pub junit: Option<PathBuf>,
    /// `tintype` and the global flags that a suggested command needs to mean the same.
    pub invocation: String,
}

impl Request {
    pub fn new(scope: Scope, cargo: CargoFlags, invocation: String) -> Request {
        Request {
            scope,
            cargo,
            args: SuiteArgs::default(),
            jobs: None,
            if_locked: IfLocked::Fail,
            only_failed: false,
            keeps_candidates: true,
            approval: None,
            junit: None,
            invocation,
        }
    }

    /// Whoever sets libtest's variable means that tests must not overlap, and under Cargo suites never do.
    pub fn jobs(&self) -> usize {
        let from_variable = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok();
        let jobs = self.jobs.or(self.args.concurrency).or_else(from_variable);
        jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    pub fn format(&self) -> Format {
        self.args.format.unwrap_or_default()
    }
}
