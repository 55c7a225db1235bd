//! `tintype snapshots prune`.

use anyhow::Result;
use tintype::internal::text::{count, one_line};
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::report::Format;

use super::App;
use crate::commands::selection::CargoArgs;
use crate::review::orphans;
use crate::run;
use crate::run::request::{Request, Unreferenced};
use crate::tty::prompt;

/// Run everything, and delete the snapshots that no case owns
///
/// Skipped, failed and crashed cases keep their snapshots, and so does a case whose name is still in
/// its package's source.
#[derive(clap::Args)]
pub struct Args {
    /// Delete without asking
    #[arg(short, long)]
    yes: bool,
    /// List them, and delete nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    #[command(flatten)]
    cargo: CargoArgs,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (mut scope, cargo) = args.cargo.resolve();
    (scope.all_targets, scope.skips_doctests) = (true, true);
    let mut request = Request {
        keeps_candidates: false,
        unreferenced: Unreferenced::Collect,
        ..Request::new(scope, cargo, app.invocation.clone())
    };
    request.args.format = Some(Format::Minimal);
    let workspace = app.cargo_workspace(request.cargo.manifest_path.as_deref())?;
    let finished = run::test(&workspace, &request, app.console)?;
    let ids = &finished.unreferenced;
    if ids.is_empty() {
        return app.console.print("Nothing to prune.\n").map(|()| finished.exit);
    }

    let total = count(ids.len(), "snapshot");
    app.console.print(&format!(
        "\nNo case owns {total}:\n{}",
        ids.iter().map(|id| format!("  {}\n", one_line(id))).collect::<String>()
    ))?;
    if args.dry_run || !(args.yes || prompt::confirm(app.console, &format!("Delete {total}?"))?) {
        return app.console.print("Nothing was deleted.\n").map(|()| finished.exit);
    }
    let outcome = orphans::prune(&workspace, ids, app.console)?;
    let exit = if outcome.report_skipped(app.console) == Exit::Done {
        finished.exit
    } else {
        Exit::Failed
    };
    app.console.print(&format!(
        "Deleted {}. To take that back: {} snapshots undo\n",
        count(outcome.done.len(), "snapshot"),
        app.invocation
    ))?;
    Ok(exit)
}
