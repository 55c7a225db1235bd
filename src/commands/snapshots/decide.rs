//! `tintype snapshots approve` and `reject`.

use std::collections::HashSet;

use anyhow::Result;
use tintype_core::text::{count, one_line};
use tintype_runner::exit::Exit;
use tintype_runner::nearest;

use super::queries::Queries;
use crate::commands::app::App;
use crate::discovery::lock::{IfLocked, WorkspaceLock};
use crate::problem::Problem;
use crate::report::analysis::Analysis;
use crate::review::apply::Applier;
use crate::review::ci;
use crate::review::outcome::Outcome;
use crate::snapshots::step::{Decision, Skipped};
use crate::snapshots::{self, AnyCandidate, Basis, Change, Reach};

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
    /// Approve only what these rules explain in full; reject all that has one of them. `diff --groups` names them.
    #[arg(long = "rule", value_name = "ID", num_args = 1.., value_delimiter = ',', conflicts_with = "groups")]
    rules: Vec<String>,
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
    let candidates = choice.queries.find(app, &workspace, Reach::File)?;
    let indices = match (&choice.groups[..], &choice.rules[..]) {
        ([], []) => (0..candidates.changes().len()).collect(),
        (ids, []) => in_groups(&Analysis::of(candidates.changes()), ids)?,
        (_, ids) => by_rules(app, &Analysis::of(candidates.changes()), ids, decision)?,
    };
    let mut chosen = Vec::from_iter(indices.into_iter().map(|index| candidates.get(index)));
    let is_named = |it: &Change| {
        choice.queries.queries.iter().any(|query| query.is_whole_id(it.snapshot_id()))
    };
    let doubtful = chosen.extract_if(.., |it| {
        decision == Decision::Approve
            && it.change.basis == Basis::MayBeOutdated
            && !is_named(it.change)
    });
    let doubtful = snapshot_ids(doubtful.map(|it| it.change));
    let mut outcome = match choice.dry_run {
        true => foresee(&chosen, decision),
        false => Applier::new(&workspace, lock.as_ref(), app.console).decide(decision, &chosen)?,
    };

    outcome.skipped.extend(doubtful.iter().map(|id| Skipped::new(id, &MAY_BE_OUTDATED)));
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

fn in_groups(analysis: &Analysis<'_>, ids: &[String]) -> Result<Vec<usize>, Problem> {
    let groups = analysis.groups();
    let is_chosen = named("group", ids, &Vec::from_iter(groups.iter().map(|it| &*it.id)))?;
    Ok(groups.into_iter().zip(is_chosen).filter(|it| it.1).flat_map(|it| it.0.members).collect())
}

fn by_rules(
    app: &App,
    analysis: &Analysis<'_>,
    ids: &[String],
    decision: Decision,
) -> Result<Vec<usize>, Problem> {
    let descriptions = analysis.descriptions();
    let is_chosen = named("rule", ids, &Vec::from_iter(descriptions.iter().map(|it| &*it.id)))?;
    let rules = |change: usize| analysis.rules_of(change).iter().map(|&rule| is_chosen[rule]);
    let (mut chosen, mut left): (Vec<usize>, Vec<usize>) =
        analysis.applicable().filter(|&change| rules(change).any(|it| it)).partition(|&change| {
            decision == Decision::Reject
                || (analysis.is_explained(change) && rules(change).all(|it| it))
        });
    if decision == Decision::Approve {
        let partial = snapshots::partly_among(chosen.iter().map(|&it| &analysis.changes[it]));
        left.extend(
            chosen.extract_if(.., |it| partial.contains(analysis.changes[*it].snapshot_id())),
        );
    }
    let left = snapshot_ids(left.iter().map(|&it| &analysis.changes[it]));
    if !left.is_empty() {
        app.console.status(&format!(
            "Left pending, for changes besides these rules: {}.",
            count(left.len(), "snapshot")
        ));
    }
    Ok(chosen)
}

/// For each of the `known` ids, whether it is among `ids`.
fn named(noun: &str, ids: &[String], known: &[&str]) -> Result<Vec<bool>, Problem> {
    if let Some(unknown) = ids.iter().find(|id| !known.contains(&id.as_str())) {
        let hint = nearest::hint(unknown, known.iter().copied()).unwrap_or_else(|| {
            "`diff --groups`, with the same queries, gives the ids as they are now".to_owned()
        });
        return Err(Problem::no_match(format!("no {noun} has the id `{unknown}`"), Some(hint)));
    }
    Ok(known.iter().map(|id| ids.iter().any(|it| it == id)).collect())
}

/// What `--dry-run` reports.
fn foresee(candidates: &[AnyCandidate<'_>], decision: Decision) -> Outcome {
    let (allowed, skipped) = snapshots::decidable(decision, candidates);
    Outcome { done: snapshot_ids(allowed.iter().map(|it| it.change)), skipped, mark: None }
}

/// A directory is named once, however many of its files are among the changes.
fn snapshot_ids<'a>(changes: impl Iterator<Item = &'a Change>) -> Vec<String> {
    let mut directories = HashSet::new();
    let firsts = changes.filter(|it| it.part_of.is_none() || directories.insert(it.snapshot_id()));
    firsts.map(|it| it.snapshot_id().to_owned()).collect()
}
