//! The end of a run's report: the verdict, the biggest changes, and what to type next.

use std::fmt::Write;

use tintype::internal::store::Store;
use tintype::internal::text::{count, shell_word};
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::report::style::Ink;
use tintype_suite::runner::report::{self, Closing, Format, Summary};
use tintype_suite::runner::result::{Cause, Message, Status};
use tintype_suite::runner::selection::Ignored;

use super::plan::Plan;
use super::request::{Request, Unreferenced};
use crate::diff::excerpt::Extent;
use crate::discovery::candidates::Inventory;
use crate::discovery::workspace::Workspace;
use crate::problem::Problem;
use crate::review::groups::Analysis;
use crate::review::present::{self, Presenter};
use crate::tty::Console;

const GROUPS_SHOWN: usize = 3;
const FAILURES_BY_NAME: usize = 3;

pub struct Closer<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub plan: &'a Plan<'a>,
    /// Where this run's candidates are.
    pub store: &'a Store,
    pub console: Console,
}

impl Closer<'_> {
    pub fn close(&self, summary: &Summary, unreferenced: &[String]) -> Closing {
        let mut closing = summary.closing();
        if !unreferenced.is_empty() && self.request.unreferenced != Unreferenced::Collect {
            closing.unreferenced = unreferenced.to_vec();
            let words = self
                .request
                .cargo
                .words(&self.request.scope)
                .into_iter()
                .map(|word| format!(" {}", shell_word(&word)));
            closing.commands.push((
                "Prune",
                format!("{} snapshots prune{}", self.request.invocation, words.collect::<String>()),
            ));
            if self.request.unreferenced == Unreferenced::Reject && closing.exit == Exit::Done {
                closing.exit = Exit::Failed;
            }
        }
        if closing.exit == Exit::Done && self.nothing_ran(summary).is_some() {
            closing.exit = Exit::NoMatch;
        }
        if closing.candidates > 0 && self.request.format() == Format::Pretty {
            closing.diffs =
                self.draw_mismatches(summary).unwrap_or_else(|error| format!("{error:#}\n"));
        }
        if self.plan.suites.left_out > 0 && !self.request.only_failed {
            let left_out = self.plan.suites.left_out;
            let them = if left_out == 1 { "it" } else { "them" };
            closing.notes.push(format!(
                "{} left out; --all-targets includes {them}.",
                count(left_out, "other test target")
            ));
        }
        if !self.request.keeps_candidates && std::mem::take(&mut closing.candidates) > 0 {
            closing.notes.push(
                "No candidates were written; run without --check to review the changes.".to_owned(),
            );
        } else if closing.candidates > 0 {
            closing
                .commands
                .push(("Review", format!("{} snapshots review", self.request.invocation)));
        }
        if summary.suites.failed > 0 {
            closing.commands.push(("Rerun", self.rerun_command(summary)));
        }
        closing
    }

    /// A run that a typo has emptied, or that had nothing to run, must not look green.
    pub fn nothing_ran(&self, summary: &Summary) -> Option<Problem> {
        let selection = &self.request.args.selection;
        if self.request.only_failed || self.request.unreferenced == Unreferenced::Collect {
            return None;
        }
        // Another partition may hold the doctests that a term names.
        let has_unseen = selection.partition.is_some()
            && self.plan.suites.selected.iter().any(|suite| suite.name == "@doc");
        if let Some((cause, hint)) = selection.unmatched().filter(|_| !has_unseen) {
            return Some(Problem::no_match(cause, hint));
        }
        let hint = match summary.cases.skipped {
            0 => "the selected suites were skipped, or have no cases",
            _ => "every selected case is ignored; `-- --include-ignored` runs them",
        };
        (summary.ran_nothing() && selection.partition.is_none())
            .then(|| Problem::no_match("no test ran", Some(hint.to_owned())))
    }

    fn draw_mismatches(&self, summary: &Summary) -> anyhow::Result<String> {
        let ids = summary.mismatches().map(|(_, _, mismatch)| mismatch.id.clone());
        let candidates = Inventory::of(self.store, ids)?.read();
        let analysis = Analysis::of(&candidates);
        let groups = analysis.groups();
        let presenter = Presenter {
            names_candidate: self.request.keeps_candidates,
            ..Presenter::new(self.workspace, self.console)
        };
        let (style, is_verbose) = (self.console.style, self.console.is_verbose);
        let shown = if is_verbose { groups.len() } else { GROUPS_SHOWN.min(groups.len()) };

        let mut text = String::new();
        for group in &groups[..shown] {
            let candidate = &candidates[group.representative];
            let Some((suite, case, mismatch)) =
                summary.mismatches().find(|it| it.2.id == candidate.id)
            else {
                continue;
            };
            let mut case = case.clone();
            // Any other failure has been printed with its output already.
            if case.status != Status::Failed(Cause::Snapshot) {
                case.output.clear();
            }
            case.messages = vec![Message {
                text: mismatch.headline().to_owned(),
                location: Some(mismatch.location.clone()),
            }];
            report::push_case(&mut text, suite, &case, style, is_verbose);
            text += &presenter.paths(candidate);
            text += &presenter
                .diff(candidate, if is_verbose { Extent::Capped } else { Extent::Glance });
            if group.members.len() > 1 {
                let extent = present::extent_of(&analysis, group);
                let _ = writeln!(
                    text,
                    "  {}",
                    style.paint(Ink::Strong, format_args!("This stands for {extent}."))
                );
            }
            text.push('\n');
        }
        if shown < groups.len() {
            let rest: usize = groups[shown..].iter().map(|group| group.members.len()).sum();
            let _ = writeln!(
                text,
                "And {} in {}.\n",
                count(rest, "more snapshot"),
                count(groups.len() - shown, "group")
            );
        }
        Ok(text)
    }

    /// A few failures are named, so that the command also works on another machine.
    fn rerun_command(&self, summary: &Summary) -> String {
        let Request { cargo, scope, args, .. } = self.request;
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
        words.extend(cargo.words(scope));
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
