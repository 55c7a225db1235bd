//! One line for each change, as text or as JSON.

use std::fmt::Write;

use tintype_core::text::one_line;
use tintype_runner::json::Json;

use super::groups::Analysis;
use crate::snapshots::{Basis, Change};

/// A group's id and title, or `None` for the changes that are in no group.
type Section<'a> = (Option<(String, String)>, Vec<&'a Change>);

fn sections(changes: &[Change], is_grouped: bool) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    if is_grouped {
        let analysis = Analysis::of(changes);
        for group in analysis.groups() {
            let members = group.members.iter().map(|&member| &changes[member]).collect();
            sections.push((Some((analysis.group_id(&group), analysis.title(&group))), members));
        }
    }
    sections
        .push((None, changes.iter().filter(|it| !is_grouped || it.obstacle().is_some()).collect()));
    sections
}

pub fn text(changes: &[Change], is_grouped: bool) -> String {
    let mut text = String::new();
    for (group, members) in sections(changes, is_grouped) {
        let indent = if group.is_some() { "  " } else { "" };
        text.extend(group.map(|(_, title)| title + "\n"));
        for change in members {
            let doubt = if change.basis == Basis::Recorded { "" } else { " (unverified)" };
            let _ = writeln!(
                text,
                "{indent}{:<7} {}{doubt}",
                change.status.label(),
                one_line(&change.id)
            );
        }
    }
    text
}

/// docs/scripting.md gives the schema.
pub fn json(changes: &[Change], is_grouped: bool) -> String {
    let mut text = String::new();
    for (group, members) in sections(changes, is_grouped) {
        for change in members {
            let origin = change.origin.as_ref();
            let mut line = vec![
                ("id", Json::from(&*change.id)),
                ("path", change.id.path().into()),
                ("pending", change.pending.as_ref().into()),
                ("status", change.status.label().into()),
                ("reason", change.obstacle().map(ToString::to_string).into()),
                ("verified", (change.basis == Basis::Recorded).into()),
                (
                    "suite",
                    origin.map(|origin| format!("{}:{}", origin.package, origin.suite)).into(),
                ),
                ("case", origin.map(|origin| &origin.case).into()),
                ("location", origin.map(|origin| &origin.location).into()),
            ];
            line.extend(is_grouped.then(|| ("group", group.as_ref().map(|(id, _)| id).into())));
            Json::object(&line).push_line(&mut text);
        }
    }
    text
}
