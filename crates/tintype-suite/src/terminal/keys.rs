//! From the items of `KEYS` to what an xterm sends.

use std::time::Duration;

use tintype_core::text::one_line;
use tintype_runner::nearest;

use crate::case_file::quote::unquoted;

#[rustfmt::skip]
const NAMED: [(&str, &str); 28] = [
    ("enter", "\r"), ("tab", "\t"), ("shift-tab", "\x1b[Z"), ("space", " "), ("backspace", "\x7f"),
    ("esc", "\x1b"), ("up", "\x1b[A"), ("down", "\x1b[B"), ("right", "\x1b[C"), ("left", "\x1b[D"),
    ("home", "\x1b[H"), ("end", "\x1b[F"), ("insert", "\x1b[2~"), ("delete", "\x1b[3~"),
    ("page-up", "\x1b[5~"), ("page-down", "\x1b[6~"), ("f1", "\x1bOP"), ("f2", "\x1bOQ"),
    ("f3", "\x1bOR"), ("f4", "\x1bOS"), ("f5", "\x1b[15~"), ("f6", "\x1b[17~"), ("f7", "\x1b[18~"),
    ("f8", "\x1b[19~"), ("f9", "\x1b[20~"), ("f10", "\x1b[21~"), ("f11", "\x1b[23~"), ("f12", "\x1b[24~"),
];

pub struct Key {
    pub label: String,
    sequence: String,
}

/// An item that names no key, with the message that says so.
pub struct UnknownKey(pub String);

pub fn parse<'a>(items: impl Iterator<Item = &'a str>) -> Result<Vec<Key>, UnknownKey> {
    let mut keys = Vec::new();
    for item in items {
        if let Some(text) = unquoted(item).and_then(|bytes| String::from_utf8(bytes).ok()) {
            let typed = text.chars().map(String::from);
            keys.extend(typed.map(|sequence| Key {
                label: if sequence == " " { "space".into() } else { one_line(&sequence).into() },
                sequence,
            }));
        } else {
            let hint = || {
                nearest::hint(
                    item,
                    NAMED.map(|named| named.0).into_iter().chain(["ctrl-c", "alt-x"]),
                )
                .unwrap_or_default()
            };
            let sequence = sequence_of(item).ok_or_else(|| {
                UnknownKey(format!(
                    "`{item}` is neither a key's name ({}) nor a quoted string to type",
                    hint()
                ))
            })?;
            keys.push(Key { label: item.to_owned(), sequence });
        }
    }
    Ok(keys)
}

fn sequence_of(name: &str) -> Option<String> {
    match name.split_once('-') {
        Some(("ctrl", letter)) if matches!(letter.as_bytes(), [b'a'..=b'z' | b'['..=b'_']) => {
            Some(char::from(letter.as_bytes()[0] & 0x1f).into())
        }
        Some(("alt", key)) if key.chars().count() == 1 => Some(format!("\x1b{key}")),
        _ => NAMED.iter().find(|named| named.0 == name).map(|named| named.1.to_owned()),
    }
}

impl Key {
    /// A program may ask for the cursor keys in another form.
    pub fn bytes(&self, is_application_mode: bool) -> Vec<u8> {
        match *self.sequence.as_bytes() {
            [0x1b, b'[', last @ (b'A'..=b'D' | b'F' | b'H')] if is_application_mode => {
                vec![0x1b, b'O', last]
            }
            _ => self.sequence.clone().into_bytes(),
        }
    }

    /// After a lone escape, programs wait up to half a second for the rest of a sequence.
    pub fn pause(&self) -> Duration {
        Duration::from_millis(if self.sequence == "\x1b" { 700 } else { 0 })
    }
}
