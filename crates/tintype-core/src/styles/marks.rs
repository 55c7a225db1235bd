//! The styles of a text, kept apart from it so that filters can work on the text alone.

use std::ops::Range;

use super::line::CURSOR_ESCAPE;
use super::{Line, Style};

/// `tput sgr0` selects this character set with every reset.
const USUAL_CHARACTERS: &str = "\x1b(B";

/// Each with its offset in the text, in order.
pub struct Marks(Vec<(usize, Mark)>);

enum Mark {
    Style(Style),
    Cursor,
    /// Any other control sequence. It is written out again as it was.
    Escape(String),
}

impl Marks {
    /// The text without its control sequences, and those. An escape that holds text of its own, as a link does, stays in
    /// the text, where filters can reach it.
    pub fn take_from(mut escaped: &str) -> (String, Marks) {
        let (mut text, mut marks, mut style) = (String::new(), Vec::new(), Style::PLAIN);
        // Whether the cursor has gone back on this line, and whether an escape may have done anything at all.
        let (mut has_gone_back, mut has_moved) = (false, false);
        while let Some(start) = escaped.find('\x1b') {
            let (before, rest) = escaped.split_at(start);
            let (line, is_new_line) =
                before.rsplit_once('\n').map_or((before, false), |it| (it.1, true));
            has_gone_back = (has_gone_back && !is_new_line) || line.contains(['\r', '\x08']);
            text += before;
            let Some(escape) = control_sequence(rest) else {
                has_moved |= !rest[1..].starts_with([']', '\\']);
                text.push('\x1b');
                escaped = &rest[1..];
                continue;
            };
            escaped = &rest[escape.len()..];
            let mut mark = |mark| marks.push((text.len(), mark));
            match (escape, Style::escape_at_start(escape.as_bytes())) {
                (_, Some((parameters, _))) => {
                    if !style.apply(parameters) {
                        mark(Mark::Escape(escape.to_owned()));
                    }
                    mark(Mark::Style(style));
                }
                (CURSOR_ESCAPE, _) => mark(Mark::Cursor),
                // grep and gcc clear the rest of the line after each change of style.
                ("\x1b[K" | "\x1b[0K", _)
                    if style.background.is_none() && !has_gone_back && !has_moved => {}
                (USUAL_CHARACTERS, _) if !has_moved => {}
                _ => {
                    has_moved |= !escape.ends_with('K');
                    mark(Mark::Escape(escape.to_owned()));
                }
            }
        }
        (text + escaped, Marks(marks))
    }

    /// Keeps only the styles and the cursor.
    pub fn drop_other_escapes(&mut self) {
        self.0.retain(|it| !matches!(it.1, Mark::Escape(_)));
    }

    /// Follows the text as these ranges of it, which are in order, are replaced. What replaces one gets the style of
    /// its start.
    pub fn follow(&mut self, replacements: &[(Range<usize>, String)]) {
        let (mut replacements, mut old_end, mut new_end) = (replacements.iter().peekable(), 0, 0);
        for (offset, _) in &mut self.0 {
            while let Some((range, with)) = replacements.next_if(|it| it.0.start < *offset) {
                (old_end, new_end) = (range.end, new_end + (range.start - old_end) + with.len());
            }
            *offset = new_end + offset.saturating_sub(old_end);
        }
    }

    /// `text` with these marks, each line as `push` writes it.
    pub fn write(&self, text: &str, push: fn(&Line, &mut String)) -> String {
        let (mut marks, mut style) = (self.0.iter().peekable(), Style::PLAIN);
        let (mut out, mut line) = (String::with_capacity(text.len()), Line::default());
        for (offset, char) in text.char_indices().chain([(text.len(), '\n')]) {
            while let Some((_, mark)) = marks.next_if(|it| it.0 <= offset) {
                match mark {
                    Mark::Style(next) => style = *next,
                    Mark::Escape(escape) => {
                        line.cells.extend(escape.chars().map(|char| (char, style)))
                    }
                    Mark::Cursor => line.cursor = Some(line.cells.len()),
                }
            }
            if char == '\n' {
                push(&std::mem::take(&mut line).canonical(), &mut out);
                out.push(char);
            } else {
                line.cells.push((char, style));
            }
        }
        out.pop();
        out
    }
}

/// The one that `text` starts with, if it holds no text of its own.
fn control_sequence(text: &str) -> Option<&str> {
    let known = [CURSOR_ESCAPE, USUAL_CHARACTERS].into_iter().find(|it| text.starts_with(it));
    known.or_else(|| {
        let last = text.strip_prefix("\x1b[")?.trim_start_matches(|char| matches!(char, ' '..='?'));
        last.starts_with(|char| matches!(char, '@'..='~'))
            .then(|| &text[..text.len() - last.len() + 1])
    })
}
