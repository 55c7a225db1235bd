//! Shows one change as text for a terminal.

use std::ops::Range;

use tintype_core::store::Store;
use tintype_core::text::{count, one_line};
use tintype_runner::report::style::Ink;

use super::content::{self, Body, Topic, first_few};
use crate::diff::Diff;
use crate::diff::excerpt::{self, Extent};
use crate::diff::text::{self, Canvas};
use crate::discovery::settings::View;
use crate::snapshots::{Change, Status};
use crate::tty::Console;

#[derive(Clone, Copy)]
pub struct Presenter<'a> {
    pub canvas: Canvas,
    /// Where to save the difference images of changed PNGs. With `None`, they are not saved.
    pub image_store: Option<&'a Store>,
}

impl<'a> Presenter<'a> {
    pub fn new(view: View, store: Option<&'a Store>, console: Console) -> Presenter<'a> {
        let canvas = Canvas {
            style: console.style,
            columns: console.columns(),
            is_side_by_side: view == View::SideBySide,
        };
        Presenter { canvas, image_store: store.filter(|store| store.keeps_candidates()) }
    }

    /// A line across the screen, with the title in it.
    pub fn banner(&self, title: &str) -> String {
        let start = format!("── {title} ");
        let width = self
            .canvas
            .columns
            .unwrap_or(80)
            .saturating_sub(unicode_width::UnicodeWidthStr::width(&*start) + 1);
        self.canvas.style.paint(Ink::Strong, start + &"─".repeat(width)) + "\n"
    }

    fn facts(&self, change: &Change, is_shown: impl Fn(Topic) -> bool) -> String {
        let mut last_topic = None;
        let field = |(topic, value): (Topic, String)| {
            let is_continued = last_topic.replace(topic) == Some(topic);
            let label = format!(
                "{:<9}",
                if is_continued { String::new() } else { format!("{}:", topic.label()) }
            );
            format!("  {} {}\n", self.canvas.style.paint(Ink::Faint, label), one_line(&value))
        };
        content::facts(change).into_iter().filter(|fact| is_shown(fact.0)).map(field).collect()
    }

    /// Both paths, and who proposed the change.
    pub fn heading(&self, change: &Change) -> String {
        self.facts(change, |_| true)
    }

    /// The heading of a change whose case the reader has just been told.
    pub fn heading_without_case(&self, change: &Change) -> String {
        self.facts(change, |topic| {
            matches!(
                topic,
                Topic::Approved
                    | Topic::Pending
                    | Topic::Replaces
                    | Topic::Expression
                    | Topic::Input
                    | Topic::About
                    | Topic::Info
            )
        })
    }

    /// The heading of a change whose id, and whether it is verified, the reader has just been told.
    pub fn heading_without_paths(&self, change: &Change) -> String {
        self.facts(change, |topic| {
            !matches!(topic, Topic::Approved | Topic::Snapshot | Topic::Pending | Topic::Unverified)
        })
    }

    pub fn diff(&self, change: &Change, extent: Extent<'_>) -> String {
        self.body(&content::body(change), extent)
    }

    pub fn body(&self, body: &Body<'_>, extent: Extent<'_>) -> String {
        let indented = |line: &String| format!("  {line}\n");
        match body {
            Body::Remarks(lines) => lines.iter().map(indented).collect(),
            Body::Lines(diff) => text::draw(diff, extent, self.canvas),
            Body::Sides(sides) => {
                let draw = |(title, diff): &(&str, Diff<'_>)| {
                    let title =
                        self.canvas.style.paint(Ink::Strong, content::side_title(title, diff));
                    let rows = &(0..diff.rows.len());
                    let extent = if let Extent::Part { .. } = extent {
                        Extent::Part { rows, is_brief: false }
                    } else {
                        extent
                    };
                    format!("  {title}\n{}", text::draw(diff, extent, self.canvas))
                };
                sides.iter().map(draw).collect()
            }
            Body::Images(images) => {
                let saved = self
                    .image_store
                    .and_then(|store| Some(store.show(&images.save_difference(store)?)));
                let path = saved.map(|path| format!("difference image: {}", one_line(&path)));
                images.remarks.iter().chain(&images.map).chain(&path).map(indented).collect()
            }
        }
    }

    /// Says that the diff of the first of these changes is also that of the others. Nothing, if there is only one.
    pub fn others(&self, changes: &[Change], members: &[usize]) -> String {
        let [_, _, ..] = members else { return String::new() };
        if changes[members[0]].status == Status::Renamed {
            let line = |it: &Change| {
                format!(
                    "  Likewise {} → {}\n",
                    one_line(it.renamed_from.as_deref().unwrap_or_default()),
                    one_line(&it.id)
                )
            };
            return members[1..].iter().map(|&it| line(&changes[it])).collect();
        }
        let names =
            first_few(members[1..].iter().map(|&it| one_line(&changes[it].id).into_owned()));
        let claim = self.canvas.style.paint(
            Ink::Strong,
            format!(
                "This stands for {}.",
                count(members.len(), content::noun(members.iter().map(|&it| &changes[it])))
            ),
        );
        format!(
            "  {claim} Also: {}{}\n",
            names.join(", "),
            if names.len() + 1 < members.len() { ", …" } else { "" }
        )
    }
}

impl Body<'_> {
    /// The rows that each prompt about it shows. There is always one prompt.
    pub fn parts(&self) -> Vec<Range<usize>> {
        match self {
            Body::Lines(diff) => excerpt::parts(diff),
            _ => vec![Range::default()],
        }
    }
}
