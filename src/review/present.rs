//! Shows candidates and groups as text.

use std::fmt::Write;

use tintype::internal::binary::{self, is_binary};
use tintype::internal::record::Origin;
use tintype::internal::store::Store;
use tintype::internal::text::{count, one_line};
use tintype_suite::runner::report::style::Ink;

use super::groups::Analysis;
use super::images::Images;
use crate::diff::Diff;
use crate::diff::excerpt::Extent;
use crate::diff::group::Group;
use crate::diff::text::{self, Canvas};
use crate::discovery::candidates::{Candidate, Status};
use crate::discovery::settings::View;
use crate::discovery::workspace::Workspace;
use crate::tty::Console;

const SAMPLES: usize = 4;
const MAX_DESCRIPTION_LINES: usize = 20;

#[derive(Clone, Copy)]
pub struct Presenter<'a> {
    pub store: &'a Store,
    pub canvas: Canvas,
    /// Not when the candidate is about to be thrown away.
    pub names_candidate: bool,
}

impl<'a> Presenter<'a> {
    pub fn new(workspace: &'a Workspace, console: Console) -> Presenter<'a> {
        let is_side_by_side = workspace.settings.review.view == View::SideBySide;
        let canvas = Canvas { style: console.style, columns: console.columns(), is_side_by_side };
        Presenter { store: &workspace.store, canvas, names_candidate: true }
    }

    fn field(&self, label: &str, value: &str) -> String {
        format!(
            "  {} {}\n",
            self.canvas.style.paint(Ink::Faint, format_args!("{:<9}", format!("{label}:"))),
            one_line(value)
        )
    }

    pub fn paths(&self, candidate: &Candidate) -> String {
        let labels: &[&str] = if self.names_candidate {
            &["approved", "pending", "about"]
        } else {
            &["approved", "about"]
        };
        let facts =
            facts(self.store, candidate).into_iter().filter(|(label, _)| labels.contains(label));
        facts.map(|(label, value)| self.field(label, &value)).collect()
    }

    /// Both paths, and who proposed the change.
    pub fn heading(&self, candidate: &Candidate) -> String {
        facts(self.store, candidate).iter().map(|(label, value)| self.field(label, value)).collect()
    }

    pub fn diff(&self, candidate: &Candidate, extent: Extent<'_>) -> String {
        match body(candidate, extent) {
            Body::Remarks(lines) => lines.iter().map(|line| format!("  {line}\n")).collect(),
            Body::Lines(diff, extent) => text::draw(&diff, extent, self.canvas),
            Body::Images(images) => {
                let saved = images.save_difference(self.store).filter(|_| self.names_candidate);
                let path = saved
                    .map(|path| format!("difference image: {}", one_line(&self.store.show(&path))));
                images
                    .remarks
                    .into_iter()
                    .chain(images.map)
                    .chain(path)
                    .map(|line| format!("  {line}\n"))
                    .collect()
            }
        }
    }

    /// What the representative stands for. Nothing, for a group of one.
    pub fn members(&self, analysis: &Analysis<'_>, group: &Group) -> String {
        if group.members.len() == 1 {
            return String::new();
        }
        let style = self.canvas.style;
        let mut text = format!(
            "\n  {}\n",
            style.paint(
                Ink::Strong,
                format_args!("This stands for {}.", extent_of(analysis, group))
            )
        );
        let samples = analysis.samples(group);
        if samples.is_empty() {
            let others = group.members.iter().filter(|&&member| member != group.representative);
            text.extend(
                others
                    .take(SAMPLES)
                    .map(|&member| self.field("identical", &analysis.candidates[member].id)),
            );
            return text;
        }
        let _ = writeln!(
            text,
            "  They change {}; rarest first:",
            count(samples.len(), "distinct line")
        );
        for sample in samples.iter().take(SAMPLES) {
            let place = format!("{}× {}", sample.occurrences, one_line(&sample.first_in.id));
            let _ = write!(
                text,
                "  {}\n{}",
                style.paint(Ink::Faint, place),
                text::draw_sample(sample.old, sample.new, self.canvas)
            );
        }
        text
    }
}

/// How many snapshots the group is, and whether they differ in which of its edits they have.
pub fn extent_of(analysis: &Analysis<'_>, group: &Group) -> String {
    let total = count(group.members.len(), "snapshot");
    match analysis.full_members(group) {
        full if full == group.members.len() => total,
        full => format!("{total}: {full} with all these edits, the rest with some"),
    }
}

/// What a reviewer needs to know besides the diff, each with its label.
pub fn facts(store: &Store, candidate: &Candidate) -> Vec<(&'static str, String)> {
    let missing = if candidate.old.is_none() && candidate.status.obstacle().is_none() {
        " (none yet)"
    } else {
        ""
    };
    let mut facts = vec![
        ("approved", format!("{}{missing}", candidate.id)),
        ("pending", store.show(&candidate.pending)),
    ];
    if let Some(Origin { package, suite, case, location, description }) = &candidate.origin {
        facts.push(("case", format!("{package}:{suite} {case} at {location}")));
        facts.extend(
            description.lines().take(MAX_DESCRIPTION_LINES).map(|line| ("about", line.to_owned())),
        );
    } else if !candidate.is_verified() {
        facts.push((
            "case",
            "unverified (no record says what this was compared against)".to_owned(),
        ));
        facts.extend(
            candidate
                .may_be_outdated
                .then(|| ("caution", "the approved file is newer than this".to_owned())),
        );
    }
    if let Status::Moved { from } = &candidate.status {
        facts.push(("moves", format!("{from}, which is equal and which no case owns")));
    }
    facts.extend(candidate.status.obstacle().map(|obstacle| ("problem", obstacle)));
    facts
}

pub enum Body<'a> {
    /// Sentences, where a diff would say nothing.
    Remarks(Vec<String>),
    Lines(Diff<'a>, Extent<'a>),
    Images(Images),
}

pub fn body<'a>(candidate: &'a Candidate, extent: Extent<'a>) -> Body<'a> {
    let (old, new) = (candidate.old_bytes(), &candidate.new[..]);
    let remark = |text: &str| Body::Remarks(vec![text.to_owned()]);
    match (&candidate.status, extent) {
        (Status::Damaged(_), _) => Body::Remarks(Vec::new()),
        _ if candidate.old.is_none() && new.is_empty() => remark("The new snapshot is empty."),
        _ if old == new => remark("The approved value is the same already."),
        _ if is_binary(old) || is_binary(new) => Images::of(candidate).map_or_else(
            || Body::Remarks(binary::summary(candidate.old.as_deref(), new)),
            Body::Images,
        ),
        (Status::Moved { .. }, Extent::Distinct(_)) => {
            remark("Only its path changes; f shows what it holds.")
        }
        // Every line of a new snapshot is news, however often it repeats.
        (Status::New, Extent::Distinct(_)) => Body::Lines(Diff::of(old, new), Extent::Capped),
        _ => Body::Lines(Diff::of(old, new), extent),
    }
}
