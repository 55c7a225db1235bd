//! What is done to a value before it is compared, and how it is compared.

pub mod draft;
#[cfg(feature = "filters")]
pub mod filters;
pub mod numbers;
pub mod paths;
#[cfg(feature = "serde")]
pub mod redact;
#[cfg(feature = "serde")]
pub mod replacement;
#[cfg(feature = "serde")]
pub mod selector;
pub mod within;
#[cfg(feature = "_harness")]
pub mod wrapped_lines;

use std::borrow::Cow;

use self::draft::Draft;
use self::numbers::Numbers;
use crate::error::Error;

#[derive(Clone)]
pub struct Cleanup {
    #[cfg(feature = "serde")]
    pub redactions: Vec<&'static redact::Redaction>,
    pub rewrites: Vec<&'static Rewrite>,
    /// Escapes that set styles become tags.
    #[cfg(feature = "styles")]
    pub keeps_styles: bool,
    /// With `keeps_styles`, filters do not see control sequences, so `strip_ansi` says so here as well.
    #[cfg(feature = "styles")]
    pub strips_escapes: bool,
    #[cfg(feature = "dir")]
    pub left_out: Vec<LeftOut>,
    pub comparison: Option<&'static Comparison>,
}

/// What a directory's snapshot does not have.
#[cfg(feature = "dir")]
#[derive(Clone)]
pub enum LeftOut {
    /// At any depth.
    Name(String),
    /// From the directory.
    Path(String),
}

type Rewrite = dyn Fn(&mut Draft<'_>, &mut Numbers) + Sync;
type Comparison = dyn Fn(&str, &str) -> bool + Sync;

impl Cleanup {
    pub const NONE: Cleanup = Cleanup {
        #[cfg(feature = "serde")]
        redactions: Vec::new(),
        rewrites: Vec::new(),
        #[cfg(feature = "styles")]
        keeps_styles: false,
        #[cfg(feature = "styles")]
        strips_escapes: false,
        #[cfg(feature = "dir")]
        left_out: Vec::new(),
        comparison: None,
    };

    /// `path` starts at the directory.
    #[cfg(feature = "dir")]
    pub fn leaves_out(&self, path: &[u8]) -> bool {
        self.left_out.iter().any(|left_out| match left_out {
            LeftOut::Name(name) => {
                path.rsplit(|&byte| byte == b'/').next() == Some(name.as_bytes())
            }
            LeftOut::Path(whole) => path == whole.as_bytes(),
        })
    }

    /// Whether it leaves every text as it is.
    pub fn keeps_text(&self) -> bool {
        #[cfg(feature = "styles")]
        if self.keeps_styles {
            return false;
        }
        self.rewrites.is_empty()
    }

    pub fn rewritten<'a>(&self, text: &'a str, numbers: &mut Numbers) -> Cow<'a, str> {
        #[cfg_attr(not(feature = "_harness"), expect(unused_mut))]
        let mut draft = cfg_select! {
            feature = "styles" => if self.keeps_styles { Draft::styled(text, !self.strips_escapes) } else { Draft::plain(text) },
            _ => Draft::plain(text),
        };
        #[cfg(feature = "_harness")]
        if !self.rewrites.is_empty() {
            wrapped_lines::mend(&mut draft, &|pieces| {
                let numbers = &mut Numbers::default();
                pieces
                    .iter()
                    .map(|piece| self.apply_rewrites(Draft::plain(piece), numbers))
                    .collect()
            });
        }
        self.apply_rewrites(draft, numbers)
    }

    fn apply_rewrites<'a>(&self, mut draft: Draft<'a>, numbers: &mut Numbers) -> Cow<'a, str> {
        for rewrite in &self.rewrites {
            rewrite(&mut draft, numbers);
        }
        draft.finish()
    }

    /// Each stretch of UTF-8 is filtered, so that one stray byte lets no secret through.
    pub fn rewritten_bytes<'a>(&self, bytes: &'a [u8], numbers: &mut Numbers) -> Cow<'a, [u8]> {
        if self.keeps_text() {
            return Cow::Borrowed(bytes);
        }
        let mut rewritten = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            rewritten.extend_from_slice(self.rewritten(chunk.valid(), numbers).as_bytes());
            rewritten.extend_from_slice(chunk.invalid());
        }
        Cow::Owned(rewritten)
    }

    pub fn accepts(&self, expected: &[u8], actual: &[u8]) -> bool {
        let Some(comparison) = self.comparison else { return expected == actual };
        match (str::from_utf8(expected), str::from_utf8(actual)) {
            (Ok(expected), Ok(actual)) => comparison(expected, actual),
            _ => expected == actual,
        }
    }

    #[cfg(any(
        feature = "json",
        feature = "yaml",
        feature = "toml",
        feature = "ron",
        feature = "csv"
    ))]
    pub fn redact(
        &self,
        value: &mut crate::value::Value,
        numbers: &mut Numbers,
    ) -> Result<(), Error> {
        redact::apply_all(&self.redactions, value, numbers)
    }

    /// For a format that has no parts to select.
    #[cfg(feature = "serde")]
    pub fn check_nothing_to_redact(&self, text: &[u8]) -> Result<(), Error> {
        let required = self.redactions.iter().find(|redaction| !redaction.is_optional);
        match required.map(|it| &*it.selector).or_else(|| self.selector_found_in(text)) {
            Some(selector) => Err(format!(
                "the redaction `{selector}` needs a serde format, such as `assert_json`; for text, use `filter`"
            ).into()),
            None => Ok(()),
        }
    }

    /// The selector of a redaction whose field this text may hold.
    #[cfg(feature = "serde")]
    pub fn selector_found_in(&self, text: &[u8]) -> Option<&str> {
        self.redactions.iter().find(|it| it.may_select_in(text)).map(|it| &*it.selector)
    }

    #[cfg(not(feature = "serde"))]
    pub fn check_nothing_to_redact(&self, _text: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    #[cfg(not(feature = "serde"))]
    pub fn selector_found_in(&self, _text: &[u8]) -> Option<&str> {
        None
    }
}
