//! What an assertion tells the runner.

use std::path::PathBuf;

use super::fields;
use super::store::Store;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The case uses this snapshot, whether or not it matched.
    Used {
        id: String,
        /// The path is made from the case's name, and not one that the test chose.
        is_named_after_case: bool,
    },
    /// A candidate was written.
    Mismatch(Mismatch),
    /// The assertion failed and left nothing to review.
    Error { location: String, message: String },
    /// A case file cannot be read.
    UnreadableCases { location: String, message: String },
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

    /// Whether approving it rewrites Rust source.
    pub fn is_literal(&self) -> bool {
        self.pending.is_some() && !self.id.contains(".snap#")
    }

    pub fn headline(&self) -> &'static str {
        if self.is_first { "missing approved snapshot" } else { "snapshot mismatch" }
    }
}

impl Finding {
    pub fn is_failure(&self) -> bool {
        !matches!(self, Finding::Used { .. })
    }

    /// A line that starts with the field `subject`, which says whose finding it is.
    pub fn encode(&self, subject: &str) -> String {
        match self {
            Finding::Used { id, is_named_after_case: true } => fields::join(&[subject, "used", id]),
            Finding::Used { id, .. } => fields::join(&[subject, "used-path", id]),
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
            Finding::UnreadableCases { location, message } => {
                fields::join(&[subject, "unreadable", location, message])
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
            (kind @ ("used" | "used-path"), [id]) => {
                Finding::Used { id: own(id), is_named_after_case: kind == "used" }
            }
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
            ("unreadable", [location, message]) => {
                Finding::UnreadableCases { location: own(location), message: own(message) }
            }
            ("error", [location, message]) => {
                Finding::Error { location: own(location), message: own(message) }
            }
            _ => return None,
        })
    }
}
