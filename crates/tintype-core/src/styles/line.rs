//! One line of styled text, to and from its tags.

use std::fmt::Write;

use super::Style;

pub const OPENING: char = '⟦';
const CLOSING: char = '⟧';
/// No terminal has an escape for "the cursor is here". This is an application program command, which they ignore.
pub(super) const CURSOR_ESCAPE: &str = "\x1b_cursor\x1b\\";

/// Without its newline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub cells: Vec<(char, Style)>,
    /// How many of the cells are before the cursor.
    pub cursor: Option<usize>,
}

impl Line {
    /// `None` if it has a bracket that is no tag's.
    pub fn from_tags(mut text: &str) -> Option<Line> {
        let (mut line, mut style) = (Line::default(), Style::PLAIN);
        while let Some((before, after)) = text.split_once(OPENING) {
            line.cells.extend(before.chars().map(|char| (char, style)));
            if let Some(rest) = after.strip_prefix(OPENING) {
                line.cells.push((OPENING, style));
                text = rest;
                continue;
            }
            let tag;
            (tag, text) = after.split_once(CLOSING)?;
            match tag {
                "cursor" => line.cursor = Some(line.cells.len()),
                "/" => style = Style::PLAIN,
                words => style = Style::parse(words)?,
            }
        }
        line.cells.extend(text.chars().map(|char| (char, style)));
        Some(line)
    }

    pub fn text(&self) -> String {
        self.cells.iter().map(|cell| cell.0).collect()
    }

    pub fn push_tags(&self, out: &mut String) {
        let tag = |out: &mut String, words: &dyn std::fmt::Display| {
            _ = write!(out, "{OPENING}{words}{CLOSING}")
        };
        self.visit(&mut |part| match part {
            Part::Style(Style::PLAIN) => tag(out, &"/"),
            Part::Style(style) => tag(out, &style),
            Part::Cursor => tag(out, &"cursor"),
            Part::Char(OPENING) => out.extend([OPENING; 2]),
            Part::Char(char) => out.push(char),
        });
    }

    pub fn push_escapes(&self, out: &mut String) {
        self.visit(&mut |part| match part {
            Part::Style(style) => *out += &style.escape(),
            Part::Cursor => *out += CURSOR_ESCAPE,
            Part::Char(char) => out.push(char),
        });
    }

    fn visit(&self, take: &mut dyn FnMut(Part)) {
        let mut current = Style::PLAIN;
        for index in 0..=self.cells.len() {
            let cell = self.cells.get(index);
            let style = cell.map_or(Style::PLAIN, |cell| cell.1);
            if style != current {
                current = style;
                take(Part::Style(style));
            }
            if self.cursor == Some(index) {
                take(Part::Cursor);
            }
            cell.inspect(|cell| take(Part::Char(cell.0)));
        }
    }

    /// The same for all lines that look the same.
    pub fn canonical(mut self) -> Line {
        self.cells.iter_mut().for_each(|(char, style)| *style = style.as_seen_on(*char));
        // Few styles show on a space, so it takes a neighbour's where that looks the same and saves a tag.
        let mut start = 0;
        while let Some(&(char, own)) = self.cells.get(start) {
            let is_alike = |cell: &&(char, Style)| cell.0 == char && cell.1 == own;
            let end = start + self.cells[start..].iter().take_while(is_alike).count();
            if char == ' ' {
                let fitting = |at: Option<usize>| {
                    let &(char, style) = self.cells.get(at?)?;
                    (char != ' ' && style.as_seen_on(' ') == own).then_some(style)
                };
                let joined = match (fitting(start.checked_sub(1)), fitting(Some(end))) {
                    (left, right) if own == Style::PLAIN && left != right => None,
                    (left, right) => left.or(right),
                };
                self.cells[start..end].fill((char, joined.unwrap_or(own)));
            }
            start = end;
        }
        self
    }
}

enum Part {
    Style(Style),
    Cursor,
    Char(char),
}
