//! The state of every file that a build or a test may read, and what has changed between two scans.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tintype_core::{slug, store};

use crate::discovery::{manifest, walk};
use crate::run::stamp::{Stamp, hash_of_contents};

/// A larger tree would take longer to scan than is likely to be saved.
pub const MAX_FILES: usize = 100_000;

/// By path, with no symbolic link in it but perhaps the last part.
#[derive(Default, Serialize, Deserialize)]
pub struct Files(FxHashMap<OsString, Entry>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry {
    role: Role,
    stamp: Stamp,
    /// Only while the stamp is not reliable.
    hash: Option<u64>,
}

/// What a file is for, which decides who can be concerned by a change to it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Folder,
    /// A snapshot in Tintype's store or of insta's, a candidate, a log beside a manifest, or an editor's swap file.
    /// These come and go in every loop.
    Transient,
    /// Any other `.expected` file, or a file of a directory's snapshot. A test may ask whether there is one.
    Golden,
    Rust,
    /// What Cargo has built for tests to start or load.
    Program,
    Data,
}

pub struct Change {
    pub path: PathBuf,
    pub role: Role,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    Added,
    Edited,
    Removed,
}

/// What to scan.
pub struct Roots {
    /// The workspace's root.
    pub base: PathBuf,
    /// Folders, or single files.
    pub trees: Vec<PathBuf>,
    /// The same, but these count even if a tool fills them.
    pub listed: Vec<PathBuf>,
    pub programs: Vec<PathBuf>,
    /// This program's own reports.
    pub excluded: Vec<PathBuf>,
}

impl Files {
    /// The files as they are now, and how they differ from these. `None` if there are too many.
    pub fn rescan(&self, roots: Roots) -> Option<(Files, Vec<Change>)> {
        let mut scan = Scan { before: self, now: Files::default(), changes: Vec::new() };
        for path in roots.programs.iter().filter_map(|it| fs::canonicalize(it).ok()) {
            if let Ok(metadata) = fs::metadata(&path) {
                scan.note(&path, Role::Program, &metadata);
            }
        }
        let listed = Vec::from_iter(roots.listed.iter().filter_map(|it| fs::canonicalize(it).ok()));
        let mut trees = VecDeque::from_iter(roots.trees.into_iter().chain(listed.clone()));
        let mut folders = Vec::new();
        while let Some(tree) = trees.pop_front() {
            let Some(tree) = scan.unseen(tree) else { continue };
            if tree.is_dir()
                && !listed.contains(&tree)
                && tree
                    .ancestors()
                    .take_while(|it| !roots.base.starts_with(it))
                    .any(walk::is_generated)
            {
                continue;
            }
            let mut found = Vec::from_iter(fs::metadata(&tree).ok().map(|it| (tree, it)));
            // Whether those are files of a directory's snapshot, whose names say nothing of what they are for.
            let mut are_in_snapshot = false;
            loop {
                for (path, metadata) in found.drain(..) {
                    let is_snapshot = metadata.is_dir() && store::is_directory_snapshot(&path);
                    let is_left_out = scan.now.contains(&path)
                        || roots.excluded.contains(&path)
                        || (is_snapshot && path.to_string_lossy().ends_with(".expected.new.dir"))
                        || (metadata.is_dir()
                            && !listed.contains(&path)
                            && walk::is_generated(&path));
                    if !is_left_out {
                        let is_golden = are_in_snapshot && metadata.is_file();
                        let role = if is_golden { Role::Golden } else { role_of(&path, &metadata) };
                        scan.note(&path, role, &metadata);
                        trees.extend(
                            metadata.is_symlink().then(|| fs::canonicalize(&path).ok()).flatten(),
                        );
                        folders.extend(
                            metadata.is_dir().then_some((path, are_in_snapshot || is_snapshot)),
                        );
                    }
                }
                if scan.now.0.len() > MAX_FILES {
                    return None;
                }
                let Some((folder, is_in_snapshot)) = folders.pop() else { break };
                are_in_snapshot = is_in_snapshot;
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                found.extend(entries.filter_map(|it| Some((it.path(), it.metadata().ok()?))));
            }
        }
        let Scan { now, mut changes, .. } = scan;
        let removed = self.0.iter().filter(|(path, _)| !now.0.contains_key(*path));
        changes.extend(removed.map(|(path, entry)| Change {
            path: path.into(),
            role: entry.role,
            kind: ChangeKind::Removed,
        }));
        changes.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Some((now, changes))
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains_key(path.as_os_str())
    }

    /// Whether the last scan saw the file as it is now, or there is none.
    pub fn is_current(&self, path: &Path) -> bool {
        let Ok(path) = fs::canonicalize(path) else { return !self.contains(path) };
        self.0.get(path.as_os_str()).map(|entry| entry.stamp) == Stamp::of_path(&path)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, Role, Stamp)> {
        self.0.iter().map(|(path, entry)| (Path::new(path), entry.role, entry.stamp))
    }

    /// The folders, and the files that are in none of them.
    pub fn to_watch(&self) -> impl Iterator<Item = &Path> {
        let is_loose = |path: &Path| path.parent().is_none_or(|folder| !self.contains(folder));
        self.iter().filter(move |it| it.1 == Role::Folder || is_loose(it.0)).map(|it| it.0)
    }
}

struct Scan<'a> {
    before: &'a Files,
    now: Files,
    changes: Vec<Change>,
}

impl Scan<'_> {
    /// The path with its links resolved, if it exists and has not been scanned.
    fn unseen(&self, path: PathBuf) -> Option<PathBuf> {
        let path = (!self.now.contains(&path)).then(|| fs::canonicalize(path).ok())??;
        (!self.now.contains(&path)).then_some(path)
    }
    fn note(&mut self, path: &Path, role: Role, metadata: &Metadata) {
        let (stamp, before) = (Stamp::of(metadata), self.before.0.get(path.as_os_str()));
        // A build takes longer than a tick of the clock, and never keeps a program's time.
        let may_hide_edit = metadata.is_file() && role != Role::Program && !stamp.is_reliable();
        let had_hash = before.is_some_and(|it| it.hash.is_some());
        let hash =
            (may_hide_edit || (had_hash && metadata.is_file())).then(|| hash_of_contents(path));
        let kind = match before {
            None => Some(ChangeKind::Added),
            Some(before) if before.role != role => Some(ChangeKind::Added),
            Some(_) if role == Role::Folder => None,
            // Opening a link is seen only as opening what it leads to, so it may concern anyone, as a new file may.
            Some(before) if metadata.is_symlink() => {
                (before.stamp != stamp).then_some(ChangeKind::Added)
            }
            Some(before) => (before.stamp != stamp || (had_hash && before.hash != hash))
                .then_some(ChangeKind::Edited),
        };
        self.changes.extend(kind.map(|kind| Change { path: path.to_owned(), role, kind }));
        let hash = hash.filter(|_| may_hide_edit);
        self.now.0.insert(path.into(), Entry { role, stamp, hash });
    }
}

fn role_of(path: &Path, metadata: &Metadata) -> Role {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_golden = name.ends_with(".expected") || name.contains(".expected.");
    let is_transient = || {
        [".snap", ".new", ".pending-snap", ".swp", ".swx", "~"]
            .iter()
            .any(|ending| name.ends_with(ending))
            || [".new.", ".snap."].iter().any(|part| name.contains(part))
            || (is_golden && path.ancestors().any(|folder| folder.ends_with(slug::STORE)))
            || (name.ends_with(".log") && path.with_file_name(manifest::FILE_NAME).exists())
            || store::is_temporary(&name)
    };
    match () {
        _ if metadata.is_dir() => Role::Folder,

        _ if metadata.is_symlink() => Role::Data,
        _ if is_transient() => Role::Transient,
        _ if is_golden => Role::Golden,
        _ if name.ends_with(".rs") => Role::Rust,
        _ => Role::Data,
    }
}
