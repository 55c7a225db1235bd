//! A total order on values, which takes the chance out of hash maps and sets.

use super::{Value, json};

/// Numbers by size, then everything else by its text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Number { rounded: i64, exact: Option<i128>, text: String },
    Text(String),
    Other(String),
}

impl Key {
    pub fn of(value: &Value) -> Key {
        let value = value.plain();
        match (value, value.as_float()) {
            (Value::String(text), _) => Key::Text(text.clone()),
            (_, Some(number)) => {
                // As an integer, a float's bits are in order but for the negative ones, which are reversed.
                let bits = if number.is_nan() { i64::MAX } else { number.to_bits() as i64 };
                let rounded = if bits < 0 { bits ^ i64::MAX } else { bits };
                Key::Number { rounded, exact: value.as_integer(), text: json::compact(value) }
            }
            _ => Key::Other(json::compact(value)),
        }
    }
}

pub fn sort_maps(value: &mut Value) {
    value.for_each_child(&mut sort_maps);
    if let Value::Map(entries) = value {
        entries.sort_by_cached_key(|(key, _)| Key::of(key));
        // A redaction may have made keys equal.
        for equals in entries.chunk_by_mut(|a, b| a.0 == b.0) {
            equals.sort_by_cached_key(|(_, value)| Key::of(value));
        }
    }
}
