//! The course of a review: the rules first, and then what they leave. A snapshot is approved once all of its changes
//! are accepted.

mod directories;
mod ledger;
mod question;

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use tintype_runner::interrupt;

pub use self::ledger::Tally;
use self::ledger::{Fate, Ledger};
use self::question::{DiffQuestion, Question, Subjects};
use super::outcome::{Mark, Outcome};
use super::prompt::{Answer, Prompt, Reviewer, Verb};
use crate::diff::excerpt::Extent;
use crate::report::analysis::Analysis;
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

struct Session<'a> {
    reviewer: &'a mut dyn Reviewer,
    decider: &'a mut dyn Decider,
    subjects: Subjects<'a>,
    /// In order. One whose snapshots have all been decided is passed over.
    questions: VecDeque<Question>,
    ledger: Ledger,
    counter: Counter,
    history: Vec<Answered>,
}

#[derive(Clone, Copy, Default)]
struct Counter {
    asked: usize,
    /// The prompts that the questions will take, as far as is known.
    ahead: usize,
}

/// What `u` needs to take one answer back.
struct Answered {
    /// The questions that it took off the queue, and how many it put in their place.
    taken: Vec<Question>,
    added: usize,
    ledger_position: usize,
    counter: Counter,
    mark: Option<Mark>,
    rejected_rules: Vec<usize>,
}

/// What an answer came to.
#[derive(Default)]
struct Effect {
    /// To be asked next.
    follow_ups: Vec<Question>,
    mark: Option<Mark>,
}

pub fn review(
    changes: &[Change],
    is_grouped: bool,
    presenter: Presenter<'_>,
    reviewer: &mut dyn Reviewer,
    decider: &mut dyn Decider,
) -> Result<Tally> {
    let analysis =
        if is_grouped { Analysis::of(changes) } else { Analysis::without_rules(changes) };
    let fate = |(index, change): (usize, &Change)| match change.obstacle() {
        Some(obstacle) => {
            reviewer.error(&format!("{}: {obstacle}", change.id));
            Fate::Failed
        }
        None => Fate::Waiting(
            analysis.rules_of(index).len() + usize::from(!analysis.is_explained(index)),
        ),
    };
    let ledger = Ledger::new(changes.iter().enumerate().map(fate).collect());
    let remainders = if is_grouped {
        analysis.remainders()
    } else {
        analysis.applicable().map(|it| vec![it]).collect()
    };
    let rules = analysis.rules().to_vec();
    let mut subjects = Subjects { analysis, rules: Vec::new(), presenter };
    let mut questions = VecDeque::from(subjects.screens(rules, reviewer.size()));
    questions.extend(subjects.diffs(remainders, false));
    let counter = Counter { asked: 0, ahead: questions.iter().map(Question::prompts).sum() };
    let mut session =
        Session { reviewer, decider, subjects, questions, ledger, counter, history: Vec::new() };
    while session.ask_next()? && !interrupt::is_requested() {}
    let starts_snapshot =
        |&index: &usize| index == 0 || !changes[index].is_decided_with(&changes[index - 1]);
    let mut tally =
        session.ledger.tally(&Vec::from_iter((0..changes.len()).filter(starts_snapshot)));
    for rule in session
        .history
        .iter()
        .flat_map(|it| &it.rejected_rules)
        .map(|&it| &session.subjects.rules[it])
    {
        let rejected =
            rule.snapshots.iter().copied().filter(|&it| session.ledger.fate(it) == Fate::Rejected);
        tally.rejected_rules.push((rule.description.title(), rejected.collect()));
    }
    Ok(tally)
}

impl Session<'_> {
    /// Returns whether to go on.
    fn ask_next(&mut self) -> Result<bool> {
        let next =
            self.questions.iter().enumerate().find_map(|(at, it)| Some((at, self.still_open(it)?)));
        let Some((position, question)) = next else { return Ok(false) };
        self.subjects.presenter.canvas.columns = self.reviewer.size().map(|size| size.0);
        self.reviewer.print(&self.subjects.draw(&question))?;
        let rules = match &question {
            Question::Rules(rules) => &rules[..],
            Question::Opened(rule) => std::slice::from_ref(rule),
            Question::Diff(_) => &[],
        };
        let (number, total) =
            (self.counter.asked + 1, self.counter.asked + self.counter.ahead.max(1));
        let prompt = Prompt { number, total, choices: self.choices(&question), rules };
        loop {
            let answer = prompt.ask(self.reviewer, self.subjects.presenter.canvas.style)?;
            let aside = match (answer.verb, &question) {
                (Verb::Quit, _) => return Ok(false),
                (Verb::View, _) => {
                    self.subjects.presenter.canvas.is_side_by_side ^= true;
                    return Ok(true);
                }
                (Verb::Undo, _) | (Verb::Back, Question::Opened(_)) => match self.undo() {
                    Ok(()) if answer.verb == Verb::Back => return Ok(true),
                    Ok(()) => {
                        return self.reviewer.print("Took back the last answer.\n").map(|()| true);
                    }
                    Err(error) => Err(error.context("cannot undo")),
                },
                (Verb::Back, _) => self.reviewer.print("No rule is open.\n"),
                (Verb::Open, Question::Opened(_)) => {
                    self.reviewer.print("It is open; f shows every place.\n")
                }
                (Verb::Split, Question::Diff(diff)) if diff.members.len() == 1 => {
                    self.reviewer.print("This is one snapshot already.\n")
                }
                (Verb::Full, Question::Diff(_)) => {
                    let (presenter, change) =
                        (self.subjects.presenter, self.first_change(&question, &answer));
                    self.reviewer
                        .page(&(presenter.heading(change) + &presenter.diff(change, Extent::Full)))
                }
                (Verb::Full, _) => {
                    let places = answer
                        .rules
                        .iter()
                        .map(|&rule| self.subjects.draw_places(rule, usize::MAX));
                    self.reviewer.page(&Vec::from_iter(places).join("\n"))
                }
                (Verb::Difftool, _) => {
                    self.reviewer.open_difftool(self.first_change(&question, &answer))
                }
                _ => return self.carry_out(position, &question, &answer).map(|()| true),
            };
            aside.unwrap_or_else(|error| self.reviewer.error(&format!("{error:#}")));
        }
    }

    /// The question, without what earlier answers have settled.
    fn still_open(&self, question: &Question) -> Option<Question> {
        let is_open = |rule: &usize| {
            self.subjects.rules[*rule].snapshots.iter().any(|&it| self.ledger.is_waiting(it))
        };
        match question {
            Question::Rules(rules) => Some(Vec::from_iter(rules.iter().copied().filter(is_open)))
                .filter(|it| !it.is_empty())
                .map(Question::Rules),
            Question::Opened(_) => Some(question.clone()),
            Question::Diff(diff) => match self.waiting(&diff.members) {
                members if members.is_empty() => None,
                // The parts were counted for a snapshot that is no longer asked about.
                members if members[0] != diff.members[0] => {
                    self.subjects.diffs(vec![members], diff.is_whole).pop()
                }
                members => Some(Question::Diff(DiffQuestion { members, ..*diff })),
            },
        }
    }

    fn waiting(&self, snapshots: &[usize]) -> Vec<usize> {
        snapshots.iter().copied().filter(|&it| self.ledger.is_waiting(it)).collect()
    }

    fn choices(&self, question: &Question) -> String {
        let for_all =
            |count: usize| format!("[a]pprove all {count}, [r]eject all, [i]gnore, [s]plit");
        match question {
            Question::Opened(_) => "[a]pprove, [r]eject, [i]gnore, [s]plit, [b]ack".to_owned(),
            Question::Rules(rules) if rules.len() > 1 => {
                format!("[a]pprove, [r]eject, [i]gnore all or by number (r {})", rules[1] + 1)
            }
            Question::Rules(rules) => {
                match self.waiting(&self.subjects.rules[rules[0]].snapshots) {
                    waiting
                        if waiting.iter().all(|&it| self.ledger.fate(it) == Fate::Waiting(1)) =>
                    {
                        for_all(waiting.len())
                    }
                    _ => "[a]pprove the rule, [r]eject, [i]gnore, [s]plit".to_owned(),
                }
            }
            Question::Diff(diff) if diff.part + 1 < diff.parts => {
                "[a]pprove this part, [r]eject all, [i]gnore".to_owned()
            }
            Question::Diff(DiffQuestion { members, .. })
                if let [only] = members[..]
                    && self.subjects.analysis.changes[only]
                        .part_of
                        .is_some_and(|it| it.changed_files > 1) =>
            {
                "[a]pprove this file, [r]eject the directory, [i]gnore it".to_owned()
            }
            Question::Diff(diff) if diff.members.len() > 1 => for_all(diff.members.len()),
            Question::Diff(_) => "[a]pprove, [r]eject, [i]gnore".to_owned(),
        }
    }

    /// Acts on an answer to the question at this position in the queue.
    fn carry_out(&mut self, position: usize, question: &Question, answer: &Answer) -> Result<()> {
        let (ledger_position, counter) = (self.ledger.position(), self.counter);
        let mut effect = match question {
            Question::Diff(diff) => self.answer_diff(diff, answer.verb)?,
            _ => self.answer_rules(answer)?,
        };
        if let Question::Rules(rules) = question {
            let rest =
                Vec::from_iter(rules.iter().copied().filter(|it| !answer.rules.contains(it)));
            effect.follow_ups.extend((!rest.is_empty()).then_some(Question::Rules(rest)));
        }
        let (taken, added) =
            (Vec::from_iter(self.questions.drain(..=position)), effect.follow_ups.len());
        self.counter.asked += usize::from(!matches!(answer.verb, Verb::Open | Verb::Split));
        self.counter.ahead = self.counter.ahead.saturating_sub(question.prompts());
        for follow_up in effect.follow_ups.into_iter().rev() {
            self.counter.ahead += follow_up.prompts();
            self.questions.push_front(follow_up);
        }
        let concerns_other_questions =
            !answer.rules.is_empty() || self.first_change(question, answer).part_of.is_some();
        if concerns_other_questions && matches!(answer.verb, Verb::Reject | Verb::Ignore) {
            self.counter.ahead = self
                .questions
                .iter()
                .filter_map(|it| self.still_open(it))
                .map(|it| it.prompts())
                .sum();
        }
        let rejected_rules =
            if answer.verb == Verb::Reject { answer.rules.clone() } else { Vec::new() };
        self.history.push(Answered {
            taken,
            added,
            ledger_position,
            counter,
            mark: effect.mark,
            rejected_rules,
        });
        Ok(())
    }

    fn answer_rules(&mut self, answer: &Answer) -> Result<Effect> {
        let of_rule = |&rule: &usize| self.subjects.rules[rule].snapshots.iter().copied();
        let mut snapshots = Vec::from_iter(answer.rules.iter().flat_map(of_rule));
        snapshots.sort_unstable();
        match answer.verb {
            Verb::Open => {
                Ok(Effect { follow_ups: vec![Question::Opened(answer.rules[0])], mark: None })
            }
            Verb::Split => Ok(Effect { follow_ups: self.split_rule(answer.rules[0]), mark: None }),
            Verb::Approve => {
                snapshots.retain(|&snapshot| self.ledger.adjust(snapshot, -1));
                self.settle(Verb::Approve, &snapshots)
            }
            verb => {
                snapshots.dedup();
                snapshots
                    .retain(|&it| matches!(self.ledger.fate(it), Fate::Waiting(_) | Fate::Ignored));
                self.settle(verb, &snapshots)
            }
        }
    }

    /// A question for each of the rule's labels or, if it has only one, for each of its snapshots.
    fn split_rule(&mut self, rule: usize) -> Vec<Question> {
        let (edits, whole) =
            (&self.subjects.analysis.explanation.edits, &self.subjects.rules[rule]);
        let parts = whole.rule.split_by_label(edits);
        if parts.len() == 1 {
            let singles = self.waiting(&whole.snapshots).into_iter().map(|it| vec![it]);
            return self.subjects.diffs(singles.collect(), true);
        }
        parts
            .iter()
            .flat_map(|part| part.snapshots(edits))
            .for_each(|it| _ = self.ledger.adjust(it, 1));
        whole.snapshots.iter().for_each(|&it| _ = self.ledger.adjust(it, -1));
        self.subjects.screens(parts, self.reviewer.size())
    }

    fn answer_diff(&mut self, diff: &DiffQuestion, verb: Verb) -> Result<Effect> {
        let follow_ups = match verb {
            Verb::Split => self
                .subjects
                .diffs(diff.members.iter().map(|&it| vec![it]).collect(), diff.is_whole),
            Verb::Approve if diff.part + 1 < diff.parts => {
                vec![Question::Diff(DiffQuestion { part: diff.part + 1, ..diff.clone() })]
            }
            // Remainders come after every rule, and a whole diff needs none.
            _ => return self.settle(verb, &diff.members),
        };
        Ok(Effect { follow_ups, mark: None })
    }

    /// Approves, rejects or ignores the snapshots.
    fn settle(&mut self, verb: Verb, snapshots: &[usize]) -> Result<Effect> {
        let changes = self.subjects.analysis.changes;
        let snapshots = &match verb {
            Verb::Approve => directories::accept(changes, &mut self.ledger, snapshots),
            _ => directories::widened(changes, snapshots),
        };
        let (decision, fate) = match verb {
            _ if snapshots.is_empty() => return Ok(Effect::default()),
            Verb::Approve => (Decision::Approve, Fate::Approved),
            Verb::Reject => (Decision::Reject, Fate::Rejected),
            _ => {
                snapshots.iter().for_each(|&it| self.ledger.set(it, Fate::Ignored));
                return Ok(Effect::default());
            }
        };
        let outcome = self.decider.decide(decision, snapshots)?;
        outcome.complaints().for_each(|complaint| self.reviewer.error(&complaint));
        let done: HashSet<&str> = outcome.done.iter().map(String::as_str).collect();
        for &snapshot in snapshots {
            let is_done = done.contains(changes[snapshot].snapshot_id());
            self.ledger.set(snapshot, if is_done { fate } else { Fate::Failed });
        }
        Ok(Effect { follow_ups: Vec::new(), mark: outcome.mark })
    }

    fn undo(&mut self) -> Result<()> {
        if let Some(mark) = self.history.last().and_then(|answered| answered.mark) {
            self.decider.take_back(mark)?;
        }
        let Some(answered) = self.history.pop() else {
            anyhow::bail!("there is no earlier answer in this review")
        };
        self.ledger.rewind(answered.ledger_position);
        self.counter = answered.counter;
        self.questions.drain(..answered.added);
        answered.taken.into_iter().rev().for_each(|question| self.questions.push_front(question));
        Ok(())
    }
}

impl<'a> Session<'a> {
    fn first_change(&self, question: &Question, answer: &Answer) -> &'a Change {
        let snapshot = match question {
            Question::Diff(diff) => diff.members[0],
            _ => self.subjects.rules[answer.rules[0]].snapshots[0],
        };
        &self.subjects.analysis.changes[snapshot]
    }
}

#[cfg(test)]
mod tests;
