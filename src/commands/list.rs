//! `tintype list`.

use anyhow::Result;
use tintype_core::text::{count, one_line};
use tintype_runner::exit::Exit;
use tintype_runner::json::Json;

use super::app::{App, ListFormat};
use super::selection::{CargoArgs, SuiteSelection, TargetArgs};
use crate::discovery::packages::Metadata;
use crate::discovery::suites::{Definition, Suite};
use crate::discovery::workspace::Workspace;
use crate::run::request::Request;
use crate::run::{self};

/// List the suites, without building anything; or build them and list their cases
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: SuiteSelection,
    /// Build the suites, and list their cases
    #[arg(long)]
    cases: bool,
    /// The format of the list
    #[arg(long, default_value = "pretty")]
    format: ListFormat,
    #[command(flatten)]
    targets: TargetArgs,

    #[command(flatten)]
    cargo: CargoArgs,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let request = args.selection.into_request(app, args.targets, args.cargo);
    let workspace = app.cargo_workspace(request.cargo.manifest_path.as_deref())?;
    if args.cases {
        return list_cases(app, &workspace, &request, args.format);
    }
    let suites = request.scope.select(&Metadata::read(&request.cargo)?, &workspace.settings)?;
    let mut text = String::new();
    for suite in &suites.selected {
        match args.format {
            ListFormat::Pretty => text += &format!("{}\n", one_line(&suite.id)),
            ListFormat::Json => describe(suite, &workspace).push_line(&mut text),
        }
    }
    app.console.print(&text)?;
    if suites.selected.is_empty() && suites.left_out > 0 {
        app.console.status(&format!(
            "No suites; --all-targets lists {}.",
            count(suites.left_out, "other test target")
        ));
    }
    Ok(Exit::Done)
}

fn list_cases(
    app: &App,
    workspace: &Workspace,
    request: &Request,
    format: ListFormat,
) -> Result<Exit> {
    let mut text = String::new();
    for (suite, cases) in run::list_cases(workspace, request, app.console)? {
        let names: Vec<Option<String>> =
            cases.map_or(vec![None], |cases| cases.into_iter().map(Some).collect());
        for name in names {
            match format {
                ListFormat::Pretty => {
                    text += &format!(
                        "{} {}\n",
                        one_line(&suite),
                        one_line(name.as_deref().unwrap_or("(no cases)"))
                    )
                }
                ListFormat::Json => {
                    Json::object(&[("suite", Json::from(&*suite)), ("name", name.into())])
                        .push_line(&mut text)
                }
            }
        }
    }
    app.console.print(&text).map(|()| Exit::Done)
}

fn describe(suite: &Suite, workspace: &Workspace) -> Json {
    let target = match &suite.definition {
        Definition::Target(_, target) | Definition::Doctests(_, target) => Some(target),
        Definition::Command(_) => None,
    };
    Json::object(&[
        ("suite", Json::from(&*suite.id)),
        ("package", Json::from(&suite.package)),
        ("name", Json::from(&suite.name)),
        ("source", target.map(|target| workspace.store.show(&target.src_path)).into()),
        ("required_features", target.iter().flat_map(|target| &target.required_features).collect()),
    ])
}
