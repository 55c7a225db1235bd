//! The end of a run's report: the verdict, the biggest changes, and what to type next.

use std::collections::BTreeSet;
use std::fmt::Write;

use tintype_core::store::Store;
use tintype_core::text::{count, shell_word};
use tintype_runner::exit::Exit;
use tintype_runner::report::{self, Conclusion, Format, Summary, Unreferenced};
use tintype_runner::result::{Cause, Message, Status};
use tintype_runner::selection::{Ignored, Unmatched};

use super::history::Rerun;
use super::plan::Plan;
use super::request::{IfUnreferenced, Request};
use super::selected::Selected;
use crate::conflicts::Unmerged;
use crate::diff::excerpt::Extent;
use crate::discovery::scope::Members;
use crate::discovery::suites::Suite;
use crate::discovery::workspace::Workspace;
use crate::problem::Problem;
use crate::report::analysis::Analysis;
use crate::report::text::Presenter;
use crate::snapshots::{Change, Inventory};
use crate::tty::Console;

const DIFFS_SHOWN: usize = 3;
const FAILURES_BY_NAME: usize = 3;

pub struct Concluder<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub plan: &'a Plan<'a>,
    /// Where this run's candidates are.
    pub store: &'a Store,
    pub console: Console,
}

impl Concluder<'_> {
    pub fn conclude(&self, summary: &Summary, unreferenced: &Unreferenced) -> Conclusion {
        let mut conclusion = summary.conclusion();
        if !unreferenced.is_empty() && self.request.unreferenced != IfUnreferenced::Collect {
            conclusion.unreferenced = unreferenced.clone();
            let flags = String::from_iter(
                self.request.cargo_flags().iter().map(|it| format!(" {}", shell_word(it))),
            );
            let unused = if unreferenced.orphaned.is_empty() { " --unused" } else { "" };
            conclusion.commands.push((
                "Prune",
                format!("{} snapshots prune{unused}{flags}", self.request.invocation),
            ));
            if self.request.unreferenced == IfUnreferenced::Reject && conclusion.exit == Exit::Done
            {
                conclusion.exit = Exit::Failed;
            }
        }
        if conclusion.exit == Exit::Done && self.nothing_ran(summary).is_some() {
            conclusion.exit = Exit::NoMatch;
        }
        if conclusion.candidates > 0 && self.request.format() == Format::Pretty {
            conclusion.diffs =
                self.draw_mismatches(summary).unwrap_or_else(|error| format!("{error:#}\n"));
        }
        conclusion.notes.extend(self.remarks(summary).into_iter().chain(self.left_out()));
        if self.request.is_check && std::mem::take(&mut conclusion.candidates) > 0 {
            conclusion.notes.push(
                "No candidates were written; run without --check to review the changes.".to_owned(),
            );
        } else if conclusion.candidates > 0 {
            conclusion
                .commands
                .push(("Review", format!("{} snapshots review", self.request.invocation)));
        }
        if summary.suites.failed > 0 {
            conclusion.commands.push(("Rerun", self.rerun_command(summary)));
        }
        conclusion
    }

    fn remarks(&self, summary: &Summary) -> Vec<String> {
        let mut notes = Vec::new();
        if let unchanged @ 1.. = summary.unchanged_suites() {
            notes.push(format!(
                "{} skipped as unchanged; --no-changed runs everything.",
                count(unchanged, "suite")
            ));
        }
        if self.request.unreferenced == IfUnreferenced::Reject
            && self.request.args.selection.partition.is_some()
        {
            notes.push("One shard cannot tell which snapshots are unreferenced; `snapshots import` of all shards can.".to_owned());
        }
        if self.request.rounds.get() > 1
            && summary.unsteady_suites.is_empty()
            && summary.conclusion().exit == Exit::Done
        {
            notes.push(format!(
                "All {} rounds passed; the totals are those of the last.",
                self.request.rounds
            ));
        }
        if let unbuilt @ 1.. = self.plan.selected.without_match.len() {
            notes.push(format!("{} with no matching case left unbuilt.", count(unbuilt, "suite")));
        }
        notes
    }

    fn left_out(&self) -> Vec<String> {
        const NAMED: usize = 5;
        let Selected { suites, rerun: None, .. } = &self.plan.selected else { return Vec::new() };
        let them = |number: usize| if number == 1 { "it" } else { "them" };
        let mut notes = Vec::new();
        if suites.left_out > 0 {
            let targets = count(suites.left_out, "other test target");
            notes.push(format!(
                "{targets} left out; --all-targets includes {}.",
                them(suites.left_out)
            ));
        }
        if let packages @ [_, ..] = &suites.packages_left_out[..] {
            let more = if packages.len() > NAMED { ", ..." } else { "" };
            let (total, names) = (
                count(packages.len(), "package"),
                packages[..packages.len().min(NAMED)].join(", "),
            );
            notes.push(format!(
                "{total} left out ({names}{more}); --workspace includes {}.",
                them(packages.len())
            ));
        }
        notes
    }

    /// Under `--failed`: the error for an earlier failure that did not run again, although no selector left it out.
    fn failure_not_run(&self, rerun: &Rerun, summary: &Summary) -> Option<Problem> {
        let is_narrowed =
            !self.plan.covers_its_packages() || self.request.scope.members != Members::Default;
        let is_missed = |(suite, cases): &(&String, &Option<BTreeSet<String>>)| {
            let result = summary.suite_results.iter().find(|result| result.name == **suite);
            let is_failure =
                |name: &String| cases.as_ref().is_some_and(|cases| cases.contains(name));
            result.map_or(!is_narrowed && self.request.args.selection.partition.is_none(), |it| {
                it.status == Status::Skipped
            }) || summary.skipped.iter().any(|(its, name)| **its == ***suite && is_failure(name))
        };
        let (suite, _) = rerun.iter().find(is_missed)?;
        let hint = "repeat the flags of the run that failed, such as `--workspace`, `--features` or `-- --include-ignored`";
        Some(Problem::no_match(
            format!("what failed in {suite} did not run again"),
            Some(hint.to_owned()),
        ))
    }

    /// The error for a run in which no test ran, as after a typo in a filter. Such a run must not look green.
    pub fn nothing_ran(&self, summary: &Summary) -> Option<Problem> {
        let selection = &self.request.args.selection;
        if let Some(rerun) = &self.plan.selected.rerun {
            return self.failure_not_run(rerun, summary);
        }
        if self.request.unreferenced == IfUnreferenced::Collect {
            return None;
        }
        // Another partition may hold the doctests that a term names.
        let has_unseen =
            selection.partition.is_some() && self.plan.suites().iter().any(Suite::is_doctests);
        let suites = self.plan.suites().iter().chain(&self.plan.selected.without_match);
        let suites = Vec::from_iter(suites.map(|suite| &*suite.id));
        if let Some(Unmatched { term, cause, hint }) =
            selection.unmatched(&suites).filter(|_| !has_unseen)
        {
            let of_suite = self.request.case_names.iter().find(|name| name.text == term);
            return Some(Problem::no_match(
                cause,
                of_suite.and_then(|it| it.hint.clone()).or(hint),
            ));
        }
        let hint = match summary.cases.skipped {
            0 => "the selected suites were skipped, or have no cases",
            _ => "every selected case is ignored; `-- --include-ignored` runs them",
        };
        (summary.ran_nothing() && selection.partition.is_none())
            .then(|| Problem::no_match("no test ran", Some(hint.to_owned())))
    }

    pub fn draw_mismatches(&self, summary: &Summary) -> anyhow::Result<String> {
        let mut candidates = Inventory::of(self.store, summary.mismatches().map(|it| it.2))?.read();
        Unmerged::mark_sides(self.store, candidates.changes_mut());
        let analysis = Analysis::of(candidates.changes());
        let remainders = analysis.remainders();
        let presenter =
            Presenter::new(self.workspace.settings.review.view, Some(self.store), self.console);
        let (style, is_verbose) = (self.console.style, self.console.is_verbose);
        let shown = if is_verbose { remainders.len() } else { DIFFS_SHOWN.min(remainders.len()) };

        let heading = |change: &Change| {
            let (suite, case, mismatch) =
                summary.mismatches().find(|it| *it.2.id == *change.snapshot_id())?;
            let (mut text, mut case) = (String::new(), case.clone());
            // A case that failed for another reason too has already been printed with its output.
            if case.status != Status::Failed(Cause::Snapshot) {
                case.output.clear();
            }
            case.messages.retain(|message| {
                message.location.is_none() && case.status == Status::Failed(Cause::Snapshot)
            });
            let headline = Message {
                text: mismatch.headline().to_owned(),
                location: Some(mismatch.location.clone()),
            };
            case.messages.insert(0, headline);
            report::push_case(&mut text, suite, &case, style, is_verbose);
            Some(text + &presenter.heading_without_case(change))
        };

        let mut text = presenter.main_rules(&analysis, is_verbose);
        let explained =
            Vec::from_iter(analysis.applicable().filter(|&it| analysis.is_explained(it)));
        if let Some(heading) =
            explained.first().and_then(|&first| heading(&analysis.changes[first]))
        {
            text.extend([
                &heading,
                "  The rules above explain it in full.\n",
                &presenter.others(analysis.changes, &explained),
                "\n",
            ]);
        }
        let mut last = None;
        for members in &remainders[..shown] {
            let change = &analysis.changes[members[0]];
            match last.replace(change).is_some_and(|last| change.is_decided_with(last)) {
                true => text += &presenter.heading_without_case(change),
                false => text.extend(heading(change)),
            }
            let extent = if is_verbose { Extent::Capped } else { Extent::Glance };
            text += &presenter.body(&analysis.remainder(members[0]), extent);
            text.extend([&presenter.others(analysis.changes, members), "\n"]);
        }
        // A snapshot about which cases disagree has no diff to approve, but its cases must still be named.
        if text.is_empty() {
            for (suite, case) in summary
                .failures
                .iter()
                .filter(|it| it.1.status == Status::Failed(Cause::Snapshot))
                .take(DIFFS_SHOWN)
            {
                report::push_case(&mut text, suite, case, style, is_verbose);
            }
        }
        if shown < remainders.len() {
            let rest: usize = remainders[shown..].iter().map(Vec::len).sum();
            let diffs = count(remainders.len() - shown, "distinct diff");
            let _ = writeln!(
                text,
                "And {}, with {diffs}.\n",
                count(rest, &format!("more {}", analysis.noun))
            );
        }
        Ok(text)
    }

    /// A few failures are named, so that the command also works on another machine.
    fn rerun_command(&self, summary: &Summary) -> String {
        let args = &self.request.args;
        let mut words = vec!["test".to_owned()];
        let mut suite_args = Vec::new();
        let failures = &summary.failures;
        let is_nameable = summary.suites.failed == 1
            && failures.len() <= FAILURES_BY_NAME
            && failures.iter().all(|(_, case)| !case.name.starts_with(['-', '(']));
        match failures.first() {
            Some((suite, _)) if is_nameable => {
                words.push(suite.to_string());
                suite_args.push("--exact".to_owned());
                suite_args.extend(failures.iter().map(|(_, case)| case.name.clone()));
            }
            _ => words.push("--failed".to_owned()),
        }
        words.extend(self.request.cargo_flags().into_iter().chain(self.request.target_flags()));
        if let Some(timeout) = args.policy.timeout {
            words.push(format!("--timeout={}", timeout.as_secs_f64()));
        }
        if args.selection.ignored != Ignored::Skip {
            suite_args.push("--include-ignored".to_owned());
        }
        if !suite_args.is_empty() {
            words.push("--".to_owned());
        }
        let words: Vec<String> =
            words.iter().chain(&suite_args).map(|word| shell_word(word)).collect();
        format!("{} {}", self.request.invocation, words.join(" "))
    }
}
