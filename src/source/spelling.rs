//! Writes a value as a Rust string literal.

use std::fmt::Write;

use tintype_core::text::is_invisible;

const MAX_HASHES: usize = 255;

/// A literal that survives rustfmt, clippy, and editors that strip trailing spaces. `indentation` is
/// that of the line where the macro starts.
pub fn for_expect(value: &str, indentation: &str) -> String {
    let is_block = value.contains('\n');
    let ends_in_space = |line: &str| is_block && line.ends_with(char::is_whitespace);
    let needs_escapes = value.contains(needs_escape) || value.split('\n').any(ends_in_space);
    let is_raw =
        !needs_escapes && value.contains(['"', '\\']) && hashes_for(value).len() <= MAX_HASHES;
    let spell =
        |line: &str| if is_raw { line.to_owned() } else { escaped(line, ends_in_space(line)) };
    let body = match is_block {
        true => block(
            value.split('\n').map(spell),
            &format!("{indentation}{}", if indentation.contains('\t') { "\t" } else { "    " }),
        ),
        false => spell(value),
    };
    if is_raw { format!("r{0}\"{body}\"{0}", hashes_for(value)) } else { format!("\"{body}\"") }
}

/// What `cargo insta accept` writes, except that what the compiler rejects in a literal is escaped.
pub fn for_insta(value: &str, indentation: &str) -> String {
    let is_unwritable = |char: char| {
        (char.is_control() && !matches!(char, '\n' | '\t' | '\x1b'))
            || matches!(char, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if value.contains(is_unwritable) {
        return format!("{value:?}");
    }
    let body = if value.contains('\n') {
        block(value.lines().map(str::to_owned), indentation)
    } else {
        value.to_owned()
    };
    format!(
        "{}{1}\"{body}\"{1}",
        if value.contains(['"', '\\']) { "r" } else { "" },
        hashes_for(value)
    )
}

fn block(lines: impl Iterator<Item = String>, indentation: &str) -> String {
    let indented =
        lines.map(
            |line| if line.is_empty() { "\n".to_owned() } else { format!("\n{indentation}{line}") },
        );
    indented.collect::<String>() + "\n" + indentation
}

/// The `#` signs that a raw string needs around this value.
fn hashes_for(value: &str) -> String {
    let after_quotes =
        value.split('"').skip(1).map(|rest| rest.len() - rest.trim_start_matches('#').len() + 1);
    "#".repeat(after_quotes.max().unwrap_or(0))
}

fn needs_escape(char: char) -> bool {
    char != '\n' && is_invisible(char)
}

fn escaped(line: &str, escapes_last: bool) -> String {
    let mut text = String::with_capacity(line.len());
    for (at, char) in line.char_indices() {
        let _ = match char {
            '"' | '\\' | '\r' | '\t' => write!(text, "{}", char.escape_default()),
            _ if !(needs_escape(char) || (escapes_last && at + char.len_utf8() == line.len())) => {
                text.write_char(char)
            }
            // `\0` before a digit looks like an octal escape to clippy.
            ..'\u{80}' => write!(text, "\\x{:02x}", char as u32),
            _ => write!(text, "{}", char.escape_unicode()),
        };
    }
    text
}
