//! Finds the words that differ between two versions of a line.

use std::time::Instant;

use similar::DiffTag;
use tintype_core::binary::common_prefix;
use xxhash_rust::xxh3::xxh3_64;

use super::{Span, align};

/// Longer stretches are not taken apart.
const MAX_COMPARED_BYTES: usize = 256 << 10;

/// Keeps its buffers from line to line.
pub struct Comparer {
    old: Tokens,
    new: Tokens,
    deadline: Instant,
}

#[derive(Default)]
struct Tokens {
    /// Where each token starts, and lastly where the last one ends.
    bounds: Vec<usize>,
    hashes: Vec<u64>,
}

impl Comparer {
    pub fn new(deadline: Instant) -> Comparer {
        Comparer { old: Tokens::default(), new: Tokens::default(), deadline }
    }

    /// Never empty for lines that differ.
    pub fn spans(&mut self, old: &[u8], new: &[u8]) -> Vec<Span> {
        let whole = differing_part(old, new);
        if whole.old.is_empty()
            || whole.new.is_empty()
            || whole.old.len().max(whole.new.len()) > MAX_COMPARED_BYTES
        {
            return vec![whole];
        }
        self.old.read(&old[..whole.old.end], whole.old.start);
        self.new.read(&new[..whole.new.end], whole.new.start);
        if !self.old.hashes.iter().take(16).any(|hash| self.new.hashes.contains(hash))
            && self.old.hashes.len() <= 16
        {
            return vec![whole];
        }
        let operations = align::operations(&self.old.hashes, &self.new.hashes, self.deadline);
        let changed =
            operations.iter().map(|op| op.as_tag_tuple()).filter(|op| op.0 != DiffTag::Equal);
        let bytes = |tokens: &Tokens, range: std::ops::Range<usize>| {
            tokens.bounds[range.start]..tokens.bounds[range.end]
        };
        let spans: Vec<Span> = changed
            .map(|(_, old, new)| Span { old: bytes(&self.old, old), new: bytes(&self.new, new) })
            .collect();
        if spans.is_empty() { vec![whole] } else { spans }
    }
}

/// All but the tokens that the lines start and end with in common.
fn differing_part(old: &[u8], new: &[u8]) -> Span {
    let mut start = common_prefix(old, new);
    while !is_boundary(old, start) || !is_boundary(new, start) {
        start -= 1;
    }
    let mut kept = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    while !is_boundary(old, old.len() - kept) || !is_boundary(new, new.len() - kept) {
        kept -= 1;
    }
    Span { old: start..old.len() - kept, new: start..new.len() - kept }
}

impl Tokens {
    fn read(&mut self, line: &[u8], start: usize) {
        self.bounds.clear();
        self.bounds.push(start);
        self.bounds.extend((start + 1..=line.len()).filter(|&at| is_boundary(line, at)));
        self.hashes.clear();
        self.hashes.extend(self.bounds.windows(2).map(|token| xxh3_64(&line[token[0]..token[1]])));
    }
}

/// A word, or a number with its sign and decimal point, is one token. Any other character is its own.
fn is_boundary(line: &[u8], at: usize) -> bool {
    if at == 0 || at == line.len() {
        return true;
    }
    let is_digit = |at: usize| line.get(at).is_some_and(u8::is_ascii_digit);
    let is_point = |at: usize| line[at] == b'.' && at > 0 && is_digit(at - 1) && is_digit(at + 1);
    match (line[at - 1], line[at]) {
        (0x80.., 0x80..0xc0) => false,
        (b'-' | b'+', b'0'..=b'9') => at >= 2 && is_word_byte(line[at - 2]),
        (before @ ..0x80, after @ ..0x80) => {
            !((is_word_byte(before) || is_point(at - 1)) && (is_word_byte(after) || is_point(at)))
        }
        _ => {
            let previous = (at.saturating_sub(4)..at)
                .rfind(|&at| !matches!(line[at], 0x80..0xc0))
                .unwrap_or(at - 1);
            !(starts_with_word(&line[previous..]) && starts_with_word(&line[at..]))
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn starts_with_word(bytes: &[u8]) -> bool {
    let first = bytes[..bytes.len().min(4)]
        .utf8_chunks()
        .next()
        .and_then(|chunk| chunk.valid().chars().next());
    first.is_some_and(|char| char.is_alphanumeric() || char == '_')
}

pub fn has_word(bytes: &[u8]) -> bool {
    (0..bytes.len())
        .any(|at| is_word_byte(bytes[at]) || (bytes[at] >= 0xc0 && starts_with_word(&bytes[at..])))
}
