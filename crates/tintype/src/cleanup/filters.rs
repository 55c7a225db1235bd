//! Regular expressions over the rendered text.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use regex::{Captures, Regex};

use super::draft::Draft;
use super::numbers::{Numbered, Numbers};
use crate::error::Error;
use crate::leak;

/// Control sequences; strings such as titles and links; and the other escapes of ECMA-48.
pub const ANSI: &str =
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])";

/// What [`Context::filter`](crate::Context::filter) puts in place of a match: text, or [`numbered`](crate::numbered).
#[derive(Debug)]
pub struct Substitute(Form);

#[derive(Debug)]
enum Form {
    Template(String),
    Numbered(Numbered),
}

impl<T: AsRef<str>> From<T> for Substitute {
    fn from(text: T) -> Substitute {
        Substitute(Form::Template(text.as_ref().to_owned()))
    }
}

impl From<Numbered> for Substitute {
    fn from(numbered: Numbered) -> Substitute {
        Substitute(Form::Numbered(numbered))
    }
}

/// The function that applies a filter.
pub fn rewrite(
    pattern: &str,
    Substitute(with): Substitute,
) -> Result<impl Fn(&mut Draft<'_>, &mut Numbers) + Sync + 'static, Error> {
    let regex = compiled(pattern)?;
    if let Form::Template(template) = &with {
        check_groups(regex, template)?;
    }
    Ok(move |draft: &mut Draft<'_>, numbers: &mut Numbers| {
        let text = &*draft.text;
        let expanded = |template: &str, groups: Captures<'_>| {
            let mut with = String::new();
            groups.expand(template, &mut with);
            (groups.get(0).map_or(0..0, |whole| whole.start()..whole.end()), with)
        };
        // Finding groups takes several times as long as finding matches.
        let matches = regex.find_iter(text).map(|found| found.start()..found.end());
        let replacements = match &with {
            Form::Template(template) if template.contains('$') => {
                regex.captures_iter(text).map(|groups| expanded(template, groups)).collect()
            }
            Form::Template(template) => matches.map(|range| (range, template.clone())).collect(),
            Form::Numbered(label) => matches
                .map(|range| (range.clone(), numbers.placeholder(label, &text[range])))
                .collect(),
        };
        draft.replace(&replacements);
    })
}

/// Each pattern is compiled once in a process, since in a debug build that takes longer than many tests.
fn compiled(pattern: &str) -> Result<&'static Regex, Error> {
    static COMPILED: Mutex<BTreeMap<String, &Regex>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if !compiled.contains_key(pattern) {
        let regex =
            Regex::new(pattern).map_err(|error| format!("the filter is not valid: {error}"))?;
        compiled.insert(pattern.to_owned(), leak::keep(regex));
    }
    Ok(compiled[pattern])
}

/// The `regex` crate puts nothing for a group that does not exist, which would drop text unnoticed.
fn check_groups(regex: &Regex, template: &str) -> Result<(), Error> {
    for rest in template.split("$$").flat_map(|part| part.split('$').skip(1)) {
        let name = match rest.strip_prefix('{') {
            Some(braced) => braced.split_once('}').unwrap_or_default().0,
            None => rest
                .split(|char: char| !char.is_ascii_alphanumeric() && char != '_')
                .next()
                .unwrap_or_default(),
        };
        let exists = name.parse().map_or_else(
            |_| regex.capture_names().any(|known| known == Some(name)),
            |index: usize| index < regex.captures_len(),
        );
        if !name.is_empty() && !exists {
            return Err(format!(
                "the filter `{regex}` has no group `{name}`; write `${{1}}` before a letter, and `$$` for a dollar sign"
            ).into());
        }
    }
    Ok(())
}
