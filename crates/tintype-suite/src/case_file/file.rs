//! A case file, held in memory with every byte of its spelling.

use std::collections::HashMap;
use std::fmt;

use super::schema::{Role, Schema};
use super::section::Section;

/// The cases of one file. Two files are equal if their cases are, however they were saved.
#[derive(Clone, Debug)]
pub struct CaseFile {
    pub(super) schema: Schema,
    pub(super) cases: Vec<StoredCase>,
    pub(super) by_title: HashMap<String, usize>,
    pub(super) has_bom: bool,
    pub(super) is_crlf: bool,
    pub(super) lacks_final_newline: bool,
}

/// One case as its file has it, with its expected outputs.
#[derive(Clone, Debug)]
pub struct StoredCase {
    pub(super) title: String,
    /// The blank lines before it that are nobody's content.
    pub(super) lead: String,
    /// The first is the title.
    pub(super) sections: Vec<Section>,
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
