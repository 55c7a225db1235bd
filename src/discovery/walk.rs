//! Lists files under a root, whatever git ignores, without entering what belongs to someone else.

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use ignore::{DirEntry, WalkBuilder};
use tintype_core::store::{self, STATE};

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

/// The regular files under `root` whose name `is_wanted`. Links are not followed. The snapshot of a directory counts as
/// one file, so that nothing in it is taken for a candidate, a manifest or source.
pub fn files(root: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Listing {
    let (own_root, has_skipped) = (root.to_owned(), Arc::new(AtomicBool::new(false)));
    let skip_noted = Arc::clone(&has_skipped);
    let listing = walk(root, is_wanted, move |dir| {
        let is_repository = dir.join(".git").exists();
        skip_noted.fetch_or(is_repository, Relaxed);
        !is_repository && !is_other_workspace(&own_root, dir)
    });
    Listing { has_skipped_repository: has_skipped.load(Relaxed), ..listing }
}

/// Like [`files`], but it also enters nested repositories and workspaces.
pub fn files_of_anyone(root: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Listing {
    walk(root, is_wanted, |_| true)
}

fn walk(
    root: &Path,
    is_wanted: &dyn Fn(&str) -> bool,
    may_enter: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> Listing {
    let (found_snapshot, snapshots) = mpsc::channel();
    let is_searched = move |entry: &DirEntry| match entry.path() {
        _ if !entry.file_type().is_some_and(|it| it.is_dir()) => true,
        dir if store::is_directory_snapshot(dir) => {
            let _ = found_snapshot.send(entry.clone());
            false
        }
        dir => !is_generated(dir) && may_enter(dir),
    };
    let mut listing = Listing::default();
    let entries = WalkBuilder::new(root).standard_filters(false).filter_entry(is_searched).build();
    for entry in entries.chain(snapshots.try_iter().map(Ok)) {
        let entry = match entry {
            Ok(entry) if entry.depth() > 0 && is_wanted(&entry.file_name().to_string_lossy()) => {
                entry
            }
            Err(error)
                if error.io_error().is_none_or(|it| it.kind() != std::io::ErrorKind::NotFound) =>
            {
                listing.complaints.push(format!("cannot look in {error}"));
                continue;
            }
            _ => continue,
        };
        let list = match entry.file_type() {
            Some(file_type) if file_type.is_file() => &mut listing.files,
            Some(file_type) if file_type.is_symlink() => &mut listing.links,
            _ if store::is_directory_snapshot(entry.path()) => &mut listing.files,
            _ => continue,
        };
        match entry.path().strip_prefix(root).ok().and_then(Path::to_str) {
            Some(path) => list.push(path.replace(MAIN_SEPARATOR, "/")),
            None => listing
                .complaints
                .push(format!("the name of {} is not valid Unicode", entry.path().display())),
        }
    }
    listing
}

/// A folder that a tool fills: version control's, a package manager's, a build's or Tintype's own state.
pub fn is_generated(dir: &Path) -> bool {
    let looks_generated = [".git", ".hg", ".jj", ".svn", "node_modules", STATE]
        .iter()
        .any(|name| dir.ends_with(name))
        || dir.file_name().and_then(|name| name.to_str()).is_some_and(store::is_temporary)
        || (dir.ends_with("target") && dir.with_file_name(manifest::FILE_NAME).exists())
        || ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|name| dir.join(name).exists());
    looks_generated && !dir.ancestors().any(store::is_directory_snapshot)
}

/// The root of another Cargo or Tintype workspace, a member of one, or some run's pending folder.
fn is_other_workspace(root: &Path, dir: &Path) -> bool {
    if dir.join(manifest::FILE_NAME).exists() {
        // The root may have been set to a folder that holds the workspace, or lies within it.
        let is_ours = |its_root: &Path| its_root == root || !its_root.starts_with(root);
        return manifest::workspace_root(dir).is_ok_and(|its_root| !is_ours(&its_root));
    }
    dir.join(settings::FILE_NAME).exists() || dir.join(STATE).is_dir()
}
