//! Lets filters see a terminal's lines as the program printed them, before the screen's edge cut them.
//!
//! A recorded screen is a plain string by the time that it is asserted on. So the recorder notes its wrapped
//! lines here, and clean-up joins the rows of one wherever a filter would match across the cut.

use std::cell::LazyCell;
use std::sync::{Mutex, PoisonError};

use tintype_core::binary::common_prefix;

use super::draft::Draft;

/// One printed line that takes several rows of the screen.
#[derive(PartialEq)]
pub struct WrappedLine {
    /// The start of the line, if that has scrolled off the screen.
    pub hidden: String,
    /// With any spaces at their ends, which a frame leaves out.
    pub rows: Vec<String>,
}

/// Longest first, since a line that is being typed is also the start of its later versions.
static LINES: Mutex<Vec<WrappedLine>> = Mutex::new(Vec::new());

/// Remembers the line until the next case starts.
pub fn note(line: WrappedLine) {
    let length = |line: &WrappedLine| line.rows.iter().map(String::len).sum::<usize>();
    let mut lines = LINES.lock().unwrap_or_else(PoisonError::into_inner);
    if !lines.contains(&line) {
        let position = lines.partition_point(|known| length(known) > length(&line));
        lines.insert(position, line);
    }
}

pub fn forget_all() {
    LINES.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

/// Undoes each cut that makes a difference to `clean`, which cleans pieces and joins them.
pub fn mend(draft: &mut Draft<'_>, clean: &dyn Fn(&[String]) -> String) {
    let trimmed =
        |rows: &[String]| Vec::from_iter(rows.iter().map(|row| row.trim_end())).join("\n");
    // A frame keeps the spaces at the end of a row if they have a style.
    let whole = |rows: &[String]| rows.join("\n").trim_end().to_owned();
    for line in LINES.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        let mended = LazyCell::new(|| line.with_harmless_cuts(clean));
        for shown in [trimmed, whole] {
            let before = shown(&line.rows);
            if !before.trim().is_empty() && draft.text.contains(&before) {
                replace(draft, &before, &shown(&mended));
            }
        }
    }
}

impl WrappedLine {
    fn with_harmless_cuts(&self, clean: &dyn Fn(&[String]) -> String) -> Vec<String> {
        let mut pieces = vec![format!("{}{}", self.hidden, self.rows.concat())];
        let wanted = clean(&pieces);
        let mut cut = self.hidden.len();
        for row in &self.rows {
            let mut tried = pieces.clone();
            let rest = tried[pieces.len() - 1].split_off(cut);
            tried.push(rest);
            if clean(&tried) == wanted {
                (pieces, cut) = (tried, 0);
            }
            cut += row.len();
        }
        pieces.split_off(usize::from(pieces[0] == self.hidden))
    }
}

/// What the two start and end with stays, and so keeps its styles.
fn replace(draft: &mut Draft<'_>, before: &str, after: &str) {
    let start = before.floor_char_boundary(common_prefix(before.as_bytes(), after.as_bytes()));
    let ends = before[start..].chars().rev().zip(after[start..].chars().rev());
    let kept: usize = ends.take_while(|(a, b)| a == b).map(|it| it.0.len_utf8()).sum();
    let middle = |(at, _)| {
        (at + start..at + before.len() - kept, after[start..after.len() - kept].to_owned())
    };
    let replacements =
        draft.text.match_indices(before).filter(|_| before != after).map(middle).collect();
    draft.replace(&replacements);
}
