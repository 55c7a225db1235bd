//! `tintype snapshots undo`.

use anyhow::Result;
use tintype_core::text::count;
use tintype_runner::exit::Exit;

use crate::commands::app::App;
use crate::review::undo;

/// Take back the last review, approve, reject or prune
///
/// Files and candidates return to what they were. The last 20 commands can be taken back, latest
/// first. A file that has been edited since is refused.
#[derive(clap::Args)]
pub struct Args {
    /// Give up on the files that are refused, so that the next undo reaches the command before
    #[arg(long)]
    discard: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let Some(undo::Undone { outcome, is_partial }) =
        undo::latest(&app.nearest_workspace()?, args.discard, app.console)?
    else {
        app.console.conclude("Nothing to undo.\n")?;
        return Ok(Exit::Done);
    };
    let exit = outcome.report_skipped(app.console);
    if is_partial {
        app.console
            .hint("revert the edits and undo again, or give those files up with `undo --discard`");
    }
    app.console.conclude(&format!("Restored {}.\n", count(outcome.done.len(), "snapshot")))?;
    Ok(exit)
}
