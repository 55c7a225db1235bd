//! `tintype list`.

use anyhow::Result;
use serde_json::json;
use tintype::internal::text::{count, one_line};
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::report::push_json_line;

use super::selection::{CargoArgs, SuiteSelection, TargetArgs};
use super::{App, ListFormat};
use crate::discovery::packages::Metadata;
use crate::discovery::suites::{Source, Suite};
use crate::discovery::workspace::Workspace;
use crate::run::{self, request::Request};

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
            ListFormat::Json => push_json_line(&mut text, &describe(suite, &workspace)),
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
                    push_json_line(&mut text, &json!({ "suite": *suite, "name": name }))
                }
            }
        }
    }
    app.console.print(&text).map(|()| Exit::Done)
}

fn describe(suite: &Suite, workspace: &Workspace) -> serde_json::Value {
    let target = match &suite.source {
        Source::Target(_, target) | Source::Doctests(_, target) => Some(target),
        Source::Command(_) => None,
    };
    json!({
        "suite": *suite.id,
        "package": suite.package,
        "name": suite.name,
        "source": target.map(|target| workspace.store.show(&target.src_path)),
        "required_features": target.map_or(&[][..], |target| &target.required_features),
    })
}
