//! Decides which old line each new line is a version of.

use std::ops::Range;
use std::time::Instant;

use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};
use xxhash_rust::xxh3::xxh3_64;

/// The index of an old line, of a new line, or of both.
pub type Pair = (Option<usize>, Option<usize>);

/// The most pairs of lines that are weighed in one block.
const MAX_CELLS: usize = 250_000;
/// The likeness, out of 100, from which two lines count as versions of one.
const LIKE_ENOUGH: u32 = 40;

pub fn lines(old: &[&[u8]], new: &[&[u8]], deadline: Instant) -> Vec<Pair> {
    let hashes = |lines: &[&[u8]]| lines.iter().map(|line| xxh3_64(line)).collect::<Vec<_>>();
    let mut aligner = Aligner { old, new, pairs: Vec::with_capacity(new.len()), deadline };
    for op in operations(&hashes(old), &hashes(new), deadline) {
        match op.as_tag_tuple() {
            (DiffTag::Equal, old, new) => aligner.pair_in_order(old, new),
            (_, old, new) => aligner.pair_by_likeness(old, new),
        }
    }
    aligner.slide_down();
    aligner.pairs
}

/// Runs of equal items, with all that lies between two of them as one operation.
pub fn operations(old: &[u64], new: &[u64], deadline: Instant) -> Vec<DiffOp> {
    let mut hook = Replace::new(Capture::new());
    let Ok(()) =
        myers::diff_deadline(&mut hook, old, 0..old.len(), new, 0..new.len(), Some(deadline));
    hook.into_inner().into_ops()
}

struct Aligner<'a> {
    old: &'a [&'a [u8]],
    new: &'a [&'a [u8]],
    pairs: Vec<Pair>,
    deadline: Instant,
}

impl Aligner<'_> {
    /// A run of added or removed lines that starts like the line after it could equally be one line
    /// further down. Always taking the lowest place makes one change the same edits in every file.
    fn slide_down(&mut self) {
        let mut start = 0;
        for end in 0..self.pairs.len() {
            match (self.pairs[start], self.pairs[end]) {
                ((None, Some(_)), (None, Some(_))) | ((Some(_), None), (Some(_), None)) => {}
                ((None, Some(first)), (Some(old), Some(new)))
                    if self.new[first] == self.old[old] && self.old[old] == self.new[new] =>
                {
                    (self.pairs[start].0, self.pairs[end].0) = (Some(old), None);
                    start += 1;
                }
                ((Some(first), None), (Some(old), Some(new)))
                    if self.old[first] == self.new[new] && self.old[old] == self.new[new] =>
                {
                    (self.pairs[start].1, self.pairs[end].1) = (Some(new), None);
                    start += 1;
                }
                _ => start = end,
            }
        }
    }

    /// Line for line if the counts agree, and otherwise as removed and added lines.
    fn pair_in_order(&mut self, old: Range<usize>, new: Range<usize>) {
        if old.len() == new.len() {
            self.pairs.extend(old.zip(new).map(|(old, new)| (Some(old), Some(new))));
        } else {
            self.pairs
                .extend(old.map(|old| (Some(old), None)).chain(new.map(|new| (None, Some(new)))));
        }
    }

    fn pair_by_likeness(&mut self, old: Range<usize>, new: Range<usize>) {
        let cells = old.len().saturating_mul(new.len());
        if cells <= 1 || cells > MAX_CELLS || Instant::now() > self.deadline {
            return self.pair_in_order(old, new);
        }
        let sketches =
            |lines: &[&[u8]]| lines.iter().map(|line| Sketch::of(line)).collect::<Vec<_>>();
        let (olds, news) = (sketches(&self.old[old.clone()]), sketches(&self.new[new.clone()]));
        if olds.len() == news.len()
            && olds.iter().zip(&news).all(|(a, b)| a.likeness(b) >= LIKE_ENOUGH)
        {
            return self.pair_in_order(old, new);
        }

        // best[i][j] is the greatest total likeness of the lines from i and from j on.
        let width = news.len() + 1;
        let mut best = vec![0; (olds.len() + 1) * width];
        let paired = |best: &[u32], i: usize, j: usize| {
            let likeness = olds[i].likeness(&news[j]);
            if likeness >= LIKE_ENOUGH { likeness + best[(i + 1) * width + j + 1] } else { 0 }
        };
        for (i, j) in (0..olds.len()).rev().flat_map(|i| (0..news.len()).rev().map(move |j| (i, j)))
        {
            best[i * width + j] =
                paired(&best, i, j).max(best[(i + 1) * width + j]).max(best[i * width + j + 1]);
        }
        let (mut i, mut j, mut done) = (0, 0, (old.start, new.start));
        while best[i * width + j] > 0 {
            if paired(&best, i, j) == best[i * width + j] {
                self.pair_in_order(done.0..old.start + i, done.1..new.start + j);
                self.pairs.push((Some(old.start + i), Some(new.start + j)));
                (i, j) = (i + 1, j + 1);
                done = (old.start + i, new.start + j);
            } else if best[(i + 1) * width + j] == best[i * width + j] {
                i += 1;
            } else {
                j += 1;
            }
        }
        self.pair_in_order(done.0..old.end, done.1..new.end);
    }
}

/// The pairs of adjacent bytes in a line, folded into 256 bits.
struct Sketch {
    bits: [u64; 4],
    indentation: usize,
}

impl Sketch {
    fn of(line: &[u8]) -> Sketch {
        let (mut bits, mut previous) = ([0; 4], 0_u32);
        for &byte in line.trim_ascii().iter().take(1024).chain(b"\n") {
            let bit = (previous << 8 | u32::from(byte)).wrapping_mul(0x9e37_79b1) >> 24;
            bits[bit as usize / 64] |= 1 << (bit % 64);
            previous = byte.into();
        }
        Sketch { bits, indentation: line.len() - line.trim_ascii_start().len() }
    }

    fn likeness(&self, other: &Sketch) -> u32 {
        let count = |combine: fn(u64, u64) -> u64| {
            (0..4).map(|at| combine(self.bits[at], other.bits[at]).count_ones()).sum::<u32>()
        };
        let shared = count(|a, b| a & b);
        // At another depth, it takes a closer match to be the same line.
        let scale = if self.indentation == other.indentation { 200 } else { 120 };
        scale * shared / (shared + count(|a, b| a | b))
    }
}
