//! Regular expressions over the rendered text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use regex::{Captures, Regex};

use super::numbers::{Numbered, Numbers};
use crate::{Context, forever};

/// Control sequences; strings such as titles and links; and the other escapes of ECMA-48.
const ANSI: &str = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])";

/// What [`Context::filter`] puts in place of a match: text, or [`numbered`](crate::numbered).
pub struct Substitute(Kind);

#[derive(Debug)]
enum Kind {
    Template(String),
    Numbered(Numbered),
}

impl<T: AsRef<str>> From<T> for Substitute {
    fn from(text: T) -> Substitute {
        Substitute(Kind::Template(text.as_ref().to_owned()))
    }
}

impl From<Numbered> for Substitute {
    fn from(numbered: Numbered) -> Substitute {
        Substitute(Kind::Numbered(numbered))
    }
}

impl Context {
    /// Replaces each match of `regex`, in the syntax of the `regex` crate, in the rendered text. In
    /// `with`, `$1` and `${name}` stand for groups and `$$` for a dollar sign. Filters apply in the
    /// order given, after redactions; one that matches nothing does nothing.
    ///
    /// ```
    /// let ctx = tintype::context!().filter(r"\d+(m?s)", "[time in $1]").filter(r"0x\w+", tintype::numbered("at"));
    /// ctx.assert_inline_text("0x7f 0x80 0x7f: 12ms", "[at-1] [at-2] [at-1]: [time in ms]");
    /// ```
    #[track_caller]
    pub fn filter(&self, regex: &str, with: impl Into<Substitute>) -> Context {
        self.add_filter(regex, with.into().0)
    }

    /// Removes colours and other terminal escape sequences.
    ///
    /// ```
    /// tintype::context!().strip_ansi().assert_inline_text("\x1b[1;31mred\x1b[0m\x1b]0;title\x07", "red");
    /// ```
    pub fn strip_ansi(&self) -> Context {
        self.filter(ANSI, "")
    }

    #[track_caller]
    fn add_filter(&self, pattern: &str, with: Kind) -> Context {
        self.changed(Some(format!("filter {pattern:?} {with:?}")), |options| {
            let regex = compiled(pattern)?;
            if let Kind::Template(template) = &with {
                check_groups(regex, template)?;
            }
            options.cleanup.rewrites.push(forever::keep(
                move |text: &str, numbers: &mut Numbers| {
                    let replaced = match &with {
                        Kind::Template(template) => regex.replace_all(text, template),
                        Kind::Numbered(label) => regex.replace_all(text, |found: &Captures<'_>| {
                            numbers.placeholder(label, &found[0])
                        }),
                    };
                    if let Cow::Owned(replaced) = replaced { Some(replaced) } else { None }
                },
            ));
            Ok(())
        })
    }
}

/// Once in a process: unoptimised, compiling one takes longer than many tests.
fn compiled(pattern: &str) -> Result<&'static Regex, String> {
    static COMPILED: Mutex<BTreeMap<String, &Regex>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if !compiled.contains_key(pattern) {
        let regex =
            Regex::new(pattern).map_err(|error| format!("the filter is not valid: {error}"))?;
        compiled.insert(pattern.to_owned(), forever::keep(regex));
    }
    Ok(compiled[pattern])
}

/// The `regex` crate puts nothing for a group that does not exist, which would drop text unnoticed.
fn check_groups(regex: &Regex, template: &str) -> Result<(), String> {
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
            ));
        }
    }
    Ok(())
}
