//! What the last run learnt from Cargo and rustc, which lets this one start its build sooner.

use std::fs;
use std::path::{Path, PathBuf};

use tintype::internal::store;

use crate::discovery::manifest;
use crate::discovery::packages::Metadata;

pub struct Recall {
    pub state_dir: PathBuf,
}

impl Recall {
    fn metadata_path(&self) -> PathBuf {
        self.state_dir.join("metadata.json")
    }

    /// Only a guess, to be compared with Cargo's answer before any test runs. There is none if it
    /// might make Cargo complain of a target that is gone.
    pub fn metadata(&self) -> Option<Metadata> {
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        let saved = modified(&self.metadata_path())?;
        let metadata = Metadata::parse(fs::read(self.metadata_path()).ok()?).ok()?;
        let is_older =
            |manifest: &Path| modified(manifest).is_some_and(|modified| modified < saved);
        let is_plausible = self.state_dir.starts_with(&metadata.workspace_root)
            && is_older(&metadata.workspace_root.join(manifest::FILE_NAME))
            && metadata.packages.iter().all(|it| {
                is_older(&it.manifest_path)
                    && it.targets.iter().all(|target| target.src_path.exists())
            });
        is_plausible.then_some(metadata)
    }

    /// Failing to save costs only time.
    pub fn save_metadata(&self, metadata: &Metadata) {
        let _ = store::replace(&self.metadata_path(), &metadata.json, None);
    }

    /// The folder that `find` gives, which depends only on `key`.
    pub fn folder(
        &self,
        key: &str,
        find: impl FnOnce() -> anyhow::Result<String>,
    ) -> anyhow::Result<PathBuf> {
        let path = self.state_dir.join("library-dir");
        let saved = fs::read_to_string(&path).unwrap_or_default();
        if let Some(dir) = saved
            .strip_prefix(key)
            .map(PathBuf::from)
            .filter(|dir| dir.is_absolute() && dir.is_dir())
        {
            return Ok(dir);
        }
        let dir = find()?;
        let _ = store::replace(&path, format!("{key}{dir}").as_bytes(), None);
        Ok(dir.into())
    }
}
