//! Draws a diff for a terminal, unified or side by side.

use std::fmt::Write;

use tintype_core::text::count;
use tintype_runner::report::style::{Ink, Style};
use unicode_width::UnicodeWidthChar;

use super::excerpt::{self, Extent, Stretch};
use super::pieces::{self, Fit, Piece};
use super::row::Side;
use super::{Diff, Row, picture};

/// The width of a side-by-side view that does not go to a terminal.
const DEFAULT_COLUMNS: usize = 160;
const MIN_TEXT_COLUMNS: usize = 10;
/// A brief diff leaves out indentation from this depth on, and puts an ellipsis in its place.
const DEEP: usize = 16;

#[derive(Clone, Copy)]
pub struct Canvas {
    pub style: Style,
    /// Lines are wrapped to this; with `None` they are left whole.
    pub columns: Option<usize>,
    pub is_side_by_side: bool,
}

pub fn draw(diff: &Diff<'_>, extent: Extent<'_>, canvas: Canvas) -> String {
    let stretches = excerpt::stretches(diff, extent);
    let rows = || excerpt::rows(&stretches);
    let last_number = rows()
        .flat_map(|row| row.old.iter().chain(&row.new))
        .map(|line| line.number)
        .max()
        .unwrap_or(0);
    let mut painter = Painter {
        canvas,
        digits: last_number.to_string().len(),
        fit: extent.into(),
        lead: "",
        out: String::new(),
    };
    let is_brief = matches!(extent, Extent::Part { is_brief: true, .. });
    for stretch in &stretches {
        match *stretch {
            Stretch::Rows(rows) => {
                match is_brief.then(|| Row::dedented(rows)) {
                    Some((dedented, DEEP..)) => painter.rows(&dedented, "…"),
                    _ => painter.rows(rows, ""),
                }
                painter.out += &picture::draw(rows, "  ", canvas.style, canvas.columns);
            }
            Stretch::Gap { changes } => painter.faint(&format!("  ⋮{}", gap_text(changes))),
        }
    }
    pieces::notes(diff, &stretches, is_brief).iter().for_each(|note| painter.note("  ", note));
    painter.out
}

pub fn gap_text(changes: usize) -> String {
    match changes {
        0 => String::new(),
        _ => format!(" {} not shown", count(changes, "more changed line")),
    }
}

/// Rows out of their context, with `margin` in the place of their numbers.
pub fn draw_example(rows: &[Row<'_>], margin: &str, canvas: Canvas) -> String {
    let mut painter =
        Painter { canvas, digits: 0, fit: Fit::Changes, lead: "", out: String::new() };
    let room = canvas.columns.map_or(usize::MAX, |it| it.saturating_sub(margin.len() + 2));
    for (row, side) in excerpt::unified(rows) {
        for (index, line) in painter.wrapped(row, side, room).iter().enumerate() {
            let sign = painter.sign(row, side, index);
            let _ = writeln!(painter.out, "{margin}{sign}{}", line.text);
        }
    }
    painter.out += &picture::draw(rows, margin, canvas.style, canvas.columns);
    pieces::example_notes(rows).for_each(|note| painter.note(margin, &note));
    painter.out
}

struct Painter {
    canvas: Canvas,
    digits: usize,
    fit: Fit,
    /// What stands before each line's text.
    lead: &'static str,
    out: String,
}

#[derive(Default)]
struct ScreenLine {
    text: String,
    columns: usize,
}

fn number(row: &Row<'_>, side: Side) -> Option<usize> {
    row.line(side).map(|line| line.number)
}

impl Painter {
    fn faint(&mut self, text: &str) {
        let _ = writeln!(self.out, "{}", self.canvas.style.paint(Ink::Faint, text));
    }

    fn note(&mut self, margin: &str, note: &str) {
        let _ =
            writeln!(self.out, "{margin}{} {note}", self.canvas.style.paint(Ink::Warning, "note:"));
    }

    fn rows(&mut self, rows: &[Row<'_>], lead: &'static str) {
        self.lead = lead;
        match self.canvas.is_side_by_side {
            true => rows.iter().for_each(|row| self.side_by_side(row)),
            false => excerpt::unified(rows).for_each(|(row, side)| self.unified_line(row, side)),
        }
    }

    fn unified_line(&mut self, row: &Row<'_>, side: Side) {
        let room = self
            .canvas
            .columns
            .map_or(usize::MAX, |columns| columns.saturating_sub(2 * self.digits + 6));
        for (index, line) in self.wrapped(row, side, room).iter().enumerate() {
            let shown = |column| {
                number(row, column).filter(|_| index == 0 && (column == side || !row.is_change()))
            };
            let gutter = self.gutter(&[shown(Side::Old), shown(Side::New)]);
            let sign = self.sign(row, side, index);
            let _ = writeln!(self.out, "  {gutter}{sign}{}", line.text);
        }
    }

    fn side_by_side(&mut self, row: &Row<'_>) {
        let half = (self.canvas.columns.unwrap_or(DEFAULT_COLUMNS).saturating_sub(3) / 2)
            .saturating_sub(self.digits + 2);
        let room = half.max(MIN_TEXT_COLUMNS);
        let sides = [Side::Old, Side::New].map(|side| (side, self.wrapped(row, side, room)));
        for index in 0..sides[0].1.len().max(sides[1].1.len()) {
            self.out.push(' ');
            for (side, lines) in &sides {
                let line = lines.get(index).filter(|_| number(row, *side).is_some());
                let gutter = self.gutter(&[number(row, *side).filter(|_| index == 0)]);
                let sign = line.map_or_else(|| " ".to_owned(), |_| self.sign(row, *side, index));
                let padding =
                    if *side == Side::Old { room - line.map_or(0, |line| line.columns) } else { 0 };
                let _ = write!(
                    self.out,
                    " {gutter}{sign}{}{:padding$}",
                    line.map_or("", |line| &line.text),
                    ""
                );
            }
            self.out.push('\n');
        }
    }

    fn gutter(&self, numbers: &[Option<usize>]) -> String {
        let cell = |number: &Option<usize>| {
            format!("{:>1$}", number.map(|it| it.to_string()).unwrap_or_default(), self.digits)
        };
        self.canvas.style.paint(
            Ink::Faint,
            format_args!("{}│", numbers.iter().map(cell).collect::<Vec<_>>().join(" ")),
        )
    }

    /// What starts the screen line with this index, among those that the line is wrapped to.
    fn sign(&self, row: &Row<'_>, side: Side, index: usize) -> String {
        match side {
            _ if index > 0 => self.canvas.style.paint(Ink::Faint, "↪"),
            _ if row.is_explained => self.canvas.style.paint(Ink::Faint, "~"),
            _ if !row.is_change() => " ".to_owned(),
            Side::Old => self.canvas.style.paint(Ink::Removed, "-"),
            Side::New => self.canvas.style.paint(Ink::Added, "+"),
        }
    }

    /// At least one line. An unchanged row gets only one, since it is there to say where we are.
    fn wrapped(&self, row: &Row<'_>, side: Side, room: usize) -> Vec<ScreenLine> {
        let room = room.max(MIN_TEXT_COLUMNS);
        let is_clipped = !row.is_change() && self.fit != Fit::Whole;
        let lead = if self.lead.is_empty() {
            String::new()
        } else {
            self.canvas.style.paint(Ink::Faint, self.lead)
        };
        let mut lines = vec![ScreenLine { text: lead, columns: self.lead.chars().count() }];
        for Piece { text, is_marked } in pieces::of(row, side, self.fit) {
            let ink = match (side, is_marked) {
                _ if !row.is_change() => None,
                (Side::Old, true) => Some(Ink::RemovedWord),
                (Side::Old, false) => Some(Ink::Removed),
                (Side::New, true) => Some(Ink::AddedWord),
                (Side::New, false) => Some(Ink::Added),
            };
            let mut rest = text.as_str();
            while let Some(line) = lines.last_mut() {
                let limit = room - usize::from(is_clipped);
                let fits = |char: char| {
                    let columns = line.columns + char.width().unwrap_or(0);
                    (columns <= limit).then(|| line.columns = columns).is_some()
                };
                let (head, tail) = rest.split_at(rest.len() - rest.trim_start_matches(fits).len());
                line.text +=
                    &ink.map_or_else(|| head.to_owned(), |ink| self.canvas.style.paint(ink, head));
                rest = tail;
                if rest.is_empty() {
                    break;
                } else if is_clipped {
                    line.text.push('…');
                    line.columns += 1;
                    return lines;
                }
                lines.push(ScreenLine::default());
            }
        }
        lines
    }
}
