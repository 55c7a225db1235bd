//! Writes Tintype's JSON.
//!
//! These bytes are stored data, and they hold what serde_json cannot (`NaN`, any key), so they must
//! not follow that crate's version or features.

use std::borrow::Cow;
use std::fmt::Write;

pub use super::json_reader::parse;
use super::{Body, Value};
use crate::error::Error;

pub fn pretty(value: &Value) -> String {
    let mut writer =
        Writer { text: String::new(), line_start: Some(String::from("\n")), sorts_keys: true };
    writer.value(value);
    writer.text
}

pub fn compact(value: &Value) -> String {
    let mut writer = Writer { text: String::new(), line_start: None, sorts_keys: true };
    writer.value(value);
    writer.text
}

/// The value of JSON text that serde_json hands over as it is: a `RawValue`, or a number of any precision.
pub fn embedded(text: &str) -> Result<Value, Error> {
    let parsed = parse(text)?;
    let mut writer = Writer { text: String::new(), line_start: None, sorts_keys: false };
    writer.value(&parsed);
    Ok(if writer.text == text { parsed } else { Value::RawJson(text.to_owned(), Box::new(parsed)) })
}

/// A map's key as the string that JSON has for it.
pub fn key_text(key: &Value) -> Cow<'_, str> {
    match key {
        Value::String(text) => Cow::Borrowed(text),
        Value::Char(char) => Cow::Owned(char.to_string()),
        Value::Variant(name, Body::Empty) => Cow::Borrowed(name),
        Value::Struct(_, Body::Newtype(inner)) => key_text(inner),
        _ => Cow::Owned(compact(key)),
    }
}

struct Writer {
    text: String,
    /// A newline and the current indentation; `None` for compact JSON.
    line_start: Option<String>,
    sorts_keys: bool,
}

impl Writer {
    fn value(&mut self, value: &Value) {
        match value {
            Value::Unit | Value::None | Value::Struct(_, Body::Empty) => self.text.push_str("null"),
            Value::Bool(value) => self.text.push_str(if *value { "true" } else { "false" }),
            Value::Signed(number) => _ = write!(self.text, "{number}"),
            Value::Unsigned(number) => _ = write!(self.text, "{number}"),
            Value::F32(number) if number.is_finite() => _ = write!(self.text, "{number:?}"),
            Value::F64(number) if number.is_finite() => _ = write!(self.text, "{number:?}"),
            Value::F32(number) => self.value(&Value::F64(f64::from(*number))),
            Value::F64(number) if number.is_nan() => self.text.push_str("NaN"),
            Value::F64(number) => {
                self.text.push_str(if *number > 0.0 { "Infinity" } else { "-Infinity" })
            }
            Value::Number(digits) => self.text.push_str(digits),
            Value::RawJson(text, _) => self.raw_json(text),
            Value::Bytes(bytes) => self.bytes(bytes),
            Value::Char(char) => self.string(char.encode_utf8(&mut [0; 4])),
            Value::String(text) => self.string(text),
            Value::Some(inner) | Value::Struct(_, Body::Newtype(inner) | Body::Members(inner)) => {
                self.value(inner)
            }
            Value::Variant(name, Body::Empty) => self.string(name),
            Value::Variant(name, Body::Newtype(inner) | Body::Members(inner)) => {
                self.object(vec![(name, inner, false)])
            }
            Value::Sequence(items) | Value::Tuple(items) => {
                self.list("[", "]", items.len(), &mut |writer, index| writer.value(&items[index]));
            }
            Value::Fields(fields) => {
                self.object(fields.iter().map(|(key, value)| (*key, value, false)).collect())
            }
            Value::Map(entries) => self.map(entries),
        }
    }

    fn raw_json(&mut self, text: &str) {
        self.text.push_str("RawValue(");
        self.string(text);
        self.text.push(')');
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.value(&Value::of_bytes(bytes));
    }

    fn map(&mut self, entries: &[(Value, Value)]) {
        let keys: Vec<_> = entries.iter().map(|(key, _)| key_text(key)).collect();
        // The key `Some("a")` is written with its quotes, so the string that has those quotes needs another spelling.
        let needs_escape = |key: &Value, text: &str| {
            text.starts_with('"') && compact(key) != text && parse(text).is_ok()
        };
        let entries = keys
            .iter()
            .zip(entries)
            .map(|(text, (key, value))| (&**text, value, needs_escape(key, text)));
        self.object(entries.collect());
    }

    /// Each entry is a key, a value, and whether the key's first quote is written as a code.
    fn object(&mut self, mut entries: Vec<(&str, &Value, bool)>) {
        // Distinct keys can have one text (`None` and `"null"`), and a hash map has no order of its own.
        if self.sorts_keys {
            entries.sort_unstable_by(|a, b| {
                a.0.cmp(b.0).then_with(|| compact(a.1).cmp(&compact(b.1)))
            });
        }
        self.list("{", "}", entries.len(), &mut |writer, index| {
            let start = writer.text.len();
            writer.string(entries[index].0);
            if entries[index].2 {
                writer.text.replace_range(start + 1..start + 3, "\\u0022");
            }
            writer.text.push_str(if writer.line_start.is_some() { ": " } else { ":" });
            writer.value(entries[index].1);
        });
    }

    fn list(
        &mut self,
        open: &str,
        close: &str,
        length: usize,
        item: &mut dyn FnMut(&mut Writer, usize),
    ) {
        self.text.push_str(open);
        if let Some(line_start) = &mut self.line_start {
            line_start.push_str("  ");
        }
        for index in 0..length {
            if index > 0 {
                self.text.push(',');
            }
            if let Some(line_start) = &self.line_start {
                self.text.push_str(line_start);
            }
            item(self, index);
        }
        if let Some(line_start) = &mut self.line_start {
            line_start.truncate(line_start.len() - 2);
            if length > 0 {
                self.text.push_str(line_start);
            }
        }
        self.text.push_str(close);
    }

    fn string(&mut self, text: &str) {
        self.text.push('"');
        let (bytes, mut copied, mut at) = (text.as_bytes(), 0, 0);
        // An index loop: iterator adapters are several times slower in a debug build.
        while at < bytes.len() {
            if let byte @ (0..0x20 | b'"' | b'\\') = bytes[at] {
                self.text.push_str(&text[copied..at]);
                copied = at + 1;
                match byte {
                    b'\n' => self.text.push_str("\\n"),
                    b'\r' => self.text.push_str("\\r"),
                    b'\t' => self.text.push_str("\\t"),
                    8 => self.text.push_str("\\b"),
                    12 => self.text.push_str("\\f"),
                    b'"' | b'\\' => _ = write!(self.text, "\\{}", byte as char),
                    _ => _ = write!(self.text, "\\u{byte:04x}"),
                }
            }
            at += 1;
        }
        self.text.push_str(if copied == 0 { text } else { &text[copied..] });
        self.text.push('"');
    }
}

#[cfg(test)]
mod tests;
