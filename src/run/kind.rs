//! Tells the kinds of suite apart.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use crate::discovery::manifest::Manifest;
use crate::discovery::packages::{Kind, Package, Target};
use crate::discovery::suites::Suite;

/// The manifests of the suites' packages, for the one thing that `cargo metadata` leaves out.
pub struct Manifests<'a>(HashMap<&'a Path, Manifest>);

impl<'a> Manifests<'a> {
    pub fn read(suites: &'a [Suite]) -> Result<Manifests<'a>> {
        let mut manifests = HashMap::new();
        for (package, _) in suites.iter().filter_map(Suite::target) {
            if !manifests.contains_key(package.dir()) {
                manifests.insert(package.dir(), Manifest::read(package.dir())?);
            }
        }
        Ok(Manifests(manifests))
    }

    pub fn uses_libtest(&self, package: &Package, target: &Target) -> bool {
        let manifest = &self.0[package.dir()];
        let declared = match target.kind() {
            Kind::Lib | Kind::CustomBuild => manifest.lib.as_slice(),
            Kind::Test => &manifest.test,
            Kind::Bin => &manifest.bin,
            Kind::Example => &manifest.example,
            Kind::Bench => &manifest.bench,
        };
        let entry = declared
            .iter()
            .find(|it| target.kind() == Kind::Lib || it.name.as_ref() == Some(&target.name));
        entry.and_then(|entry| entry.harness) != Some(false)
    }
}
