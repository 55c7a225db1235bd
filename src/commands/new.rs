//! `tintype new`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tintype_core::text::shell_word;
use tintype_runner::exit::Exit;
use tintype_runner::nearest;

use super::app::App;
use crate::discovery::packages::Metadata;
use crate::discovery::settings::SuiteName;
use crate::problem::Problem;
use crate::scaffold::{self, Template};

/// Write a working suite and its manifest entries
///
/// The suite has `#[test]` functions, unless a flag asks for one of the harness's kinds.
#[derive(clap::Args)]
pub struct Args {
    /// The package and the new suite's name, such as `calc:parser_tests`
    #[arg(value_name = "PKG:NAME", value_parser = |text: &str| SuiteName::try_from(text.to_owned()))]
    suite: SuiteName,
    /// One case for each file in a folder
    #[arg(long, group = "kind")]
    fixtures: bool,
    /// Many cases in each text file, with inputs beside outputs
    #[arg(long, group = "kind")]
    cases: bool,
    /// Case files that run the package's program
    #[arg(long, group = "kind")]
    commands: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let (workspace, metadata) = (app.cargo_workspace(None)?, Metadata::read(&app.cargo)?);
    let SuiteName { package, name } = &args.suite;
    let Some(owner) = metadata.packages.iter().find(|it| it.name == *package) else {
        let hint = nearest::hint(package, metadata.packages.iter().map(|it| it.name.as_str()));
        bail!(Problem::no_match(format!("this workspace has no package `{package}`"), hint));
    };
    let is_word = |stem: &str| {
        stem.starts_with(|char: char| char.is_ascii_alphabetic())
            && stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    let Some(stem) = name
        .strip_suffix("_tests")
        .or_else(|| name.strip_suffix("-tests"))
        .filter(|stem| is_word(stem))
    else {
        bail!(
            Problem::refusal(format!("`{name}` cannot name a suite"))
                .hint("use letters, digits, `_` and `-`, and end in `_tests`")
        );
    };
    if owner.targets.iter().any(|target| target.name.replace('-', "_") == name.replace('-', "_")) {
        bail!(Problem::refusal(format!("`{package}` already has a target named `{name}`")));
    }

    let template = match args {
        Args { fixtures: true, .. } => Template::Fixtures,
        Args { cases: true, .. } => Template::Cases,
        Args { commands: true, .. } => Template::Commands,
        _ => Template::Functions,
    };
    let files = template.files(name, stem, owner);
    if let Some((path, _)) = files.iter().find(|(path, _)| owner.dir().join(path).exists()) {
        bail!(Problem::refusal(format!(
            "{} already exists",
            workspace.store.show(&owner.dir().join(path))
        )));
    }
    let manifest = scaffold::manifest_with(&metadata, owner, name, template)?;
    let mut report = String::new();
    let mut write = |path: &Path, text: &str, verb: &str| {
        report += &format!("{verb} {}\n", workspace.store.show(path));
        crate::snapshots::files::write(path, text.as_bytes(), None)
            .with_context(|| format!("cannot write {}", path.display()))
    };
    files.iter().try_for_each(|(path, text)| write(&owner.dir().join(path), text, "Wrote"))?;
    if fs::read_to_string(&owner.manifest_path)? != manifest {
        write(&owner.manifest_path, &manifest, "Updated")?;
    }
    let selector = shell_word(&format!("{package}:{name}"));
    app.console
        .print(&format!("{report}Next: {} test {selector} --review\n", app.invocation))
        .map(|()| Exit::Done)
}
