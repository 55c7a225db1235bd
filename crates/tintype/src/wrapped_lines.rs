//! Lets filters see a terminal's lines as the program printed them, before the screen's edge cut them.
//!
//! A recorded screen is a plain string by the time that it is asserted on. So the recorder notes its wrapped
//! lines here, and clean-up joins the rows of one wherever a filter would match across the cut.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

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

/// The text with each cut undone that makes a difference to `clean`, which cleans pieces and joins them.
pub fn mended<'a>(text: &'a str, clean: &dyn Fn(&[String]) -> String) -> Cow<'a, str> {
    let shown = |rows: &[String]| Vec::from_iter(rows.iter().map(|row| row.trim_end())).join("\n");
    let mut text = Cow::Borrowed(text);
    for WrappedLine { hidden, rows } in LINES.lock().unwrap_or_else(PoisonError::into_inner).iter()
    {
        let before = shown(rows);
        if before.trim().is_empty() || !text.contains(&before) {
            continue;
        }
        let mut pieces = vec![format!("{hidden}{}", rows.concat())];
        let wanted = clean(&pieces);
        let mut cut = hidden.len();
        for row in rows {
            let mut tried = pieces.clone();
            let rest = tried[pieces.len() - 1].split_off(cut);
            tried.push(rest);
            if clean(&tried) == wanted {
                (pieces, cut) = (tried, 0);
            }
            cut += row.len();
        }
        let after = shown(&pieces[usize::from(pieces[0] == *hidden)..]);
        if after != before {
            text = Cow::Owned(text.replace(&before, &after));
        }
    }
    text
}
