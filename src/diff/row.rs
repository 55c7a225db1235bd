//! One row of a diff: a line of the old text, of the new, or of both.

use std::ops::Range;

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

impl<'a> Row<'a> {
    pub(super) fn line(&self, side: Side) -> Option<Line<'a>> {
        if side == Side::Old { self.old } else { self.new }
    }

    /// The bytes of one side's line that differ.
    pub(super) fn marks(&self, side: Side) -> impl Iterator<Item = Range<usize>> {
        self.spans.iter().map(
            move |span| {
                if side == Side::Old { span.old.clone() } else { span.new.clone() }
            },
        )
    }

    pub fn is_change(&self) -> bool {
        self.old.is_none() || self.new.is_none() || !self.spans.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}
