//! Reads Tintype's JSON: the standard, with `NaN`, the infinities and numbers of any precision.

use super::model::{MAX_DEPTH, Value, too_deep};
use crate::error::Error;

/// Every number keeps its digits, so `1.50` differs from `1.5`.
pub fn parse(text: &str) -> Result<Value, Error> {
    read(Reader { text, rest: text, keeps_digits: true })
}

/// Numbers become the nearest integer or float, so `1.50` is `1.5`.
pub fn parse_rounding(text: &str) -> Result<Value, Error> {
    read(Reader { text, rest: text, keeps_digits: false })
}

fn read(mut reader: Reader<'_>) -> Result<Value, Error> {
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(reader.expected("the end")) }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    keeps_digits: bool,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            Err(too_deep())
        } else if self.eat("[") {
            self.list("]", |reader| reader.value(depth + 1)).map(Value::Sequence)
        } else if self.eat("{") {
            self.list("}", |reader| {
                reader.require("\"")?;
                let key = reader.string()?;
                reader.require(":")?;
                Ok((Value::String(key), reader.value(depth + 1)?))
            })
            .map(Value::Map)
        } else if self.eat("\"") {
            self.string().map(Value::String)
        } else {
            self.word()
        }
    }

    fn list<T>(
        &mut self,
        close: &str,
        item: impl Fn(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.require(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn word(&mut self) -> Result<Value, Error> {
        let rest = self
            .rest
            .trim_start_matches(|char: char| char.is_ascii_alphanumeric() || "+-.".contains(char));
        let word = &self.rest[..self.rest.len() - rest.len()];
        let is_numeric =
            word.strip_prefix('-').unwrap_or(word).starts_with(|char: char| char.is_ascii_digit());
        let value = match word {
            "null" => Some(Value::None),
            "true" | "false" => Some(Value::Bool(word == "true")),
            "NaN" | "Infinity" | "-Infinity" => word.parse().ok().map(Value::F64),
            _ if !is_numeric => None,
            _ => (word.parse().ok().map(Value::Unsigned))
                .or_else(|| word.parse().ok().map(Value::Signed))
                .or_else(|| word.parse().ok().map(Value::F64)),
        };
        let value = value.ok_or_else(|| self.expected("a value"))?;
        self.rest = rest;
        let is_respelled = self.keeps_digits
            && match value {
                Value::Unsigned(number) => number.to_string() != word,
                Value::Signed(number) => number.to_string() != word,
                Value::F64(number) => is_numeric && format!("{number:?}") != word,
                _ => false,
            };
        Ok(if is_respelled { Value::Number(word.to_owned()) } else { value })
    }

    /// Reads on from after the opening quote.
    fn string(&mut self) -> Result<String, Error> {
        let mut units: Vec<u16> = Vec::new();
        loop {
            let end =
                self.rest.find(['"', '\\']).ok_or_else(|| self.expected("a closing quote"))?;
            units.extend(self.rest[..end].encode_utf16());
            self.rest = &self.rest[end..];
            let (unit, length) = match self.rest.as_bytes() {
                [b'"', ..] => break,
                [_, byte @ (b'"' | b'\\' | b'/'), ..] => (Some(u16::from(*byte)), 2),
                [_, b'b', ..] => (Some(8), 2),
                [_, b't', ..] => (Some(9), 2),
                [_, b'n', ..] => (Some(10), 2),
                [_, b'f', ..] => (Some(12), 2),
                [_, b'r', ..] => (Some(13), 2),
                [_, b'u', ..] => {
                    (self.rest.get(2..6).and_then(|hex| u16::from_str_radix(hex, 16).ok()), 6)
                }
                _ => (None, 0),
            };
            units.push(unit.ok_or_else(|| self.expected("an escape"))?);
            self.rest = &self.rest[length..];
        }
        self.rest = &self.rest[1..];
        String::from_utf16(&units).map_err(|_| self.expected("a whole surrogate pair"))
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_ascii_start();
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let column = read.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("expected {what} at line {}, column {column}", read.matches('\n').count() + 1)
            .into()
    }
}
