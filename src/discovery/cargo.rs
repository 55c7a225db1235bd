//! Starts Cargo with the toolchain, configuration and manifest that the command line names.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, io};

use anyhow::{Result, bail};

use crate::problem::Problem;

/// What every Cargo invocation of one command has in common.
#[derive(Clone, Debug, Default)]
pub struct Cargo {
    /// The name after `+`, for rustup.
    pub toolchain: Option<String>,
    /// The values of `--config`.
    pub config: Vec<String>,
    /// The values of `-Z`.
    pub unstable: Vec<String>,
    pub is_locked: bool,
    pub is_offline: bool,
    pub manifest_path: Option<PathBuf>,
}

impl Cargo {
    pub fn command(&self, subcommand: &str) -> Command {
        let mut cargo = match &self.toolchain {
            Some(toolchain) => {
                let mut proxy = Command::new("cargo");
                proxy.arg(format!("+{toolchain}"));
                proxy
            }
            // `CARGO` names the Cargo that started this program, if one did.
            None => Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into())),
        };
        cargo.arg(subcommand).args(self.flags()).stdin(Stdio::null());
        cargo
    }

    /// The flags, spelled as both Cargo and Tintype take them.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::from_iter(self.config.iter().map(|it| format!("--config={it}")));
        flags.extend(self.unstable.iter().map(|flag| format!("-Z{flag}")));
        flags.extend(self.is_locked.then(|| "--locked".to_owned()));
        flags.extend(self.is_offline.then(|| "--offline".to_owned()));
        flags.extend(
            self.manifest_path.iter().map(|it| format!("--manifest-path={}", it.display())),
        );
        flags
    }
}

/// Runs a Cargo command that only answers a question. `failure` starts the error's message.
pub fn ask(mut cargo: Command, failure: &str) -> Result<std::process::Output> {
    let output = cargo.output().map_err(cannot_run)?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        bail!("{failure}: {}", message.trim().trim_start_matches("error: "));
    }
    Ok(output)
}

pub fn cannot_run(error: io::Error) -> Problem {
    Problem::refusal(format!("cannot run cargo: {error}"))
        .hint("install Rust, and put cargo on PATH")
}
