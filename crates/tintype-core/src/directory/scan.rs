//! Lists all that is under a directory, without following links or reading any file.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::disk::MAX_SNAPSHOT_BYTES;

pub const MAX_ENTRIES: usize = 50_000;

pub struct Entry {
    /// From the root, with `/` between its parts. The root's own is empty.
    pub name: Vec<u8>,
    pub path: PathBuf,
    pub kind: Kind,
}

pub enum Kind {
    File {
        length: u64,
        is_executable: bool,
    },
    /// A folder that holds something has no entry of its own.
    EmptyFolder,
    Link {
        target: PathBuf,
    },
    /// A socket, a pipe or a device. Reading it might never end.
    Special,
}

/// In order of name. `is_left_out` is given each path from the root.
pub fn entries(root: &Path, is_left_out: &dyn Fn(&[u8]) -> bool) -> io::Result<Vec<Entry>> {
    let (mut entries, mut folders) = (Vec::new(), vec![(Vec::new(), root.to_owned())]);
    let (mut count, mut bytes) = (0, 0);
    while let Some((folder_name, folder)) = folders.pop() {
        let count_before = count;
        for entry in fs::read_dir(&folder).map_err(at(&folder))? {
            let entry = entry.map_err(at(&folder))?;
            let (name, path) = (joined(&folder_name, &entry.file_name()), entry.path());
            if is_left_out(&name) {
                continue;
            }
            let metadata = entry.metadata().map_err(at(&path))?;
            count += 1;
            bytes += if metadata.is_file() { metadata.len() } else { 0 };
            check_limits(count, bytes)?;
            match metadata.is_dir() {
                true => folders.push((name, path)),
                false => entries.push(Entry { kind: Kind::of(&path, &metadata)?, name, path }),
            }
        }
        if count == count_before {
            entries.push(Entry { name: folder_name, path: folder, kind: Kind::EmptyFolder });
        }
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

pub fn check_limits(entries: usize, bytes: u64) -> io::Result<()> {
    let limit = match () {
        () if entries > MAX_ENTRIES => format!("{MAX_ENTRIES} files and folders"),
        () if bytes > MAX_SNAPSHOT_BYTES => format!("{} MiB", MAX_SNAPSHOT_BYTES >> 20),
        () => return Ok(()),
    };
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it holds more than the limit of {limit}")))
}

fn joined(folder: &[u8], name: &OsStr) -> Vec<u8> {
    let mut joined = folder.to_vec();
    if !folder.is_empty() {
        joined.push(b'/');
    }
    joined.extend_from_slice(name.as_encoded_bytes());
    joined
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

impl Entry {
    /// The bytes of a file, which had this `length` when it was listed.
    pub fn read(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        File::open(&self.path)
            .and_then(|mut file| file.read_exact(&mut bytes))
            .map_err(at(&self.path))?;
        Ok(bytes)
    }
}

impl Kind {
    fn of(path: &Path, metadata: &Metadata) -> io::Result<Kind> {
        Ok(if metadata.is_file() {
            Kind::File { length: metadata.len(), is_executable: is_executable(metadata) }
        } else if metadata.is_symlink() {
            Kind::Link { target: fs::read_link(path).map_err(at(path))? }
        } else {
            Kind::Special
        })
    }
}

/// As in git, only the owner's bit counts, so that no umask changes a snapshot.
#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_metadata: &Metadata) -> bool {
    false
}
