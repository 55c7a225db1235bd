//! `tintype snapshots diff`.

use anyhow::Result;
use tintype_runner::exit::Exit;

use super::queries::Queries;
use crate::commands::app::App;
use crate::report::text::{DiffOptions, Presenter};

/// Print the candidates' diffs, and change nothing
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    queries: Queries,
    /// Print one diff for each group of candidates that share their edits
    #[arg(long)]
    groups: bool,
    /// Leave out no changed line, and shorten none
    #[arg(long)]
    full: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let workspace = app.nearest_workspace()?;
    let candidates = args.queries.find(app, &workspace)?;
    let presenter = Presenter::new(workspace.settings.review.view, &workspace.store, app.console);
    let options = DiffOptions { is_grouped: args.groups, is_full: args.full };
    presenter.diffs(candidates.changes(), options, |text| app.console.print(text))?;
    if candidates.changes().is_empty() {
        app.console.status("Nothing is pending.");
    }
    Ok(Exit::Done)
}
