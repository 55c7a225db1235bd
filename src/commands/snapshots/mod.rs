//! `tintype snapshots`.

mod decide;
mod diff;
mod import;
mod list;
mod prune;
mod report;
mod review;
mod undo;

use anyhow::Result;
use clap::Subcommand;
use clap_complete::ArgValueCompleter;
use tintype_suite::case_file::pending;
use tintype_suite::runner::exit::Exit;

use super::{App, completions, only_printing};
use crate::discovery::candidates::{Candidate, Inventory, Kind};
use crate::discovery::query::Query;
use crate::discovery::workspace::Workspace;

/// Review, approve and reject the candidates that tests have written
///
/// These commands need no build, and work outside Cargo too.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Review(review::Args),
    #[command(visible_alias = "accept")]
    Approve(decide::ApproveArgs),
    Reject(decide::RejectArgs),
    List(list::Args),
    Diff(diff::Args),
    Undo(undo::Args),
    Prune(Box<prune::Args>),
    Report(report::Args),
    Import(import::Args),
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    match args.command {
        Command::Review(args) => review::run(app, args),
        Command::Approve(args) => decide::approve(app, args),
        Command::Reject(args) => decide::reject(app, args),
        Command::List(args) => only_printing(list::run(app, args)),
        Command::Diff(args) => only_printing(diff::run(app, args)),
        Command::Undo(args) => undo::run(app, args),
        Command::Prune(args) => prune::run(app, *args),
        Command::Report(args) => only_printing(report::run(app, args)),
        Command::Import(args) => import::run(app, args),
    }
}

#[derive(clap::Args)]
struct Queries {
    /// A candidate's whole id, a suite selector such as `pkg:prefix`, or a part of an id [default: all]
    #[arg(value_name = "QUERY", add = ArgValueCompleter::new(completions::candidates))]
    queries: Vec<Query>,
}

impl Queries {
    fn find(&self, app: &App, workspace: &Workspace) -> Result<Vec<Candidate>> {
        let mut inventory = Inventory::search(&workspace.store)?;
        inventory.complaints.iter().for_each(|complaint| app.console.warning(complaint));
        if !self.queries.is_empty() {
            inventory.retain(&inventory.matching(&self.queries)?);
        }
        let candidates = inventory.read();
        // Under nextest, a case file with many candidates is left without its `.snap.new`.
        let cases = candidates
            .iter()
            .filter(|it| matches!(it.kind, Kind::Case { .. }) && !it.pending.exists());
        let _ =
            pending::refresh_views(&workspace.store, cases.map(|it| it.path.as_str()).collect());
        Ok(candidates)
    }
}
