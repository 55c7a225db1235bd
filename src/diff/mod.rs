//! Word-level diffs, their grouping and their rendering. Nothing here does I/O.

mod align;
pub mod edits;
pub mod excerpt;
pub mod group;
pub mod html;
mod pieces;
pub mod text;
mod words;

use std::ops::Range;
use std::time::{Duration, Instant};

/// Past this, what is left is compared coarsely: whole lines, not words.
const DEADLINE: Duration = Duration::from_millis(700);

/// Lines keep their endings, so that every byte of both texts is in some row.
pub struct Diff<'a> {
    pub old: &'a [u8],
    pub new: &'a [u8],
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub old: Option<Line<'a>>,
    pub new: Option<Line<'a>>,
    /// The words that differ, when the row has both lines.
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub bytes: &'a [u8],
}

/// Bytes of the old line, and the bytes of the new line that replace them. One may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl<'a> Diff<'a> {
    pub fn of(old: &'a [u8], new: &'a [u8]) -> Diff<'a> {
        let deadline = Instant::now() + DEADLINE;
        let (old_lines, new_lines) = (lines(old), lines(new));
        let mut words = words::Comparer::new(deadline);
        let row = |(old, new): align::Pair| {
            let old = old.map(|index| Line { number: index + 1, bytes: old_lines[index] });
            let new = new.map(|index| Line { number: index + 1, bytes: new_lines[index] });
            let spans = match (old, new) {
                (Some(old), Some(new)) if old.bytes != new.bytes => {
                    words.spans(old.bytes, new.bytes)
                }
                _ => Vec::new(),
            };
            Row { old, new, spans }
        };
        Diff {
            old,
            new,
            rows: align::lines(&old_lines, &new_lines, deadline).into_iter().map(row).collect(),
        }
    }
}

impl<'a> Row<'a> {
    fn line(&self, side: pieces::Side) -> Option<Line<'a>> {
        if side == pieces::Side::Old { self.old } else { self.new }
    }

    /// The bytes of one side's line that differ.
    fn marks(&self, side: pieces::Side) -> impl Iterator<Item = Range<usize>> {
        self.spans.iter().map(move |span| {
            if side == pieces::Side::Old { span.old.clone() } else { span.new.clone() }
        })
    }

    pub fn is_change(&self) -> bool {
        self.old.is_none() || self.new.is_none() || !self.spans.is_empty()
    }
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).map(|newline| newline + 1);
    let last_end = (!text.is_empty() && !text.ends_with(b"\n")).then_some(text.len());
    ends.chain(last_end).map(|end| &text[std::mem::replace(&mut start, end)..end]).collect()
}

#[cfg(test)]
mod tests;
