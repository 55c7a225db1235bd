//! `tintype snapshots review`.

use anyhow::Result;
use tintype_suite::runner::exit::Exit;

use super::{App, Queries};
use crate::review::{self, session};

/// Show each change, and ask
///
/// One prompt stands for every snapshot made only of edits that it shows or that were approved earlier
/// in the review. Each answer is applied at once; `?` lists them. Answers may be piped in.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    queries: Queries,
    /// Ask file by file
    #[arg(long)]
    no_group: bool,
    /// Review even though the variable CI is set
    #[arg(long)]
    on_ci: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    review::check_may_approve(args.on_ci)?;
    let workspace = app.nearest_workspace()?;
    let candidates = args.queries.find(app, &workspace)?;
    if candidates.is_empty() {
        app.console.conclude("Nothing to review.\n")?;
        return Ok(Exit::Done);
    }
    Ok(session::review(&workspace, candidates, !args.no_group, app.console)?.exit)
}
