//! The review: show a group, ask, apply, and go on to the next.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use tintype::internal::text::count;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt;
use tintype_suite::runner::report::style::Ink;

use super::apply::{Applier, Mark, Verdict};
use super::groups::Analysis;
use super::orphans;
use super::present::Presenter;
use crate::diff::edits::EditSet;
use crate::diff::excerpt::Extent;
use crate::diff::group::Group;
use crate::diff::text::Canvas;
use crate::discovery::candidates::Candidate;
use crate::discovery::workspace::Workspace;
use crate::tty::prompt::{Answer, Prompt};
use crate::tty::{Console, external};

pub struct Reviewed {
    pub approved: HashSet<String>,
    pub exit: Exit,
}

/// Everything that `u` must put back.
#[derive(Clone, Default)]
struct Progress {
    /// Not yet asked about.
    remaining: Vec<usize>,
    /// To be asked about one by one, before the rest.
    singles: VecDeque<usize>,
    approved_edits: EditSet,
    approved: Vec<usize>,
    rejected: usize,
    ignored: usize,
    failed: usize,
    prompts: usize,
}

struct Session<'a> {
    workspace: &'a Workspace,
    console: Console,
    analysis: Analysis<'a>,
    presenter: Presenter<'a>,
    applier: Applier<'a>,
    progress: Progress,
    /// For each answer so far, the progress before it and its place in the journal.
    history: Vec<(Progress, Option<Mark>)>,
}

pub fn review(
    workspace: &Workspace,
    mut candidates: Vec<Candidate>,
    is_grouped: bool,
    console: Console,
) -> Result<Reviewed> {
    orphans::find_moves(workspace, &mut candidates);
    let mut progress = Progress::default();
    for (index, candidate) in candidates.iter().enumerate() {
        match candidate.status.obstacle() {
            Some(obstacle) => {
                console.error(&format!("{}: {obstacle}", candidate.id));
                progress.failed += 1;
            }
            None if is_grouped => progress.remaining.push(index),
            None => progress.singles.push_back(index),
        }
    }
    let mut session = Session {
        workspace,
        console,
        analysis: Analysis::of(&candidates),
        presenter: Presenter::new(workspace, console),
        applier: Applier::new(workspace, None, console),
        progress,
        history: Vec::new(),
    };
    while session.ask_next()? && !interrupt::is_requested() {}
    session.finish()
}

impl Session<'_> {
    /// Returns whether to go on.
    fn ask_next(&mut self) -> Result<bool> {
        let groups =
            self.analysis.groups_among(&self.progress.remaining, &self.progress.approved_edits);
        let prompts_left = self.progress.singles.len() + groups.len();
        let single = self
            .progress
            .singles
            .front()
            .map(|&index| Group { representative: index, members: vec![index] });
        let Some(group) = single.or_else(|| groups.into_iter().next()) else { return Ok(false) };
        let candidate = &self.analysis.candidates[group.representative];
        let prompt = Prompt {
            console: self.console,
            is_single_key: self.workspace.settings.review.single_key,
            counter: format!(
                "{}/{}",
                self.progress.prompts + 1,
                self.progress.prompts + prompts_left
            ),
            snapshots: group.members.len(),
        };
        self.show(&group)?;
        loop {
            match prompt.ask()? {
                Answer::Approve => self.decide(Some(Verdict::Approve), &group)?,
                Answer::Reject => self.decide(Some(Verdict::Reject), &group)?,
                Answer::Ignore => self.decide(None, &group)?,
                Answer::Quit => return Ok(false),
                Answer::Undo => match self.undo() {
                    Ok(()) => {}
                    Err(error) => {
                        self.console.error(&format!("cannot undo: {error:#}"));
                        continue;
                    }
                },
                Answer::Split if group.members.len() > 1 => self.split(&group),
                Answer::Split => {
                    self.console.print("This is one snapshot already.\n")?;
                    continue;
                }
                Answer::View => self.presenter.canvas.is_side_by_side ^= true,
                Answer::Full => {
                    let diff = self.presenter.heading(candidate)
                        + &self.presenter.diff(candidate, Extent::Full);
                    external::page(&diff, self.console)
                        .unwrap_or_else(|error| self.console.error(&format!("{error:#}")));
                    continue;
                }
                Answer::Difftool => {
                    let tool = self.workspace.settings.review.difftool.as_ref();
                    let opened = external::compare(
                        tool,
                        &candidate.path,
                        candidate.old_bytes(),
                        &candidate.new,
                    );
                    opened.unwrap_or_else(|error| self.console.error(&format!("{error:#}")));
                    continue;
                }
            }
            return Ok(true);
        }
    }

    fn show(&mut self, group: &Group) -> Result<()> {
        self.presenter.canvas = Canvas { columns: self.console.columns(), ..self.presenter.canvas };
        let candidate = &self.analysis.candidates[group.representative];
        let title = format!("── {} snapshot ", candidate.status.label());
        let rule = "─".repeat(
            self.presenter.canvas.columns.unwrap_or(80).saturating_sub(title.chars().count() + 1),
        );
        // Someone who goes file by file wants to see each edit in its place.
        let extent = if self.progress.singles.is_empty() {
            Extent::Distinct(&self.progress.approved_edits)
        } else {
            Extent::Capped
        };
        self.console.print(&format!(
            "\n{}\n{}\n{}{}\n",
            self.console.style.paint(Ink::Strong, title + &rule),
            self.presenter.heading(candidate),
            self.presenter.diff(candidate, extent),
            self.presenter.members(&self.analysis, group),
        ))
    }

    fn decide(&mut self, verdict: Option<Verdict>, group: &Group) -> Result<()> {
        let members: Vec<&Candidate> =
            group.members.iter().map(|&member| &self.analysis.candidates[member]).collect();
        let outcome = verdict
            .map(|verdict| self.applier.decide(verdict, &members))
            .transpose()?
            .unwrap_or_default();
        outcome.report_skipped(self.console);
        self.history.push((self.progress.clone(), outcome.mark));

        let progress = &mut self.progress;
        let was_single = progress.singles.pop_front().is_some();
        progress.remaining.retain(|index| group.members.binary_search(index).is_err());
        progress.prompts += 1;
        progress.failed += outcome.skipped.len();
        match verdict {
            Some(Verdict::Approve) => {
                let done: HashSet<&String> = outcome.done.iter().collect();
                progress.approved.extend(
                    group
                        .members
                        .iter()
                        .filter(|&&member| done.contains(&self.analysis.candidates[member].id)),
                );
                // Whoever splits a group has said that its edits are not right everywhere.
                if !was_single {
                    progress.approved_edits.extend(self.analysis.shown_edits(group));
                }
            }
            Some(Verdict::Reject) => progress.rejected += outcome.done.len(),
            None => progress.ignored += members.len(),
        }
        Ok(())
    }

    fn split(&mut self, group: &Group) {
        self.history.push((self.progress.clone(), None));
        self.progress.remaining.retain(|index| group.members.binary_search(index).is_err());
        self.progress.singles.extend(&group.members);
    }

    fn undo(&mut self) -> Result<()> {
        let Some((progress, mark)) = self.history.last() else {
            anyhow::bail!("there is no earlier answer in this review")
        };
        if let Some(mark) = mark {
            self.applier.take_back(*mark)?;
        }
        self.progress = progress.clone();
        self.history.pop();
        self.console.print("Took back the last answer.\n")
    }

    fn finish(self) -> Result<Reviewed> {
        let Progress { remaining, singles, approved, rejected, ignored, failed, .. } =
            &self.progress;
        let mut line = format!(
            "\n{} approved, {rejected} rejected, {ignored} ignored",
            count(approved.len(), "snapshot")
        );
        for (number, what) in
            [(remaining.len() + singles.len(), "not reviewed"), (*failed, "not applied")]
        {
            if number > 0 {
                line += &format!(", {number} {what}");
            }
        }
        self.console.print(&(line + ".\n"))?;
        let exit = match failed {
            _ if interrupt::is_requested() => Exit::Interrupted,
            0 => Exit::Done,
            _ => Exit::Failed,
        };
        Ok(Reviewed {
            approved: approved
                .iter()
                .map(|&index| self.analysis.candidates[index].id.clone())
                .collect(),
            exit,
        })
    }
}
