//! The workspace's members, from `cargo metadata`.
//!
//! The types are our own because tests must get `rust-version` as written, and the `cargo_metadata`
//! crate normalises it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use tintype::internal::store::normalize;

use super::walk;
use crate::problem::Problem;

#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Arc<Package>>,
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    /// As Cargo printed it.
    #[serde(skip)]
    pub json: Vec<u8>,
}

#[derive(Debug, Deserialize)]
pub struct Package {
    pub id: String,
    pub name: String,
    pub version: semver::Version,
    pub manifest_path: PathBuf,
    pub targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
    pub authors: Vec<String>,
    pub description: Option<String>,
    pub homepage: Option<String>,
    pub license: Option<String>,
    pub license_file: Option<String>,
    pub readme: Option<String>,
    pub repository: Option<String>,
    pub rust_version: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Dependency {
    pub name: String,
    pub source: Option<String>,
    rename: Option<String>,
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Target {
    pub name: String,
    kind: Vec<Kind>,
    pub src_path: PathBuf,
    pub test: bool,
    pub doctest: bool,
    #[serde(default, rename = "required-features")]
    pub required_features: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Test,
    Bin,
    Example,
    Bench,
    CustomBuild,
    /// A library's kind is its crate type, of which there are many.
    #[serde(other)]
    Lib,
}

impl Target {
    pub fn kind(&self) -> Kind {
        self.kind.first().copied().unwrap_or(Kind::Lib)
    }
}

impl Package {
    pub fn dir(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    /// Each Rust file with its text. Targets may lie outside the package's folder.
    pub fn sources(&self) -> impl Iterator<Item = (PathBuf, String)> {
        let target_dirs = self.targets.iter().filter_map(|target| target.src_path.parent());
        let dirs = BTreeSet::from_iter(
            target_dirs.filter(|dir| !normalize(dir).starts_with(self.dir())).chain([self.dir()]),
        );
        let paths = dirs.into_iter().flat_map(|dir| {
            walk::files(dir, &|name| name.ends_with(".rs"))
                .files
                .into_iter()
                .map(move |path| dir.join(path))
        });
        paths.map(|path| {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
            (path, text)
        })
    }

    /// The package behind a dependency, which the manifest may have renamed.
    pub fn real_name_of<'a>(&'a self, dependency: &'a str) -> &'a str {
        let renamed = self.dependencies.iter().find(|it| it.rename.as_deref() == Some(dependency));
        renamed.map_or(dependency, |it| &it.name)
    }
}

/// Cargo: the one that started this program, if one did.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.stdin(Stdio::null());
    cargo
}

pub fn cannot_run(command: &Command, error: std::io::Error) -> Problem {
    Problem::refusal(format!("cannot run {}: {error}", command.get_program().display()))
        .hint("install Rust, and put cargo on PATH")
}

impl Metadata {
    pub fn read(manifest_path: Option<&Path>) -> Result<Metadata> {
        Metadata::read_with(cargo(), manifest_path)
    }

    pub fn read_with(mut command: Command, manifest_path: Option<&Path>) -> Result<Metadata> {
        command.args(["metadata", "--no-deps", "--format-version=1", "--color=never"]);
        if let Some(path) = manifest_path {
            command.arg("--manifest-path").arg(path);
        }
        let output = command.output().map_err(|error| cannot_run(&command, error))?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            bail!(
                "Cargo cannot read the workspace: {}",
                message.trim().trim_start_matches("error: ")
            );
        }
        Metadata::parse(output.stdout)
    }

    pub fn parse(json: Vec<u8>) -> Result<Metadata> {
        let parsed = serde_json::from_slice(&json)
            .context("cannot understand the output of `cargo metadata`")?;
        Ok(Metadata { json, ..parsed })
    }
}
