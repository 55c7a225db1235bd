//! Expected values that are written in the test's source.

use tintype_core::block;

/// An expected value that approval can rewrite. Make one with [`expect!`](crate::expect!).
///
/// It is an ordinary value, so a test can pass it to a helper.
#[derive(Clone, Copy, Debug)]
pub struct Expect {
    pub(crate) literal: Option<&'static str>,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Expect {
    #[doc(hidden)]
    pub const fn __new(
        literal: Option<&'static str>,
        file: &'static str,
        line: u32,
        column: u32,
    ) -> Expect {
        Expect { literal, file, line, column }
    }
}

/// What [`Context::inline`](crate::Context::inline) compares with: a string, or an [`Expect`].
#[derive(Clone, Debug)]
pub struct Inline {
    pub(crate) value: String,
    pub(crate) source: Option<Expect>,
}

impl<T: AsRef<str>> From<T> for Inline {
    fn from(value: T) -> Inline {
        Inline { value: value.as_ref().to_owned(), source: None }
    }
}

impl From<Expect> for Inline {
    fn from(expect: Expect) -> Inline {
        Inline { value: block::value_of(expect.literal.unwrap_or_default()), source: Some(expect) }
    }
}

impl From<&Expect> for Inline {
    fn from(expect: &Expect) -> Inline {
        Inline::from(*expect)
    }
}
