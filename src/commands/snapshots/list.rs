//! `tintype snapshots list`.

use std::fmt::Write;

use anyhow::Result;
use serde_json::json;
use tintype::internal::store::Store;
use tintype::internal::text::{count, one_line};
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::report::push_json_line;

use super::{App, Queries};
use crate::commands::ListFormat;
use crate::discovery::candidates::Candidate;
use crate::review::groups::Analysis;

/// List the candidates, one a line
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    queries: Queries,
    /// Sort them into groups that share their edits
    #[arg(long)]
    groups: bool,
    /// The format of the list
    #[arg(long, default_value = "pretty")]
    format: ListFormat,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let workspace = app.nearest_workspace()?;
    let candidates = args.queries.find(app, &workspace)?;
    let mut sections: Vec<(Option<String>, Vec<&Candidate>)> = Vec::new();
    if args.groups {
        let analysis = Analysis::of(&candidates);
        let members =
            |members: &[usize]| members.iter().map(|&member| &candidates[member]).collect();
        sections.extend(
            analysis
                .groups()
                .iter()
                .map(|group| (Some(analysis.group_id(group)), members(&group.members))),
        );
    }
    sections.push((
        None,
        candidates
            .iter()
            .filter(|candidate| !args.groups || candidate.status.obstacle().is_some())
            .collect(),
    ));

    let mut text = String::new();
    for (group, members) in &sections {
        if let (Some(group), ListFormat::Pretty) = (group, args.format) {
            let _ = writeln!(text, "group {group}: {}", count(members.len(), "snapshot"));
        }
        for candidate in members {
            if args.format == ListFormat::Json {
                let mut line = describe(candidate, &workspace.store);
                if args.groups {
                    line["group"] = json!(group);
                }
                push_json_line(&mut text, &line);
            } else {
                let indent = if group.is_some() { "  " } else { "" };
                let doubt = if candidate.is_verified() { "" } else { " (unverified)" };
                let _ = writeln!(
                    text,
                    "{indent}{:<7} {}{doubt}",
                    candidate.status.label(),
                    one_line(&candidate.id)
                );
            }
        }
    }
    app.console.print(&text)?;
    if candidates.is_empty() {
        app.console.status("Nothing is pending.");
    }
    Ok(Exit::Done)
}

fn describe(candidate: &Candidate, store: &Store) -> serde_json::Value {
    let origin = candidate.origin.as_ref();
    json!({
        "id": candidate.id,
        "path": candidate.path,
        "pending": store.show(&candidate.pending),
        "status": candidate.status.label(),
        "reason": candidate.status.obstacle(),
        "verified": candidate.is_verified(),
        "suite": origin.map(|origin| format!("{}:{}", origin.package, origin.suite)),
        "case": origin.map(|origin| &origin.case),
        "location": origin.map(|origin| &origin.location),
    })
}
