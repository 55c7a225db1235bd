//! Builds the selected suites in one Cargo invocation, and collects what Cargo says of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt;
use tintype_suite::runner::process::{Mode, Process, Step};

use super::cargo::CargoFlags;
use super::features::Features;
use super::lines::Lines;
use crate::discovery::packages::{Kind, Package, Target};
use crate::discovery::suites::{Scope, Suite, Suites};
use crate::problem::Problem;
use crate::tty::Console;

#[derive(Default)]
pub struct Built {
    /// By package id, kind and name.
    tests: HashMap<(String, Kind, String), PathBuf>,
    /// By package id: each program's name and path.
    pub programs: HashMap<String, Vec<(String, PathBuf)>>,
    pub scripts: Vec<BuildScript>,
    pub has_insta: bool,
}

#[derive(Deserialize)]
pub struct BuildScript {
    pub package_id: String,
    pub out_dir: PathBuf,
    pub env: Vec<(String, String)>,
    pub linked_paths: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Message {
    CompilerArtifact {
        package_id: String,
        target: Target,
        profile: Profile,
        executable: Option<PathBuf>,
    },
    BuildScriptExecuted(BuildScript),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

impl Built {
    /// `None` for a suite whose required features are off.
    pub fn binary(&self, package: &Package, target: &Target) -> Option<&PathBuf> {
        self.tests.get(&(package.id.clone(), target.kind(), target.name.clone()))
    }

    fn take_in(&mut self, line: &[u8]) {
        // Procedural macros may print anything here.
        match serde_json::from_slice(line) {
            Ok(Message::CompilerArtifact {
                package_id,
                target,
                profile,
                executable: Some(path),
            }) => {
                if profile.test {
                    self.tests.insert((package_id, target.kind(), target.name), path);
                } else if target.kind() == Kind::Bin {
                    self.programs.entry(package_id).or_default().push((target.name, path));
                }
            }
            Ok(Message::CompilerArtifact { target, .. }) => {
                self.has_insta |= target.name == "insta"
            }
            Ok(Message::BuildScriptExecuted(script)) => self.scripts.push(script),
            _ => {}
        }
    }
}

pub struct Builder<'a> {
    pub flags: &'a CargoFlags,
    pub scope: &'a Scope,
    pub console: Console,
}

type Unit<'a> = (&'a Package, &'a Target);

impl Builder<'_> {
    pub fn build(&self, suites: &Suites) -> Result<Built> {
        let mut wanted: Vec<Unit<'_>> = suites.selected.iter().filter_map(Suite::target).collect();
        let everyone: Vec<Unit<'_>> = suites.all.iter().filter_map(Suite::target).collect();
        // Cargo refuses to build anything if it is asked by name for a target whose features are off.
        let has_conditions =
            namesakes(&wanted, &everyone).any(|unit| !unit.1.required_features.is_empty());
        let features = if has_conditions {
            Features::resolve(self.flags, self.scope)?
        } else {
            Features::default()
        };
        wanted.retain(|(package, target)| features.satisfy(package, target));
        if wanted.is_empty() {
            return Ok(Built::default());
        }

        let can_name = namesakes(&wanted, &everyone)
            .all(|(package, target)| features.satisfy(package, target));
        let has_unit_tests = wanted.iter().any(|unit| !matches!(unit.1.kind(), Kind::Test));
        let has_bystanders = !can_name || namesakes(&wanted, &everyone).count() > wanted.len();
        // Only `cargo build` can keep going past a broken bystander, and only `cargo test` can name unit tests.
        let broad = || self.command(&["build", "--keep-going", "--tests"], &[]);
        let (mut built, mut is_success) = self.invoke(match (can_name, has_unit_tests) {
            (false, _) => broad(),
            (true, true) => self.command(&["test", "--no-run"], &wanted),
            (true, false) if has_bystanders => self.command(&["build", "--keep-going"], &wanted),
            (true, false) => self.command(&["build"], &wanted),
        })?;
        let is_whole = |built: &Built| {
            wanted.iter().all(|(package, target)| built.binary(package, target).is_some())
        };
        if !is_success && can_name && has_unit_tests && has_bystanders && !is_whole(&built) {
            (built, is_success) = self.invoke(broad())?;
        }
        if !is_whole(&built) || (!is_success && !has_bystanders) {
            bail!(
                Problem::new(Exit::BuildFailed, "the build failed")
                    .hint("no test ran, and no snapshot or candidate was touched")
            );
        }
        if !is_success {
            self.console
                .warning("a target that is not selected cannot be built; going on without it");
        }
        Ok(built)
    }

    fn command(&self, subcommand: &[&str], units: &[Unit<'_>]) -> Command {
        let mut cargo = self.flags.command(subcommand, self.scope);
        cargo.arg("--message-format=json-render-diagnostics").args(self.console.cargo_flags());
        cargo.args(units.iter().map(|unit| flag_for(unit.1)).collect::<BTreeSet<_>>());
        cargo
    }

    fn invoke(&self, cargo: Command) -> Result<(Built, bool)> {
        let mode = if io::stderr().is_terminal() { Mode::Foreground } else { Mode::Stdout };
        let mut process = Process::spawn(cargo, mode).context("cannot run cargo")?.gathering();
        let (mut built, mut lines) = (Built::default(), Lines::default());
        let ending = loop {
            if let Step::Ended(ending) =
                process.step(&mut |bytes| lines.push(bytes, &mut |line| built.take_in(line)))?
            {
                break ending;
            }
        };
        if interrupt::is_requested() {
            bail!(Problem::new(Exit::Interrupted, "interrupted during the build"));
        }
        Ok((built, ending.is_success()))
    }
}

fn flag_for(target: &Target) -> String {
    match target.kind() {
        Kind::Lib | Kind::CustomBuild => "--lib".to_owned(),
        Kind::Test => format!("--test={}", target.name),
        Kind::Bin => format!("--bin={}", target.name),
        Kind::Example => format!("--example={}", target.name),
        Kind::Bench => format!("--bench={}", target.name),
    }
}

/// All that Cargo builds when asked for `wanted` by name, in whichever package.
fn namesakes<'a>(
    wanted: &[Unit<'_>],
    everyone: &'a [Unit<'a>],
) -> impl Iterator<Item = &'a Unit<'a>> + use<'a> {
    let flags: HashSet<String> = wanted.iter().map(|unit| flag_for(unit.1)).collect();
    everyone.iter().filter(move |unit| flags.contains(&flag_for(unit.1)))
}
