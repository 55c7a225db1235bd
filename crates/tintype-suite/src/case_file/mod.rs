//! Reads and writes case files, for tools. To run them, see [`Suite::cases`](crate::Suite::cases).
//!
//! A file that is parsed and written again keeps every byte.
//!
//! ```
//! use tintype_suite::case_file::{CaseFile, Section, Value};
//! use tintype_suite::{Input, Output, Schema};
//!
//! let schema = Schema::new().input("SUM", Input::Text).output("TOTAL", Output::Integer);
//! let mut file = CaseFile::parse("### TITLE ###\none\n### SUM ###\n1\n", &schema)?;
//! assert_eq!(file.cases()[0].section("SUM").unwrap().value(), &Value::from("1"));
//!
//! file.add("two", [Section::new("SUM", "1 + 1"), Section::new("TOTAL", Value::Integer(2))])?;
//! assert!(file.to_string().ends_with("\n\n### TITLE ###\ntwo\n### SUM ###\n1 + 1\n### TOTAL ###\n2\n"));
//! # Ok::<(), tintype_suite::case_file::Error>(())
//! ```

mod file;
pub(crate) mod parse;
#[doc(hidden)]
pub mod pending;
pub(crate) mod quote;
pub(crate) mod schema;
pub(crate) mod section;
mod write;

pub use self::file::{CaseFile, Error, StoredCase};
pub use self::section::{Section, Value};

#[cfg(test)]
mod tests;
