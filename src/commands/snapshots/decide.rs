//! `tintype snapshots approve` and `reject`.

use anyhow::Result;
use tintype::internal::text::{count, one_line};
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::nearest;

use super::{App, Queries};
use crate::discovery::candidates::Candidate;
use crate::problem::Problem;
use crate::review;
use crate::review::apply::{Applier, Outcome, Verdict};
use crate::review::groups::Analysis;
use crate::run::lock::{IfLocked, WorkspaceLock};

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
    review::check_may_approve(args.on_ci || args.choice.dry_run)?;
    decide(app, &args.choice, Verdict::Approve)
}

pub fn reject(app: &App, args: RejectArgs) -> Result<Exit> {
    decide(app, &args.choice, Verdict::Reject)
}

fn decide(app: &App, choice: &Choice, verdict: Verdict) -> Result<Exit> {
    let workspace = app.nearest_workspace()?;
    // A run under way may yet withdraw or replace a candidate, so wait for it before looking.
    let may_be_running = !choice.dry_run && workspace.state_dir().exists();
    let lock = may_be_running
        .then(|| WorkspaceLock::take(&workspace, IfLocked::Wait, app.console))
        .transpose()?;
    let candidates = choice.queries.find(app, &workspace)?;
    let mut chosen: Vec<&Candidate> = if choice.groups.is_empty() {
        candidates.iter().collect()
    } else {
        in_groups(&candidates, &choice.groups)?
    };
    let is_named =
        |it: &Candidate| choice.queries.queries.iter().any(|query| query.is_whole_id(&it.id));
    let doubtful = chosen
        .extract_if(.., |it| verdict == Verdict::Approve && it.may_be_outdated && !is_named(it));
    let doubtful = Vec::from_iter(doubtful.map(|candidate| candidate.skipped(MAY_BE_OUTDATED)));
    let mut outcome = match choice.dry_run {
        true => foresee(&chosen, verdict),
        false => Applier::new(&workspace, lock.as_ref(), app.console).decide(verdict, &chosen)?,
    };

    outcome.skipped.extend(doubtful);
    let (verb, past) =
        if verdict == Verdict::Approve { ("approve", "Approved") } else { ("reject", "Rejected") };
    let named = match () {
        () if app.console.is_quiet => 0,
        () if app.console.is_verbose || choice.dry_run || outcome.done.len() <= NAMED => usize::MAX,
        () => 0,
    };
    let mut text: String =
        outcome.done.iter().take(named).map(|id| format!("  {}\n", one_line(id))).collect();
    let total = count(outcome.done.len(), "snapshot");
    text += &match () {
        () if candidates.is_empty() => format!("Nothing to {verb}.\n"),
        () if choice.dry_run => format!("Would {verb} {total}.\n"),
        () if outcome.mark.is_none() => format!("{past} {total}.\n"),
        () => format!("{past} {total}. To take that back: {} snapshots undo\n", app.invocation),
    };
    let exit = outcome.report_skipped(app.console);
    app.console.conclude(&text).map(|()| exit)
}

fn in_groups<'a>(
    candidates: &'a [Candidate],
    ids: &[String],
) -> Result<Vec<&'a Candidate>, Problem> {
    let analysis = Analysis::of(candidates);
    let groups: Vec<_> =
        analysis.groups().into_iter().map(|group| (analysis.group_id(&group), group)).collect();
    if let Some(unknown) = ids.iter().find(|id| !groups.iter().any(|group| group.0 == **id)) {
        let hint = nearest::hint(unknown, groups.iter().map(|group| group.0.as_str()));
        return Err(Problem::no_match(format!("no group has the id `{unknown}`"), hint));
    }
    let members =
        groups.iter().filter(|group| ids.contains(&group.0)).flat_map(|group| &group.1.members);
    Ok(members.map(|&member| &candidates[member]).collect())
}

fn foresee(candidates: &[&Candidate], verdict: Verdict) -> Outcome {
    let mut outcome = Outcome::default();
    for candidate in candidates {
        match candidate.status.obstacle().filter(|_| verdict == Verdict::Approve) {
            Some(reason) => outcome.skipped.push(candidate.skipped(reason)),
            None => outcome.done.push(candidate.id.clone()),
        }
    }
    outcome
}
