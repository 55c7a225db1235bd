//! A plan: the edits to files that carry out a decision, worked out before any of them is made.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use tintype_core::store::Store;

use super::change::Obstacle;
use super::files::{FileError, Form};
use super::search::PendingFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Approve,
    Reject,
}

#[derive(Default)]
pub struct Plan<'a> {
    pub steps: Vec<Step<'a>>,
    pub skipped: Vec<Skipped>,
}

/// A snapshot that a command has left as it was, as that is told to the user.
#[derive(Debug)]
pub struct Skipped {
    pub id: String,
    pub reason: String,
}

/// The edits for one approved file. They are made in order, and undone as one.
pub struct Step<'a> {
    pub store: &'a Store,
    /// The snapshots that it decides.
    pub ids: Vec<&'a str>,
    /// That of every path that it edits.
    pub form: Form,
    pub edits: Vec<FileEdit<'a>>,
    /// The lines that an undo must put back among the records, so that a restored candidate can still go stale.
    pub records: Vec<String>,
    skipped: Vec<Skipped>,
}

pub struct FileEdit<'a> {
    pub path: PathBuf,
    pub role: Role,
    pub before: Content<'a>,
    pub after: Content<'a>,
}

/// A file's bytes, or `None` for no file.
pub type Content<'a> = Option<Cow<'a, [u8]>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Approved,
    Candidate,
}

/// Why a decision cannot be carried out.
#[derive(Debug)]
pub enum Refusal {
    Blocked(Obstacle),
    /// The text names what has changed, such as "its case".
    ChangedAfterShown(&'static str),
    NewerCandidate,
    /// A whole file and some of its fragments cannot be decided at once.
    FragmentsFirst,
    /// Only some of a directory's changed files were chosen.
    PartOfDirectory,
    File(FileError),
}

impl<'a> Step<'a> {
    pub fn new(store: &'a Store, ids: impl IntoIterator<Item = &'a str>) -> Step<'a> {
        Step {
            store,
            ids: ids.into_iter().collect(),
            form: Form::File,
            edits: Vec::new(),
            records: Vec::new(),
            skipped: Vec::new(),
        }
    }

    /// Leaves one snapshot out, and goes on with the others.
    pub fn skip(&mut self, id: &str, refusal: &Refusal) {
        self.skipped.push(Skipped::new(id, refusal));
    }

    pub fn is_skipped(&self, id: &str) -> bool {
        self.skipped.iter().any(|it| it.id == id)
    }

    /// What is at `path` now.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, FileError> {
        self.form.read(self.store, path)
    }

    /// What an approved file will hold once the edits so far have been made.
    pub fn approved_content(&self, path: &Path) -> Result<Option<Vec<u8>>, FileError> {
        match self.edits.iter().find(|edit| edit.role == Role::Approved && edit.path == path) {
            Some(edit) => Ok(edit.after.as_deref().map(<[u8]>::to_vec)),
            None => self.read(path),
        }
    }

    /// Replaces an approved file. A second edit of the same file joins the first, so that it is written once.
    pub fn edit_approved(&mut self, path: PathBuf, before: Content<'a>, after: Content<'a>) {
        match self.edits.iter_mut().find(|edit| edit.role == Role::Approved && edit.path == path) {
            Some(edit) => edit.after = after,
            None if before == after => {}
            None => self.edits.push(FileEdit { path, role: Role::Approved, before, after }),
        }
    }

    /// Replaces whatever candidate file is at `path`.
    pub fn put_candidate(&mut self, path: PathBuf, after: Content<'a>) -> Result<(), FileError> {
        let before = self.read(&path)?.map(Cow::Owned);
        self.edits.extend((before != after).then_some(FileEdit {
            path,
            role: Role::Candidate,
            before,
            after,
        }));
        Ok(())
    }

    /// Removes the files of one candidate, each given with the bytes that were shown. If a test has written a
    /// newer candidate meanwhile, that stays, and a rejection is refused.
    pub fn remove_candidate<'p>(
        &mut self,
        decision: Decision,
        shown: impl IntoIterator<Item = (&'p Path, &'a [u8])>,
    ) -> Result<(), Refusal> {
        let mut removals = Vec::new();
        for (path, bytes) in shown {
            match self.read(path)? {
                None => {}
                Some(current) if current == bytes => removals.push(FileEdit {
                    path: path.to_owned(),
                    role: Role::Candidate,
                    before: Some(Cow::Borrowed(bytes)),
                    after: None,
                }),
                Some(_) if decision == Decision::Reject => return Err(Refusal::NewerCandidate),
                Some(_) => return Ok(()),
            }
        }
        self.edits.extend(removals);
        Ok(())
    }
}

impl PendingFile {
    pub fn as_shown(&self) -> (&Path, &[u8]) {
        (&self.path, &self.bytes)
    }
}

impl Plan<'_> {
    pub fn skip(&mut self, id: &str, reason: &dyn fmt::Display) {
        self.skipped.push(Skipped::new(id, reason));
    }
}

/// A step whose planning failed is dropped, and all of its snapshots are skipped.
impl<'a> Extend<(Step<'a>, Result<(), Refusal>)> for Plan<'a> {
    fn extend<I: IntoIterator<Item = (Step<'a>, Result<(), Refusal>)>>(&mut self, steps: I) {
        for (mut step, planned) in steps {
            if let Err(refusal) = planned {
                step.ids.iter().for_each(|id| self.skip(id, &refusal));
                continue;
            }
            let skipped: HashSet<&str> = step.skipped.iter().map(|it| &*it.id).collect();
            step.ids.retain(|id| !skipped.contains(id));
            self.skipped.append(&mut step.skipped);
            self.steps.push(step);
        }
    }
}

impl<'a> FromIterator<(Step<'a>, Result<(), Refusal>)> for Plan<'a> {
    fn from_iter<I: IntoIterator<Item = (Step<'a>, Result<(), Refusal>)>>(steps: I) -> Plan<'a> {
        let mut plan = Plan::default();
        plan.extend(steps);
        plan
    }
}

impl Skipped {
    pub fn new(id: &str, reason: &dyn fmt::Display) -> Skipped {
        Skipped { id: id.to_owned(), reason: reason.to_string() }
    }
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Refusal {
        Refusal::File(error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Blocked(obstacle) => obstacle.fmt(formatter),
            Refusal::ChangedAfterShown(what) => {
                write!(formatter, "stale: {what} changed after it was shown")
            }
            Refusal::NewerCandidate => formatter
                .write_str("a newer candidate was written after this one was shown, and is kept"),
            Refusal::FragmentsFirst => {
                formatter.write_str("parts of the same file are decided first")
            }
            Refusal::PartOfDirectory => formatter.write_str(
                "only some of its changed files were chosen; a directory is approved as a whole, by this id",
            ),
            Refusal::File(error) => error.fmt(formatter),
        }
    }
}
