//! Reading, replacing and removing one file, wherever it is.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};

pub const MAX_SNAPSHOT_BYTES: u64 = 256 << 20;
/// The file that every snapshot of a directory has, and that tells it from any other folder.
pub const INDEX: &str = ".tintype-dir";

pub fn over_limit(bytes: u64) -> String {
    format!("{bytes} bytes long, over the limit of {} MiB", MAX_SNAPSHOT_BYTES >> 20)
}

/// A snapshot's bytes, or `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let length = file.metadata()?.len();
    if length > MAX_SNAPSHOT_BYTES {
        return Err(io::Error::new(
            ErrorKind::FileTooLarge,
            format!("it is {}", over_limit(length)),
        ));
    }
    let mut bytes = vec![0; length as usize];
    (&file).read_exact(&mut bytes)?;
    Ok(Some(bytes))
}

/// Puts `bytes` at `path` in one step: a reader sees the old file or the new one, never a part.
pub fn replace(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let temporary = temporary_beside(path);
    let mut file = File::create(&temporary).or_else(|_| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        File::create(&temporary)
    })?;
    let written = file
        .write_all(bytes)
        .and_then(|()| permissions.map_or(Ok(()), |it| file.set_permissions(it)));
    drop(file);
    written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| {
        let _ = fs::remove_file(&temporary);
    })
}

pub(crate) fn temporary_beside(path: &Path) -> PathBuf {
    static COUNTER: AtomicU64 = AtomicU64::new(0);
    let serial = COUNTER.fetch_add(1, Ordering::Relaxed);
    path.with_file_name(format!(".tintype-{}-{serial}.tmp", process::id()))
}

/// For a candidate that is proposed again. Its time tells whether the source has been edited since its record was made.
pub fn touch(path: &Path) {
    let _ = fs::set_times(path, fs::FileTimes::new().set_modified(std::time::SystemTime::now()));
}

pub fn is_directory_snapshot(path: &Path) -> bool {
    path.join(INDEX).is_file()
}

/// Whether a file or folder has this name only until it replaces another.
#[cfg(feature = "command")]
pub fn is_temporary(name: &str) -> bool {
    name.starts_with(".tintype-") && name.ends_with(".tmp")
}

/// Removes a file that may already be gone.
pub fn remove(path: &Path) -> io::Result<()> {
    or_absent(fs::remove_file(path))
}

/// Counts it as done when there was nothing to remove or to move.
pub(crate) fn or_absent(done: io::Result<()>) -> io::Result<()> {
    match done {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        done => done,
    }
}

/// Resolves `.` and `..` without touching the disk, where the file may not exist yet.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            Component::CurDir => {}
            _ => normal.push(component),
        }
    }
    normal
}
