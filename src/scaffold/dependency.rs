//! Where a new suite's package should get the library from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tintype_core::store::Store;
use toml_edit::{DocumentMut, InlineTable};

use crate::discovery::manifest;
use crate::discovery::packages::{Metadata, Package};

/// The workspace's own entry, else wherever it gets either library from, else wherever this program came from.
pub fn source_of(library: &str, metadata: &Metadata, package: &Package) -> InlineTable {
    let root_manifest = read(&metadata.workspace_root.join(manifest::FILE_NAME));
    if root_manifest.is_some_and(|it| {
        it.get("workspace").and_then(|it| it.get("dependencies")?.get(library)).is_some()
    }) {
        return InlineTable::from_iter([("workspace", true)]);
    }
    let from_folder = |sibling: &Path| {
        let dir = sibling.with_file_name(library);
        let relative = Store::new(package.dir().to_owned(), None)
            .id_of(&dir)
            .ok()
            .filter(|_| dir.starts_with(&metadata.workspace_root));
        InlineTable::from_iter([(
            "path",
            relative.unwrap_or_else(|| dir.to_string_lossy().into_owned()),
        )])
    };
    let mut dependencies = metadata.packages.iter().flat_map(|package| &package.dependencies);
    let source = match dependencies.find(|it| it.name == "tintype" || it.name == "tintype-suite") {
        Some(used) => match &used.path {
            Some(path) => return from_folder(path),
            None => used.source.clone(),
        },
        None => installed_from(),
    };
    let checkout = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("crates").join(library);
    match source {
        Some(source) if source.starts_with("git+") => from_git(&source),
        Some(source) if !source.starts_with("path+") => {
            InlineTable::from_iter([("version", env!("CARGO_PKG_VERSION"))])
        }
        _ if checkout.is_dir() => from_folder(&checkout),
        _ => InlineTable::from_iter([("version", env!("CARGO_PKG_VERSION"))]),
    }
}

/// `source` is Cargo's `git+URL?branch=NAME#COMMIT`.
fn from_git(source: &str) -> InlineTable {
    let url = source.trim_start_matches("git+").split('#').next().unwrap_or_default();
    let (url, reference) = url.split_once('?').unwrap_or((url, ""));
    InlineTable::from_iter([("git", url)].into_iter().chain(reference.split_once('=')))
}

/// The source that `cargo install` recorded for this program, as in `tintype-cli 0.1.0 (SOURCE)`.
fn installed_from() -> Option<String> {
    let installed = read(&env::current_exe().ok()?.parent()?.with_file_name(".crates.toml"))?;
    let mut entries = installed.get("v1")?.as_table()?.iter().map(|(entry, _)| entry);
    let entry = entries.find(|entry| entry.split(' ').next() == Some(env!("CARGO_PKG_NAME")))?;
    Some(entry.split_once('(')?.1.trim_end_matches(')').to_owned())
}

fn read(path: &Path) -> Option<DocumentMut> {
    fs::read_to_string(path).ok()?.parse().ok()
}
