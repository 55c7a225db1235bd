//! Chooses the rows of a diff that are shown. A prompt stands only for edits in those rows.

use super::edits::{self, Edit, EditSet};
use super::row::Side;
use super::{Diff, Row};

const CONTEXT: usize = 3;
/// The most changed rows that a capped diff shows.
const MAX_CHANGES: usize = 500;
/// A prompt shows this many changed rows even if they only repeat an edit.
const REPEATS: usize = 20;
const GLANCE: usize = 6;
/// The bytes of a long line that are shown on each side of a changed word.
pub const MARGIN: usize = 40;
/// The most bytes of one line that a capped diff shows.
pub const MAX_LINE: usize = 2000;

#[derive(Clone, Copy)]
pub enum Extent<'a> {
    /// The first few changes.
    Glance,
    /// Every distinct edit that is not among these approved ones, and a few repeats.
    Distinct(&'a EditSet),
    Capped,
    Full,
}

pub enum Stretch<'a> {
    Rows(&'a [Row<'a>]),
    /// Rows left out, of which some may be changes. Those may only repeat edits that are known.
    Gap {
        changes: usize,
        are_repeats: bool,
    },
}

pub fn parts<'a>(diff: &'a Diff<'a>, extent: Extent<'_>) -> Vec<Stretch<'a>> {
    let changes =
        diff.rows.iter().enumerate().filter(|(_, row)| row.is_change()).map(|(index, _)| index);
    let (mut chosen, mut repeats_until) = (Vec::new(), 0);
    match extent {
        Extent::Glance => chosen.extend(changes.take(GLANCE)),
        Extent::Capped => chosen.extend(changes.take(MAX_CHANGES)),
        Extent::Full => chosen.extend(changes),
        Extent::Distinct(approved) => {
            let (firsts, is_whole) = first_occurrences(diff, &edits::of(diff), approved);
            chosen.extend(firsts.iter().map(|first| first.0));
            chosen.dedup();
            repeats_until = if is_whole { usize::MAX } else { chosen.last().copied().unwrap_or(0) };
            // Once some edits are approved, repeats would only bury the new ones.
            if approved.is_empty() || chosen.is_empty() {
                chosen.extend(changes.take(REPEATS));
                chosen.sort_unstable();
            }
        }
    }

    let mut windows: Vec<std::ops::Range<usize>> = Vec::new();
    for index in chosen {
        let window = index.saturating_sub(CONTEXT)..diff.rows.len().min(index + CONTEXT + 1);
        match windows.last_mut() {
            Some(last) if window.start <= last.end => last.end = window.end,
            _ => windows.push(window),
        }
    }
    let gap = |from: usize, to: usize| Stretch::Gap {
        changes: diff.rows[from..to].iter().filter(|row| row.is_change()).count(),
        are_repeats: to <= repeats_until,
    };
    let (mut parts, mut done) = (Vec::new(), 0);
    for window in windows {
        parts.extend([gap(done, window.start), Stretch::Rows(&diff.rows[window.clone()])]);
        done = window.end;
    }
    parts.push(gap(done, diff.rows.len()));
    let last = parts.len() - 1;
    let is_said = |(index, part): &(usize, Stretch<'_>)| !matches!(part, Stretch::Gap { changes: 0, .. } if *index == 0 || *index == last);
    parts.into_iter().enumerate().filter(is_said).map(|(_, part)| part).collect()
}

pub fn rows<'a>(parts: &[Stretch<'a>]) -> impl Iterator<Item = &'a Row<'a>> {
    parts.iter().flat_map(|part| if let Stretch::Rows(rows) = part { *rows } else { &[] })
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

/// The edits that [`Extent::Distinct`] is sure to show whole, whatever has been approved.
pub fn shown_edits(diff: &Diff<'_>, edits: &[(usize, Edit)]) -> Vec<Edit> {
    let (firsts, _) = first_occurrences(diff, edits, &EditSet::default());
    firsts
        .into_iter()
        .filter(|(row, _)| !is_clipped(&diff.rows[*row]))
        .map(|(_, edit)| edit)
        .collect()
}

/// The first occurrence of each edit that is not `known`, as far as they fit, and whether all did.
fn first_occurrences(
    diff: &Diff<'_>,
    edits: &[(usize, Edit)],
    known: &EditSet,
) -> (Vec<(usize, Edit)>, bool) {
    let (mut seen, mut firsts, mut room) =
        (EditSet::default(), Vec::<(usize, Edit)>::new(), MAX_CHANGES);
    for &(row, edit) in edits.iter().filter(|(_, edit)| !known.contains(edit)) {
        if seen.insert(edit) {
            if firsts.last().is_none_or(|last| last.0 != row) {
                if room == 0 {
                    return (firsts, false);
                }
                room = room.saturating_sub(if is_clipped(&diff.rows[row]) { 20 } else { 1 });
            }
            firsts.push((row, edit));
        }
    }
    (firsts, true)
}

/// Too much of the row has changed for a capped diff to show it all.
fn is_clipped(row: &Row<'_>) -> bool {
    let longest = row.old.iter().chain(&row.new).map(|line| line.bytes.len()).max().unwrap_or(0);
    let around_spans: usize =
        row.spans.iter().map(|span| span.old.len().max(span.new.len()) + 4 * MARGIN).sum();
    longest > MAX_LINE && (row.spans.is_empty() || around_spans > MAX_LINE)
}
