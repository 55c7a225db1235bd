//! One change to one snapshot. Diffs, prompts and reports know nothing else about a candidate.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;

use tintype_core::id::SnapshotId;
use tintype_core::record::Origin;

pub struct Change {
    pub id: SnapshotId,
    /// The approved value, as it is shown. `None` if there is none yet.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
    pub status: Status,
    pub basis: Basis,
    /// The case that proposed it, if that is known.
    pub origin: Option<Origin>,
    /// The path of the candidate's file, for people to open. `None` if there is no such file, as under `--check`.
    pub pending: Option<String>,
    /// The id that a committed snapshot had, if it had another.
    pub renamed_from: Option<String>,
    /// The `file:line` of a committed literal.
    pub location: Option<String>,
    /// Ours and theirs, if git has left the approved value in conflict.
    pub sides: Option<[Vec<u8>; 2]>,
    /// The lines that a literal's assertion has now.
    pub lines: Option<RangeInclusive<u32>>,
    /// The id of the insta snapshot that gives the old value, and that approving removes.
    pub replaces: Option<String>,
    pub context: Option<Box<Context>>,
    /// Set if it is one file of a directory's snapshot.
    pub part_of: Option<PartOf>,
}

/// A directory, whose changed files are all approved or all rejected.
#[derive(Clone, Copy)]
pub struct PartOf {
    pub changed_files: usize,
    /// It has no approved folder yet.
    pub is_first: bool,
}

/// What insta records about an assertion, for the reviewer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Context {
    pub expression: Option<String>,
    pub input_file: Option<String>,
    pub description: Option<String>,
    /// As YAML.
    pub info: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    New,
    Changed,
    /// New, and equal to this orphaned snapshot, which approving removes.
    Moved {
        from: String,
    },
    /// New, and equal to the insta snapshot that it [replaces](Change::replaces).
    Ported,
    /// The approved value is the same already.
    Identical,
    /// A committed snapshot, or a file of a directory, is gone.
    Deleted,
    /// A committed snapshot has just another id.
    Renamed,
    Blocked(Obstacle),
}

/// Why a change must not be approved. Each text is a reason, for the reviewer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// What it was compared against has changed since.
    Stale(String),
    Damaged(String),
    /// Tests need different values for the same snapshot.
    Conflict,
}

/// What is known of the approved value that the test compared against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Recorded,
    Unknown,
    /// Unknown, and the approved file has been written since the candidate was.
    MayBeOutdated,
    /// Both values come from git.
    Committed,
}

impl Change {
    /// A change that can be approved, with no facts beyond its two values.
    pub fn new(id: SnapshotId, old: Option<Vec<u8>>, new: Vec<u8>) -> Change {
        let status = match &old {
            None => Status::New,
            Some(old) if *old == new => Status::Identical,
            Some(_) => Status::Changed,
        };
        Change {
            id,
            old,
            new,
            status,
            basis: Basis::Recorded,
            origin: None,
            pending: None,
            renamed_from: None,
            location: None,
            sides: None,
            lines: None,
            replaces: None,
            context: None,
            part_of: None,
        }
    }

    /// The id of what a decision on this change decides.
    pub fn snapshot_id(&self) -> &str {
        if self.part_of.is_some() { self.id.path() } else { &self.id }
    }

    /// The path of the file that holds its approved value.
    pub fn file(&self) -> &str {
        if self.part_of.is_some() { &self.id } else { self.id.path() }
    }

    /// Whether both are files of one directory.
    pub fn is_decided_with(&self, other: &Change) -> bool {
        self.part_of.is_some() && self.snapshot_id() == other.snapshot_id()
    }

    /// Whether its snapshot has no approved value yet. A file that is added to a directory changes one that has.
    pub fn is_first(&self) -> bool {
        self.part_of.map_or(matches!(self.status, Status::New | Status::Ported), |it| it.is_first)
    }

    pub fn old_bytes(&self) -> &[u8] {
        self.old.as_deref().unwrap_or_default()
    }

    pub fn obstacle(&self) -> Option<&Obstacle> {
        if let Status::Blocked(obstacle) = &self.status { Some(obstacle) } else { None }
    }

    /// Whether it is known what the new value was compared against.
    pub fn is_verified(&self) -> bool {
        matches!(self.basis, Basis::Recorded | Basis::Committed)
    }

    pub fn is_damaged(&self) -> bool {
        matches!(self.obstacle(), Some(Obstacle::Damaged(_)))
    }
}

/// The ids of the directories of which these changes are some of the changed files, but not all.
pub fn partly_among<'a>(changes: impl IntoIterator<Item = &'a Change>) -> BTreeSet<&'a str> {
    let mut missing = BTreeMap::new();
    for (id, whole) in changes.into_iter().filter_map(|it| Some((it.snapshot_id(), it.part_of?))) {
        *missing.entry(id).or_insert(whole.changed_files) -= 1;
    }
    missing.into_iter().filter(|it| it.1 > 0).map(|it| it.0).collect()
}

impl Status {
    pub fn stale(reason: impl ToString) -> Status {
        Status::Blocked(Obstacle::Stale(reason.to_string()))
    }

    pub fn damaged(reason: impl ToString) -> Status {
        Status::Blocked(Obstacle::Damaged(reason.to_string()))
    }

    pub fn label(&self) -> &'static str {
        match self {
            Status::New => "new",
            Status::Changed => "changed",
            Status::Moved { .. } => "moved",
            Status::Ported => "ported",
            Status::Identical => "identical",
            Status::Deleted => "deleted",
            Status::Renamed => "renamed",
            Status::Blocked(Obstacle::Stale(_)) => "stale",
            Status::Blocked(Obstacle::Damaged(_)) => "damaged",
            Status::Blocked(Obstacle::Conflict) => "conflict",
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::Stale(reason) => write!(formatter, "stale: {reason}; run the test again, or reject it"),
            Obstacle::Damaged(reason) => write!(formatter, "damaged: {reason}"),
            Obstacle::Conflict => formatter.write_str("conflict: it was reached with different values in one run, so no value can satisfy it"),
        }
    }
}
