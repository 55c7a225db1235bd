//! Go's quoted strings.

use std::fmt::Write;

use tintype_core::text::is_invisible;

const NAMED: [(char, u8); 9] = [
    ('a', 7),
    ('b', 8),
    ('t', 9),
    ('n', 10),
    ('v', 11),
    ('f', 12),
    ('r', 13),
    ('"', b'"'),
    ('\\', b'\\'),
];

pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for char in chunk.valid().chars() {
            let _ = match (NAMED.iter().find(|named| char::from(named.1) == char), char as u32) {
                (Some((letter, _)), _) => write!(text, "\\{letter}"),
                _ if char == ' ' || !(is_invisible(char) || char.is_whitespace()) => {
                    text.write_char(char)
                }
                (None, code @ ..0x80) => write!(text, "\\x{code:02x}"),
                (None, code @ ..0x1_0000) => write!(text, "\\u{code:04x}"),
                (None, code) => write!(text, "\\U{code:08x}"),
            };
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    }
    text + "\""
}

/// `None` unless all of `text` is one such string.
pub fn unquoted(text: &str) -> Option<Vec<u8>> {
    let (mut rest, mut bytes) = (text.strip_prefix('"')?, Vec::new());
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\', '\n'])?);
        bytes.extend_from_slice(plain.as_bytes());
        let Some(escape) = special.strip_prefix('\\') else {
            return (special == "\"").then_some(bytes);
        };
        let letter = escape.chars().next()?;
        let (digits, radix) = match letter {
            'x' => (1..3, 16),
            'u' => (1..5, 16),
            'U' => (1..9, 16),
            '0'..='7' => (0..3, 8),
            _ => {
                bytes.push(NAMED.iter().find(|named| named.0 == letter)?.1);
                rest = &escape[1..];
                continue;
            }
        };
        let code = u32::from_str_radix(
            escape.get(digits.clone()).filter(|it| !it.starts_with('+'))?,
            radix,
        )
        .ok()?;
        match letter {
            'u' | 'U' => {
                bytes.extend_from_slice(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes())
            }
            _ => bytes.push(code.try_into().ok()?),
        }
        rest = &escape[digits.end..];
    }
}
