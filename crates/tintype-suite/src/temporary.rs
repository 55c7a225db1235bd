//! The empty folder that a command case starts in.

use std::path::{self, PathBuf};
use std::{env, fs, io};

use tintype_runner::args::random_seed;

/// The folder is deleted when this is dropped.
pub struct TemporaryDir {
    pub path: PathBuf,
}

impl TemporaryDir {
    pub fn new() -> io::Result<TemporaryDir> {
        // The name is always as long, so that lines wrap and columns align the same in every run.
        let name = format!("tintype-{:08x}{:08x}", random_seed(), random_seed());
        let path = path::absolute(env::temp_dir())?.join(name);
        fs::create_dir(&path).map(|()| TemporaryDir { path })
    }
}

impl Drop for TemporaryDir {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}
