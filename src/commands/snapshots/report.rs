//! `tintype snapshots report`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;
use tintype_core::text::count;
use tintype_runner::exit::Exit;

use super::queries::Queries;
use crate::commands::app::App;
use crate::report::page::Page;
use crate::snapshots::files;

/// Write one self-contained HTML page of the candidates
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    queries: Queries,
    /// The file to write; `-` for standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let workspace = app.nearest_workspace()?;
    let candidates = args.queries.find(app, &workspace)?;
    let queries: Vec<String> = args.queries.queries.iter().map(ToString::to_string).collect();
    let page =
        Page { changes: candidates.changes(), invocation: &app.invocation, queries: &queries }
            .render();
    if args.output.as_os_str() == "-" {
        return app.console.print(&page).map(|()| Exit::Done);
    }
    let write = || files::write(&std::path::absolute(&args.output)?, page.as_bytes(), None);
    write().with_context(|| format!("cannot write {}", args.output.display()))?;
    app.console.status(&format!(
        "Wrote {} to {}.",
        count(candidates.changes().len(), "candidate"),
        args.output.display()
    ));
    Ok(Exit::Done)
}
