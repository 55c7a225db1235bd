//! Lists files under a root, whatever git ignores, without entering what belongs to someone else.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::Path;

use rayon::prelude::*;

use super::{manifest, settings};

#[derive(Default)]
pub struct Listing {
    /// Paths from the root, with `/` between their parts.
    pub files: Vec<String>,
    /// The same for symbolic links.
    pub links: Vec<String>,
    /// Whether a nested repository was left out.
    pub has_skipped_repository: bool,
    /// What could not be looked at, and why.
    pub complaints: Vec<String>,
}

/// The regular files under `root` whose name `is_wanted`. Links are not followed.
pub fn files(root: &Path, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Listing {
    visit(root, "", is_foreign, is_wanted)
}

/// Like [`files`], but it also enters nested repositories and workspaces.
pub fn files_of_anyone(root: &Path, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Listing {
    visit(root, "", |_, _, entries| is_build_output(entries), is_wanted)
}

type Entries = [(OsString, FileType)];

fn visit(
    root: &Path,
    prefix: &str,
    is_foreign: fn(&Path, &Path, &Entries) -> bool,
    is_wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Listing {
    let dir = root.join(prefix);
    let mut listing = Listing::default();
    let entries = match read_entries(&dir) {
        Ok(entries) if prefix.is_empty() || !is_foreign(root, &dir, &entries) => entries,
        Ok(entries) => return Listing { has_skipped_repository: has(&entries, ".git"), ..listing },
        Err(error) if error.kind() != ErrorKind::NotFound => {
            listing.complaints.push(format!("cannot look in {}: {error}", dir.display()));
            return listing;
        }
        _ => return listing,
    };
    let has_manifest = entries.iter().any(|(name, _)| name == manifest::FILE_NAME);
    let mut folders = Vec::new();
    for (name, kind) in entries {
        match name.to_str() {
            Some(".git" | ".hg" | ".jj" | ".svn" | "node_modules") => {}
            Some("state") if prefix == ".tintype/" => {}
            Some("target") if has_manifest => {}
            Some(name) if kind.is_dir() => folders.push(format!("{prefix}{name}/")),
            Some(name) if kind.is_file() && is_wanted(name) => {
                listing.files.push(format!("{prefix}{name}"))
            }
            Some(name) if kind.is_symlink() && is_wanted(name) => {
                listing.links.push(format!("{prefix}{name}"))
            }
            None if is_wanted(&name.to_string_lossy()) => {
                listing
                    .complaints
                    .push(format!("the name of {} is not valid Unicode", dir.join(name).display()));
            }
            _ => {}
        }
    }
    for below in folders
        .par_iter()
        .map(|folder| visit(root, folder, is_foreign, is_wanted))
        .collect::<Vec<_>>()
    {
        listing.files.extend(below.files);
        listing.links.extend(below.links);
        listing.has_skipped_repository |= below.has_skipped_repository;
        listing.complaints.extend(below.complaints);
    }
    listing
}

fn read_entries(dir: &Path) -> std::io::Result<Vec<(OsString, FileType)>> {
    fs::read_dir(dir)?
        .map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))))
        .collect()
}

fn has(entries: &Entries, wanted: &str) -> bool {
    entries.iter().any(|(name, _)| name == wanted)
}

fn is_build_output(entries: &Entries) -> bool {
    has(entries, "CACHEDIR.TAG") || has(entries, ".rustc_info.json")
}

/// Build output, another repository, another workspace, or some run's pending folder.
fn is_foreign(root: &Path, dir: &Path, entries: &Entries) -> bool {
    let has = |wanted: &str| has(entries, wanted);
    if has(".git") || is_build_output(entries) {
        return true;
    }
    if has(manifest::FILE_NAME) {
        // The root may have been set to a folder that holds the workspace, or lies within it.
        let is_ours = |its_root: &Path| its_root == root || !its_root.starts_with(root);
        return manifest::workspace_root(dir).is_ok_and(|its_root| !is_ours(&its_root));
    }
    has(settings::FILE_NAME)
        || (has(".tintype") && dir.join(tintype::internal::store::STATE).is_dir())
}
