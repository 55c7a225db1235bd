//! The undo journal: one file for each command, written before that command changes anything.
//!
//! A file is a series of frames: a marker, the payload's length and XXH64 (each eight bytes, little
//! endian), and the payload, which is an [`Item`] in postcard's wire format. This is stored data. To
//! change it, add a new marker and go on reading the old one.
//!
//! One byte goes before the frames of each decision, and says whether all of them were written.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tintype_core::fingerprint::Fingerprint;

use crate::snapshots::files::{self, Form};
use crate::snapshots::step::{FileEdit, Role, Step};

const MARKER: &[u8] = b"\ntintype undo v1\n";
const UNFINISHED: u8 = b'?';
const FINISHED: u8 = b'!';
const KEPT: usize = 20;
const EXTENSION: &str = "undo";

/// One [`Step`], as much of it as an undo needs.
#[derive(Serialize, Deserialize)]
pub struct Item<'a> {
    pub ids: Vec<Cow<'a, str>>,
    #[serde(borrow)]
    pub files: Vec<FileChange<'a>>,
    /// The lines to put back among the records, so that a restored candidate can still go stale.
    pub records: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct FileChange<'a> {
    /// From the root.
    pub path: String,
    subject: Subject,
    #[serde(borrow, with = "serde_bytes")]
    pub before: Option<Cow<'a, [u8]>>,
    /// The XXH64 of the new bytes; `None` if the file was removed.
    pub after: Option<u64>,
    /// The Unix permissions of a file that was removed.
    pub mode: Option<u32>,
}

/// This is stored, so the order of the variants must stay.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Subject {
    ApprovedFile,
    CandidateFile,
    ApprovedDirectory,
    CandidateDirectory,
}

impl FileChange<'_> {
    pub fn role(&self) -> Role {
        match self.subject {
            Subject::ApprovedFile | Subject::ApprovedDirectory => Role::Approved,
            Subject::CandidateFile | Subject::CandidateDirectory => Role::Candidate,
        }
    }

    pub fn form(&self) -> Form {
        match self.subject {
            Subject::ApprovedFile | Subject::CandidateFile => Form::File,
            Subject::ApprovedDirectory | Subject::CandidateDirectory => Form::Directory,
        }
    }
}

impl<'a> Item<'a> {
    pub fn of(step: &'a Step<'_>) -> io::Result<Item<'a>> {
        let change = |FileEdit { path, role, before, after }: &'a FileEdit<'_>| {
            Ok(FileChange {
                path: files::stored_path(step.store, path)?,
                subject: match (role, step.form) {
                    (Role::Approved, Form::File) => Subject::ApprovedFile,
                    (Role::Candidate, Form::File) => Subject::CandidateFile,
                    (Role::Approved, Form::Directory) => Subject::ApprovedDirectory,
                    (Role::Candidate, Form::Directory) => Subject::CandidateDirectory,
                },
                before: before.as_deref().map(Cow::Borrowed),
                after: after.as_deref().map(|bytes| Fingerprint::of(bytes).0),
                mode: (after.is_none() && *role == Role::Approved)
                    .then(|| files::mode_of(path))
                    .flatten(),
            })
        };
        Ok(Item {
            ids: step.ids.iter().copied().map(Cow::Borrowed).collect(),
            files: step.edits.iter().map(change).collect::<io::Result<_>>()?,
            records: step.records.clone(),
        })
    }
}

pub struct Journal {
    pub path: PathBuf,
    file: File,
}

impl Journal {
    pub fn create(state_dir: &Path) -> io::Result<Journal> {
        fs::create_dir_all(dir(state_dir))?;
        let serial = list(state_dir)?.last().map_or(1, |last| last.0 + 1);
        let path = dir(state_dir).join(format!("{serial:08}.{EXTENSION}"));
        Ok(Journal { file: File::options().write(true).create_new(true).open(&path)?, path })
    }

    /// Whether nothing has been journaled after this, and this has not been undone.
    pub fn is_latest(&self, state_dir: &Path) -> bool {
        latest(state_dir).is_ok_and(|latest| latest.as_ref() == Some(&self.path))
    }

    /// Returns where the items start. They are on disk when this returns, or not in the file at all.
    pub fn append<'a>(&mut self, items: impl Iterator<Item = &'a Item<'a>>) -> io::Result<u64> {
        let start = self.file.seek(SeekFrom::End(0))?;
        let mut writer = BufWriter::with_capacity(1 << 20, &self.file);
        let written = (|| {
            writer.write_all(&[UNFINISHED])?;
            write_frames(&mut writer, items)?;
            writer.seek(SeekFrom::Start(start))?;
            writer.write_all(&[FINISHED]).and_then(|()| writer.flush())
        })();
        drop(writer.into_parts());
        written
            .and_then(|()| self.file.sync_data())
            .map(|()| start)
            .inspect_err(|_| _ = self.cut(start))
    }

    /// Forgets everything from `start` on.
    pub fn cut(&mut self, start: u64) -> io::Result<()> {
        if start == 0 { fs::remove_file(&self.path) } else { self.file.set_len(start) }
    }
}

pub fn write_frames<'a>(
    writer: &mut impl Write,
    items: impl Iterator<Item = &'a Item<'a>>,
) -> io::Result<()> {
    let mut payload = Vec::new();
    for item in items {
        payload.clear();
        payload = postcard::to_extend(item, payload).map_err(io::Error::other)?;
        let header =
            [(payload.len() as u64).to_le_bytes(), Fingerprint::of(&payload).0.to_le_bytes()];
        [MARKER, header.as_flattened(), &payload]
            .iter()
            .try_for_each(|part| writer.write_all(part))?;
    }
    Ok(())
}

/// The items that can be read, and how many stretches cannot.
pub fn read(mut bytes: &[u8]) -> (Vec<Item<'_>>, usize) {
    let (mut items, mut damaged) = (Vec::new(), 0);
    // An unfinished decision was killed before it changed anything.
    while bytes.first().is_some_and(|&first| first != UNFINISHED) {
        if let Some((item, rest)) = frame(bytes.strip_prefix(&[FINISHED]).unwrap_or(bytes)) {
            items.push(item);
            bytes = rest;
        } else {
            damaged += 1;
            bytes = memchr::memmem::find_iter(bytes, MARKER)
                .find(|&next| next > 1)
                .map_or(&[], |next| &bytes[next..]);
        }
    }
    (items, damaged)
}

fn frame(bytes: &[u8]) -> Option<(Item<'_>, &[u8])> {
    let (length, rest) = bytes.strip_prefix(MARKER)?.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    let is_intact = Fingerprint::of(payload).0 == u64::from_le_bytes(*checksum);
    Some((postcard::from_bytes(is_intact.then_some(payload)?).ok()?, rest))
}

pub fn latest(state_dir: &Path) -> io::Result<Option<PathBuf>> {
    Ok(list(state_dir)?.pop().map(|latest| latest.1))
}

pub fn forget_old(state_dir: &Path) -> io::Result<()> {
    list(state_dir)?.iter().rev().skip(KEPT).try_for_each(|old| fs::remove_file(&old.1))
}

fn dir(state_dir: &Path) -> PathBuf {
    state_dir.join("journal")
}

/// Oldest first.
fn list(state_dir: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
    let entries = match fs::read_dir(dir(state_dir)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let paths = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
    let mut journals: Vec<_> =
        paths.filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path))).collect();
    journals.sort();
    Ok(journals)
}
