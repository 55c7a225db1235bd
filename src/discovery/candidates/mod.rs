//! Proposed changes of every kind, each read with what it would replace.

mod inventory;
mod parts;
mod whole;

use std::path::PathBuf;

pub use inventory::Inventory;
use tintype::internal::record::{Origin, Record};

use tintype_suite::case_file::pending::Proposal;

use crate::insta::inline::Entry;
use crate::source::Anchor;

/// A proposed change, as it was when it was read.
pub struct Candidate {
    pub id: String,
    /// The file that approving changes, from the root.
    pub path: String,
    pub pending: PathBuf,
    pub status: Status,
    pub origin: Option<Origin>,
    /// The two values, as they are shown.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
    /// No record says what it was compared against, and the approved file has been written since.
    pub may_be_outdated: bool,
    pub kind: Kind,
}

pub enum Kind {
    /// `old` and `new` are the two files.
    File {
        record: Option<Record>,
    },
    /// insta's files hold more than the values.
    InstaFile {
        record: Option<Record>,
        approved: Vec<Replacement>,
        pending: Vec<PendingFile>,
    },
    /// An `expect!`. Several cases may have proposed the same value for it.
    Expect {
        literal: Option<Target>,
        pending: Vec<PendingFile>,
    },
    InstaInline {
        literal: Option<Target>,
        entries: Vec<Entry>,
    },
    /// A case of a case file; `old` and `new` are its steps and outputs.
    Case {
        proposal: Box<Proposal>,
        pending: Vec<PendingFile>,
    },
}

#[derive(Clone)]
pub struct PendingFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// `None` is no file.
pub struct Replacement {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// A literal in Rust source, and the string that it was when it was shown.
pub struct Target {
    pub anchor: Anchor,
    pub value: String,
    /// The other names of `expect!` with which the anchor was made.
    pub aliases: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    New,
    Changed,
    /// New, and equal to this snapshot that no case owns, which approving removes.
    Moved {
        from: String,
    },
    /// What is approved is the same already.
    Identical,
    Stale(String),
    Damaged(String),
    /// Its place is wanted for different values.
    Conflict,
}

impl Status {
    pub fn label(&self) -> &'static str {
        match self {
            Status::New => "new",
            Status::Changed => "changed",
            Status::Moved { .. } => "moved",
            Status::Identical => "identical",
            Status::Stale(_) => "stale",
            Status::Damaged(_) => "damaged",
            Status::Conflict => "conflict",
        }
    }

    /// Why the candidate must not be applied.
    pub fn obstacle(&self) -> Option<String> {
        match self {
            Status::Stale(reason) => {
                Some(format!("stale: {reason}; run the test again, or reject it"))
            }
            Status::Damaged(reason) => Some(format!("damaged: {reason}")),
            Status::Conflict => Some("conflict: it was reached with different values in one run, so no value can satisfy it".to_owned()),
            Status::New | Status::Changed | Status::Moved { .. } | Status::Identical => None,
        }
    }
}

impl Candidate {
    /// Something says what it was compared against.
    pub fn is_verified(&self) -> bool {
        match &self.kind {
            Kind::File { record } | Kind::InstaFile { record, .. } => record.is_some(),
            Kind::Expect { .. } | Kind::InstaInline { .. } | Kind::Case { .. } => true,
        }
    }

    pub fn old_bytes(&self) -> &[u8] {
        self.old.as_deref().unwrap_or_default()
    }

    /// It changes part of a hand-written file.
    pub fn is_part(&self) -> bool {
        !matches!(self.kind, Kind::File { .. } | Kind::InstaFile { .. })
    }
}
