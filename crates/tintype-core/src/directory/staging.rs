//! Puts a whole folder in the place of another, so that nobody sees a part of either.
//!
//! No portable call swaps two folders. So the new one is written beside its place, the old one is moved out, and the
//! new one is moved in. A process that dies between those two renames leaves all that [`Staging::recover`] needs.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::Tree;
use crate::disk::{self, INDEX, or_absent};

/// A temporary folder beside `place`.
pub struct Staging {
    pub place: PathBuf,
    pub temporary: PathBuf,
}

impl Staging {
    /// Nothing is written yet.
    pub fn beside(place: &Path) -> Staging {
        Staging { place: place.to_owned(), temporary: disk::temporary_beside(place) }
    }

    /// With `None`, it only removes what is there.
    pub fn replace(&self, tree: Option<&Tree>) -> io::Result<()> {
        fs::create_dir_all(&self.temporary)?;
        let written = fs::write(self.temporary.join(".gitignore"), "*\n")
            .and_then(|()| tree.map_or(Ok(()), |tree| self.write(tree)))
            .and_then(|()| self.move_out())
            .and_then(|()| tree.map_or(Ok(()), |_| self.move_in()));
        // After an error, the only whole folder may be in there.
        if written.is_ok() || !self.old_folder().exists() {
            let _ = fs::remove_dir_all(&self.temporary);
        }
        written
    }

    /// After a killed [`replace`](Self::replace), leaves the place wholly old or wholly new.
    #[cfg(feature = "command")]
    pub fn recover(&self) -> io::Result<()> {
        if self.old_folder().exists() && !disk::is_directory_snapshot(&self.place) {
            // If the old folder was moved out, whatever is in its place now is somebody's own.
            if !disk::is_directory_snapshot(&self.old_folder()) {
                self.remove_in_place()?;
            }
            if self.new_folder().exists() {
                self.move_in()?;
            }
        }
        or_absent(fs::remove_dir_all(&self.temporary))
    }

    fn write(&self, tree: &Tree) -> io::Result<()> {
        tree.write(&self.new_folder())?;
        match disk::is_directory_snapshot(&self.place) {
            true => Tree::carry_over(&self.place, &self.new_folder()),
            false => Ok(()),
        }
    }

    fn move_out(&self) -> io::Result<()> {
        // Anything else that is there is somebody's own, and this fails on it.
        if !disk::is_directory_snapshot(&self.place) {
            return or_absent(fs::remove_dir(&self.place));
        }
        match fs::rename(&self.place, self.old_folder()) {
            // In a container, a folder that came with the image cannot be renamed.
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                fs::create_dir(self.old_folder()).and_then(|()| self.remove_in_place())
            }
            moved => or_absent(moved),
        }
    }

    /// The index goes first, so that what an interruption leaves is not taken for a snapshot.
    fn remove_in_place(&self) -> io::Result<()> {
        disk::remove(&self.place.join(INDEX))?;
        or_absent(fs::remove_dir_all(&self.place))
    }

    fn move_in(&self) -> io::Result<()> {
        fs::rename(self.new_folder(), &self.place)
    }

    fn new_folder(&self) -> PathBuf {
        self.temporary.join("new")
    }

    fn old_folder(&self) -> PathBuf {
        self.temporary.join("old")
    }
}
