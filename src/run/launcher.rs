//! Starts a test binary the way `cargo test` does: same folder, same variables, same runner.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};

use anyhow::Result;
use tintype::internal::run::{self, Run};
use tintype::internal::store::{self, Store};

use super::build::Built;
use super::toolchain::{Toolchain, Variables};
use crate::discovery::packages::{Kind, Package, Target};

const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// What all the binaries of one build share.
pub struct Surroundings<'a> {
    pub toolchain: &'a Toolchain,
    pub built: &'a Built,
    /// `target/debug`, or its like.
    pub output_dir: PathBuf,
    pub store: &'a Store,
}

pub struct Launcher<'a> {
    pub binary: PathBuf,
    package_dir: PathBuf,
    /// On top of the toolchain's.
    pub variables: Variables,
    surroundings: &'a Surroundings<'a>,
}

impl<'a> Launcher<'a> {
    pub fn new(
        surroundings: &'a Surroundings<'a>,
        package: &Package,
        target: &Target,
        binary: &Path,
    ) -> Result<Launcher<'a>> {
        let mut variables = package_variables(package);
        // With `--target`, a package that is also a build dependency has run its script twice.
        let profile_dir = binary.ancestors().nth(2).unwrap_or(binary);
        let scripts =
            surroundings.built.scripts.iter().filter(|script| script.package_id == package.id);
        if let Some(script) = scripts.max_by_key(|script| script.out_dir.starts_with(profile_dir)) {
            variables.insert("OUT_DIR".into(), script.out_dir.clone().into());
            variables.extend(script.env.iter().map(|(name, value)| (name.into(), value.into())));
        }
        if matches!(target.kind(), Kind::Test | Kind::Bench) {
            let programs = surroundings.built.programs.get(&package.id).into_iter().flatten();
            variables.extend(
                programs.map(|(name, path)| (format!("CARGO_BIN_EXE_{name}").into(), path.into())),
            );
        }
        variables.insert(LIBRARY_PATH.into(), surroundings.library_path(binary)?);
        Ok(Launcher {
            binary: binary.to_owned(),
            package_dir: package.dir().to_owned(),
            variables,
            surroundings,
        })
    }

    /// A command whose assertions write their findings to `log`.
    pub fn command(&self, log: &Path) -> Command {
        let Surroundings { toolchain, store, .. } = self.surroundings;
        let mut command = match &toolchain.runner {
            Some(runner) => {
                let mut command = Command::new(&runner.path);
                command.args(&runner.args).arg(&self.binary);
                command
            }
            None => Command::new(&self.binary),
        };
        let parent = toolchain.runner.is_none().then(process::id);
        command.current_dir(&self.package_dir).stdin(Stdio::null());
        command.env_clear().envs(&toolchain.variables).envs(&self.variables);
        // These travel in the address, where a nested run in another workspace will not heed them.
        command.env_remove(store::PENDING_VARIABLE).env_remove(store::ROOT_VARIABLE);
        command.env(run::VARIABLE, Run::address(&self.binary, parent, store, log));
        command
    }

    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let name = OsStr::new(name);
        self.variables
            .get(name)
            .or_else(|| self.surroundings.toolchain.variables.get(name))
            .map(OsString::as_os_str)
    }
}

impl Surroundings<'_> {
    fn library_path(&self, binary: &Path) -> Result<OsString> {
        let deps_dir = binary.parent().unwrap_or(binary);
        // Cargo leaves out native libraries from outside its own output.
        let linked = self.built.scripts.iter().flat_map(|script| &script.linked_paths);
        let native: BTreeSet<&Path> = linked
            .map(|path| Path::new(path.split_once('=').map_or(&**path, |(_kind, path)| path)))
            .filter(|path| path.starts_with(&self.output_dir))
            .collect();
        let mut dirs: Vec<PathBuf> = native
            .into_iter()
            .chain([&*self.output_dir, deps_dir, &self.toolchain.library_dir])
            .map(Path::to_owned)
            .collect();

        let inherited = self
            .toolchain
            .variables
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(LIBRARY_PATH));
        match inherited {
            Some((_, inherited)) => dirs.extend(env::split_paths(inherited)),
            // Setting the variable switches off the defaults that macOS would use.
            None if cfg!(target_os = "macos") => {
                dirs.extend(env::home_dir().map(|home| home.join("lib")));
                dirs.extend(["/usr/local/lib".into(), "/usr/lib".into()]);
            }
            None => {}
        }
        Ok(env::join_paths(dirs)?)
    }
}

fn package_variables(package: &Package) -> Variables {
    let (version, text) =
        (&package.version, |value: &Option<String>| value.clone().unwrap_or_default());
    let fields = [
        ("NAME", package.name.clone()),
        ("VERSION", version.to_string()),
        ("VERSION_MAJOR", version.major.to_string()),
        ("VERSION_MINOR", version.minor.to_string()),
        ("VERSION_PATCH", version.patch.to_string()),
        ("VERSION_PRE", version.pre.to_string()),
        ("AUTHORS", package.authors.join(":")),
        ("DESCRIPTION", text(&package.description)),
        ("HOMEPAGE", text(&package.homepage)),
        ("LICENSE", text(&package.license)),
        ("LICENSE_FILE", text(&package.license_file)),
        ("README", text(&package.readme)),
        ("REPOSITORY", text(&package.repository)),
        ("RUST_VERSION", text(&package.rust_version)),
    ];
    let mut variables: Variables = fields
        .into_iter()
        .map(|(name, value)| (format!("CARGO_PKG_{name}").into(), value.into()))
        .collect();
    variables.insert("CARGO_MANIFEST_DIR".into(), package.dir().into());
    variables.insert("CARGO_MANIFEST_PATH".into(), package.manifest_path.clone().into());
    variables
}
