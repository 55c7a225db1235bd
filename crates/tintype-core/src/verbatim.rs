//! Puts a program's bytes into a snapshot's text, so that different bytes never read alike.
//!
//! All of it is `#[inline]`, so that only the crates that use it pay to compile it.

use std::fmt::Write;

/// With `\xNN` for each byte that is not UTF-8, and each backslash doubled.
#[inline]
pub fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        let valid = chunk.valid().replace('\\', r"\\");
        let _ = write!(text, "{valid}{}", chunk.invalid().escape_ascii());
    }
    text
}

/// Whether [`push_body`] adds a newline to this text, which the header above it must then say.
#[inline]
pub fn lacks_final_newline(body: &str) -> bool {
    !body.is_empty() && !body.ends_with('\n')
}

/// Appends the lines under a header. One that starts as `next_header` does, after any backslashes, gets one more.
#[inline]
pub fn push_body(text: &mut String, body: &str, next_header: &str) {
    for line in body.split_inclusive('\n') {
        let looks_like_header = line.trim_start_matches('\\').starts_with(next_header);
        text.extend([if looks_like_header { "\\" } else { "" }, line]);
    }
    *text += if lacks_final_newline(body) { "\n" } else { "" };
}
