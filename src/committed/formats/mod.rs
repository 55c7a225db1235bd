//! Which files hold snapshots, and how each tool's file divides into them.

pub mod case_file;
mod jest;
mod rust;
mod syrupy;

use std::collections::HashSet;

use glob::Pattern;
use tintype_core::directory::names;
use tintype_core::id::SnapshotId;
use tintype_core::store::{INDEX, is_extension};
use xxhash_rust::xxh3::xxh3_64;

use super::snapshot::{Contents, Entry, Snapshot};
use crate::snapshots::insta::snap_file::SnapFile;

const APPROVED_ENDING: &str = ".expected.dir/";
const CANDIDATE_ENDING: &str = ".expected.new.dir/";

/// Tells snapshot files by their paths from the top of the repository.
pub struct Naming<'a> {
    /// Further files, each glob with the folder that it starts from. That is empty, or ends in `/`.
    pub globs: Vec<(&'a str, &'a Pattern)>,
}

impl Naming<'_> {
    /// Whether all of the file is snapshots. Rust source only has some in it.
    pub fn is_snapshot_file(&self, path: &str) -> bool {
        if let Some(file) = in_directory(path) {
            return file == INDEX || !file.split('/').any(names::is_reserved);
        }
        if path.contains(CANDIDATE_ENDING) {
            return false;
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        let has_data_after = |mark: &str| {
            name.rsplit_once(mark).is_some_and(|(_, extension)| is_extension(extension))
        };
        // insta lets a binary snapshot have any extension.
        let is_insta_data = name.split_once(".snap.").is_some_and(|(_, extension)| {
            !extension.ends_with('~')
                && !extension
                    .split('.')
                    .any(|it| matches!(it, "new" | "bak" | "orig" | "rej" | "swp" | "swo"))
        });
        let is_by_glob = |(folder, glob): &(&str, &Pattern)| {
            // As in `.gitignore`, a glob without a slash is for a name in any folder.
            path.strip_prefix(folder).is_some_and(|path| {
                glob.matches(if glob.as_str().contains('/') { path } else { name })
            })
        };
        [".expected", ".snap", ".ambr", ".golden", ".stderr", ".stdout"]
            .iter()
            .any(|suffix| name.ends_with(suffix))
            || is_insta_data
            || [".expected.", ".verified.", ".approved."].into_iter().any(has_data_after)
            || (path.split('/').any(|folder| folder == "__snapshots__") && !name.starts_with('.'))
            || self.globs.iter().any(is_by_glob)
    }

    pub(super) fn may_hold_snapshots(&self, path: &str) -> bool {
        path.ends_with(".rs") || self.is_snapshot_file(path)
    }
}

/// The rest of the path, if it is inside the snapshot of a directory.
pub fn in_directory(path: &str) -> Option<&str> {
    Some(path.split_once(APPROVED_ENDING)?.1)
}

/// Divides the old and the new version of a file, each a path and its bytes. If either cannot be divided, both stay
/// whole.
pub(super) fn split(
    versions: [Option<(String, Vec<u8>)>; 2],
    naming: &Naming<'_>,
) -> [Contents; 2] {
    let is_source = |(path, _): &(String, Vec<u8>)| !naming.is_snapshot_file(path);
    let is_unchanged = versions[0] == versions[1];
    if is_unchanged
        || versions.iter().flatten().all(|it| is_source(it) && !rust::may_have_literals(&it.1))
    {
        return Default::default();
    }
    let divide = |version: &Option<(String, Vec<u8>)>| match version {
        None => Some(Contents::default()),
        Some(it @ (path, bytes)) if is_source(it) => {
            Some(Contents { tests: rust::tests(path, bytes)?, named: Vec::new() })
        }
        Some((path, bytes)) => Some(Contents { named: named(path, bytes)?, tests: Vec::new() }),
    };
    let is_whole = |contents: &Contents| contents.named.iter().any(|it| it.id.fragment().is_none());
    let is_divided = |contents: &Contents| !contents.named.is_empty() && !is_whole(contents);
    match versions.each_ref().map(divide) {
        [Some(old), Some(new)]
            if !(is_whole(&old) && is_divided(&new) || is_divided(&old) && is_whole(&new)) =>
        {
            [old, new]
        }
        _ => versions.map(|version| Contents {
            named: Vec::from_iter(version.map(|(path, bytes)| whole(&path, bytes, 0))),
            tests: Vec::new(),
        }),
    }
}

fn whole(path: &str, value: Vec<u8>, spelling: u64) -> Snapshot {
    Snapshot { id: SnapshotId::of_file(path), value, spelling, position: 0, location: None }
}

/// `None` for a file that is just its bytes.
fn named(path: &str, bytes: &[u8]) -> Option<Vec<Snapshot>> {
    if let Some(file) = in_directory(path) {
        // An index with no lines is no part of its directory's value.
        return (file == INDEX && bytes.is_empty()).then(Vec::new);
    }
    let text = || Some(str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}'));
    let entries = match path.rsplit('.').next()? {
        "ambr" => syrupy::entries(text()?)?,
        "snap" => match SnapFile::parse(bytes) {
            // The data of a binary snapshot is a file of its own.
            Some(file) if file.binary_extension().is_some() => return Some(Vec::new()),
            Some(file) => return Some(vec![whole(path, file.text().into_bytes(), xxh3_64(bytes))]),
            None => case_file::entries(text()?).or_else(|| jest::entries(text()?))?,
        },
        _ => return None,
    };
    let mut names = HashSet::new();
    let snapshot = |(position, (name, value)): (usize, Entry)| {
        let id = SnapshotId::of_fragment(path, &name);
        names.insert(name).then_some(Snapshot { id, value, spelling: 0, position, location: None })
    };
    entries.into_iter().enumerate().map(snapshot).collect()
}
