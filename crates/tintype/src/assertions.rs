//! The `assert_` methods: each turns a value into the bytes of its format.
//!
//! The generic methods only convert and delegate, because they are compiled in the user's crate.

use std::fmt::Debug;

use crate::internal::preview;
use crate::verify::{self, Rendered};
use crate::{Context, Inline};

impl Context {
    /// Asserts that the snapshot holds exactly this text.
    #[track_caller]
    pub fn assert_text(&self, actual: impl AsRef<str>) {
        verify::verify(self, Ok(Rendered::Text(actual.as_ref())));
    }

    /// Asserts on the value's `{:#?}` form and a newline.
    #[track_caller]
    pub fn assert_debug<T: Debug + ?Sized>(&self, actual: &T) {
        self.assert_dyn_debug(&actual);
    }

    #[track_caller]
    fn assert_dyn_debug(&self, actual: &dyn Debug) {
        verify::verify(self, Ok(Rendered::Document(&format!("{actual:#?}\n"))));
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

    /// Like `assert_eq!`, but shows a diff of the two values' `{:#?}` forms. No snapshot is involved.
    #[track_caller]
    pub fn assert_equal<A: PartialEq<E> + Debug, E: Debug>(&self, actual: A, expected: E) {
        if actual != expected {
            fail_unequal(&actual, &expected);
        }
    }

    /// Short for `inline(expected).assert_text(actual)`.
    #[track_caller]
    pub fn assert_inline_text(&self, actual: impl AsRef<str>, expected: impl Into<Inline>) {
        self.inline(expected).assert_text(actual);
    }
}

#[track_caller]
fn fail_unequal(actual: &dyn Debug, expected: &dyn Debug) -> ! {
    let (actual, expected) = (format!("{actual:#?}\n"), format!("{expected:#?}\n"));
    assert!(actual != expected, "the values differ, though both print as {actual}");
    panic!(
        "the values differ (- expected, + actual)\n{}",
        preview::diff(expected.as_bytes(), actual.as_bytes())
    );
}

#[cfg(feature = "json")]
mod json {
    use serde_core::Serialize;

    use crate::context::Place;
    use crate::value::{self, Value, json};
    use crate::verify::{self, Rendered};
    use crate::{Context, Inline};

    impl Context {
        /// Asserts on the value as JSON: two-space indentation, sorted keys and a final newline.
        ///
        /// `NaN`, `Infinity` and `-Infinity` are written so, and 128-bit integers are exact. A key
        /// that is not a string is its compact JSON, as a string.
        #[track_caller]
        pub fn assert_json<T: Serialize + ?Sized>(&self, actual: &T) {
            self.assert_json_value(value::capture(actual));
        }

        /// Short for `inline(expected).assert_json(actual)`. A plain string is compared as JSON, so
        /// its spacing and key order do not matter.
        ///
        /// ```
        /// let scores = std::collections::HashMap::from([("ada", 3), ("bo", 1)]);
        /// tintype::context!().assert_inline_json(&scores, r#"{"bo": 1, "ada": 3}"#);
        /// ```
        #[track_caller]
        pub fn assert_inline_json<T: Serialize + ?Sized>(
            &self,
            actual: &T,
            expected: impl Into<Inline>,
        ) {
            self.inline(expected).assert_json(actual);
        }

        #[track_caller]
        fn assert_json_value(&self, actual: Result<Value, String>) {
            let text = actual.map(|value| json::pretty(&value) + "\n");
            let rendered = text.as_deref().map(Rendered::Document).map_err(String::clone);
            let Place::Inline(Inline { value: expected, source: None }) = &self.options().place
            else {
                return verify::verify(self, rendered);
            };
            match json::parse(expected) {
                Ok(expected) => verify::verify(&self.inline(json::pretty(&expected)), rendered),
                Err(error) => {
                    verify::verify(self, Err(format!("the expected value is not JSON: {error}")))
                }
            }
        }
    }
}
