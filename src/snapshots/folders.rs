//! Replaces the folder of a directory's snapshot, and finishes the replacements that were killed halfway.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use tintype_core::directory::Tree;
use tintype_core::directory::staging::Staging;
use tintype_core::store::{self, STATE, Store};

use super::files;

/// It has a note for each replacement that is under way: the name of the temporary folder, holding the id of its place.
fn notes_dir(store: &Store) -> PathBuf {
    store.candidate_root().join(STATE).join("replacing")
}

/// `packed` is a [packed](Tree::pack) tree, or `None` to remove the folder. The caller has locked the candidates.
pub fn write(store: &Store, path: &Path, packed: Option<&[u8]>) -> io::Result<()> {
    let tree =
        packed.map(|packed| Tree::unpack(packed).ok_or(io::ErrorKind::InvalidData)).transpose()?;
    let staging = Staging::beside(&files::resolve(path)?.0);
    let note = notes_dir(store).join(staging.temporary.file_name().unwrap_or_default());
    fs::create_dir_all(notes_dir(store))?;
    fs::write(&note, files::stored_path(store, &staging.place)?)?;
    let written = staging.replace(tree.as_ref());
    written.and(staging.recover()).and_then(|()| store::remove(&note))
}

/// Leaves each folder that a killed command was replacing wholly old or wholly new.
pub fn recover(store: &Store) -> Result<()> {
    let notes = || fs::read_dir(notes_dir(store)).into_iter().flatten().flatten();
    if notes().next().is_none() {
        return Ok(());
    }
    // The command may be alive after all.
    let _lock = store.open_candidate_lock().and_then(|file| file.lock().map(|()| file))?;
    for note in notes().filter(|note| note.file_name().to_str().is_some_and(store::is_temporary)) {
        let id = fs::read_to_string(note.path())?;
        let place = store::normalize(&store.approved_path(&id));
        Staging { temporary: place.with_file_name(note.file_name()), place }
            .recover()
            .and_then(|()| store::remove(&note.path()))
            .with_context(|| format!("cannot finish replacing {id}"))?;
    }
    Ok(())
}
