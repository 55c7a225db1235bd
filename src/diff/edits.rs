//! Names each edit in a diff, so that the same edit is recognised in another snapshot.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Diff, Row, Span, words};

/// A hash of the old text, the new text, and whatever else tells edits apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edit(pub u64);

/// An edit is a hash already.
#[derive(Default)]
pub struct Identity(u64);
pub type ByEdit = BuildHasherDefault<Identity>;
pub type EditSet = HashSet<Edit, ByEdit>;

impl Hasher for Identity {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh3_64_with_seed(bytes, self.0);
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = self.0.rotate_left(5) ^ hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Edit {
    pub fn of(parts: &[&[u8]]) -> Edit {
        Edit(parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part, seed)))
    }
}

/// Each edit in order, with the index of its row.
pub fn of(diff: &Diff<'_>) -> Vec<(usize, Edit)> {
    let mut edits = Vec::new();
    // The nearest line above that is not blank, on each side.
    let (mut old_above, mut new_above): (&[u8], &[u8]) = (b"", b"");
    for (index, Row { old, new, spans }) in diff.rows.iter().enumerate() {
        match (old, new) {
            (Some(old), Some(new)) => edits
                .extend(spans.iter().map(|span| (index, within_line(old.bytes, new.bytes, span)))),
            (Some(old), None) => edits.push((index, whole_line(b"-", old.bytes, old_above))),
            (None, Some(new)) => edits.push((index, whole_line(b"+", new.bytes, new_above))),
            (None, None) => {}
        }
        for (line, above) in [(old, &mut old_above), (new, &mut new_above)] {
            if let Some(line) = line.filter(|line| !line.bytes.trim_ascii_end().is_empty()) {
                *above = line.bytes;
            }
        }
    }
    edits
}

fn within_line(old: &[u8], new: &[u8], span: &Span) -> Edit {
    let (removed, added) = (&old[span.old.clone()], &new[span.new.clone()]);
    if words::has_word(removed) || words::has_word(added) {
        return Edit::of(&[b"word", removed, added]);
    }
    // A space or a comma means something else in another place.
    let is_at_start = span.old.start <= indentation(old).len();
    let is_at_end = matches!(&old[span.old.end..], b"" | b"\n" | b"\r\n");
    let place: &[u8] = match (is_at_start, is_at_end) {
        (_, true) => b"end",
        (true, false) => b"start",
        (false, false) => b"middle",
    };
    Edit::of(&[place, removed, added])
}

fn whole_line(sign: &[u8], line: &[u8], above: &[u8]) -> Edit {
    if line.trim_ascii_end().is_empty() {
        return Edit::of(&[sign, line]);
    }
    let (own, above) = (indentation(line), indentation(above));
    let shared = own.iter().zip(above).take_while(|(a, b)| a == b).count();
    Edit::of(&[sign, &above[shared..], &line[shared..]])
}

fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count()]
}
