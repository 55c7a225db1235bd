//! Finds what selectors select in a value, and replaces it.

use std::fmt::Write;

use super::Cleanup;
use super::numbers::Numbers;
use super::replacement::{IntoReplacement, Replacement};
use super::selector::{self, Segment};
use crate::value::{Body, Value, json, order};
use crate::{Context, forever};

pub struct Redaction {
    selector: String,
    segments: Vec<Segment>,
    with: Replacement,
    is_optional: bool,
}

impl Context {
    /// Replaces what `selector` selects, in any serde format. If it selects nothing, the assertion fails
    /// and writes no candidate, so a typo cannot put a secret on disk. Redactions apply in the order given.
    ///
    /// | Selector | Selects |
    /// |---|---|
    /// | `.key`, `["any key"]` | A field, or a map's entry |
    /// | `[2]`, `[-1]`, `[1:3]`, `[]` | Items of a sequence: one, a range, or all |
    /// | `.*` | Every field, entry or item |
    /// | `.**` | Any depth, including none |
    /// | `.$key` | A map's keys |
    /// | `.` | The whole value |
    ///
    /// Selectors see through `Some` and newtypes, and may name an enum's variant or leave it out.
    ///
    /// ```
    /// # #[cfg(feature = "json")] {
    /// use tintype::{Found, numbered, rounded};
    ///
    /// #[derive(serde::Serialize)]
    /// struct User { id: u64, token: String, score: f64 }
    /// let user = |id| User { id, token: "secret".into(), score: 2.0 / 3.0 };
    ///
    /// tintype::context!()
    ///     .redact("[].id", numbered("id"))
    ///     .redact(".**.token", |token: &Found| format!("[{} bytes]", token.as_str().unwrap().len()))
    ///     .redact("[0].score", rounded(2))
    ///     .redact("[1].score", "[score]")
    ///     .assert_inline_json(&[user(71), user(9)], r#"[
    ///         {"id": "[id-1]", "token": "[6 bytes]", "score": 0.67},
    ///         {"id": "[id-2]", "token": "[6 bytes]", "score": "[score]"}
    ///     ]"#);
    /// # }
    /// ```
    #[track_caller]
    pub fn redact<Kind>(&self, selector: &str, with: impl IntoReplacement<Kind>) -> Context {
        self.add_redaction(selector, with.into_replacement(), false)
    }

    /// Like [`redact`](Self::redact), but it may select nothing. This suits a helper that many tests share.
    ///
    /// Only serde formats can be redacted. An assertion on text or debug output fails if that has the field.
    #[track_caller]
    pub fn redact_optional<Kind>(
        &self,
        selector: &str,
        with: impl IntoReplacement<Kind>,
    ) -> Context {
        self.add_redaction(selector, with.into_replacement(), true)
    }

    #[track_caller]
    fn add_redaction(&self, selector: &str, with: Replacement, is_optional: bool) -> Context {
        let key = with.identity().map(|with| format!("redact {selector:?} {is_optional} {with}"));
        self.changed(key, |options| {
            let redaction = Redaction {
                selector: selector.to_owned(),
                segments: selector::parse(selector)?,
                with,
                is_optional,
            };
            options.cleanup.redactions.push(forever::keep(redaction));
            Ok(())
        })
    }
}

impl Cleanup {
    /// For a format that has no parts to select.
    pub fn check_nothing_to_redact(&self, text: &[u8]) -> Result<(), String> {
        let required = self.redactions.iter().find(|redaction| !redaction.is_optional);
        match required.map(|it| &*it.selector).or_else(|| self.selector_found_in(text)) {
            Some(selector) => Err(format!(
                "the redaction `{selector}` needs a serde format, such as `assert_json`; for text, use `filter`"
            )),
            None => Ok(()),
        }
    }

    /// The selector of a redaction whose field this text may hold.
    pub fn selector_found_in(&self, text: &[u8]) -> Option<&str> {
        let is_found = |redaction: &&&Redaction| {
            let key = redaction.segments.iter().rev().find_map(|segment| match segment {
                Segment::Key(key) => Some(key),
                _ => None,
            });
            key.map_or(redaction.with.hides() && !text.is_empty(), |key| {
                has_field(&String::from_utf8_lossy(text), key)
            })
        };
        self.redactions.iter().find(is_found).map(|redaction| &*redaction.selector)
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
    pub fn redact(&self, value: &mut Value, numbers: &mut Numbers) -> Result<(), String> {
        if self.redactions.iter().any(|redaction| redaction.with.needs_order()) {
            order::sort_maps(value);
        }
        for redaction in &self.redactions {
            let mut walk = Walk::new(redaction, numbers);
            let (selector, start) = (&redaction.selector, walk.closed(1));
            walk.visit(value, start)
                .map_err(|cause| format!("the redaction `{selector}` failed: {cause}"))?;
            if !walk.has_matched && !redaction.is_optional {
                return Err(format!(
                    "the redaction `{selector}` matches nothing, so no candidate was written\n\
                    Correct it, or use `redact_optional` if the value may lack it."
                ));
            }
        }
        Ok(())
    }
}

/// Whether the key stands before a value, as in `key: 1`, `"key": 1`, `key = 1` or `Key(1)`.
fn has_field(text: &str, key: &str) -> bool {
    text.match_indices(key).any(|(start, _)| {
        let is_whole = !text[..start].ends_with(|char: char| char.is_alphanumeric() || char == '_')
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

    fn visit(&mut self, value: &mut Value, positions: Positions) -> Result<(), String> {
        let is_match = positions & self.end != 0;
        if !is_match || self.redaction.with.keeps_contents() {
            self.visit_children(value, positions & !self.end)?;
        }
        if is_match { self.replace(value) } else { Ok(()) }
    }

    fn replace(&mut self, value: &mut Value) -> Result<(), String> {
        self.has_matched = true;
        self.redaction.with.apply(value, self.path.as_deref().unwrap_or_default(), self.numbers)
    }

    fn visit_children(&mut self, value: &mut Value, positions: Positions) -> Result<(), String> {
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
    ) -> Result<(), String> {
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
    ) -> Result<(), String> {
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
