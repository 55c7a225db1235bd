//! What Cargo and rustup would add to a test's surroundings, whatever the package.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, bail};
use cargo_config2::{Config, PathAndArgs};

use super::cargo::CargoFlags;
use super::recall::Recall;
use crate::discovery::packages;

/// The Cargo subcommand under which this program reports its environment.
const PROBE: &str = "tintype-environment";

pub type Variables = BTreeMap<OsString, OsString>;

pub struct Toolchain {
    /// The environment that Cargo itself has, with the `[env]` table of its configuration.
    pub variables: Variables,
    /// Where the standard library is, as a dynamic library.
    pub library_dir: PathBuf,
    /// Before the `[env]` table, which is not for Cargo itself.
    cargo_variables: Variables,
    /// The folder that `--target` adds under the target folder.
    pub target_subdir: Option<String>,
    pub runner: Option<PathAndArgs>,
}

impl Toolchain {
    pub fn probe(flags: &CargoFlags, recall: &Recall) -> Result<Toolchain> {
        let mut variables = cargo_environment().context("cannot learn Cargo's environment")?;
        let config = Config::load().context("cannot read Cargo's configuration")?;
        let target = match &config.build_target_for_cli(&flags.target)?[..] {
            [] => None,
            [target] => Some(target.clone()).filter(|target| target != "host-tuple"),
            _ => bail!(
                "`build.target` in Cargo's configuration lists several targets; choose one with `--target`"
            ),
        };
        let mut rustc = Command::new(config.build.rustc.as_deref().unwrap_or(Path::new("rustc")));
        rustc
            .args(["--print", "target-libdir"])
            .args(target.iter().map(|target| format!("--target={target}")));
        let key = format!(
            "{rustc:?} {:?}\n",
            ["CARGO", "PATH", "RUSTUP_TOOLCHAIN"].map(|name| variables.get(OsStr::new(name)))
        );
        let library_dir = recall.folder(&key, || {
            Ok(String::from_utf8_lossy(&output_of(rustc)?).trim_end().to_owned())
        })?;

        // The folder is <sysroot>/lib/rustlib/<triple>/lib.
        let triple = library_dir
            .parent()
            .and_then(Path::file_name)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let runner = config
            .runner(target.as_deref().unwrap_or(&triple))
            .context("cannot read Cargo's target runner")?;
        let cargo_variables = variables.clone();
        for (name, setting) in config.env {
            if setting.force || !variables.contains_key(OsStr::new(&name)) {
                variables.insert(name.into(), setting.value);
            }
        }
        let is_cross = flags.target.is_some() || config.build.target.is_some();
        Ok(Toolchain {
            variables,
            cargo_variables,
            library_dir,
            target_subdir: is_cross.then_some(triple),
            runner,
        })
    }

    /// The toolchain's own Cargo, which starts in half the time that rustup's proxy takes.
    pub fn cargo(&self) -> Command {
        let mut cargo = self
            .cargo_variables
            .get(OsStr::new("CARGO"))
            .map_or_else(packages::cargo, Command::new);
        cargo.envs(&self.cargo_variables);
        cargo
    }
}

/// rustup and Cargo set variables that tests rely on, such as `RUSTUP_TOOLCHAIN`, and which ones
/// changes between releases. Cargo gives the same to an external subcommand, so this program poses as one.
fn cargo_environment() -> Result<Variables> {
    let dir = tempfile::tempdir()?;
    let alias = dir.path().join(format!("cargo-{PROBE}{}", env::consts::EXE_SUFFIX));
    link(&env::current_exe()?, &alias)?;
    let path = env::var_os("PATH").unwrap_or_default();
    let mut cargo = packages::cargo();
    cargo
        .arg(PROBE)
        .env("PATH", env::join_paths(env::split_paths(&path).chain([dir.path().to_owned()]))?);

    let pairs: Vec<(OsString, OsString)> = serde_json::from_slice(&output_of(cargo)?)?;
    let mut variables = Variables::from_iter(pairs);
    if let Some((_, path)) =
        variables.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case("PATH"))
    {
        *path = env::join_paths(env::split_paths(path).filter(|entry| entry != dir.path()))?;
    }
    Ok(variables)
}

/// Whether this process is the probe, and has answered.
pub fn answer_probe() -> bool {
    env::args_os().nth(1).is_some_and(|arg| arg == PROBE)
        && serde_json::to_writer(
            io::BufWriter::new(io::stdout()),
            &env::vars_os().collect::<Vec<_>>(),
        )
        .is_ok()
}

#[cfg(unix)]
fn link(program: &Path, alias: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, alias)
}

#[cfg(not(unix))]
fn link(program: &Path, alias: &Path) -> io::Result<()> {
    std::fs::copy(program, alias).map(drop)
}

fn output_of(mut command: Command) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| packages::cannot_run(&command, error))?;
    if !output.status.success() {
        bail!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(output.stdout)
}
