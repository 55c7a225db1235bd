//! Finds the package's folder and the workspace's root from inside a test, without asking Cargo.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tintype_core::store::normalize;

/// Where the package is now, which after a move is not where it was compiled.
pub fn package_dir(package: &str, compiled_in: &str) -> PathBuf {
    if env::var_os("CARGO_PKG_NAME").is_some_and(|running| running == package)
        && let Some(dir) = env::var_os("CARGO_MANIFEST_DIR")
    {
        return dir.into();
    }
    match env::current_dir() {
        Ok(current) if !Path::new(compiled_in).is_dir() => current,
        _ => compiled_in.into(),
    }
}

/// Cargo runs the compiler in the workspace's root, so `source_file` is relative to it. That gives
/// Cargo's own answer, whatever `members` and `exclude` say.
pub fn workspace_root(package_dir: &Path, source_file: &str) -> PathBuf {
    let mut root = None;
    if Path::new(source_file).is_relative() {
        for dir in package_dir.ancestors() {
            let source = dir.join(source_file);
            // A further match counts only if it is this package's file, not a namesake above it.
            let is_better = root.is_none() || source.starts_with(package_dir);
            if is_better && source.is_file() && dir.join("Cargo.toml").is_file() {
                root = Some(dir.to_owned());
            }
        }
    }
    root.or_else(|| declared_root(package_dir)).unwrap_or_else(|| {
        let locked = package_dir.ancestors().find(|dir| dir.join("Cargo.lock").is_file());
        locked.unwrap_or(package_dir).to_owned()
    })
}

/// A member outside its workspace's folder is compiled by absolute path, and must name the root.
fn declared_root(package_dir: &Path) -> Option<PathBuf> {
    let manifest = fs::read_to_string(package_dir.join("Cargo.toml")).ok()?;
    manifest.lines().find_map(|line| {
        let value = line.trim().strip_prefix("workspace")?.trim_start().strip_prefix('=')?;
        Some(normalize(&package_dir.join(value.split(['"', '\'']).nth(1)?)))
    })
}
