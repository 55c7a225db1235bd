//! A rule in words: all that a reviewer is told of it, in any format.

mod example;
mod headline;
mod holes;
mod listing;
mod wording;

use rayon::prelude::*;
use tintype_core::preview;
use tintype_core::text::{count, one_line};

pub use self::example::Example;
use self::holes::Holes;
pub use self::listing::Listing;
use self::wording::{amount, ordinal, quoted};
use super::analysis::{self, Analysis};
use super::content::first_few;
use crate::diff::tokens;
use crate::rules::{Edits, Exception, Place, Rule, Sign, Statement};

/// The example is the plainest of this many places.
const EXAMPLE_CHOICES: usize = 200;
const PLACES_IN_EXAMPLE: usize = 4;
/// Up to this many exceptions are all named.
const EXCEPTIONS_NAMED: usize = 3;

pub struct Description {
    /// It depends on the statement, the labels and the values, so it never comes to mean more than was read.
    pub id: String,
    pub headline: String,
    /// Such as `12 places, 3 snapshots`.
    pub reach: String,
    pub example: Example,
    /// The example is no real place, but the very lines that the rule is about.
    is_example_stated: bool,
    /// Every label, and every value of a hole.
    pub listings: Vec<Listing>,
    /// Anything else to know, with the exceptions last.
    pub remarks: Vec<String>,
}

impl Analysis<'_> {
    /// One for each rule.
    pub fn descriptions(&self) -> Vec<Description> {
        self.rules().par_iter().map(|rule| Description::of(self, rule)).collect()
    }
}

impl Description {
    pub fn of<'a>(analysis: &Analysis<'a>, rule: &Rule<'a>) -> Description {
        let edits = &analysis.explanation.edits;
        let (holes, place) = (Holes::of(edits, rule), plainest_place(edits, rule));
        let mut headline = headline::of(&rule.statement, &holes);
        let mut listings = Vec::from_iter(labels(edits, rule, &mut headline));
        listings.extend(positions(edits, rule, &mut headline));
        listings.extend(holes.listings.iter().cloned().chain(other_values(edits, rule)));

        let stated_lines = stated_lines(&rule.statement, &holes);
        let texts = holes.spelled(&rule.statement);
        let essences = Vec::from_iter(listings.iter().flat_map(|it| it.essence.to_le_bytes()));
        let stated = [headline.as_bytes(), &essences].into_iter();
        let lines = stated_lines.iter().flat_map(|(sign, line)| [&b"-+"[*sign as usize..], line]);
        let id = analysis::short_id(analysis::fingerprint(
            stated.chain(lines).chain(texts.iter().map(Vec::as_slice)),
        ));

        let mut remarks = Vec::from_iter(remark(edits, rule, place, &holes));
        remarks.extend(exceptions(analysis, &analysis.explanation.exceptions(rule)));
        Description {
            id,
            headline,
            reach: format!(
                "{}, {}",
                count(rule.places.len(), "place"),
                count(rule.snapshots(edits).len(), analysis.noun)
            ),
            is_example_stated: !stated_lines.is_empty(),
            example: match stated_lines.is_empty() {
                true => Example::of(edits, rule, place, PLACES_IN_EXAMPLE),
                false => Example::of_lines(stated_lines),
            },
            listings,
            remarks,
        }
    }

    /// The headline, with enough of the example to stand on a line by itself.
    pub fn title(&self) -> String {
        let rows = self.example.rows();
        let mut lines =
            rows.iter().flat_map(|row| row.old.or(row.new)).map(|line| line.bytes.trim_ascii());
        let gist = lines
            .clone()
            .find(|line| tokens::has_value(line))
            .or_else(|| lines.find(|line| !line.is_empty()));
        match gist.filter(|_| self.is_example_stated) {
            Some(gist) => format!("{}: {}", self.headline, quoted(gist)),
            None => self.headline.clone(),
        }
    }
}

/// A place in a line of a handy length, with a small edit and few others.
fn plainest_place<'r>(edits: &Edits<'_>, rule: &'r Rule<'_>) -> &'r Place {
    let clutter = |place: &&Place| {
        let (edit, row) = (&edits[place.start], edits.row(&edits[place.start]));
        let length = row.old.or(row.new).map_or(0, |line| line.bytes.trim_ascii().len());
        let size = edit.old.len() + edit.new.len();
        (
            edit.label.is_empty(),
            row.spans.len() - rule.places_in_row(edits, place).len().min(row.spans.len()),
            length.abs_diff(32) / 24,
            size / 5,
        )
    };
    rule.places.iter().take(EXAMPLE_CHOICES).min_by_key(clutter).unwrap_or(&rule.places[0])
}

/// A single label goes into the headline.
fn labels<'a>(edits: &Edits<'a>, rule: &Rule<'a>, headline: &mut String) -> Option<Listing> {
    let mut labels = rule.labels(edits);
    if matches!(
        rule.statement,
        Statement::Move(_)
            | Statement::Indent(_)
            | Statement::FollowNesting
            | Statement::NestingStep(_)
    ) {
        labels.retain(|label| !label.0.is_empty());
        return (!labels.is_empty()).then(|| Listing::of_texts("First words", &labels));
    }
    match labels[..] {
        [] | [(b"", _)] => None,
        [(label, _)] => {
            headline.extend([", under ", &quoted(label)]);
            None
        }
        _ => Some(Listing::of_texts("Under", &labels)),
    }
}

/// Which of the numbers after its label each place changes, unless that is always the first, or all alike.
fn positions<'a>(edits: &Edits<'a>, rule: &Rule<'a>, headline: &mut String) -> Option<Listing> {
    let row = |place: &Place| (edits[place.start].snapshot, edits[place.start].row);
    let rows = rule.places.chunk_by(|a, b| row(a) == row(b)).count();
    match rule.positions(edits)[..] {
        [] | [(1, _)] => None,
        [(position, _)] => {
            *headline += &format!(", in the {} number", ordinal(position));
            None
        }
        ref positions
            if positions.iter().zip(1..).all(|(&it, position)| it == (position, rows)) =>
        {
            None
        }
        ref positions => Some(Listing::counted(
            "Which number after its label",
            positions.iter().map(|it| (ordinal(it.0), it.1)),
        )),
    }
}

/// What varies from place to place, besides labels and holes.
fn other_values<'a>(edits: &Edits<'a>, rule: &Rule<'a>) -> Option<Listing> {
    match rule.statement {
        Statement::Renumber => Some(Listing::of_numbers("New numbers", &rule.new_names(edits))),
        Statement::Move(_) => Some(rule.passed(edits))
            .filter(|it| !it.is_empty())
            .map(|it| Listing::of_texts("Past", &it)),
        Statement::Rename => Some(Listing::of_texts("New names", &rule.new_names(edits))),
        Statement::Shifts => Some(Listing::counted(
            "By",
            rule.amounts(edits).into_iter().map(|(by, times)| (format!("{by:+}"), times)),
        )),
        _ => {
            let offsets = rule.offsets(edits);
            let amounts = offsets.iter().map(|&(offset, times)| (amount(offset), times));
            (offsets.len() > 1).then(|| Listing::counted("Indented beyond its parent by", amounts))
        }
    }
}

/// The lines of a rule that is about whole lines, with a name in each hole.
fn stated_lines(statement: &Statement<'_>, holes: &Holes) -> Vec<(Sign, Vec<u8>)> {
    match statement {
        Statement::Lines { block, .. } => {
            let lines = block.iter().zip(holes.spelled(statement));
            lines.map(|(line, text)| (line.sign, [line.indentation, &text].concat())).collect()
        }
        Statement::Section { first, last, .. } => {
            let between =
                if last.is_some() { "‹any lines›" } else { "‹all lines to the end›" };
            [first, between.as_bytes()]
                .into_iter()
                .chain(*last)
                .map(|line| (Sign::Removed, line.to_vec()))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn remark(edits: &Edits<'_>, rule: &Rule<'_>, example: &Place, holes: &Holes) -> Option<String> {
    let lengths = || rule.places.iter().map(Place::len);
    let diff = &edits.diffs[edits[example.start].snapshot];
    match rule.statement {
        Statement::Section { .. } => Some(format!(
            "They have {} lines in all, and up to {} each",
            lengths().sum::<usize>(),
            lengths().max()?
        )),
        Statement::Ending(_) | Statement::Trim | Statement::Replace { .. } => {
            preview::subtle_difference(diff.old, diff.new)
                .map(|note| format!("In the example's snapshot, {note}"))
        }
        _ => holes
            .has_open_end
            .then(|| format!("For example: {}", quoted(edits[example.start].old.trim_ascii_end()))),
    }
}

fn exceptions(analysis: &Analysis<'_>, lists: &[&[Exception]]) -> Option<String> {
    let total: usize = lists.iter().map(|list| list.len()).sum();
    let lines = lists.iter().flat_map(|list| list.chunk_by(PartialEq::eq)).map(|same| same[0]);
    let locations = lines.map(|it| location(analysis, it.snapshot, it.line));
    let named = if total > EXCEPTIONS_NAMED { first_few(locations) } else { locations.collect() };
    let link = if total > EXCEPTIONS_NAMED { ", such as" } else { ":" };
    (total > 0).then(|| format!("But not in {}{link} {}", count(total, "place"), named.join(", ")))
}

pub(super) fn location(analysis: &Analysis<'_>, snapshot: usize, line: usize) -> String {
    format!("{}:{line}", one_line(&analysis.changes[snapshot].id))
}

/// The place's line in the new text, or in the old if it has none there.
pub(super) fn place_location(analysis: &Analysis<'_>, place: &Place) -> String {
    let edits = &analysis.explanation.edits;
    let (edit, row) = (&edits[place.start], edits.row(&edits[place.start]));
    location(analysis, edit.snapshot, row.new.or(row.old).map_or(0, |line| line.number))
}
