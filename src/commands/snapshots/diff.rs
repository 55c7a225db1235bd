//! `tintype snapshots diff`.

use anyhow::Result;
use tintype_runner::exit::Exit;

use super::source::Source;
use crate::commands::app::{App, ListFormat};
use crate::report::json;
use crate::report::overview::DiffOptions;
use crate::snapshots::Reach;

/// Print the candidates' diffs, and change nothing
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Print the rules that the changes follow, and then one diff for each distinct remainder
    #[arg(long)]
    groups: bool,
    /// Leave out no changed line, and shorten none
    #[arg(long)]
    full: bool,
    /// `json` gives every rule with its places, and every remainder in full
    #[arg(long, default_value = "pretty")]
    format: ListFormat,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let found = args.source.find(app, Reach::File)?;
    let options = DiffOptions { is_grouped: args.groups, is_full: args.full };
    match args.format {
        ListFormat::Pretty => {
            found.presenter(app).diffs(found.changes(), options, |text| app.console.print(text))?
        }
        ListFormat::Json => app.console.print(&json::diff(found.changes()))?,
    }
    found.finish(app, args.format == ListFormat::Json).map(|()| Exit::Done)
}
