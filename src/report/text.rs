//! Shows changes and groups as text for a terminal.

use std::fmt::Write;

use rayon::prelude::*;
use tintype_core::store::Store;
use tintype_core::text::{count, one_line};
use tintype_runner::report::style::Ink;

use super::content::{self, Body, Topic};
use super::groups::Analysis;
use crate::diff::edits::EditSet;
use crate::diff::excerpt::Extent;
use crate::diff::group::Group;
use crate::diff::text::{self, Canvas};
use crate::discovery::settings::View;
use crate::snapshots::Change;
use crate::tty::Console;

const SAMPLES: usize = 4;
/// Diffs are drawn this many at a time, so that a pager has its first screen early.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub struct Presenter<'a> {
    pub canvas: Canvas,
    /// Where to save the difference images of changed PNGs. With `None`, they are not saved.
    pub image_store: Option<&'a Store>,
}

/// What `snapshots diff` shows.
#[derive(Clone, Copy, Default)]
pub struct DiffOptions {
    /// One diff for each group, and not for each change.
    pub is_grouped: bool,
    pub is_full: bool,
}

impl<'a> Presenter<'a> {
    pub fn new(view: View, store: &'a Store, console: Console) -> Presenter<'a> {
        let canvas = Canvas {
            style: console.style,
            columns: console.columns(),
            is_side_by_side: view == View::SideBySide,
        };
        Presenter { canvas, image_store: Some(store).filter(|store| store.keeps_candidates()) }
    }

    /// Hands the diffs to `print`, a batch at a time.
    pub fn diffs<E>(
        &self,
        changes: &[Change],
        options: DiffOptions,
        mut print: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let draw = |title: String, change: &Change, extent| {
            let (title, extent) = (
                self.canvas.style.paint(Ink::Strong, title),
                if options.is_full { Extent::Full } else { extent },
            );
            format!("{title}\n{}{}", self.heading(change), self.diff(change, extent))
        };
        let none_approved = EditSet::default();
        if options.is_grouped {
            let analysis = Analysis::of(changes);
            let draw_group = |group: &Group| {
                let diff = draw(
                    analysis.title(group),
                    &changes[group.representative],
                    Extent::Distinct(&none_approved),
                );
                diff + &self.members(&analysis, group) + "\n"
            };
            for batch in analysis.groups().chunks(BATCH) {
                print(&batch.par_iter().map(draw_group).collect::<String>())?;
            }
        }
        let ungrouped = Vec::from_iter(
            changes.iter().filter(|it| !options.is_grouped || it.obstacle().is_some()),
        );
        let draw_one = |it: &&Change| {
            draw(format!("{} {}", it.status.label(), one_line(&it.id)), it, Extent::Capped) + "\n"
        };
        ungrouped
            .chunks(BATCH)
            .try_for_each(|batch| print(&batch.par_iter().map(draw_one).collect::<String>()))
    }

    fn field(&self, label: &str, value: &str) -> String {
        format!(
            "  {} {}\n",
            self.canvas.style.paint(Ink::Faint, format_args!("{:<9}", format!("{label}:"))),
            one_line(value)
        )
    }

    /// The heading of a change whose case the reader has just been told.
    pub fn short_heading(&self, change: &Change) -> String {
        let is_shown = |fact: &(Topic, String)| {
            matches!(fact.0, Topic::Approved | Topic::Pending | Topic::About)
        };
        content::facts(change)
            .into_iter()
            .filter(is_shown)
            .map(|(topic, text)| self.field(topic.label(), &text))
            .collect()
    }

    /// Both paths, and who proposed the change.
    pub fn heading(&self, change: &Change) -> String {
        content::facts(change).iter().map(|(topic, text)| self.field(topic.label(), text)).collect()
    }

    pub fn diff(&self, change: &Change, extent: Extent<'_>) -> String {
        match content::body(change, extent) {
            Body::Remarks(lines) => lines.iter().map(|line| format!("  {line}\n")).collect(),
            Body::Lines(diff, extent) => text::draw(&diff, extent, self.canvas),
            Body::Images(images) => {
                let saved = self
                    .image_store
                    .and_then(|store| Some(store.show(&images.save_difference(store)?)));
                let path = saved.map(|path| format!("difference image: {}", one_line(&path)));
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
                    .map(|&member| self.field("identical", &analysis.changes[member].id)),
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
