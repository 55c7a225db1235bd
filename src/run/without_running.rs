//! What needs a build but runs no test: `test --no-run` and `list --cases`.

use anyhow::Result;
use tintype_runner::budget::Budget;
use tintype_runner::interrupt;

use super::execution::Scratch;
use super::plan::{Selected, SuiteCases};
use super::reports;
use super::request::Request;
use super::suites::job::Run;
use crate::discovery::lock::WorkspaceLock;
use crate::discovery::workspace::Workspace;
use crate::tty::Console;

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
) -> Result<Vec<SuiteCases>> {
    let _lock = WorkspaceLock::take(workspace, request.if_locked, console)?;
    let _deferral = interrupt::defer();
    let plan = Selected::new(workspace, request, None)?.build(console)?;
    let (scratch, budget) = (Scratch::new(workspace)?, Budget::new(plan.jobs()));
    let report = reports::unwritten(request, &workspace.store, console);
    let run = Run {
        args: &request.args,
        report: &report,
        budget: &budget,
        scratch: &scratch.0,
        insta: None,
    };
    plan.list(&run, &workspace.store)
}
