//! The flags that pass through to Cargo.

use std::path::PathBuf;
use std::process::Command;

use crate::discovery::packages;
use crate::discovery::suites::Scope;

#[derive(Clone, Debug, Default)]
pub struct CargoFlags {
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub profile: Option<String>,
    pub target: Option<String>,
    pub target_dir: Option<PathBuf>,
    pub manifest_path: Option<PathBuf>,
    pub locked: bool,
    pub offline: bool,
}

impl CargoFlags {
    pub fn profile(&self) -> &str {
        self.profile.as_deref().unwrap_or("test")
    }

    /// The profile's folder under the target folder.
    pub fn profile_dir(&self) -> &str {
        match self.profile() {
            "test" | "dev" => "debug",
            "bench" => "release",
            custom => custom,
        }
    }

    /// Every invocation covers the same packages, so that a selector never changes features.
    pub fn command(&self, subcommand: &[&str], scope: &Scope) -> Command {
        let mut cargo = packages::cargo();
        cargo.args(subcommand).args(self.words(scope));
        if scope.packages.is_empty() {
            cargo.arg("--workspace");
        }
        if self.profile.is_none() {
            cargo.arg("--profile=test");
        }
        cargo
    }

    /// The flags as Cargo and Tintype both take them.
    pub fn words(&self, scope: &Scope) -> Vec<String> {
        let path = |path: &Option<PathBuf>| {
            path.iter().map(|path| path.to_string_lossy().into_owned()).collect()
        };
        let valued: [(&str, Vec<String>); 7] = [
            ("--package", scope.packages.clone()),
            ("--exclude", scope.excluded.clone()),
            ("--features", self.features.clone()),
            ("--profile", self.profile.iter().cloned().collect()),
            ("--target", self.target.iter().cloned().collect()),
            ("--target-dir", path(&self.target_dir)),
            ("--manifest-path", path(&self.manifest_path)),
        ];
        let switches = [
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
            ("--locked", self.locked),
            ("--offline", self.offline),
        ];
        let valued = valued.into_iter().flat_map(|(flag, values)| {
            values.into_iter().flat_map(move |value| [flag.to_owned(), value])
        });
        valued
            .chain(switches.into_iter().filter(|switch| switch.1).map(|switch| switch.0.to_owned()))
            .collect()
    }
}
