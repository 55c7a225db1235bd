//! What an assertion tells the runner.

use std::path::PathBuf;

use super::fields;
use super::store::Store;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The case owns this snapshot, whether or not it matched.
    Used { id: String },
    /// The `expect!` at this place matched, so it must not be rewritten for another case.
    Satisfied { place: String },
    /// This case of a case file passed with no output section, and so looks like one that has never run.
    Silent { id: String },
    /// A candidate was written.
    Mismatch(Mismatch),
    /// The assertion failed and left nothing to review.
    Error { location: String, message: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub id: String,
    /// The assertion's `file:line`.
    pub location: String,
    /// There is no approved snapshot yet.
    pub is_first: bool,
    /// The candidate's path from the root, if the id does not give it.
    pub pending: Option<String>,
    /// Lines for the reviewer; there may be none.
    pub description: String,
}

impl Mismatch {
    pub fn candidate_path(&self, store: &Store) -> PathBuf {
        self.pending
            .as_ref()
            .map_or_else(|| store.candidate_path(&self.id), |pending| store.root().join(pending))
    }

    /// Where people can look at it. A case's is part of its file's.
    pub fn shown_path(&self, store: &Store) -> PathBuf {
        match self.id.split_once(".snap#") {
            Some((stem, _)) => store.candidate_path(&format!("{stem}.snap")),
            None => self.candidate_path(store),
        }
    }

    pub fn headline(&self) -> &'static str {
        if self.is_first { "missing approved snapshot" } else { "snapshot mismatch" }
    }
}

impl Finding {
    pub fn is_failure(&self) -> bool {
        matches!(self, Finding::Mismatch(_) | Finding::Error { .. })
    }

    /// A line that starts with the field `subject`, which says whose finding it is.
    pub fn encode(&self, subject: &str) -> String {
        match self {
            Finding::Used { id } => fields::join(&[subject, "used", id]),
            Finding::Silent { id } => fields::join(&[subject, "silent", id]),
            Finding::Satisfied { place } => fields::join(&[subject, "satisfied", place]),
            Finding::Mismatch(Mismatch { id, location, is_first, pending, description }) => {
                let kind = if *is_first { "missing" } else { "differs" };
                fields::join(&[
                    subject,
                    kind,
                    id,
                    location,
                    pending.as_deref().unwrap_or_default(),
                    description,
                ])
            }
            Finding::Error { location, message } => {
                fields::join(&[subject, "error", location, message])
            }
        }
    }

    /// Reads the fields after the subject.
    #[cfg(feature = "_runner")]
    pub fn decode(fields: &[std::borrow::Cow<'_, str>]) -> Option<Finding> {
        let own = |field: &str| field.to_owned();
        let (kind, rest) = fields.split_first()?;
        Some(match (&**kind, rest) {
            ("used", [id]) => Finding::Used { id: own(id) },
            (kind @ ("missing" | "differs"), [id, location, pending, description]) => {
                let pending = (!pending.is_empty()).then(|| own(pending));
                Finding::Mismatch(Mismatch {
                    id: own(id),
                    location: own(location),
                    is_first: kind == "missing",
                    pending,
                    description: own(description),
                })
            }
            ("silent", [id]) => Finding::Silent { id: own(id) },
            ("satisfied", [place]) => Finding::Satisfied { place: own(place) },
            ("error", [location, message]) => {
                Finding::Error { location: own(location), message: own(message) }
            }
            _ => return None,
        })
    }
}
