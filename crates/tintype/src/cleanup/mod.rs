//! What is done to a value before it is compared, and how it is compared.

#[cfg(feature = "filters")]
pub mod filters;
pub mod numbers;
mod paths;
#[cfg(feature = "serde")]
pub mod redact;
#[cfg(feature = "serde")]
pub mod replacement;
#[cfg(feature = "serde")]
pub mod selector;
mod within;

use std::borrow::Cow;

use self::numbers::Numbers;
use crate::{Context, forever};

#[derive(Clone)]
pub struct Cleanup {
    #[cfg(feature = "serde")]
    redactions: Vec<&'static redact::Redaction>,
    rewrites: Vec<&'static Rewrite>,
    comparison: Option<&'static Comparison>,
}

/// Gives `None` for text that it leaves as it is.
type Rewrite = dyn Fn(&str, &mut Numbers) -> Option<String> + Sync;
type Comparison = dyn Fn(&str, &str) -> bool + Sync;

impl Cleanup {
    pub const NONE: Cleanup = Cleanup {
        #[cfg(feature = "serde")]
        redactions: Vec::new(),
        rewrites: Vec::new(),
        comparison: None,
    };

    pub fn rewritten<'a>(&self, text: &'a str, numbers: &mut Numbers) -> Cow<'a, str> {
        #[cfg(feature = "_runner")]
        if !self.rewrites.is_empty() {
            return self.apply_rewrites(self.mended(text), numbers);
        }
        self.apply_rewrites(text.into(), numbers)
    }

    #[cfg(feature = "_runner")]
    pub fn mended<'a>(&self, text: &'a str) -> Cow<'a, str> {
        crate::internal::wraps::mended(text, &|pieces| {
            let numbers = &mut Numbers::default();
            pieces.iter().map(|piece| self.apply_rewrites(piece.into(), numbers)).collect()
        })
    }

    fn apply_rewrites<'a>(&self, mut text: Cow<'a, str>, numbers: &mut Numbers) -> Cow<'a, str> {
        for rewrite in &self.rewrites {
            text = rewrite(&text, numbers).map_or(text, Cow::Owned);
        }
        text
    }

    /// Each stretch of UTF-8 is filtered, so that one stray byte lets no secret through.
    pub fn rewritten_bytes<'a>(&self, bytes: &'a [u8], numbers: &mut Numbers) -> Cow<'a, [u8]> {
        if self.rewrites.is_empty() {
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

    #[cfg(not(feature = "serde"))]
    pub fn check_nothing_to_redact(&self, _text: &[u8]) -> Result<(), String> {
        Ok(())
    }

    #[cfg(not(feature = "serde"))]
    pub fn selector_found_in(&self, _text: &[u8]) -> Option<&str> {
        None
    }
}

impl Context {
    /// Replaces equality: the assertion passes if `is_match(approved, actual)` is true. The approved
    /// file then stays as it is.
    ///
    /// ```
    /// tintype::context!().compare_with(str::eq_ignore_ascii_case).assert_inline_text("OK", "ok");
    /// ```
    pub fn compare_with(&self, is_match: impl Fn(&str, &str) -> bool + Sync + 'static) -> Context {
        self.changed(identity_of(&is_match), |options| {
            options.cleanup.comparison = Some(forever::keep(is_match));
            Ok(())
        })
    }
}

/// Names a function that captures nothing, and so is the same wherever its type is.
fn identity_of<F: 'static>(_function: &F) -> Option<String> {
    (size_of::<F>() == 0).then(|| format!("{:?}", std::any::TypeId::of::<F>()))
}
