//! The files of a directory are asked about one by one, and decided as one.

use std::ops::Range;

use super::ledger::{Fate, Ledger};
use crate::snapshots::Change;

/// The changes that are decided together with this one, itself included. They are next to each other.
fn together(changes: &[Change], index: usize) -> Range<usize> {
    let is_alike = |other: &&Change| other.is_decided_with(&changes[index]);
    let before = changes[..index].iter().rev().take_while(is_alike).count();
    index - before..index + 1 + changes[index + 1..].iter().take_while(is_alike).count()
}

/// Notes that these changes are accepted, and returns those that can be approved now.
pub fn accept(changes: &[Change], ledger: &mut Ledger, accepted: &[usize]) -> Vec<usize> {
    accepted.iter().for_each(|&it| ledger.set(it, Fate::Accepted));
    let is_accepted =
        |range: &Range<usize>| range.clone().all(|it| ledger.fate(it) == Fate::Accepted);
    snapshots(changes, accepted).filter(is_accepted).flatten().collect()
}

/// These changes, with the other files of their directories.
pub fn widened(changes: &[Change], some: &[usize]) -> Vec<usize> {
    snapshots(changes, some).flatten().collect()
}

fn snapshots(changes: &[Change], some: &[usize]) -> impl Iterator<Item = Range<usize>> {
    let mut some = some.to_vec();
    some.sort_unstable();
    let mut done = 0;
    some.into_iter().filter_map(move |index| {
        (index >= done).then(|| together(changes, index)).inspect(|range| done = range.end)
    })
}
