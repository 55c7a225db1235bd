//! `tintype snapshots import`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use tintype_core::text::count;
use tintype_runner::exit::Exit;

use crate::commands::app::App;
use crate::review::import;

/// Bring in the pending folders of CI jobs as candidates
///
/// Jobs that disagree about a snapshot are reported, not merged. An imported candidate stays even if
/// its test passes on this machine.
#[derive(clap::Args)]
pub struct Args {
    /// A job's `--pending-dir`, or a folder that holds several
    #[arg(value_name = "DIR", required = true, value_hint = ValueHint::DirPath)]
    dirs: Vec<PathBuf>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let outcome = import::import(&app.nearest_workspace()?, &args.dirs, app.console)?;
    let exit = outcome.report_skipped(app.console);
    let next = if outcome.done.is_empty() {
        String::new()
    } else {
        format!(" To review: {} snapshots review", app.invocation)
    };
    app.console
        .conclude(&format!("Imported {}.{next}\n", count(outcome.done.len(), "candidate")))
        .map(|()| exit)
}
