//! Compares two texts line by line, and then word by word.

use std::time::{Duration, Instant};

use tintype_core::binary::common_prefix;

use super::row::{Line, Row, Side};
use super::{align, words};

/// Past this, what is left is compared coarsely: whole lines, not words.
const DEADLINE: Duration = Duration::from_millis(700);

/// Longer texts are compared a window of this many lines at a time.
const WINDOW: usize = 100_000;
/// What a long text keeps of the unchanged lines on each side of a change: one more than is shown.
const KEPT_AROUND: usize = 4;
/// Once a diff has this many rows, the rest of both texts is one last row.
const MAX_ROWS: usize = 1_000_000;

/// Lines keep their endings, so that every changed byte of both texts is in some row. So is every other
/// byte, unless a text is longer than [`WINDOW`].
pub struct Diff<'a> {
    pub old: &'a [u8],
    pub new: &'a [u8],
    pub rows: Vec<Row<'a>>,
}

impl<'a> Diff<'a> {
    pub fn of(old: &'a [u8], new: &'a [u8]) -> Diff<'a> {
        let (deadline, mut rows) = (Instant::now() + DEADLINE, Vec::new());
        let mut rests = [old, new].map(|bytes| Line { number: 1, bytes });
        let is_long = [old, new]
            .iter()
            .any(|text| memchr::memchr_iter(b'\n', text).nth(WINDOW - 1).is_some());
        while rests.iter().any(|rest| !rest.bytes.is_empty()) {
            if is_long {
                skip_common_lines(&mut rests, &mut rows);
            }
            if rows.len() >= MAX_ROWS {
                let [old, new] = rests.map(|rest| Some(rest).filter(|rest| !rest.bytes.is_empty()));
                rows.extend(
                    [(old, None), (None, new)]
                        .into_iter()
                        .filter(|it| it.0.or(it.1).is_some())
                        .map(|(old, new)| Row { old, new, spans: Vec::new() }),
                );
                break;
            }
            let mut window = compare_window(&mut rests, deadline);
            if is_long {
                let is_near_change = Vec::from_iter((0..window.len()).map(|at| {
                    let nearby = at.saturating_sub(KEPT_AROUND)..=at + KEPT_AROUND;
                    at < KEPT_AROUND
                        || nearby.into_iter().any(|at| window.get(at).is_none_or(Row::is_change))
                }));
                let mut is_near_change = is_near_change.into_iter();
                window.retain(|_| is_near_change.next() == Some(true));
            }
            rows.append(&mut window);
        }
        Diff { old, new, rows }
    }
}

/// Passes over the lines that both texts start with, but for the first and last few.
fn skip_common_lines<'a>(rests: &mut [Line<'a>; 2], rows: &mut Vec<Row<'a>>) {
    let common = &rests[0].bytes[..common_prefix(rests[0].bytes, rests[1].bytes)];
    let Some(end) = memchr::memrchr_iter(b'\n', common).nth(KEPT_AROUND) else { return };
    let skipped = &common[..=end];
    for (offset, bytes) in lines(skipped, KEPT_AROUND).into_iter().enumerate() {
        let [old, new] = rests.map(|rest| Some(Line { number: rest.number + offset, bytes }));
        rows.push(Row { old, new, spans: Vec::new() });
    }
    let count = memchr::memchr_iter(b'\n', skipped).count();
    *rests =
        rests.map(|rest| Line { number: rest.number + count, bytes: &rest.bytes[skipped.len()..] });
}

/// The rows of the next lines of the old and the new text, which are taken off `rests`.
fn compare_window<'a>(rests: &mut [Line<'a>; 2], deadline: Instant) -> Vec<Row<'a>> {
    let [old_lines, new_lines] = rests.map(|rest| lines(rest.bytes, WINDOW));
    let mut words = words::Comparer::new(deadline);
    let row = |(old, new): align::Pair| {
        let old =
            old.map(|index| Line { number: rests[0].number + index, bytes: old_lines[index] });
        let new =
            new.map(|index| Line { number: rests[1].number + index, bytes: new_lines[index] });
        let spans = match (old, new) {
            (Some(old), Some(new)) if old.bytes != new.bytes => words.spans(old.bytes, new.bytes),
            _ => Vec::new(),
        };
        Row { old, new, spans }
    };
    let mut rows =
        Vec::from_iter(align::lines(&old_lines, &new_lines, deadline).into_iter().map(row));
    // Lines at the window's end may only seem changed, because their partners lie beyond it.
    let is_cut = old_lines.len().max(new_lines.len()) == WINDOW;
    if let Some(last_equal) =
        rows.iter().rposition(|row| !row.is_change()).filter(|&at| is_cut && at > WINDOW / 2)
    {
        rows.truncate(last_equal + 1);
    }
    for (rest, side) in rests.iter_mut().zip([Side::Old, Side::New]) {
        for line in rows.iter().filter_map(|row| row.line(side)) {
            *rest = Line { number: rest.number + 1, bytes: &rest.bytes[line.bytes.len()..] };
        }
    }
    rows
}

/// The first lines, up to `limit`.
fn lines(text: &[u8], limit: usize) -> Vec<&[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).map(|newline| newline + 1);
    let last_end = (!text.is_empty() && !text.ends_with(b"\n")).then_some(text.len());
    ends.chain(last_end)
        .take(limit)
        .map(|end| &text[std::mem::replace(&mut start, end)..end])
        .collect()
}
