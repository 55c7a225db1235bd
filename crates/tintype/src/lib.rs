//! Snapshot assertions for any `#[test]`.
//!
//! ```no_run
//! # fn format_source(source: &str) -> String { source.into() }
//! // In a #[test] function:
//! tintype::context!().assert_text(format_source("let x=1"));
//! ```
//!
//! The value is compared, byte for byte, with an approved file. When they differ, the test writes
//! a candidate beside that file and fails; `tintype snapshots review` shows the change and promotes
//! it. Tests never change an approved file.
//!
//! Start at [`Context`]. An assertion is three independent choices: where the expected value is kept,
//! how the value is cleaned up, and its format.
//!
//! There are no default features. `json`, `yaml`, `toml`, `ron` and `csv` each add a format, and with
//! it redactions; `filters` adds regular expressions; `png` adds images; `dir` adds directories; `styles` adds a
//! terminal's colours.

mod api;
mod case;
mod claims;
mod cleanup;
mod collector;
#[cfg(feature = "dir")]
mod contents;
mod context;
mod error;
mod expect;
mod failure;
#[cfg(feature = "_harness")]
#[doc(hidden)]
pub mod harness;
mod inline;
mod leak;
mod origin;
mod root;
mod slot;
mod source_file;
mod spool;
#[cfg(feature = "serde")]
mod value;
mod verify;

pub use api::skip::Skippable;
#[cfg(feature = "filters")]
pub use cleanup::filters::Substitute;
#[cfg(any(feature = "serde", feature = "filters"))]
pub use cleanup::numbers::{Numbered, numbered};
#[cfg(feature = "serde")]
pub use cleanup::replacement::{Found, IntoReplacement, Replacement, rounded, sorted};
pub use context::Context;
pub use expect::{Expect, Inline};
#[cfg(feature = "png")]
pub use tintype_core::image::Tolerance;

/// The [`Context`] of the running test.
///
/// The case's name comes from the test's thread, so this also works in a helper function of the
/// same test crate. Pass the context to other threads and to helpers in other crates.
#[macro_export]
macro_rules! context {
    () => {
        $crate::Context::__current(
            // One literal compiles faster than three, which shows in a file of a thousand tests.
            concat!(
                env!("CARGO_PKG_NAME"),
                " ",
                env!("CARGO_CRATE_NAME"),
                " ",
                env!("CARGO_MANIFEST_DIR")
            ),
            option_env!("CARGO_BIN_NAME"),
            option_env!("CARGO_TARGET_TMPDIR"),
            cfg!(test),
        )
    };
}

/// An inline expected value that goes through review: approving a mismatch rewrites the literal, and no
/// other byte. Start with an empty `expect!()`.
///
/// A value of several lines is an indented block. The line breaks next to the two quotes, and the
/// closing quote's indentation on every line, are not part of it.
///
/// ```
/// use tintype::{context, expect};
///
/// context!().inline(expect!("
///     Some(
///         1,
///     )
///     ")).assert_debug(&Some(1));
/// ```
#[macro_export]
macro_rules! expect {
    () => {
        $crate::Expect::__new(None, file!(), line!(), column!())
    };
    ($literal:literal $(,)?) => {
        $crate::Expect::__new(Some($literal), file!(), line!(), column!())
    };
}
