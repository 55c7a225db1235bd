//! A test harness for suites whose cases are data.

#[doc(hidden)]
pub mod runner;

pub use tintype::{self, Context, context};
