//! What an assertion tells the runner of its test.

use std::path::PathBuf;

use crate::fields;
use crate::id::SnapshotId;
use crate::store::Store;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssertionEvent {
    /// The case uses this snapshot, whether or not it matched.
    Used {
        id: SnapshotId,
        /// The path is made from the case's name, and is not one that the test chose.
        is_named_after_case: bool,
    },
    /// The case has found that it cannot run here.
    Skipped { reason: String },
    /// A candidate was written.
    Mismatch(Mismatch),
    /// The assertion failed and left nothing to review.
    Error { location: String, message: String },
    /// A case file cannot be read.
    UnreadableCases { location: String, message: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub id: SnapshotId,
    /// The assertion's `file:line`.
    pub location: String,
    /// There is no approved snapshot yet.
    pub is_first: bool,
    pub target: Target,
    /// Lines for the reviewer; there may be none.
    pub description: String,
}

/// What approving a mismatch rewrites. Each `candidate` is a path from the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A whole file, whose candidate is beside it.
    File,
    /// The same for one of insta's files. Tests that match it send no event, so its other users are unknown.
    InstaFile,
    /// A folder, whose candidate is a folder beside it.
    Directory,
    /// A literal in Rust source.
    Literal { candidate: String },
    /// One case of a case file.
    Case { candidate: String },
}

impl Target {
    pub fn is_whole_file(&self) -> bool {
        matches!(self, Target::File | Target::InstaFile | Target::Directory)
    }
}

impl Mismatch {
    pub fn candidate_path(&self, store: &Store) -> PathBuf {
        match &self.target {
            Target::File | Target::InstaFile | Target::Directory => store.candidate_path(&self.id),
            Target::Literal { candidate } | Target::Case { candidate } => {
                store.root().join(candidate)
            }
        }
    }

    /// The file in which people can read the candidate. For a case, that is the case file's `.snap.new`.
    pub fn shown_path(&self, store: &Store) -> PathBuf {
        match self.target {
            Target::Case { .. } => store.candidate_path(self.id.path()),
            _ => self.candidate_path(store),
        }
    }

    pub fn headline(&self) -> &'static str {
        if self.is_first { "missing approved snapshot" } else { "snapshot mismatch" }
    }
}

impl AssertionEvent {
    pub fn is_failure(&self) -> bool {
        !matches!(self, AssertionEvent::Used { .. } | AssertionEvent::Skipped { .. })
    }

    /// One line. Its first field is `sender`, which says whose event it is.
    pub fn encode(&self, sender: &str) -> String {
        match self {
            AssertionEvent::Used { id, is_named_after_case } => {
                let ([path, fragment], word) =
                    (id.fields(), if *is_named_after_case { "used" } else { "used-path" });
                fields::join(&[sender, word, path, fragment])
            }
            AssertionEvent::Mismatch(Mismatch { id, location, is_first, target, description }) => {
                let ([path, fragment], word) =
                    (id.fields(), if *is_first { "missing" } else { "differs" });
                let (target, candidate) = match target {
                    Target::File | Target::InstaFile => ("file", ""),
                    Target::Directory => ("directory", ""),
                    Target::Literal { candidate } => ("literal", &**candidate),
                    Target::Case { candidate } => ("case", &**candidate),
                };
                fields::join(&[
                    sender,
                    word,
                    path,
                    fragment,
                    location,
                    target,
                    candidate,
                    description,
                ])
            }
            AssertionEvent::Skipped { reason } => fields::join(&[sender, "skipped", reason]),
            AssertionEvent::UnreadableCases { location, message } => {
                fields::join(&[sender, "unreadable", location, message])
            }
            AssertionEvent::Error { location, message } => {
                fields::join(&[sender, "error", location, message])
            }
        }
    }

    /// Reads the fields that follow the sender.
    #[cfg(feature = "runner")]
    pub fn decode(fields: &[std::borrow::Cow<'_, str>]) -> Option<AssertionEvent> {
        let own = |field: &str| field.to_owned();
        let (word, rest) = fields.split_first()?;
        Some(match (&**word, rest) {
            ("used" | "used-path", [path, fragment]) => AssertionEvent::Used {
                id: SnapshotId::from_fields(path, fragment),
                is_named_after_case: word == "used",
            },
            ("missing" | "differs", [path, fragment, location, target, candidate, description]) => {
                let target = match &**target {
                    "file" => Target::File,
                    "directory" => Target::Directory,
                    "literal" => Target::Literal { candidate: own(candidate) },
                    "case" => Target::Case { candidate: own(candidate) },
                    _ => return None,
                };
                AssertionEvent::Mismatch(Mismatch {
                    id: SnapshotId::from_fields(path, fragment),
                    location: own(location),
                    is_first: word == "missing",
                    target,
                    description: own(description),
                })
            }
            ("skipped", [reason]) => AssertionEvent::Skipped { reason: own(reason) },
            ("unreadable", [location, message]) => {
                AssertionEvent::UnreadableCases { location: own(location), message: own(message) }
            }
            ("error", [location, message]) => {
                AssertionEvent::Error { location: own(location), message: own(message) }
            }
            _ => return None,
        })
    }
}
