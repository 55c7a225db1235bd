//! The empty folder that a command case starts in.

use std::fs::{self, Permissions};
use std::path::{self, PathBuf};
use std::{env, io};

use tintype_runner::args::random_seed;

/// The folder is deleted when this is dropped.
pub struct TemporaryDir {
    pub path: PathBuf,
    permissions: Permissions,
}

impl TemporaryDir {
    /// An empty folder with a new path. If the `last` case left its folder empty, that is renamed. Making and
    /// removing a folder for each case adds about a seventh to the `commands` row of docs/speed.md.
    pub fn after(last: Option<TemporaryDir>) -> io::Result<TemporaryDir> {
        // Always as long, so that lines wrap and columns align the same in every run.
        let path = path::absolute(env::temp_dir())?.join(format!(
            "tintype-{:08x}{:08x}",
            random_seed(),
            random_seed()
        ));
        if let Some(mut last) = last.filter(TemporaryDir::is_untouched)
            && fs::rename(&last.path, &path).is_ok()
        {
            last.path = path;
            return Ok(last);
        }
        fs::create_dir(&path)?;
        Ok(TemporaryDir { permissions: fs::metadata(&path)?.permissions(), path })
    }

    fn is_untouched(&self) -> bool {
        fs::symlink_metadata(&self.path).is_ok_and(|now| now.permissions() == self.permissions)
            && fs::read_dir(&self.path).is_ok_and(|mut entries| entries.next().is_none())
    }
}

impl Drop for TemporaryDir {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}
