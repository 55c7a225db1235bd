//! What a review can ask about, and how each question looks.

use rayon::prelude::*;
use tintype_core::text::one_line;

use crate::diff::excerpt::Extent;
use crate::report::analysis::Analysis;
use crate::report::content::{self, Body};
use crate::report::description::Description;
use crate::report::text::Presenter;
use crate::rules::Rule;

/// The screen that rules are packed for when the output is no terminal.
const DEFAULT_SIZE: (usize, usize) = (120, 50);
/// The rows of a screen that its title and its prompt need.
const FRAME_ROWS: usize = 4;
const PLACES_SHOWN: usize = 8;
const RULES_NAMED: usize = 8;

#[derive(Clone)]
pub enum Question {
    /// A screenful of rules, by their indices.
    Rules(Vec<usize>),
    /// One rule with its places.
    Opened(usize),
    Diff(DiffQuestion),
}

#[derive(Clone)]
pub struct DiffQuestion {
    /// The snapshots that the answer is for. They have the same edits, and the first is shown.
    pub members: Vec<usize>,
    /// It shows everything, and not just what the rules leave.
    pub is_whole: bool,
    /// A long diff is asked in parts. This is the index of one, and how many there are.
    pub part: usize,
    pub parts: usize,
}

impl Question {
    /// How many prompts it takes.
    pub fn prompts(&self) -> usize {
        match self {
            Question::Diff(diff) => diff.parts - diff.part,
            Question::Rules(_) | Question::Opened(_) => 1,
        }
    }
}

/// All that the questions are about.
pub struct Subjects<'a> {
    pub analysis: Analysis<'a>,
    /// Those of the analysis, and then those that were split off them.
    pub rules: Vec<StatedRule<'a>>,
    pub presenter: Presenter<'a>,
}

pub struct StatedRule<'a> {
    pub rule: Rule<'a>,
    pub snapshots: Vec<usize>,
    pub description: Description,
}

impl<'a> Subjects<'a> {
    /// Takes these rules in, and packs them into screens of this size.
    pub fn screens(&mut self, rules: Vec<Rule<'a>>, size: Option<(usize, usize)>) -> Vec<Question> {
        let (first, analysis) = (self.rules.len(), &self.analysis);
        self.rules.par_extend(rules.into_par_iter().map(|rule| StatedRule {
            snapshots: rule.snapshots(&analysis.explanation.edits),
            description: Description::of(analysis, &rule),
            rule,
        }));
        let (columns, rows) = size.unwrap_or(DEFAULT_SIZE);
        let mut presenter = self.presenter;
        presenter.canvas.columns = Some(columns);
        let (mut screens, mut used) = (Vec::<Vec<usize>>::new(), 0);
        for index in first..self.rules.len() {
            let height = self.draw_rule(presenter, index).lines().count();
            used += height;
            match screens.last_mut() {
                Some(screen) if used + FRAME_ROWS <= rows => screen.push(index),
                _ => {
                    screens.push(vec![index]);
                    used = height;
                }
            }
        }
        screens.into_iter().map(Question::Rules).collect()
    }

    /// One question for each set of snapshots.
    pub fn diffs(&self, sets: Vec<Vec<usize>>, is_whole: bool) -> Vec<Question> {
        let question = |members: Vec<usize>| {
            let is_binary = content::is_binary(&self.analysis.changes[members[0]]);
            let parts = if is_binary { 1 } else { self.body(members[0], is_whole).parts().len() };
            Question::Diff(DiffQuestion { members, is_whole, part: 0, parts })
        };
        sets.into_par_iter().map(question).collect()
    }

    fn body(&self, snapshot: usize, is_whole: bool) -> Body<'a> {
        if is_whole {
            content::body(&self.analysis.changes[snapshot])
        } else {
            self.analysis.remainder(snapshot)
        }
    }

    pub fn draw(&self, question: &Question) -> String {
        let presenter = self.presenter;
        match question {
            Question::Rules(rules) => {
                let title = if rules[0] == 0 {
                    self.analysis.summary()
                } else {
                    format!("from rule {} of {}", rules[0] + 1, self.rules.len())
                };
                let rules =
                    String::from_iter(rules.iter().map(|&it| self.draw_rule(presenter, it)));
                format!("\n{}{rules}", presenter.banner(&title))
            }
            Question::Opened(rule) => format!(
                "\n{}{}",
                presenter.banner(&format!("rule {}", rule + 1)),
                self.draw_places(*rule, PLACES_SHOWN)
            ),
            Question::Diff(diff) => self.draw_diff(diff),
        }
    }

    fn draw_rule(&self, presenter: Presenter<'_>, index: usize) -> String {
        presenter.rule(&(index + 1).to_string(), &self.rules[index].description)
    }

    pub fn draw_places(&self, rule: usize, limit: usize) -> String {
        format!(
            "{}\n{}",
            self.draw_rule(self.presenter, rule),
            self.presenter.places(&self.analysis, &self.rules[rule].rule, limit)
        )
    }

    fn draw_diff(&self, question: &DiffQuestion) -> String {
        let (presenter, first) = (self.presenter, question.members[0]);
        let (change, body) = (&self.analysis.changes[first], self.body(first, question.is_whole));
        let is_brief = !question.is_whole && !self.rules.is_empty();
        let diff =
            presenter.body(&body, Extent::Part { rows: &body.parts()[question.part], is_brief });
        let others = presenter.others(self.analysis.changes, &question.members);
        let part = if question.parts > 1 {
            format!(", part {} of {}", question.part + 1, question.parts)
        } else {
            String::new()
        };
        if !is_brief {
            let banner = presenter.banner(&format!(
                "{} {}{part}",
                change.status.label(),
                content::noun([change])
            ));
            let gap = if others.is_empty() { "" } else { "\n" };
            return format!("\n{banner}{}\n{diff}{gap}{others}\n", presenter.heading(change));
        }
        let doubt = if change.is_verified() { "" } else { " (unverified)" };
        let rules = match self.analysis.rules_of(first) {
            [] => String::new(),
            [rule] => format!(", besides rule {}", rule + 1),
            rules if rules.len() > RULES_NAMED => format!(", besides {} rules", rules.len()),
            rules => format!(
                ", besides rules {}",
                Vec::from_iter(rules.iter().map(|it| (it + 1).to_string())).join(" ")
            ),
        };
        let banner = presenter.banner(&format!(
            "{} {}{doubt}{rules}{part}",
            change.status.label(),
            one_line(&change.id)
        ));
        format!("\n{banner}{}{diff}{others}", presenter.heading_without_paths(change))
    }
}
