//! The course of a review: show a group, ask, hand the decision on, and go to the next.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use anyhow::Result;
use tintype_core::text::count;
use tintype_runner::interrupt;
use tintype_runner::report::style::Ink;

use super::outcome::{Mark, Outcome};
use super::prompt::{Answer, Prompt, Reviewer};
use crate::diff::edits::{ByEdit, Edit, EditSet};
use crate::diff::excerpt::Extent;
use crate::diff::group::Group;
use crate::report::groups::Analysis;
use crate::report::text::Presenter;
use crate::snapshots::Change;
use crate::snapshots::step::Decision;

/// What an answer does.
pub trait Decider {
    /// `changes` are indices among those under review.
    fn decide(&mut self, decision: Decision, changes: &[usize]) -> Result<Outcome>;
    /// Takes back every decision from the one that gave this mark.
    fn take_back(&mut self, mark: Mark) -> Result<()>;
}

/// What came of a review. It displays as the review's last line.
pub struct Tally {
    /// The indices of the approved changes.
    pub approved: Vec<usize>,
    rejected: usize,
    ignored: usize,
    unasked: usize,
    /// How many could not be applied.
    pub failed: usize,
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
    reviewer: &'a mut dyn Reviewer,
    decider: &'a mut dyn Decider,
    analysis: Analysis<'a>,
    presenter: Presenter<'a>,
    /// The groups that have not been asked about yet, in order.
    groups: VecDeque<Group>,
    /// The changes to ask about one by one, after a split or under `--no-group`. They come before the groups.
    singles: VecDeque<usize>,
    approved_edits: EditSet,
    edit_counts: HashMap<Edit, usize, ByEdit>,
    approved: Vec<usize>,
    totals: Totals,
    history: Vec<Answered>,
}

pub fn review(
    changes: &[Change],
    is_grouped: bool,
    presenter: Presenter<'_>,
    reviewer: &mut dyn Reviewer,
    decider: &mut dyn Decider,
) -> Result<Tally> {
    let (mut applicable, mut totals) = (Vec::new(), Totals::default());
    for (index, change) in changes.iter().enumerate() {
        match change.obstacle() {
            Some(obstacle) => {
                reviewer.error(&format!("{}: {obstacle}", change.id));
                totals.failed += 1;
            }
            None => applicable.push(index),
        }
    }
    let analysis = Analysis::of(changes);
    let (grouped, singles) =
        if is_grouped { (applicable, Vec::new()) } else { (Vec::new(), applicable) };
    let mut session = Session {
        reviewer,
        decider,
        groups: analysis.groups_among(&grouped, &EditSet::default()).into(),
        singles: singles.into(),
        approved_edits: EditSet::default(),
        edit_counts: analysis.edit_counts(),
        analysis,
        presenter,
        approved: Vec::new(),
        totals,
        history: Vec::new(),
    };
    while session.ask_next()? && !interrupt::is_requested() {}
    let Totals { rejected, ignored, failed, .. } = session.totals;
    let unasked =
        session.singles.len() + session.groups.iter().map(|it| it.members.len()).sum::<usize>();
    Ok(Tally { approved: session.approved, rejected, ignored, unasked, failed })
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
        let change = &self.analysis.changes[group.representative];
        let prompt = Prompt {
            number: self.totals.prompts + 1,
            total: self.totals.prompts + prompts_left,
            snapshots: group.members.len(),
        };
        self.show(&group)?;
        loop {
            match prompt.ask(self.reviewer, self.presenter.canvas.style)? {
                Answer::Approve => self.decide(Some(Decision::Approve), &group)?,
                Answer::Reject => self.decide(Some(Decision::Reject), &group)?,
                Answer::Ignore => self.decide(None, &group)?,
                Answer::Quit => return Ok(false),
                Answer::Undo => match self.undo() {
                    Ok(()) => {}
                    Err(error) => {
                        self.reviewer.error(&format!("cannot undo: {error:#}"));
                        continue;
                    }
                },
                Answer::Split if group.members.len() > 1 => self.split(&group),
                Answer::Split => {
                    self.reviewer.print("This is one snapshot already.\n")?;
                    continue;
                }
                Answer::View => self.presenter.canvas.is_side_by_side ^= true,
                Answer::Full => {
                    let diff =
                        self.presenter.heading(change) + &self.presenter.diff(change, Extent::Full);
                    self.reviewer
                        .page(&diff)
                        .unwrap_or_else(|error| self.reviewer.error(&format!("{error:#}")));
                    continue;
                }
                Answer::Difftool => {
                    self.reviewer
                        .open_difftool(change)
                        .unwrap_or_else(|error| self.reviewer.error(&format!("{error:#}")));
                    continue;
                }
            }
            return Ok(true);
        }
    }

    fn show(&mut self, group: &Group) -> Result<()> {
        self.presenter.canvas.columns = self.reviewer.columns();
        let change = &self.analysis.changes[group.representative];
        let title = format!("── {} snapshot ", change.status.label());
        let rule = "─".repeat(
            self.presenter.canvas.columns.unwrap_or(80).saturating_sub(title.chars().count() + 1),
        );
        // Someone who goes file by file wants to see each edit in its place.
        let extent = if self.singles.is_empty() {
            Extent::Distinct(&self.approved_edits)
        } else {
            Extent::Capped
        };
        self.reviewer.print(&format!(
            "\n{}\n{}\n{}{}\n",
            self.presenter.canvas.style.paint(Ink::Strong, title + &rule),
            self.presenter.heading(change),
            self.presenter.diff(change, extent),
            self.presenter.members(&self.analysis, group),
        ))
    }

    fn decide(&mut self, decision: Option<Decision>, group: &Group) -> Result<()> {
        let outcome = decision
            .map(|it| self.decider.decide(it, &group.members))
            .transpose()?
            .unwrap_or_default();
        outcome.complaints().for_each(|complaint| self.reviewer.error(&complaint));
        let mut answered = Answered { mark: outcome.mark, ..self.take_current(group) };
        self.totals.prompts += 1;
        self.totals.failed += outcome.skipped.len();
        match decision {
            Some(Decision::Approve) => {
                let done: HashSet<&str> = outcome.done.iter().map(String::as_str).collect();
                self.approved.extend(
                    group
                        .members
                        .iter()
                        .filter(|&&it| done.contains(&*self.analysis.changes[it].id)),
                );
                // An answer about one member of a split group says nothing about its edits elsewhere.
                if !answered.was_single {
                    let shown = self.analysis.shown_edits(group).iter().copied();
                    answered
                        .newly_approved_edits
                        .extend(shown.filter(|&edit| self.approved_edits.insert(edit)));
                }
            }
            Some(Decision::Reject) => self.totals.rejected += outcome.done.len(),
            None => self.totals.ignored += group.members.len(),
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
            self.decider.take_back(mark)?;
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
        self.reviewer.print("Took back the last answer.\n")
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { approved, rejected, ignored, unasked, failed } = self;
        write!(
            formatter,
            "{} approved, {rejected} rejected, {ignored} ignored",
            count(approved.len(), "snapshot")
        )?;
        let mut others =
            [(unasked, "not reviewed"), (failed, "not applied")].into_iter().filter(|it| *it.0 > 0);
        others.try_for_each(|(number, what)| write!(formatter, ", {number} {what}"))
    }
}

#[cfg(test)]
mod tests;
