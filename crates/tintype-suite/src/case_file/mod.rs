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

pub(crate) mod parse;
#[doc(hidden)]
pub mod pending;
pub(crate) mod quote;
pub(crate) mod schema;
pub(crate) mod section;
mod write;

use std::collections::HashMap;
use std::fmt;

use self::schema::Schema;
use self::section::Role;
pub use self::section::{Section, Value};

/// The cases of one file. Two files are equal if their cases are, however they were saved.
#[derive(Clone, Debug)]
pub struct CaseFile {
    schema: Schema,
    cases: Vec<StoredCase>,
    by_title: HashMap<String, usize>,
    has_bom: bool,
    is_crlf: bool,
    lacks_final_newline: bool,
}

/// One case as its file has it, with its expected outputs.
#[derive(Clone, Debug)]
pub struct StoredCase {
    title: String,
    /// The blank lines before it that are nobody's content.
    lead: String,
    /// The first is the title.
    sections: Vec<Section>,
}

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// From 1.
    pub line: usize,
    /// The cause.
    pub message: String,
}

impl CaseFile {
    /// A file with no cases yet.
    pub fn new(schema: &Schema) -> CaseFile {
        CaseFile {
            schema: schema.clone(),
            cases: Vec::new(),
            by_title: HashMap::new(),
            has_bom: false,
            is_crlf: false,
            lacks_final_newline: false,
        }
    }

    /// Reads a file's text, which must have at least one case.
    pub fn parse(text: impl AsRef<[u8]>, schema: &Schema) -> Result<CaseFile, Error> {
        parse::file(text.as_ref().to_vec(), schema)
    }

    /// The index of the case with this title.
    pub fn position(&self, title: &str) -> Option<usize> {
        self.by_title.get(title).copied()
    }

    /// In the file's order.
    pub fn cases(&self) -> &[StoredCase] {
        &self.cases
    }
}

impl StoredCase {
    /// Unique in its file.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// In the file's order, starting with `TITLE`.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The section with this name that belongs to the case as a whole, and not to a step.
    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.step.is_none() && section.name == name)
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.role == Role::Step)
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.role == Role::Output)
    }
}

impl PartialEq for CaseFile {
    fn eq(&self, other: &CaseFile) -> bool {
        self.cases == other.cases
    }
}

/// The order of sections, but for steps, makes no difference.
impl PartialEq for StoredCase {
    fn eq(&self, other: &StoredCase) -> bool {
        self.canonical_sections() == other.canonical_sections()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests;
