//! The `assert_` methods: each turns a value into the bytes of its format.
//!
//! The generic methods only convert and delegate, because they are compiled in the user's crate.

use std::fmt::Debug;
use std::process::Output;

use tintype_core::preview;

use super::output;
use crate::verify::{self, Rendered};
use crate::{Context, Inline};

impl Context {
    /// Asserts that the snapshot holds exactly this text.
    #[track_caller]
    pub fn assert_text(&self, actual: impl AsRef<str>) {
        verify::verify(self, None, Rendered::Text(actual.as_ref()));
    }

    /// Asserts on the value's `{:#?}` form and a newline.
    #[track_caller]
    pub fn assert_debug<T: Debug + ?Sized>(&self, actual: &T) {
        self.assert_dyn_debug(&actual, None);
    }

    #[track_caller]
    fn assert_dyn_debug(&self, actual: &dyn Debug, inline: Option<Inline>) {
        verify::verify(self, inline, Rendered::Document(&format!("{actual:#?}\n")));
    }

    /// Asserts on exactly the text that `render` makes of the value.
    #[track_caller]
    pub fn assert_with<'a, T: ?Sized, R: AsRef<str>>(
        &self,
        render: impl FnOnce(&'a T) -> R,
        actual: &'a T,
    ) {
        self.assert_text(render(actual));
    }

    /// Asserts on a process's status, standard output and standard error as one text:
    ///
    /// ```text
    /// exit: 1
    /// --- stdout
    /// --- stderr (no final newline)
    /// error: no input
    /// ```
    #[track_caller]
    #[inline]
    pub fn assert_output(&self, actual: &Output) {
        #[cfg(feature = "styles")]
        if self.options().cleanup.keeps_styles {
            let rendered = output::render(&output::with_closed_styles(actual));
            return verify::verify(self, None, Rendered::Document(&rendered));
        }
        verify::verify(self, None, Rendered::Document(&output::render(actual)));
    }

    /// Asserts that `<case>.expected.<extension>` holds exactly these bytes. Filters apply to each
    /// stretch of them that is UTF-8.
    #[track_caller]
    pub fn assert_bytes(&self, extension: &str, actual: impl AsRef<[u8]>) {
        verify::verify(&self.extension(extension), None, Rendered::Bytes(actual.as_ref()));
    }

    /// Like `assert_eq!`, but shows a diff of the two values' `{:#?}` forms, after any filters. No snapshot
    /// is involved.
    #[track_caller]
    pub fn assert_equal<A: PartialEq<E> + Debug, E: Debug>(&self, actual: A, expected: E) {
        if actual != expected {
            fail_unequal(self, &actual, &expected);
        }
    }

    /// Short for `inline(expected).assert_debug(actual)`.
    #[track_caller]
    pub fn assert_inline_debug<T: Debug + ?Sized>(&self, actual: &T, expected: impl Into<Inline>) {
        self.assert_dyn_debug(&actual, Some(expected.into()));
    }

    /// Short for `inline(expected).assert_text(actual)`.
    #[track_caller]
    pub fn assert_inline_text(&self, actual: impl AsRef<str>, expected: impl Into<Inline>) {
        verify::verify(self, Some(expected.into()), Rendered::Text(actual.as_ref()));
    }
}

#[track_caller]
fn fail_unequal(context: &Context, actual: &dyn Debug, expected: &dyn Debug) -> ! {
    let reportable = |text: &str| context.options().reportable(text);
    let shown = |value: &dyn Debug| {
        // A filter is written for the text in a string, which `Debug` has escaped.
        let escaped = format!("{value:#?}\n");
        let escapes =
            [(r"\n", "\n"), (r"\r", "\r"), (r"\t", "\t"), (r"\u{1b}", "\x1b"), (r#"\""#, "\"")];
        let unescape = |part: &str| {
            escapes.iter().fold(part.to_owned(), |text, (from, to)| text.replace(from, to))
        };
        let plain = Vec::from_iter(escaped.split(r"\\").map(unescape)).join(r"\");
        Some(reportable(&plain))
            .filter(|cleaned| *cleaned != plain)
            .unwrap_or_else(|| reportable(&escaped))
    };
    let (actual, expected) = (shown(actual), shown(expected));
    assert!(actual != expected, "the values differ, though both print as {actual}");
    panic!(
        "the values differ (- expected, + actual)\n{}",
        preview::diff(expected.as_bytes(), actual.as_bytes())
    );
}
