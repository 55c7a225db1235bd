//! `tintype init`.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use tintype_core::store::{self, Store};
use tintype_runner::exit::Exit;

use super::app::App;
use crate::discovery::packages::Metadata;
use crate::discovery::scope::Scope;
use crate::discovery::settings::{self, CONVENTION, Settings};
use crate::discovery::walk;
use crate::discovery::workspace::Workspace;
use crate::scaffold::nextest;
use crate::snapshots::Inventory;

/// Set a workspace up: .gitignore, .gitattributes and a short tintype.toml
///
/// Safe to repeat: it adds only what is missing. A new tintype.toml takes over what it can from .config/nextest.toml.
#[derive(clap::Args)]
pub struct Args {}

/// A snapshot may have any path, so its candidate is any name with `.new` added.
/// Some projects ignore `*.dir`, which must not hide a directory's snapshot.
const IGNORED: [&str; 6] = [
    "*.new",
    "*.expected.new.*",
    "*.snap.new.*",
    "*.pending-snap",
    ".tintype-*.tmp",
    "!*.expected.dir/",
];
/// Otherwise git converts line endings on Windows, and snapshots compare byte for byte.
const ATTRIBUTES: [&str; 2] = ["*.expected -text", "*.expected.* -text"];

pub fn run(app: &App, _args: Args) -> Result<Exit> {
    let workspace = app.nearest_workspace()?;
    let mut report = String::new();
    let path = workspace.root().join(settings::FILE_NAME);
    if !path.exists() {
        let (text, remarks) = first_settings(app, &workspace)?;
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        report += &format!("Wrote {}.\n", settings::FILE_NAME);
        remarks
            .iter()
            .for_each(|remark| app.console.warning(&format!("{}: {remark}", nextest::PATH)));
    }
    let exceptions = own_new_files(&workspace)?;
    let ignored = Vec::from_iter(IGNORED.into_iter().chain(exceptions.iter().map(String::as_str)));
    for (name, lines) in [(".gitignore", &ignored[..]), (".gitattributes", &ATTRIBUTES[..])] {
        let path = workspace.root().join(name);
        if add_lines(&path, lines).with_context(|| format!("cannot update {}", path.display()))? {
            report += &format!("Added Tintype's lines to {name}.\n");
        }
    }
    app.console.conclude(if report.is_empty() { "Already set up.\n" } else { &report })?;
    Ok(Exit::Done)
}

/// The lines that keep git from ignoring the project's own files whose names end in `.new`.
fn own_new_files(workspace: &Workspace) -> Result<Vec<String>> {
    let inventory = Inventory::search(&Store::new(workspace.root().to_owned(), None))?
        .ids()
        .map(|id| format!("{id}.new"))
        .collect::<HashSet<_>>();
    let is_own = |name: &str| {
        name.ends_with(".new") && !name.ends_with(".expected.new") && !name.ends_with(".snap.new")
    };
    let mut paths = walk::files(workspace.root(), &is_own).files;
    paths.retain(|path| !inventory.contains(path) && !path.contains(char::is_control));
    paths.sort();
    let escaped = |path: &String| {
        ['\\', '*', '?', '[']
            .iter()
            .fold(path.clone(), |path, it| path.replace(*it, &format!("\\{it}")))
    };
    Ok(paths.iter().map(|path| format!("!/{}", escaped(path))).collect())
}

/// Settings under which `tintype test` runs every test that `cargo test` does, and as nextest is set up to. With them
/// comes what could not be carried over from nextest.
fn first_settings(app: &App, workspace: &Workspace) -> Result<(String, Vec<String>)> {
    let (mut targets, mut carried) = (CONVENTION.to_vec(), None);
    if workspace.root().join(crate::discovery::manifest::FILE_NAME).is_file() {
        let (metadata, defaults) = (Metadata::read(&app.cargo)?, Settings::default());
        let everything = Scope { all_targets: true, ..Scope::whole_workspace() }
            .select(&metadata, &defaults)?
            .selected;
        if let Some(config) = store::read(&workspace.root().join(nextest::PATH))? {
            let translation = nextest::translate(&String::from_utf8_lossy(&config), &everything);
            carried = Some(translation.with_context(|| format!("cannot read {}", nextest::PATH))?);
        }
        let others: Vec<&str> = everything
            .iter()
            .filter(|suite| !suite.is_configured(&defaults))
            .map(|suite| &*suite.name)
            .collect();
        targets.extend(others.iter().any(|name| !name.starts_with('@')).then_some("*"));
        let globs = ["@lib", "@bin-*", "@example-*", "@bench-*", "@doc"];
        targets.extend(
            globs.iter().filter(|glob| {
                others.iter().any(|name| name.starts_with(glob.trim_end_matches('*')))
            }),
        );
    }
    let (rest, remarks) =
        carried.map_or(("# timeout = \"2m\"\n".to_owned(), Vec::new()), |it| (it.text, it.remarks));
    let text = format!(
        "[test]\n# Globs of test targets. \"*\" is every integration test; \"@lib\" and \"@bin-*\" are unit tests, and\n\
         # \"@doc\" is doctests.\ntargets = {targets:?}\n{rest}"
    );
    Ok((text, remarks))
}

/// Appends the lines that are missing, in the file's own line endings. Returns whether there were any.
fn add_lines(path: &Path, lines: &[&str]) -> std::io::Result<bool> {
    let present = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let text = String::from_utf8_lossy(&present);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let is_missing = |line: &&&str| {
        !text.trim_start_matches('\u{feff}').lines().any(|present| present.trim() == **line)
    };
    let missing: String =
        lines.iter().filter(is_missing).map(|line| format!("{line}{newline}")).collect();
    if !missing.is_empty() {
        let separator = if text.is_empty() || text.ends_with('\n') { "" } else { newline };
        let mut file = fs::File::options().create(true).append(true).open(path)?;
        std::io::Write::write_all(&mut file, format!("{separator}{missing}").as_bytes())?;
    }
    Ok(!missing.is_empty())
}
