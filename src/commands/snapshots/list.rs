//! `tintype snapshots list`.

use anyhow::Result;
use tintype_runner::exit::Exit;

use super::source::Source;
use crate::commands::app::{App, ListFormat};
use crate::conflicts::Unmerged;
use crate::report::list;
use crate::snapshots::Reach;

/// List the candidates, one a line, and any snapshots that git has as unmerged
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Name the rules that they follow, and sort them into groups that have the same edits
    #[arg(long)]
    groups: bool,
    /// The format of the list
    #[arg(long, default_value = "pretty")]
    format: ListFormat,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (found, is_json) = (args.source.find(app, Reach::File)?, args.format == ListFormat::Json);
    let mut text = if is_json {
        list::json(found.changes(), args.groups)
    } else {
        list::text(found.changes(), args.groups)
    };
    let lists_all_pending = !args.source.is_committed() && args.source.queries.queries.is_empty();
    let unmerged = if lists_all_pending {
        Unmerged::find(&found.workspace.store)
    } else {
        Unmerged::default()
    };
    text.extend(unmerged.snapshots().map(|id| list::unmerged(id, is_json)));
    app.console.print(&text)?;
    match unmerged.snapshots().next() {
        Some(_) => app.console.status(&format!(
            "To regenerate the unmerged snapshots: {} test --review",
            app.invocation
        )),
        None => found.finish(app, is_json)?,
    }
    Ok(Exit::Done)
}
