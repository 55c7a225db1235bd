//! Parses the selectors of redactions.

use crate::error::Error;

/// Each position in a selector is one bit while matching.
const MAX_SEGMENTS: usize = 63;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// `.key` or `["key"]`.
    Key(String),
    /// `[2]`; a negative one counts from the end.
    Index(i64),
    /// `[]` or `[1:3]`.
    Range(Option<i64>, Option<i64>),
    /// `.*`: any one key or index.
    Any,
    /// `.**`: any number of them, or none.
    Deep,
    /// `.$key`: a map's keys in place of its values.
    MapKeys,
}

/// No segment at all, written `.`, selects the whole value.
pub fn parse(selector: &str) -> Result<Vec<Segment>, Error> {
    let (mut rest, mut segments) = (selector.trim(), Vec::new());
    let fault = |rest: &str, expected: &str| {
        let place = if rest.is_empty() { "its end".to_owned() } else { format!("`{rest}`") };
        Error::from(format!(
            "the selector `{selector}` is not valid: expected {expected} at {place}"
        ))
    };
    if rest == "." {
        return Ok(segments);
    }
    while !rest.is_empty() || segments.is_empty() {
        if segments.len() == MAX_SEGMENTS || segments.last() == Some(&Segment::MapKeys) {
            return Err(fault(rest, "its end"));
        }
        let read =
            match (rest.strip_prefix(".[").or(rest.strip_prefix('[')), rest.strip_prefix('.')) {
                (Some(inside), _) => bracketed(inside).ok_or("`[]`, `[2]`, `[1:3]` or `[\"key\"]`"),
                (None, Some(after)) => dotted(after).ok_or("a key, `*` or `**` after the dot"),
                (None, None) => Err("`.` or `[`"),
            };
        let (segment, after) = read.map_err(|expected| fault(rest, expected))?;
        segments.push(segment);
        rest = after;
    }
    Ok(segments)
}

fn dotted(text: &str) -> Option<(Segment, &str)> {
    let symbols = [("**", Segment::Deep), ("*", Segment::Any), ("$key", Segment::MapKeys)];
    symbols
        .into_iter()
        .find_map(|(symbol, segment)| Some((segment, text.strip_prefix(symbol)?)))
        .or_else(|| {
            let rest = text.trim_start_matches(|char: char| {
                char.is_alphanumeric() || char == '_' || char == '-'
            });
            let key = &text[..text.len() - rest.len()];
            (!key.is_empty()).then(|| (Segment::Key(key.to_owned()), rest))
        })
}

fn bracketed(text: &str) -> Option<(Segment, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        let (mut key, mut chars) = (String::new(), quoted.chars());
        loop {
            match chars.next()? {
                '"' => return Some((Segment::Key(key), chars.as_str().strip_prefix(']')?)),
                '\\' => key.push(chars.next().filter(|char| matches!(char, '"' | '\\'))?),
                char => key.push(char),
            }
        }
    }
    let (inside, rest) = text.split_once(']')?;
    let bound = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
    let segment = match inside.split_once(':') {
        Some((start, end)) => Segment::Range(bound(start)?, bound(end)?),
        None => bound(inside)?.map_or(Segment::Range(None, None), Segment::Index),
    };
    Some((segment, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_pointed_out() {
        for (selector, complaint) in [
            ("", "`.` or `[` at its end"),
            ("token", "`.` or `[` at `token`"),
            (".a..b", "after the dot at `..b`"),
            (".a[x]", "at `[x]`"),
            (".a[\"b", "at `[\"b`"),
            (".$key.a", "its end at `.a`"),
            (&".a".repeat(64), "its end at `.a`"),
        ] {
            assert!(
                parse(selector).unwrap_err().to_string().ends_with(complaint),
                "{:?}",
                parse(selector)
            );
        }
    }

    #[test]
    fn any_key_can_be_quoted_and_nothing_panics() {
        let mut random = fastrand::Rng::with_seed(13);
        let pieces = [".", "[", "]", "\"", "\\", "*", ":", "-", "1", "a", "é", "$key", " "];
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(0..8)).map(|_| random.choice(pieces).unwrap()).collect();
            let _ = parse(&text);
            assert_eq!(parse(&format!("[{text:?}]")), Ok(vec![Segment::Key(text)]));
        }
    }
}
