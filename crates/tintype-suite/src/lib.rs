//! A test harness for suites whose cases are data.
//!
//! Give the test target `harness = false`, and build the suite in `main`:
//!
//! ```no_run
//! # fn format_source(source: &str) -> String { source.into() }
//! use tintype_suite::{Fixtures, suite};
//!
//! fn main() -> std::process::ExitCode {
//!     suite!()
//!         .case("formats an empty file", |ctx| ctx.assert_text(format_source("")))
//!         .fixtures(Fixtures::new("tests/fixtures"), |ctx, fixture| {
//!             ctx.assert_text(format_source(&fixture.text()))
//!         })
//!         .run()
//! }
//! ```
//!
//! Cases run in long-lived worker processes, one at a time in each. That captures all of a case's
//! output, lets a timeout kill it, and confines a crash to it, without a process for each case.
//! `tintype test`, `cargo test`, nextest and editors can all drive the suite.
//!
//! Start at [`Suite`]. The assertions are methods of [`Context`].

pub mod case_file;
mod cases;
mod child;
mod commands;
mod fixtures;

mod outcome;
#[cfg(feature = "property")]
mod property;
mod suite;
mod suite_binary;
mod temporary;
#[cfg(feature = "terminal")]
mod terminal;
mod tree;

pub use case_file::schema::{Action, Input, Output, Schema};
pub use cases::{Case, Step};
pub use fixtures::{Fixture, Fixtures};
pub use outcome::Outcome;
#[cfg(feature = "property")]
pub use proptest;
pub use suite::Suite;
#[cfg(feature = "terminal")]
pub use terminal::{Recording, Terminal, TerminalError};
pub use tintype::{self, *};

/// Starts the [`Suite`] of the test target that it is written in.
#[macro_export]
macro_rules! suite {
    () => {
        $crate::Suite::__new(|| $crate::context!())
    };
}
