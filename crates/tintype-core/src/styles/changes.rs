//! Puts a change of style into words, for the lines whose text stays the same.

use std::collections::{HashMap, VecDeque};

use super::{Line, OPENING, Style};
use crate::text::{count, one_line};

const NAMED: usize = 4;
const QUOTED_CHARS: usize = 30;

/// `removed` and `added` are the changed lines that are being shown, of the texts `old` and `new`.
pub fn note(texts: [&[u8]; 2], removed: &[&[u8]], added: &[&[u8]]) -> Option<String> {
    let has_tags = |line: &&[u8]| str::from_utf8(line).is_ok_and(|line| line.contains(OPENING));
    if !removed.iter().chain(added).any(has_tags) {
        return None;
    }
    let mut olds = HashMap::<String, VecDeque<Line>>::new();
    for line in removed.iter().filter_map(|line| parse(line)) {
        olds.entry(trimmed_text(&line)).or_default().push_back(line);
    }
    let mut changes = Vec::new();
    for new in added.iter().filter_map(|line| parse(line)) {
        let Some(old) = olds.get_mut(&trimmed_text(&new)).and_then(VecDeque::pop_front) else {
            continue;
        };
        changes.extend(restyled(&old, &new));
    }
    let [old, new] = texts.map(|text| Vec::from_iter(text.split(|&byte| byte == b'\n').map(parse)));
    // A frame has blank space as far as its cursor, and as far as a highlight reaches.
    let has_cursor = old.iter().chain(&new).flatten().any(|line| line.cursor.is_some());
    let text_of = |line: &Line| match line.cells.last() {
        Some(&(_, style)) if has_cursor || style != Style::PLAIN => trimmed_text(line),
        _ => line.text(),
    };
    let without_styles = |lines: &[Option<Line>]| {
        let texts =
            lines.iter().map(|line| Some(text_of(line.as_ref()?))).collect::<Option<Vec<_>>>()?;
        Some(Vec::from_iter(texts.into_iter().filter(|text| !(has_cursor && text.is_empty()))))
    };
    let is_all = without_styles(&old).is_some_and(|old| Some(old) == without_styles(&new));
    let cursors = |lines: &[Option<Line>]| {
        Vec::from_iter(
            lines.iter().enumerate().filter_map(|(row, line)| Some((row, line.as_ref()?.cursor?))),
        )
    };
    if is_all && cursors(&old) != cursors(&new) {
        changes.push("the cursor has moved".to_owned());
    }
    if let Some(more @ 1..) = changes.len().checked_sub(NAMED) {
        changes.splice(NAMED.., [format!("and {}", count(more, "more change"))]);
    }
    let start = if is_all { "only styles differ" } else { "some lines differ only in style" };
    (!changes.is_empty()).then(|| format!("{start}: {}", changes.join("; ")))
}

fn parse(line: &[u8]) -> Option<Line> {
    Line::from_tags(str::from_utf8(line).ok()?.trim_suffix('\n'))
}

/// A highlight may reach past the end of a frame's text.
fn trimmed_text(line: &Line) -> String {
    line.text().trim_end_matches(' ').to_owned()
}

/// A phrase for each stretch that goes from one style to another.
fn restyled(old: &Line, new: &Line) -> Vec<String> {
    let cell = |line: &Line, index| line.cells.get(index).copied().unwrap_or((' ', Style::PLAIN));
    let cells = (0..old.cells.len().max(new.cells.len()))
        .map(|index| (cell(new, index).0, cell(old, index).1, cell(new, index).1));
    let is_seen =
        |&(char, old, new): &(char, Style, Style)| old.as_seen_on(char) != new.as_seen_on(char);
    let phrase = |run: &[(char, Style, Style)]| {
        let text = String::from_iter(run.iter().map(|cell| cell.0));
        let subject = match text.trim() {
            "" => "blank space".to_owned(),
            words => {
                let end = words.char_indices().nth(QUOTED_CHARS).map_or(words.len(), |it| it.0);
                format!("`{}{}`", one_line(&words[..end]), if end < words.len() { "…" } else { "" })
            }
        };
        format!("{subject} was {} and is {}", run[0].1, run[0].2)
    };
    let cells = Vec::from_iter(cells);
    cells
        .chunk_by(|a, b| (a.1, a.2) == (b.1, b.2))
        .filter(|run| run.iter().any(is_seen))
        .map(phrase)
        .collect()
}
