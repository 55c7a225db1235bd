//! What to run and how, with flags and arguments already resolved.

use std::num::NonZeroUsize;
use std::path::PathBuf;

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
    pub unreferenced: Unreferenced,
    pub junit: Option<PathBuf>,
    /// `tintype` and the global flags that a suggested command needs to mean the same.
    pub invocation: String,
}

/// What to do about snapshots that no case owns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unreferenced {
    Ignore,
    Warn,
    /// Fail the run.
    Reject,
    /// Leave them out of the report, for the caller to deal with.
    Collect,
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
            unreferenced: Unreferenced::Warn,
            junit: None,
            invocation,
        }
    }

    /// A limit on a suite's threads is one on the whole run, since under Cargo suites never overlap.
    pub fn jobs(&self) -> usize {
        self.jobs.map_or_else(|| self.args.jobs(), NonZeroUsize::get)
    }

    pub fn format(&self) -> Format {
        self.args.format.unwrap_or_default()
    }
}
