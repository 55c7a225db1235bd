//! Draws the rows of a styled text as a terminal would have shown them.
//!
//! A picture only ever goes with the diff of the tags, since a style can hide text.

use std::fmt::Write;

use maud::{Markup, html};
use tintype_core::styles::{Attribute, Color, Line, OPENING, Style};
use tintype_core::text::{is_invisible, push_stand_in};
use tintype_runner::report::style::{self, Ink};
use unicode_width::UnicodeWidthChar;

use super::Row;
use super::row::Side;

const MAX_COLUMNS: usize = 400;
/// The sixteen colours that a terminal's theme would choose, and those of its text and its background.
const THEME: [&str; 16] = [
    "#000000", "#e5484d", "#46a758", "#d6b21e", "#4a7dff", "#c45cd6", "#1fb2c1", "#d0d0d0",
    "#767676", "#ff8589", "#6fdd84", "#ffe75c", "#8db1ff", "#eb9bf7", "#6ee7f2", "#ffffff",
];
const TEXT: &str = "#d0d0d0";
const BACKGROUND: &str = "#16181d";

/// One side's lines. `None` stands for lines that are left out.
struct Picture {
    title: &'static str,
    lines: Vec<Option<Line>>,
}

/// One for each side that has lines; none unless a changed row has a style or the cursor.
fn of(stretches: &[&[Row<'_>]]) -> Vec<Picture> {
    let text = |row: &Row<'_>, side| {
        Some(String::from_utf8_lossy(row.line(side)?.bytes).trim_suffix('\n').to_owned())
    };
    let is_styled =
        |line: Line| line.cursor.is_some() || line.cells.iter().any(|cell| cell.1 != Style::PLAIN);
    let changed = stretches.iter().copied().flatten().filter(|row| row.is_change());
    let mut lines = changed
        .flat_map(|row| [row.old, row.new])
        .flatten()
        .filter_map(|it| str::from_utf8(it.bytes).ok());
    if !lines.any(|text| text.contains(OPENING) && Line::from_tags(text).is_some_and(is_styled)) {
        return Vec::new();
    }
    let picture = |(title, side)| {
        let mut lines = Vec::new();
        for rows in stretches {
            lines.extend((!lines.is_empty()).then_some(None));
            lines.extend(rows.iter().filter_map(|row| Some(Some(drawable(&text(row, side)?)))));
        }
        lines.iter().any(Option::is_some).then_some(Picture { title, lines })
    };
    [("Before", Side::Old), ("Now", Side::New)].into_iter().filter_map(picture).collect()
}

/// With the cursor as a reversed cell, and nothing that could act on a terminal.
fn drawable(text: &str) -> Line {
    let as_it_is =
        || Line { cells: text.chars().map(|char| (char, Style::PLAIN)).collect(), cursor: None };
    let Line { mut cells, cursor } = Line::from_tags(text).unwrap_or_else(as_it_is);
    if let Some(cursor) = cursor {
        cells.resize(cells.len().max(cursor + 1), (' ', Style::PLAIN));
        let style = &mut cells[cursor].1;
        style.set(Attribute::Reverse, !style.has(Attribute::Reverse));
    }
    let mut line = Line::default();
    for (char, mut style) in cells.into_iter().take(MAX_COLUMNS) {
        let mut shown = String::new();
        match char {
            '\t' => shown += "    ",
            _ if is_invisible(char) => push_stand_in(&mut shown, char),
            _ => shown.push(char),
        }
        style.set(Attribute::Blink, false);
        line.cells.extend(shown.chars().map(|char| (char, style)));
    }
    line
}

/// Nothing, without colour.
pub fn draw(rows: &[Row<'_>], margin: &str, ink: style::Style, columns: Option<usize>) -> String {
    let mut out = String::new();
    if !ink.is_colored {
        return out;
    }
    let room = columns.map_or(usize::MAX, |columns| columns.saturating_sub(margin.len() + 1));
    for Picture { title, lines } in of(&[rows]) {
        let _ = writeln!(out, "{margin}{}", ink.paint(Ink::Faint, format_args!("╭─ {title}")));
        for mut line in lines.into_iter().flatten() {
            out.extend([margin, &ink.paint(Ink::Faint, "│")]);
            let mut used = 0;
            line.cells.retain(|cell| {
                used += cell.0.width().unwrap_or(0);
                used <= room
            });
            line.push_escapes(&mut out);
            out.push('\n');
        }
    }
    out
}

pub fn draw_html(stretches: &[&[Row<'_>]]) -> Markup {
    let line = |line: &Line| {
        html! {
            @for run in line.cells.chunk_by(|a, b| a.1 == b.1) {
                span style=(css(run[0].1)) { (String::from_iter(run.iter().map(|cell| cell.0))) }
            }
        }
    };
    let pictures = of(stretches);
    html! {
        @if !pictures.is_empty() {
            div.screens {
                @for Picture { title, lines } in &pictures {
                    figure {
                        figcaption { (title) }
                        pre style={ "color:" (TEXT) ";background:" (BACKGROUND) } {
                            @for it in lines { @match it { Some(it) => (line(it)), None => "⋮" } "\n" }
                        }
                    }
                }
            }
        }
    }
}

fn css(style: Style) -> String {
    let spelled = |color: Option<Color>, default: &str| match color {
        Some(Color::Themed(index)) => THEME[usize::from(index)].to_owned(),
        Some(rgb) => rgb.to_string(),
        None => default.to_owned(),
    };
    let mut colors = [spelled(style.color, TEXT), spelled(style.background, BACKGROUND)];
    if style.has(Attribute::Reverse) {
        colors.reverse();
    }
    let [color, background] = colors;
    let opacity = if style.has(Attribute::Hidden) {
        "00"
    } else if style.has(Attribute::Dim) {
        "90"
    } else {
        ""
    };
    let mut css = format!("color:{color}{opacity};background:{background}");
    for (attribute, rule) in
        [(Attribute::Bold, ";font-weight:bold"), (Attribute::Italic, ";font-style:italic")]
    {
        css += if style.has(attribute) { rule } else { "" };
    }
    let decorations = [
        (style.is_underlined(), " underline"),
        (style.has(Attribute::Strike), " line-through"),
        (style.has(Attribute::Overline), " overline"),
        (style.has(Attribute::DoubleUnderline), " double"),
        (style.has(Attribute::CurlyUnderline), " wavy"),
        (style.has(Attribute::DottedUnderline), " dotted"),
        (style.has(Attribute::DashedUnderline), " dashed"),
    ];
    let decoration = String::from_iter(decorations.iter().filter(|it| it.0).map(|it| it.1));
    if !decoration.is_empty() {
        let _ = write!(
            css,
            ";text-decoration:{decoration} {}",
            spelled(style.underline_color, "currentcolor")
        );
    }
    css
}
