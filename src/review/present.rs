//! Shows candidates and groups as text.

use std::fmt::Write;

use tintype::internal::preview::common_prefix;
use tintype::internal::store::Store;
use tintype::internal::text::{count, one_line};
use tintype_suite::runner::report::style::Ink;

use super::groups::Analysis;
use crate::diff::excerpt::Extent;
use crate::diff::group::Group;
use crate::diff::text::{self, Canvas};
use crate::diff::{self, Diff};
use crate::discovery::candidates::{Candidate, Status};
use crate::discovery::settings::View;
use crate::discovery::workspace::Workspace;
use crate::tty::Console;

const SAMPLES: usize = 4;
const BYTES_SHOWN: usize = 16;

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
        let missing = if candidate.status == Status::New { " (none yet)" } else { "" };
        let pending = self
            .names_candidate
            .then(|| self.field("pending", &self.store.show(&candidate.pending)));
        self.field("approved", &format!("{}{missing}", candidate.id)) + &pending.unwrap_or_default()
    }

    /// Both paths, and who proposed the change.
    pub fn heading(&self, candidate: &Candidate) -> String {
        let mut heading = self.paths(candidate);
        heading += &match candidate.origin() {
            Some(origin) => self.field(
                "case",
                &format!(
                    "{}:{} {} at {}",
                    origin.package, origin.suite, origin.case, origin.location
                ),
            ),
            None => {
                self.field("case", "unverified (no record says what this was compared against)")
            }
        };
        if let Some(obstacle) = candidate.status.obstacle() {
            let _ =
                writeln!(heading, "  {}", self.canvas.style.paint(Ink::Bad, one_line(&obstacle)));
        }
        heading
    }

    pub fn diff(&self, candidate: &Candidate, extent: Extent<'_>) -> String {
        let (old, new) = (candidate.old_bytes(), &candidate.new[..]);
        match &candidate.status {
            Status::Damaged(_) => String::new(),
            Status::Identical => "  The approved file already has these bytes.\n".to_owned(),
            _ if old == new => "  The new snapshot is empty.\n".to_owned(),
            _ if diff::is_binary(old) || diff::is_binary(new) => {
                binary_summary(candidate).iter().map(|line| format!("  {line}\n")).collect()
            }
            // Every line of a new snapshot is news, however often it repeats.
            Status::New if matches!(extent, Extent::Distinct(_)) => {
                text::draw(&Diff::of(old, new), Extent::Capped, self.canvas)
            }
            _ => text::draw(&Diff::of(old, new), extent, self.canvas),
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
                format_args!("This stands for {}.", count(group.members.len(), "snapshot"))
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

/// The sizes, and the first bytes that differ.
pub fn binary_summary(candidate: &Candidate) -> Vec<String> {
    let (old, new) = (candidate.old_bytes(), &candidate.new[..]);
    let offset = common_prefix(old, new);
    let hex = |bytes: &[u8]| match &bytes[offset..] {
        [] => "(the end)".to_owned(),
        rest => rest
            .iter()
            .take(BYTES_SHOWN)
            .map(|byte| format!("{byte:02x}"))
            .collect::<Vec<_>>()
            .join(" "),
    };
    match candidate.old {
        None => vec![
            format!("binary: {}, starting with", count(new.len(), "byte")),
            format!("+ {}", hex(new)),
        ],
        Some(_) => vec![
            format!(
                "binary: {} before, {} now; first difference at offset {offset}",
                count(old.len(), "byte"),
                new.len()
            ),
            format!("- {}", hex(old)),
            format!("+ {}", hex(new)),
        ],
    }
}
