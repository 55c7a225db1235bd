//! `tintype snapshots approve` and `reject`.

use anyhow::Result;
use tintype_core::text::{count, one_line};
use tintype_runner::exit::Exit;
use tintype_runner::nearest;

use super::queries::Queries;
use crate::commands::app::App;
use crate::discovery::lock::{IfLocked, WorkspaceLock};
use crate::problem::Problem;
use crate::report::groups::Analysis;
use crate::review::apply::Applier;
use crate::review::ci;
use crate::review::outcome::Outcome;
use crate::snapshots::step::{Decision, Skipped};
use crate::snapshots::{AnyCandidate, Basis, Candidates, Change};

const NAMED: usize = 20;
const MAY_BE_OUTDATED: &str =
    "unverified, and older than the approved file; review it, or approve it by its id";

/// Make candidates the approved snapshots
#[derive(clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    choice: Choice,
    /// Approve even though the variable CI is set
    #[arg(long)]
    on_ci: bool,
}

/// Delete candidates; approved snapshots stay
#[derive(clap::Args)]
pub struct RejectArgs {
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
struct Choice {
    #[command(flatten)]
    queries: Queries,
    /// Only this group, as `list --groups` and `diff --groups` name it
    #[arg(long = "group", value_name = "ID")]
    groups: Vec<String>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn approve(app: &App, args: ApproveArgs) -> Result<Exit> {
    ci::check_may_approve(args.on_ci || args.choice.dry_run)?;
    decide(app, &args.choice, Decision::Approve)
}

pub fn reject(app: &App, args: RejectArgs) -> Result<Exit> {
    decide(app, &args.choice, Decision::Reject)
}

fn decide(app: &App, choice: &Choice, decision: Decision) -> Result<Exit> {
    let workspace = app.nearest_workspace()?;
    // A run under way may yet withdraw or replace a candidate, so wait for it before looking.
    let may_be_running = !choice.dry_run && workspace.state_dir().exists();
    let lock = may_be_running
        .then(|| WorkspaceLock::take(&workspace, IfLocked::Wait, app.console))
        .transpose()?;
    let candidates = choice.queries.find(app, &workspace)?;
    let mut chosen: Vec<AnyCandidate<'_>> = if choice.groups.is_empty() {
        candidates.iter().collect()
    } else {
        in_groups(&candidates, &choice.groups)?
    };
    let is_named =
        |it: &Change| choice.queries.queries.iter().any(|query| query.is_whole_id(&it.id));
    let doubtful = chosen.extract_if(.., |it| {
        decision == Decision::Approve
            && it.change.basis == Basis::MayBeOutdated
            && !is_named(it.change)
    });
    let doubtful = Vec::from_iter(doubtful.map(|it| Skipped::new(&it.change.id, &MAY_BE_OUTDATED)));
    let mut outcome = match choice.dry_run {
        true => foresee(&chosen, decision),
        false => Applier::new(&workspace, lock.as_ref(), app.console).decide(decision, &chosen)?,
    };

    outcome.skipped.extend(doubtful);
    let (verb, past) = if decision == Decision::Approve {
        ("approve", "Approved")
    } else {
        ("reject", "Rejected")
    };
    let named = match () {
        () if app.console.is_quiet => 0,
        () if app.console.is_verbose || choice.dry_run || outcome.done.len() <= NAMED => usize::MAX,
        () => 0,
    };
    let mut text: String =
        outcome.done.iter().take(named).map(|id| format!("  {}\n", one_line(id))).collect();
    let total = count(outcome.done.len(), "snapshot");
    text += &match () {
        () if candidates.changes().is_empty() => format!("Nothing to {verb}.\n"),
        () if choice.dry_run => format!("Would {verb} {total}.\n"),
        () if outcome.mark.is_none() => format!("{past} {total}.\n"),
        () => format!("{past} {total}. To take that back: {} snapshots undo\n", app.invocation),
    };
    let exit = outcome.report_skipped(app.console);
    app.console.conclude(&text).map(|()| exit)
}

fn in_groups<'a>(
    candidates: &'a Candidates,
    ids: &[String],
) -> Result<Vec<AnyCandidate<'a>>, Problem> {
    let analysis = Analysis::of(candidates.changes());
    let groups: Vec<_> =
        analysis.groups().into_iter().map(|group| (analysis.group_id(&group), group)).collect();
    if let Some(unknown) = ids.iter().find(|id| !groups.iter().any(|group| group.0 == **id)) {
        let hint = nearest::hint(unknown, groups.iter().map(|group| group.0.as_str()));
        return Err(Problem::no_match(format!("no group has the id `{unknown}`"), hint));
    }
    let members =
        groups.iter().filter(|group| ids.contains(&group.0)).flat_map(|group| &group.1.members);
    Ok(members.map(|&member| candidates.get(member)).collect())
}

/// What `--dry-run` reports.
fn foresee(candidates: &[AnyCandidate<'_>], decision: Decision) -> Outcome {
    let mut outcome = Outcome::default();
    for AnyCandidate { change, .. } in candidates {
        match change.obstacle().filter(|_| decision == Decision::Approve) {
            Some(obstacle) => outcome.skipped.push(Skipped::new(&change.id, obstacle)),
            None => outcome.done.push(change.id.to_string()),
        }
    }
    outcome
}
