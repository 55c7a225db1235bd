//! The arguments that choose suites and say how Cargo builds them, shared by several commands.

use std::path::PathBuf;

use clap::ValueHint;
use clap_complete::ArgValueCompleter;

use super::completions;
use crate::discovery::selector::Selector;
use crate::discovery::suites::Scope;
use crate::run::cargo::CargoFlags;

#[derive(clap::Args)]
pub struct SuiteSelection {
    /// Suites to take: `pkg:...`, `pkg:prefix` or `prefix` [default: all]
    #[arg(value_name = "SELECTOR", add = ArgValueCompleter::new(completions::suites))]
    selectors: Vec<Selector>,
    /// Also take other integration tests, unit tests (`pkg:@lib`, `pkg:@bin-NAME`) and doctests (`pkg:@doc`)
    #[arg(long)]
    all_targets: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cargo options")]
pub struct CargoArgs {
    /// Build only this package, not the whole workspace
    #[arg(short, long, value_name = "SPEC", conflicts_with = "exclude")]
    package: Vec<String>,
    /// Leave this package out
    #[arg(long, value_name = "SPEC")]
    exclude: Vec<String>,
    /// The default; accepted as Cargo accepts it
    #[arg(long, hide = true)]
    workspace: bool,
    /// Features to turn on, separated by spaces or commas
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Build for this target
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The folder for build output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    target_dir: Option<PathBuf>,
    /// The path to Cargo.toml
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
    manifest_path: Option<PathBuf>,
    /// Refuse to change Cargo.lock
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
}

impl SuiteSelection {
    pub fn resolve(self, cargo: CargoArgs) -> (Scope, CargoFlags) {
        let (scope, flags) = cargo.resolve();
        (Scope { selectors: self.selectors, all_targets: self.all_targets, ..scope }, flags)
    }
}

impl CargoArgs {
    pub fn resolve(self) -> (Scope, CargoFlags) {
        let packages = if self.workspace { Vec::new() } else { self.package };
        let flags = CargoFlags {
            features: self.features,
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            profile: self.profile.or_else(|| self.release.then(|| "release".to_owned())),
            target: self.target,
            target_dir: self.target_dir,
            manifest_path: self.manifest_path,
            locked: self.locked,
            offline: self.offline,
        };
        (Scope { packages, excluded: self.exclude, ..Scope::default() }, flags)
    }
}
