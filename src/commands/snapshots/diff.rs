//! `tintype snapshots diff`.

use anyhow::Result;
use rayon::prelude::*;
use tintype::internal::text::{count, one_line};
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::report::style::Ink;

use super::{App, Queries};
use crate::diff::edits::EditSet;
use crate::diff::excerpt::Extent;
use crate::diff::group::Group;
use crate::discovery::candidates::Candidate;
use crate::review::groups::Analysis;
use crate::review::present::Presenter;

/// Drawn side by side, then printed, so that a pager has its first screen early.
const BATCH: usize = 64;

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
    let (presenter, style) = (Presenter::new(&workspace, app.console), app.console.style);
    let draw = |title: String, candidate: &Candidate, extent| {
        let extent = if args.full { Extent::Full } else { extent };
        format!(
            "{}\n{}{}",
            style.paint(Ink::Strong, title),
            presenter.heading(candidate),
            presenter.diff(candidate, extent)
        )
    };
    let none_approved = EditSet::default();
    if args.groups {
        let analysis = Analysis::of(&candidates);
        let draw_group = |group: &Group| {
            let title = format!(
                "group {}: {}",
                analysis.group_id(group),
                count(group.members.len(), "snapshot")
            );
            draw(title, &candidates[group.representative], Extent::Distinct(&none_approved))
                + &presenter.members(&analysis, group)
                + "\n"
        };
        analysis.groups().chunks(BATCH).try_for_each(|batch| {
            app.console.print(&batch.par_iter().map(draw_group).collect::<String>())
        })?;
    }
    let ungrouped: Vec<&Candidate> =
        candidates.iter().filter(|it| !args.groups || it.status.obstacle().is_some()).collect();
    let draw_one = |it: &&Candidate| {
        draw(format!("{} {}", it.status.label(), one_line(&it.id)), it, Extent::Capped) + "\n"
    };
    ungrouped.chunks(BATCH).try_for_each(|batch| {
        app.console.print(&batch.par_iter().map(draw_one).collect::<String>())
    })?;
    if candidates.is_empty() {
        app.console.status("Nothing is pending.");
    }
    Ok(Exit::Done)
}
