//! The review: show a group, ask, apply, and go on to the next.

use std::collections::{HashMap, HashSet, VecDeque};

use anyhow::Result;
use tintype::internal::text::count;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt;
use tintype_suite::runner::report::style::Ink;

use super::apply::{Applier, Mark, Verdict};
use super::groups::Analysis;
use super::orphans;
use super::present::Presenter;
use crate::diff::edits::{ByEdit, Edit, EditSet};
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

#[derive(Clone, Copy, Default)]
struct Totals {
    rejected: usize,
    ignored: usize,
    failed: usize,
    prompts: usize,
}

/// What `u` needs to take one answer back.
struct Answered {
    group: Group,
    was_single: bool,
    was_split: bool,
    totals_before: Totals,
    approved_before: usize,
    newly_approved_edits: Vec<Edit>,
    mark: Option<Mark>,
}

struct Session<'a> {
    workspace: &'a Workspace,
    console: Console,
    analysis: Analysis<'a>,
    presenter: Presenter<'a>,
    applier: Applier<'a>,
    /// Not yet asked about, in order.
    groups: VecDeque<Group>,
    /// To be asked about one by one, before the groups.
    singles: VecDeque<usize>,
    approved_edits: EditSet,
    edit_counts: HashMap<Edit, usize, ByEdit>,
    approved: Vec<usize>,
    totals: Totals,
    history: Vec<Answered>,
}

pub fn review(
    workspace: &Workspace,
    mut candidates: Vec<Candidate>,
    is_grouped: bool,
    console: Console,
) -> Result<Reviewed> {
    orphans::find_moves(workspace, &mut candidates);
    let (mut applicable, mut totals) = (Vec::new(), Totals::default());
    for (index, candidate) in candidates.iter().enumerate() {
        match candidate.status.obstacle() {
            Some(obstacle) => {
                console.error(&format!("{}: {obstacle}", candidate.id));
                totals.failed += 1;
            }
            None => applicable.push(index),
        }
    }
    let analysis = Analysis::of(&candidates);
    let (grouped, singles) =
        if is_grouped { (applicable, Vec::new()) } else { (Vec::new(), applicable) };
    let mut session = Session {
        workspace,
        console,
        groups: analysis.groups_among(&grouped, &EditSet::default()).into(),
        singles: singles.into(),
        approved_edits: EditSet::default(),
        edit_counts: analysis.edit_counts(),
        analysis,
        presenter: Presenter::new(workspace, console),
        applier: Applier::new(workspace, None, console),
        approved: Vec::new(),
        totals,
        history: Vec::new(),
    };
    while session.ask_next()? && !interrupt::is_requested() {}
    session.finish()
}

impl Session<'_> {
    /// Returns whether to go on.
    fn ask_next(&mut self) -> Result<bool> {
        let prompts_left = self.singles.len() + self.groups.len();
        let single = self
            .singles
            .front()
            .map(|&index| Group { representative: index, members: vec![index] });
        let Some(group) = single.or_else(|| self.groups.front().cloned()) else { return Ok(false) };
        let candidate = &self.analysis.candidates[group.representative];
        let prompt = Prompt {
            console: self.console,
            is_single_key: self.workspace.settings.review.single_key,
            counter: format!("{}/{}", self.totals.prompts + 1, self.totals.prompts + prompts_left),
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
        let extent = if self.singles.is_empty() {
            Extent::Distinct(&self.approved_edits)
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
        let mut answered = Answered { mark: outcome.mark, ..self.take_current(group) };
        self.totals.prompts += 1;
        self.totals.failed += outcome.skipped.len();
        match verdict {
            Some(Verdict::Approve) => {
                let done: HashSet<&String> = outcome.done.iter().collect();
                self.approved.extend(
                    group
                        .members
                        .iter()
                        .filter(|&&it| done.contains(&self.analysis.candidates[it].id)),
                );
                // Whoever splits a group has said that its edits are not right everywhere.
                if !answered.was_single {
                    let shown = self.analysis.shown_edits(group).iter().copied();
                    answered
                        .newly_approved_edits
                        .extend(shown.filter(|&edit| self.approved_edits.insert(edit)));
                }
            }
            Some(Verdict::Reject) => self.totals.rejected += outcome.done.len(),
            None => self.totals.ignored += members.len(),
        }
        if self.affects_others(&answered) {
            self.regroup();
        }
        self.history.push(answered);
        Ok(())
    }

    /// Takes the group that was just asked about out of its queue.
    fn take_current(&mut self, group: &Group) -> Answered {
        let was_single = self.singles.pop_front().is_some();
        if !was_single {
            self.groups.pop_front();
        }
        Answered {
            group: group.clone(),
            was_single,
            was_split: false,
            totals_before: self.totals,
            approved_before: self.approved.len(),
            newly_approved_edits: Vec::new(),
            mark: None,
        }
    }

    /// Whether a candidate outside the answered group has an edit that the answer approved.
    fn affects_others(&self, answered: &Answered) -> bool {
        answered.newly_approved_edits.iter().any(|edit| {
            let has_it =
                |member: &&usize| self.analysis.edits_of(**member).binary_search(edit).is_ok();
            answered.group.members.iter().filter(has_it).count() < self.edit_counts[edit]
        })
    }

    fn regroup(&mut self) {
        let mut remaining = Vec::from_iter(self.groups.drain(..).flat_map(|group| group.members));
        remaining.sort_unstable();
        self.groups = self.analysis.groups_among(&remaining, &self.approved_edits).into();
    }

    fn split(&mut self, group: &Group) {
        let answered = Answered { was_split: true, ..self.take_current(group) };
        self.history.push(answered);
        self.singles.extend(&group.members);
    }

    fn undo(&mut self) -> Result<()> {
        if let Some(mark) = self.history.last().and_then(|answered| answered.mark) {
            self.applier.take_back(mark)?;
        }
        let Some(answered) = self.history.pop() else {
            anyhow::bail!("there is no earlier answer in this review")
        };
        self.totals = answered.totals_before;
        self.approved.truncate(answered.approved_before);
        answered.newly_approved_edits.iter().for_each(|edit| _ = self.approved_edits.remove(edit));
        if answered.was_split {
            self.singles.clear();
        }
        if self.affects_others(&answered) {
            self.regroup();
        }
        match answered.was_single {
            true => self.singles.push_front(answered.group.representative),
            false => self.groups.push_front(answered.group),
        }
        self.console.print("Took back the last answer.\n")
    }

    fn finish(self) -> Result<Reviewed> {
        let (approved, Totals { rejected, ignored, failed, .. }) = (&self.approved, &self.totals);
        let unasked =
            self.singles.len() + self.groups.iter().map(|it| it.members.len()).sum::<usize>();
        let mut line = format!(
            "\n{} approved, {rejected} rejected, {ignored} ignored",
            count(approved.len(), "snapshot")
        );
        for (number, what) in [(unasked, "not reviewed"), (*failed, "not applied")] {
            if number > 0 {
                line += &format!(", {number} {what}");
            }
        }
        self.console.conclude(&(line + ".\n"))?;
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
