//! The methods that say how a value is cleaned up and compared.

use std::fs;
use std::path::Path;

use crate::cleanup::draft::Draft;
#[cfg(feature = "filters")]
use crate::cleanup::filters::{self, Substitute};
use crate::cleanup::{paths, within};
#[cfg(feature = "serde")]
use crate::cleanup::{
    redact::Redaction,
    replacement::{IntoReplacement, Replacement},
};
use crate::context::Context;
use crate::leak::{self, identity_of};

impl Context {
    /// Replaces equality: the assertion passes if `is_match(approved, actual)` is true. The approved
    /// file then stays as it is.
    ///
    /// ```
    /// tintype::context!().compare_with(str::eq_ignore_ascii_case).assert_inline_text("OK", "ok");
    /// ```
    pub fn compare_with(&self, is_match: impl Fn(&str, &str) -> bool + Sync + 'static) -> Context {
        self.changed(identity_of(&is_match), |options| {
            options.cleanup.comparison = Some(leak::keep(is_match));
            Ok(())
        })
    }
}

#[cfg(feature = "filters")]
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
        self.add_filter(regex, with.into())
    }

    /// Removes colours and other terminal escape sequences.
    ///
    /// ```
    /// tintype::context!().strip_ansi().assert_inline_text("\x1b[1;31mred\x1b[0m\x1b]0;title\x07", "red");
    /// ```
    pub fn strip_ansi(&self) -> Context {
        self.changed(Some("strip escapes".to_owned()), |options| {
            #[cfg(feature = "styles")]
            {
                options.cleanup.strips_escapes = true;
            }
            options.cleanup.rewrites.push(leak::keep(filters::rewrite(filters::ANSI, "".into())?));
            Ok(())
        })
    }

    #[track_caller]
    fn add_filter(&self, pattern: &str, with: Substitute) -> Context {
        self.changed(Some(format!("filter {pattern:?} {with:?}")), |options| {
            options.cleanup.rewrites.push(leak::keep(filters::rewrite(pattern, with)?));
            Ok(())
        })
    }
}

#[cfg(feature = "styles")]
impl Context {
    /// Writes the escapes that set colours and styles as tags, which are the same for escapes that look the same. A
    /// review draws such text in colour.
    ///
    /// Filters see the text without them, and what replaces a match has the style of its start.
    ///
    /// ```
    /// let ctx = tintype::context!().keep_styles();
    /// ctx.assert_inline_text("\x1b[31m\x1b[1merror\x1b[0m: no input", "⟦bold red⟧error⟦/⟧: no input");
    /// ```
    #[track_caller]
    pub fn keep_styles(&self) -> Context {
        self.changed(Some("styles".to_owned()), |options| {
            options.cleanup.keeps_styles = true;
            Ok(())
        })
    }
}

impl Context {
    /// Replaces `path` wherever it stands whole or starts a longer path: as given, with its links
    /// resolved, with forward slashes, and with its backslashes escaped as `{:?}` and JSON do.
    ///
    /// ```
    /// let ctx = tintype::context!().scrub_path("/tmp/run", "[TMP]");
    /// ctx.assert_inline_text("/tmp/run/a.txt, /tmp/running", "[TMP]/a.txt, /tmp/running");
    /// ```
    #[track_caller]
    pub fn scrub_path(&self, path: impl AsRef<Path>, with: &str) -> Context {
        self.scrub(path.as_ref().components().as_path(), with.to_owned())
    }

    #[track_caller]
    #[inline]
    fn scrub(&self, path: &Path, with: String) -> Context {
        let resolved = fs::canonicalize(path).ok();
        self.changed(Some(format!("scrub {path:?} {resolved:?} {with}")), |options| {
            if path.as_os_str().is_empty() {
                return Err("the path to scrub is empty".into());
            }
            for spelling in paths::spellings(path, resolved.as_deref()) {
                let with = with.clone();
                let rewrite = move |draft: &mut Draft<'_>, _: &mut _| {
                    draft.replace(&paths::replacements(&draft.text, &spelling, &with))
                };
                options.cleanup.rewrites.push(leak::keep(rewrite));
            }
            Ok(())
        })
    }
}

impl Context {
    /// Lets each number in the text differ from the approved one by up to `epsilon`. All else must be
    /// equal, including digits that are part of a name, such as `x1`.
    ///
    /// ```
    /// tintype::context!().within(0.01).assert_inline_text("x1 = 0.333", "x1 = 0.33");
    /// ```
    #[track_caller]
    #[inline]
    pub fn within(&self, epsilon: f64) -> Context {
        self.changed(Some(format!("within {}", epsilon.to_bits())), |options| {
            if !(0.0..f64::INFINITY).contains(&epsilon) {
                return Err(format!(
                    "`within({epsilon})` needs a finite number that is not negative"
                )
                .into());
            }
            options.cleanup.comparison =
                Some(leak::keep(move |a: &str, b: &str| within::is_within(a, b, epsilon)));
            Ok(())
        })
    }
}

#[cfg(feature = "serde")]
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
            let redaction = Redaction::new(selector, with, is_optional)?;
            options.cleanup.redactions.push(leak::keep(redaction));
            Ok(())
        })
    }
}
