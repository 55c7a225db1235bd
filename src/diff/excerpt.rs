//! Chooses the rows of a diff that are shown.

use std::ops::Range;

use super::row::Side;
use super::{Diff, Row};

/// The unchanged lines that are shown on each side of a change, usually and in brief.
const CONTEXT: usize = 3;
const BRIEF_CONTEXT: usize = 1;
/// The most changed rows that a capped diff shows, and so the most in one part.
const MAX_CHANGES: usize = 500;
const GLANCE: usize = 6;

#[derive(Clone, Copy)]
pub enum Extent<'a> {
    /// The first few changes.
    Glance,
    Capped,
    /// Every changed byte in these rows, which are one of the diff's [`parts`].
    Part {
        rows: &'a Range<usize>,
        is_brief: bool,
    },
    /// Every changed line, and none is shortened.
    Full,
}

pub enum Stretch<'a> {
    Rows(&'a [Row<'a>]),
    /// Rows left out, of which some may be changes.
    Gap {
        changes: usize,
    },
}

/// Cuts the rows into as few ranges as can each be read at one prompt. There is always one.
pub fn parts(diff: &Diff<'_>) -> Vec<Range<usize>> {
    let cuts = changes(&diff.rows).step_by(MAX_CHANGES).skip(1);
    let mut start = 0;
    cuts.chain([diff.rows.len()]).map(|end| std::mem::replace(&mut start, end)..end).collect()
}

fn changes(rows: &[Row<'_>]) -> impl Iterator<Item = usize> {
    rows.iter().enumerate().filter(|(_, row)| row.is_change()).map(|(index, _)| index)
}

pub fn stretches<'a>(diff: &'a Diff<'a>, extent: Extent<'_>) -> Vec<Stretch<'a>> {
    let (rows, limit, context) = match extent {
        Extent::Glance => (&diff.rows[..], GLANCE, CONTEXT),
        Extent::Capped => (&diff.rows[..], MAX_CHANGES, CONTEXT),
        Extent::Part { rows, is_brief } => {
            (&diff.rows[rows.clone()], usize::MAX, if is_brief { BRIEF_CONTEXT } else { CONTEXT })
        }
        Extent::Full => (&diff.rows[..], usize::MAX, CONTEXT),
    };
    let mut windows: Vec<Range<usize>> = Vec::new();
    for index in changes(rows).take(limit) {
        let window = index.saturating_sub(context)..rows.len().min(index + context + 1);
        match windows.last_mut() {
            // One line takes no more room than the mark that it is left out.
            Some(last) if window.start <= last.end + 1 => last.end = window.end,
            _ => windows.push(window),
        }
    }
    let (mut stretches, mut done) = (Vec::new(), 0);
    for window in windows {
        stretches.extend((done > 0).then_some(Stretch::Gap { changes: 0 }));
        done = window.end;
        stretches.push(Stretch::Rows(&rows[window]));
    }
    let changes = changes(&rows[done..]).count();
    stretches.extend((changes > 0).then_some(Stretch::Gap { changes }));
    stretches
}

pub fn rows<'a>(stretches: &[Stretch<'a>]) -> impl Iterator<Item = &'a Row<'a>> {
    shown(stretches).into_iter().flatten()
}

/// The stretches that are no gaps.
pub fn shown<'a>(stretches: &[Stretch<'a>]) -> Vec<&'a [Row<'a>]> {
    stretches
        .iter()
        .filter_map(|it| if let Stretch::Rows(rows) = it { Some(*rows) } else { None })
        .collect()
}

/// The lines in the order of a unified diff: in each run of changes, the old ones and then the new.
pub(super) fn unified<'a>(rows: &'a [Row<'a>]) -> impl Iterator<Item = (&'a Row<'a>, Side)> {
    rows.chunk_by(|a, b| a.is_change() && b.is_change()).flat_map(|run| {
        let sides: &[Side] =
            if run[0].is_change() { &[Side::Old, Side::New] } else { &[Side::New] };
        sides.iter().flat_map(move |&side| {
            run.iter().filter(move |row| row.line(side).is_some()).map(move |row| (row, side))
        })
    })
}
