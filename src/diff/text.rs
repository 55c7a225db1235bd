//! Draws a diff for a terminal, unified or side by side.

use std::fmt::Write;

use tintype_core::text::count;
use tintype_runner::report::style::{Ink, Style};
use unicode_width::UnicodeWidthChar;

use super::excerpt::{self, Extent, Stretch};
use super::pieces::{self, Piece};
use super::row::Side;
use super::{Diff, Row};

/// The width of a side-by-side view that does not go to a terminal.
const DEFAULT_COLUMNS: usize = 160;
const MIN_TEXT_COLUMNS: usize = 10;

#[derive(Clone, Copy)]
pub struct Canvas {
    pub style: Style,
    /// Lines are wrapped to this; with `None` they are left whole.
    pub columns: Option<usize>,
    pub is_side_by_side: bool,
}

pub fn draw(diff: &Diff<'_>, extent: Extent<'_>, canvas: Canvas) -> String {
    let parts = excerpt::parts(diff, extent);
    let rows = || excerpt::rows(&parts);
    let last_number = rows()
        .flat_map(|row| row.old.iter().chain(&row.new))
        .map(|line| line.number)
        .max()
        .unwrap_or(0);
    let mut painter = Painter {
        canvas,
        digits: last_number.to_string().len(),
        is_full: matches!(extent, Extent::Full),
        out: String::new(),
    };
    for part in &parts {
        match *part {
            Stretch::Rows(rows) if canvas.is_side_by_side => {
                rows.iter().for_each(|row| painter.side_by_side(row))
            }
            Stretch::Rows(rows) => {
                excerpt::unified(rows).for_each(|(row, side)| painter.unified_line(row, side))
            }
            Stretch::Gap { changes, are_repeats } => {
                painter.faint(&format!("  ⋮{}", gap_text(changes, are_repeats)))
            }
        }
    }
    for note in pieces::notes(diff, rows()) {
        let _ = writeln!(painter.out, "  {} {note}", canvas.style.paint(Ink::Warning, "note:"));
    }
    painter.out
}

pub fn gap_text(changes: usize, are_repeats: bool) -> String {
    match (changes, are_repeats) {
        (0, _) => String::new(),
        (_, true) => format!(" {} with only edits already seen", count(changes, "more line")),
        (_, false) => format!(" {} not shown", count(changes, "more changed line")),
    }
}

/// One changed line with no number, cut to one screen line for each side.
pub fn draw_sample(old: &[u8], new: &[u8], canvas: Canvas) -> String {
    let painter = Painter { canvas, digits: 0, is_full: false, out: String::new() };
    let mut out = String::new();
    for row in &Diff::of(old, new).rows {
        for side in [Side::Old, Side::New].into_iter().filter(|&side| number(row, side).is_some()) {
            let lines = painter.wrapped(
                row,
                side,
                canvas.columns.map_or(usize::MAX, |columns| columns.saturating_sub(8)),
            );
            let marked = lines.iter().position(|line| line.is_marked).unwrap_or(0);
            let ellipsis = |is_cut| if is_cut { "…" } else { "" };
            let (before, after) = (ellipsis(marked > 0), ellipsis(marked + 1 < lines.len()));
            let _ = writeln!(
                out,
                "    {}{before}{}{after}",
                painter.sign(row, side),
                lines[marked].text
            );
        }
    }
    out
}

struct Painter {
    canvas: Canvas,
    digits: usize,
    is_full: bool,
    out: String,
}

#[derive(Default)]
struct ScreenLine {
    text: String,
    columns: usize,
    is_marked: bool,
}

fn number(row: &Row<'_>, side: Side) -> Option<usize> {
    row.line(side).map(|line| line.number)
}

impl Painter {
    fn faint(&mut self, text: &str) {
        let _ = writeln!(self.out, "{}", self.canvas.style.paint(Ink::Faint, text));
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
            let sign = if index == 0 {
                self.sign(row, side)
            } else {
                self.canvas.style.paint(Ink::Faint, "↪")
            };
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
                let sign = match line {
                    Some(_) if index == 0 => self.sign(row, *side),
                    Some(_) => self.canvas.style.paint(Ink::Faint, "↪"),
                    None => " ".to_owned(),
                };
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

    fn sign(&self, row: &Row<'_>, side: Side) -> String {
        match side {
            _ if !row.is_change() => " ".to_owned(),
            Side::Old => self.canvas.style.paint(Ink::Removed, "-"),
            Side::New => self.canvas.style.paint(Ink::Added, "+"),
        }
    }

    /// At least one line. An unchanged row gets only one, since it is there to say where we are.
    fn wrapped(&self, row: &Row<'_>, side: Side, room: usize) -> Vec<ScreenLine> {
        let room = room.max(MIN_TEXT_COLUMNS);
        let is_clipped = !row.is_change() && !self.is_full;
        let mut lines = vec![ScreenLine::default()];
        for Piece { text, is_marked } in pieces::of(row, side, self.is_full) {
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
                line.is_marked |= is_marked && !head.is_empty();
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
