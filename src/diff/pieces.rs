//! Turns a line's bytes into text that is safe to show, with what cannot be seen made visible.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use tintype_core::text::{is_invisible, push_stand_in};
use tintype_core::{preview, styles};

use super::excerpt::{self, Extent, Stretch};
use super::row::Side;
use super::{Diff, Row};

pub struct Piece {
    pub text: String,
    /// It is one of the words that changed.
    pub is_marked: bool,
}

/// Lines up to this length are never shortened.
const LONG_LINE: usize = 400;
/// The bytes of a long line that are shown on each side of a changed word.
const MARGIN: usize = 40;
/// The most bytes of one line that a capped diff shows.
const MAX_LINE: usize = 2000;

/// How much of a long line is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Its changes, up to a limit.
    Capped,
    /// All of its changes, with a little of the text around each.
    Changes,
    Whole,
}

impl From<Extent<'_>> for Fit {
    fn from(extent: Extent<'_>) -> Fit {
        match extent {
            Extent::Glance | Extent::Capped => Fit::Capped,
            Extent::Part { .. } => Fit::Changes,
            Extent::Full => Fit::Whole,
        }
    }
}

/// One side of a row, without its newline.
pub fn of(row: &Row<'_>, side: Side, fit: Fit) -> Vec<Piece> {
    let Some(line) = row.line(side) else { return Vec::new() };
    let bytes = line.bytes;
    let body_end = bytes.len() - usize::from(bytes.ends_with(b"\n"));

    let mut writer = Writer {
        bytes,
        pieces: Vec::new(),
        trailing_from: if row.is_change() { bytes.trim_ascii_end().len() } else { usize::MAX },
        is_change: row.is_change(),
        room: match (fit, row.is_change()) {
            (Fit::Whole, _) | (Fit::Changes, true) => usize::MAX,
            (Fit::Capped, true) => MAX_LINE,
            (_, false) => LONG_LINE,
        },
    };
    let may_shorten = fit != Fit::Whole && bytes.len() > LONG_LINE && !row.spans.is_empty();
    let mut done = 0;
    for mark in row.marks(side).map(Some).chain([None]) {
        let plain = done..mark.as_ref().map_or(body_end, |mark| mark.start.min(body_end)).max(done);
        if may_shorten && plain.len() > 2 * MARGIN {
            writer.push(plain.start..writer.char_start(plain.start + MARGIN), false);
            writer.push_text("…", false);
            writer.push(writer.char_start(plain.end - MARGIN)..plain.end, false);
        } else {
            writer.push(plain, false);
        }
        if let Some(mark) = mark {
            done = mark.end;
            writer.push(mark, true);
        }
    }
    writer.pieces
}

struct Writer<'a> {
    bytes: &'a [u8],
    pieces: Vec<Piece>,
    trailing_from: usize,
    is_change: bool,
    /// The bytes that may still be shown.
    room: usize,
}

impl Writer<'_> {
    fn char_start(&self, at: usize) -> usize {
        (at.saturating_sub(3)..=at)
            .rfind(|&at| !matches!(self.bytes.get(at), Some(0x80..0xc0)))
            .unwrap_or(at)
    }

    fn push_text(&mut self, text: &str, is_marked: bool) {
        if self.room > 0 {
            self.pieces.push(Piece { text: text.to_owned(), is_marked });
        }
    }

    fn push(&mut self, range: Range<usize>, is_marked: bool) {
        if range.is_empty() || self.room == 0 {
            return;
        }
        let end = if range.len() > self.room {
            self.char_start(range.start + self.room).max(range.start)
        } else {
            range.end
        };
        let bytes = &self.bytes[range.start..end];
        let shows_spaces = is_marked && bytes.trim_ascii().is_empty();
        let (mut text, mut at) = (String::with_capacity(bytes.len()), range.start);
        for chunk in bytes.utf8_chunks() {
            for char in chunk.valid().chars() {
                match char {
                    ' ' if shows_spaces || at >= self.trailing_from => text.push('·'),
                    '\t' => text += if self.is_change { "→   " } else { "    " },
                    _ if is_invisible(char)
                        || (self.is_change && is_look_alike(char, is_marked)) =>
                    {
                        push_stand_in(&mut text, char)
                    }
                    _ => text.push(char),
                }
                at += char.len_utf8();
            }
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
            at += chunk.invalid().len();
        }
        self.push_text(&text, is_marked);
        if end < range.end || (range.len() == self.room && end + 1 < self.bytes.len()) {
            self.push_text(&format!("… ({} more bytes)", self.bytes.len() - end), false);
        }
        self.room = self.room.saturating_sub(range.len());
    }
}

/// It looks like a plain space, or changes the character before it in a way that is easy to miss.
fn is_look_alike(char: char, is_marked: bool) -> bool {
    (char.is_whitespace() && char != ' ')
        || (is_marked && matches!(char, '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}'))
}

/// A sentence that names the differences in `rows` that cannot be seen.
fn invisibles<'a>(rows: impl Iterator<Item = &'a Row<'a>>) -> Option<String> {
    let mut names = BTreeSet::new();
    for row in rows.filter(|row| row.is_change()) {
        for side in [Side::Old, Side::New] {
            let Some(line) = row.line(side) else { continue };

            for mark in row.marks(side).chain(row.spans.is_empty().then_some(0..line.bytes.len())) {
                let changed = &line.bytes[mark.start..mark.end.min(mark.start + MAX_LINE)];
                let trailing = &line.bytes
                    [line.bytes.trim_ascii_end().len().clamp(mark.start, mark.end)..mark.end];
                names.extend(trailing.contains(&b' ').then_some("trailing space (·)"));
                for chunk in changed.utf8_chunks() {
                    names.extend(chunk.valid().chars().filter_map(name_of));
                    names.extend(
                        (!chunk.invalid().is_empty() && changed.len() < MAX_LINE)
                            .then_some("bytes that are not UTF-8"),
                    );
                }
            }
        }
    }
    (!names.is_empty()).then(|| format!("the change involves {}", Vec::from_iter(names).join(", ")))
}

/// A sentence that names the changes of style in `rows`. `texts` are the two that they are from, if that is known.
fn restyling<'a>(
    texts: Option<[&[u8]; 2]>,
    rows: impl Iterator<Item = &'a Row<'a>>,
) -> Option<String> {
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for row in rows.filter(|row| row.is_change()) {
        removed.extend(row.old.map(|line| line.bytes));
        added.extend(row.new.map(|line| line.bytes));
    }
    match texts {
        Some(texts) => styles::changes::note(texts, &removed, &added),
        None => styles::changes::note([&removed.concat(), &added.concat()], &removed, &added),
    }
}

/// Sentences about what is easy to miss in an example's rows.
pub fn example_notes(rows: &[Row<'_>]) -> impl Iterator<Item = String> {
    invisibles(rows.iter()).into_iter().chain(restyling(None, rows.iter()))
}

/// Sentences about what is easy to miss in the rows that are shown, or in the two texts as a whole.
///
/// If `is_brief`, a tab or a trailing space is not the news in a line that is new or gone as a whole.
pub fn notes(diff: &Diff<'_>, stretches: &[Stretch<'_>], is_brief: bool) -> Vec<String> {
    let rows = || excerpt::rows(stretches);
    let mut notes =
        Vec::from_iter(invisibles(rows().filter(|row| !is_brief || !row.spans.is_empty())));
    notes.extend(restyling(Some([diff.old, diff.new]), rows()));
    match [diff.old, diff.new].map(|text| text.last().map(|&last| last == b'\n')) {
        [Some(true), Some(false)] => {
            notes.push("the final newline is missing from the new text".to_owned())
        }
        [Some(false), Some(true)] => {
            notes.push("the final newline is missing from the old text".to_owned())
        }
        _ => {}
    }
    notes.extend(preview::subtle_difference(diff.old, diff.new).map(str::to_owned));
    notes
}

fn name_of(char: char) -> Option<&'static str> {
    Some(match char {
        ' ' | '\n' => return None,
        '\t' => "tab (→)",
        '\r' => "CR (␍)",
        '\0' => "NUL (␀)",
        '\x1b' => "ESC (␛)",
        '\u{feff}' => "BOM (<U+FEFF>)",
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "bidi controls"
        }
        _ if char.is_control() => "control characters",
        _ if char.is_whitespace() => "Unicode spaces",
        _ if is_invisible(char) => "zero-width characters",
        _ => return None,
    })
}
