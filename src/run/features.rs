//! Which features Cargo will turn on, once it has unified them across the workspace.

use std::collections::HashSet;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use tintype_suite::runner::exit::Exit;

use super::cargo::CargoFlags;
use crate::discovery::packages::{self, Package, Target};
use crate::discovery::suites::Scope;
use crate::problem::Problem;

/// Pairs of a package's name and a feature.
#[derive(Default)]
pub struct Features(HashSet<(String, String)>);

impl Features {
    /// `cargo tree` runs the resolver that the build will run; `cargo metadata` runs an older one.
    pub fn resolve(flags: &CargoFlags, scope: &Scope) -> Result<Features> {
        let for_tree = CargoFlags { profile: None, target_dir: None, ..flags.clone() };
        let mut cargo = packages::cargo();
        cargo.args([
            "tree",
            "--edges=normal,dev",
            "--depth=1",
            "--prefix=none",
            "--format={f}|{p}",
        ]);
        cargo.args(for_tree.words(scope)).args(scope.packages.is_empty().then_some("--workspace"));
        let output = cargo.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
        if !output.status.success() {
            bail!(Problem::new(
                Exit::BuildFailed,
                "Cargo cannot resolve the workspace's dependencies"
            ));
        }
        let mut enabled = HashSet::new();
        for (features, package) in
            String::from_utf8_lossy(&output.stdout).lines().filter_map(|line| line.split_once('|'))
        {
            let name = package.split(' ').next().unwrap_or(package);
            enabled
                .extend(features.split(',').map(|feature| (name.to_owned(), feature.to_owned())));
        }
        Ok(Features(enabled))
    }

    pub fn satisfy(&self, package: &Package, target: &Target) -> bool {
        target.required_features.iter().all(|required| {
            let (owner, feature) = match required.split_once('/') {
                Some((dependency, feature)) => (package.real_name_of(dependency), feature),
                None => (&*package.name, &**required),
            };
            self.0.contains(&(owner.to_owned(), feature.to_owned()))
        })
    }
}
