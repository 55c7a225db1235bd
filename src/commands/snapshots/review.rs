//! `tintype snapshots review`.

use anyhow::Result;
use tintype_runner::exit::Exit;

use super::source::{Changes, Found, Source};
use crate::commands::app::App;
use crate::review::{ci, interactive, notes};
use crate::snapshots::Reach;

/// Show each change, and ask
///
/// The rules that many changes follow come first, and then what they leave. A snapshot is approved as soon as
/// all of its changes are accepted. `?` lists the answers, which may be piped in.
///
/// With `--base` no file changes. The review ends with notes on what was rejected, and exits 1 if anything was.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Ask file by file, with no rules
    #[arg(long)]
    no_group: bool,
    /// Review even though the variable CI is set
    #[arg(long)]
    on_ci: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    ci::check_may_approve(args.on_ci || args.source.is_committed())?;
    let found = args.source.find(app, Reach::Directory)?;
    found.note().into_iter().try_for_each(|note| app.console.print(&format!("{note}\n")))?;
    if found.changes().is_empty() {
        app.console.conclude("Nothing to review.\n")?;
        return Ok(Exit::Done);
    }
    let (Found { workspace, changes }, is_grouped) = (found, !args.no_group);
    match changes {
        Changes::Pending(candidates) => {
            Ok(interactive::review(&workspace, candidates, is_grouped, app.console)?.exit)
        }
        Changes::Committed { changes, .. } => {
            notes::review(&changes, is_grouped, &workspace.settings.review, app.console)
        }
    }
}
