//! The changes as one comment on a pull request: the rules, then what they leave, then exactly what did not fit.

mod syntax;

use rayon::prelude::*;
use tintype_core::text::{count, one_line};

pub use self::syntax::code;
use self::syntax::diff_block;
use super::analysis::Analysis;
use super::content::{self, Body};
use super::description::Description;
use crate::diff::patch;
use crate::snapshots::{Change, Status};

/// GitHub allows 65,536 characters. This counts bytes, and leaves room for a marker and a link around the report.
const MAX_BYTES: usize = 65_000;
/// What is kept for naming the things that were left out.
const FOOTER_BYTES: usize = 6_000;
/// A code block does not wrap by itself.
const COLUMNS: usize = 110;

pub struct Comment<'a> {
    pub changes: &'a [Change],
    /// What else the reader should know.
    pub note: Option<&'a str>,
    /// The command that shows everything.
    pub full_review: &'a str,
}

/// A part that is either shown whole, or named as left out.
struct Block {
    section: &'static str,
    text: String,
    subject: Subject,
}

enum Subject {
    Rule(usize),
    /// The line that names a new, deleted or renamed snapshot.
    Name,
    Diff(Vec<usize>),
}

impl Comment<'_> {
    pub fn render(&self) -> String {
        let analysis = Analysis::of(self.changes);
        let title = match (self.changes.len(), analysis.rules().len()) {
            (0, _) => "No snapshot changed".to_owned(),
            (total, 0) => format!("{} changed", count(total, analysis.noun)),
            _ => analysis.summary(),
        };
        let mut text = format!(
            "### {title}\n{}",
            self.note.map(|note| format!("\n{note}\n")).unwrap_or_default()
        );
        let blocks = self.blocks(&analysis);
        let fits =
            text.len() + blocks.iter().map(|it| it.text.len()).sum::<usize>() + 200 <= MAX_BYTES;
        let (limit, mut section, mut left_out) =
            (if fits { MAX_BYTES } else { MAX_BYTES - FOOTER_BYTES }, "", Vec::new());
        for block in blocks {
            let heading = if block.section == section {
                String::new()
            } else {
                format!(
                    "{}#### {}\n\n",
                    if text.ends_with("\n\n") { "" } else { "\n" },
                    block.section
                )
            };
            if text.len() + heading.len() + block.text.len() <= limit {
                text.extend([heading, block.text]);
                section = block.section;
            } else {
                left_out.push(block.subject);
            }
        }
        text + &self.footer(&left_out)
    }

    fn blocks(&self, analysis: &Analysis<'_>) -> Vec<Block> {
        let rule = |(index, it): (usize, &Description)| Block {
            section: "Rules",
            text: rule(index, it),
            subject: Subject::Rule(index),
        };
        let mut blocks = Vec::from_iter(analysis.descriptions().iter().enumerate().map(rule));
        for (section, is_listed) in [
            ("Deleted", (|it| it.status == Status::Deleted) as fn(&Change) -> bool),
            ("Renamed", |it| it.renamed_from.is_some()),
            ("New", |it| it.status == Status::New),
        ] {
            let line = |it: &Change| {
                let from = it
                    .renamed_from
                    .as_ref()
                    .map(|id| format!("{} → ", code(id)))
                    .unwrap_or_default();
                Block {
                    section,
                    text: format!("- {from}{}\n", code(&it.id)),
                    subject: Subject::Name,
                }
            };
            blocks.extend(self.changes.iter().filter(|it| is_listed(it)).map(line));
        }
        let mut remainders = analysis.remainders();
        remainders.extend(
            (0..self.changes.len())
                .filter(|&it| self.changes[it].obstacle().is_some())
                .map(|it| vec![it]),
        );
        remainders.retain(|members| self.changes[members[0]].status != Status::Renamed);
        // Where not all fit, a change to a snapshot matters more than the text of one that came or went.
        remainders.sort_by_key(|members| {
            matches!(self.changes[members[0]].status, Status::New | Status::Deleted)
        });
        let section = if analysis.rules().is_empty() { "Changes" } else { "What the rules leave" };
        let remainder = |members: Vec<usize>| Block {
            section,
            text: remainder(analysis, &members),
            subject: Subject::Diff(members),
        };
        blocks.par_extend(remainders.into_par_iter().map(remainder));
        blocks
    }

    fn footer(&self, left_out: &[Subject]) -> String {
        if left_out.is_empty() {
            return String::new();
        }
        let (mut rules, mut names, mut snapshots) = (Vec::new(), 0, Vec::new());
        for subject in left_out {
            match subject {
                Subject::Rule(index) => rules.push(index + 1),
                Subject::Name => names += 1,
                Subject::Diff(members) => {
                    snapshots.extend(members.iter().map(|&it| code(&self.changes[it].id)))
                }
            }
        }
        let runs = rules.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first} to {last}"),
            _ => run[0].to_string(),
        });
        let mut text = format!(
            "\n#### Left out\n\nThis does not fit one comment. To see everything, run {}.\n\n",
            code(self.full_review)
        );
        if !rules.is_empty() {
            text += &format!(
                "- {}: {}\n",
                count(rules.len(), "rule"),
                fitting(runs.collect(), FOOTER_BYTES / 6)
            );
        }
        if names > 0 {
            text += &format!(
                "- The names of {} that are deleted, renamed or new\n",
                count(names, "snapshot")
            );
        }
        if !snapshots.is_empty() {
            let room = FOOTER_BYTES.saturating_sub(text.len() + 100);
            text += &format!(
                "- The diffs of {}: {}\n",
                count(snapshots.len(), "snapshot"),
                fitting(snapshots, room)
            );
        }
        text
    }
}

/// As many of the items as fit, and how many do not.
fn fitting(items: Vec<String>, mut room: usize) -> String {
    let fits =
        |item: &&String| room.checked_sub(item.len() + 2).inspect(|left| room = *left).is_some();
    let mut shown = Vec::from_iter(items.iter().take_while(fits).cloned());
    shown.extend(
        (shown.len() < items.len()).then(|| format!("and {} more", items.len() - shown.len())),
    );
    shown.join(", ")
}

fn rule(index: usize, description: &Description) -> String {
    let mut lines = format!(
        "@@ {}. {} ({}) @@\n{}",
        index + 1,
        description.headline,
        description.reach,
        patch::lines(&description.example.rows())
    );
    for listing in &description.listings {
        let mut line = format!("# {}:", listing.title);
        for item in &listing.items {
            if line.len() + item.len() > COLUMNS {
                lines.extend([&std::mem::replace(&mut line, "#  ".to_owned()), "\n"]);
            }
            line.extend([" ", item]);
        }
        lines.extend([&line, "\n"]);
    }
    lines.extend(description.remarks.iter().map(|remark| format!("# {remark}\n")));
    diff_block(&lines) + "\n"
}

fn remainder(analysis: &Analysis<'_>, members: &[usize]) -> String {
    let change = &analysis.changes[members[0]];
    let mut title = format!(
        "**{}** {}",
        change.status.label(),
        Vec::from_iter(members.iter().map(|&it| code(&analysis.changes[it].id))).join(", ")
    );
    title.extend(change.location.as_ref().map(|location| format!(" at {}", code(location))));
    let rules = Vec::from_iter(analysis.rules_of(members[0]).iter().map(|it| (it + 1).to_string()));
    title.extend(
        (!rules.is_empty() && members.len() == 1)
            .then(|| format!(", besides rule {}", rules.join(", "))),
    );
    let remarks = |remarks: &[String]| {
        String::from_iter(remarks.iter().map(|remark| format!("# {}\n", one_line(remark))))
    };
    let mut lines = remarks(&Vec::from_iter(change.obstacle().map(ToString::to_string)));
    lines += &match analysis.remainder(members[0]) {
        Body::Lines(diff) => patch::draw(&diff),
        Body::Sides(sides) => sides
            .iter()
            .map(|(title, diff)| remarks(&[content::side_title(title, diff)]) + &patch::draw(diff))
            .collect(),
        Body::Remarks(lines) => remarks(&lines),
        Body::Images(images) => remarks(&[images.remarks, images.map].concat()),
    };
    format!("{title}\n\n{}\n", diff_block(&lines))
}
