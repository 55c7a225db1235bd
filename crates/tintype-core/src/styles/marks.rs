//! The styles of a text, kept apart from it so that filters can work on the text alone.

use std::ops::Range;

use super::line::CURSOR_ESCAPE;
use super::{Line, Style};

/// Each with its offset in the text, in order.
pub struct Marks(Vec<(usize, Mark)>);

enum Mark {
    Style(Style),
    Cursor,
}

impl Marks {
    /// The text without the escapes that set styles, and those. Any other escape stays in the text, so that a change to
    /// it does not pass unseen.
    pub fn take_from(mut escaped: &str) -> (String, Marks) {
        let (mut text, mut marks, mut style) = (String::new(), Vec::new(), Style::PLAIN);
        while let Some(start) = escaped.find('\x1b') {
            text += &escaped[..start];
            escaped = &escaped[start..];
            if let Some((parameters, length)) = Style::escape_at_start(escaped.as_bytes()) {
                if !style.apply(parameters) {
                    text += &escaped[..length];
                }
                marks.push((text.len(), Mark::Style(style)));
                escaped = &escaped[length..];
            } else if let Some(rest) = escaped.strip_prefix(CURSOR_ESCAPE) {
                marks.push((text.len(), Mark::Cursor));
                escaped = rest;
            } else if let Some(rest) = without_idle_escape(escaped, style) {
                escaped = rest;
            } else {
                text.push('\x1b');
                escaped = &escaped[1..];
            }
        }
        (text + escaped, Marks(marks))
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
                match *mark {
                    Mark::Style(next) => style = next,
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

/// What follows an escape that does nothing to be seen. `tput sgr0` selects the usual character set, and grep and gcc
/// clear the rest of the line after each change of style.
fn without_idle_escape(escaped: &str, style: Style) -> Option<&str> {
    let cleared = ["\x1b[K", "\x1b[0K"].iter().find_map(|it| escaped.strip_prefix(it));
    escaped.strip_prefix("\x1b(B").or(cleared.filter(|_| style.background.is_none()))
}
