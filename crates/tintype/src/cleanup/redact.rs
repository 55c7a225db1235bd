//! Finds what selectors select in a value, and replaces it.

use std::fmt::Write;

use super::numbers::Numbers;
use super::replacement::Replacement;
use super::selector::{self, Segment};
use crate::error::Error;
use crate::value::{Body, Value, json, order};

pub struct Redaction {
    pub selector: String,
    segments: Vec<Segment>,
    with: Replacement,
    pub is_optional: bool,
}

impl Redaction {
    pub fn new(selector: &str, with: Replacement, is_optional: bool) -> Result<Redaction, Error> {
        Ok(Redaction {
            selector: selector.to_owned(),
            segments: selector::parse(selector)?,
            with,
            is_optional,
        })
    }

    /// Whether plain text may hold the field that this would have taken out of a serde value.
    pub fn may_select_in(&self, text: &[u8]) -> bool {
        let key = self.segments.iter().rev().find_map(|segment| match segment {
            Segment::Key(key) => Some(key),
            _ => None,
        });
        key.map_or(self.with.hides() && !text.is_empty(), |key| {
            has_field(&String::from_utf8_lossy(text), key)
        })
    }
}

#[cfg_attr(
    not(any(
        feature = "json",
        feature = "yaml",
        feature = "toml",
        feature = "ron",
        feature = "csv"
    )),
    expect(dead_code)
)]
pub fn apply_all(
    redactions: &[&Redaction],
    value: &mut Value,
    numbers: &mut Numbers,
) -> Result<(), Error> {
    if redactions.iter().any(|redaction| redaction.with.needs_order()) {
        order::sort_maps(value);
    }
    for redaction in redactions {
        let mut walk = Walk::new(redaction, numbers);
        let (selector, start) = (&redaction.selector, walk.closed(1));
        walk.visit(value, start)
            .map_err(|cause| format!("the redaction `{selector}` failed: {cause}"))?;
        if !walk.has_matched && !redaction.is_optional {
            return Err(format!(
                "the redaction `{selector}` matches nothing, so no candidate was written\n\
                Correct it, or use `redact_optional` if the value may lack it."
            )
            .into());
        }
    }
    Ok(())
}

/// Whether the key stands before a value, as in `key: 1`, `"key": 1`, `key = 1` or `Key(1)`, or heads a column.
fn has_field(text: &str, key: &str) -> bool {
    let columns =
        Vec::from_iter(text.lines().next().unwrap_or_default().split([',', ';', '\t', '|']));
    let is_column = text.trim_end().contains('\n')
        && columns.iter().any(|it| it.trim_matches([' ', '"']) == key);
    is_column
        || text.match_indices(key).any(|(start, _)| {
            let is_whole = !text[..start]
                .ends_with(|char: char| char.is_alphanumeric() || char == '_')
                || text[..start].ends_with("\\n");
            let after = text[start + key.len()..].trim_start_matches(['\\', '"', '\'', ' ']);
            let is_variant = key.starts_with(char::is_uppercase) && after.starts_with(['(', '{']);
            is_whole && (is_variant || after.starts_with([':', '='])) && !after.starts_with("::")
        })
}

/// A set of positions in the selector: bit `n` says that its first `n` segments match the path so far.
type Positions = u64;

#[derive(Clone, Copy)]
enum Child<'a> {
    Key(&'a str),
    Item { index: i64, length: i64 },
}

struct Walk<'a> {
    redaction: &'a Redaction,
    segments: &'a [Segment],
    numbers: &'a mut Numbers,
    /// The positions of `.**`.
    deep: Positions,
    end: Positions,
    path: Option<String>,
    has_matched: bool,
}

impl<'a> Walk<'a> {
    fn new(redaction: &'a Redaction, numbers: &'a mut Numbers) -> Walk<'a> {
        let segments = &redaction.segments[..];
        let deep = segments
            .iter()
            .enumerate()
            .map(|(at, it)| Positions::from(*it == Segment::Deep) << at)
            .sum();
        Walk {
            redaction,
            segments,
            numbers,
            deep,
            end: 1 << segments.len(),
            path: redaction.with.needs_path().then(String::new),
            has_matched: false,
        }
    }

    /// With the positions reached by letting `.**` match nothing.
    fn closed(&self, mut positions: Positions) -> Positions {
        while (positions & self.deep) << 1 & !positions != 0 {
            positions |= (positions & self.deep) << 1;
        }
        positions
    }

    fn advanced(&self, positions: Positions, child: Child<'_>) -> Positions {
        let (mut next, mut left) = (positions & self.deep, positions & !self.deep & !self.end);
        while left != 0 {
            let at = left.trailing_zeros();
            left &= left - 1;
            let is_match = match (&self.segments[at as usize], child) {
                (Segment::Any, _) => true,
                (Segment::Key(wanted), Child::Key(key)) => wanted.as_bytes() == key.as_bytes(),
                (segment, Child::Item { index, length }) => {
                    let from_start = |bound: i64| if bound < 0 { bound + length } else { bound };
                    match *segment {
                        Segment::Index(wanted) => from_start(wanted) == index,
                        Segment::Range(start, end) => (start.map_or(0, from_start)
                            ..end.map_or(length, from_start))
                            .contains(&index),
                        _ => false,
                    }
                }
                _ => false,
            };
            next |= (is_match as Positions) << (at + 1);
        }
        self.closed(next)
    }

    fn visit(&mut self, value: &mut Value, positions: Positions) -> Result<(), Error> {
        let is_match = positions & self.end != 0;
        if !is_match || self.redaction.with.keeps_contents() {
            self.visit_children(value, positions & !self.end)?;
        }
        if is_match { self.replace(value) } else { Ok(()) }
    }

    fn replace(&mut self, value: &mut Value) -> Result<(), Error> {
        self.has_matched = true;
        self.redaction.with.apply(value, self.path.as_deref().unwrap_or_default(), self.numbers)
    }

    fn visit_children(&mut self, value: &mut Value, positions: Positions) -> Result<(), Error> {
        let value = value.unwrapped_mut();
        match value {
            _ if positions == 0 => {}
            Value::RawJson(..) | Value::Bytes(_) => self.visit_inside_spelling(value, positions)?,
            Value::Variant(name, Body::Newtype(inner) | Body::Members(inner)) => {
                self.visit_child(inner, Child::Key(name), positions, positions)?
            }
            Value::Sequence(items) | Value::Tuple(items) => {
                let length = items.len() as i64;
                for (item, index) in items.iter_mut().zip(0..) {
                    self.visit_child(item, Child::Item { index, length }, positions, 0)?;
                }
            }
            Value::Fields(fields) => {
                for (key, value) in fields {
                    self.visit_child(value, Child::Key(key), positions, 0)?;
                }
            }
            Value::Map(entries) => {
                let selects_keys = self.segments.last() == Some(&Segment::MapKeys)
                    && positions & self.end >> 1 != 0;
                for (key, value) in entries {
                    self.visit_child(value, Child::Key(&json::key_text(key)), positions, 0)?;
                    // A key may itself be a struct with a secret in it.
                    self.visit_children(key, self.closed(positions & self.deep) & !self.end)?;
                    if selects_keys {
                        self.replace(key)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Raw JSON and bytes keep their spelling, unless that would still hold what has been taken out.
    fn visit_inside_spelling(
        &mut self,
        value: &mut Value,
        positions: Positions,
    ) -> Result<(), Error> {
        let mut plain = value.clone();
        let before = plain.plain_mut().clone();
        self.visit_children(&mut plain, positions)?;
        if plain != before {
            *value = plain;
        }
        Ok(())
    }

    /// The `kept` positions pass to the child as they are.
    fn visit_child(
        &mut self,
        value: &mut Value,
        child: Child<'_>,
        positions: Positions,
        kept: Positions,
    ) -> Result<(), Error> {
        let positions = self.advanced(positions, child) | kept;
        let Some(path) = &mut self.path else { return self.visit(value, positions) };
        let length = path.len();
        let _ = match child {
            Child::Key(key) => write!(path, ".{key}"),
            Child::Item { index, .. } => write!(path, "[{index}]"),
        };
        self.visit(value, positions)?;
        self.path.iter_mut().for_each(|path| path.truncate(length));
        Ok(())
    }
}

#[cfg(test)]
mod tests;
