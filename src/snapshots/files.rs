//! Reads users' files, and changes them in ways that keep their permissions and links.

use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};
use std::{fmt, io};

use tintype_core::directory::Tree;
use tintype_core::store::{self, Store};

#[derive(Debug)]
pub struct FileError {
    /// What could not be done, such as "read".
    verb: &'static str,
    path: String,
    cause: io::Error,
}

impl FileError {
    pub fn new(verb: &'static str, store: &Store, path: &Path, cause: io::Error) -> FileError {
        FileError { verb, path: store.show(path), cause }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cannot {} {}: {}", self.verb, self.path, self.cause)
    }
}

/// What holds a snapshot's bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    File,
    /// A folder. Its bytes are its [packed](Tree::pack) tree.
    Directory,
}

impl Form {
    pub fn at(path: &Path) -> Form {
        if store::is_directory_snapshot(path) { Form::Directory } else { Form::File }
    }

    /// `None` if nothing is there.
    pub fn bytes(self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match self {
            Form::File => store::read(path),
            Form::Directory => Tree::read_packed(path),
        }
    }

    pub fn read(self, store: &Store, path: &Path) -> Result<Option<Vec<u8>>, FileError> {
        self.bytes(path).map_err(|cause| FileError::new("read", store, path, cause))
    }
}

/// `None` if there is no such file.
pub fn read(store: &Store, path: &Path) -> Result<Option<Vec<u8>>, FileError> {
    Form::File.read(store, path)
}

/// From the root. A pending folder may be on another drive, where no relative path reaches.
pub fn stored_path(store: &Store, path: &Path) -> io::Result<String> {
    store
        .id_of(path)
        .or_else(|error| path.to_str().map(str::to_owned).ok_or(io::Error::other(error)))
}

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// The file that a write to `path` should replace, which need not exist, and its permissions if it does.
pub fn resolve(path: &Path) -> io::Result<(PathBuf, Option<Permissions>)> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::symlink_metadata(&path) {
            Ok(metadata) if metadata.is_symlink() => {
                path =
                    fs::canonicalize(path.parent().unwrap_or(&path))?.join(fs::read_link(&path)?);
            }
            Ok(metadata) => return Ok((path, Some(metadata.permissions()))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok((path, None)),
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("it is a loop of symbolic links"))
}

/// Replaces the file in one step. `mode` is for one that does not exist.
pub fn write(path: &Path, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
    let (path, permissions) = resolve(path)?;
    store::replace(&path, bytes, permissions.or_else(|| permissions_from(mode?)))
}

/// Like [`write`] followed by removing `candidate`, which holds `bytes`; but one step where a rename can do it.
pub fn promote(candidate: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (path, permissions) = resolve(path)?;
    let metadata = fs::symlink_metadata(candidate)?;
    let is_alike =
        metadata.is_file() && permissions.as_ref().is_none_or(|it| *it == metadata.permissions());
    if is_alike && fs::rename(candidate, &path).is_ok() {
        return Ok(());
    }
    store::replace(&path, bytes, permissions)?;
    store::remove(candidate)
}

/// Removes the folders above a removed file, up to `root`, as far as they are empty.
pub fn remove_empty_parents(path: &Path, root: &Path) {
    let parents = path.ancestors().skip(1).take_while(|dir| *dir != root && dir.starts_with(root));
    let _ = parents.into_iter().try_for_each(fs::remove_dir);
}

/// Removes what a killed [`write`] left in this folder.
pub fn sweep(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(store::is_temporary) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(unix)]
pub fn mode_of(path: &Path) -> Option<u32> {
    fs::metadata(path)
        .ok()
        .map(|metadata| std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()))
}

#[cfg(unix)]
fn permissions_from(mode: u32) -> Option<Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
pub fn mode_of(_path: &Path) -> Option<u32> {
    None
}

#[cfg(not(unix))]
fn permissions_from(_mode: u32) -> Option<Permissions> {
    None
}
