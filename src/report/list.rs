//! One line for each change, as text or as JSON.

use std::fmt::Write;

use tintype_core::id::SnapshotId;
use tintype_core::text::one_line;
use tintype_runner::json::Json;

use super::analysis::Analysis;
use crate::snapshots::Change;

pub fn text(changes: &[Change], is_grouped: bool) -> String {
    let line = |change: &Change| {
        let doubt = if change.is_verified() { "" } else { " (unverified)" };
        let was = change
            .renamed_from
            .as_ref()
            .map(|id| format!(" (renamed from {})", one_line(id)))
            .unwrap_or_default();
        format!("{:<7} {}{was}{doubt}\n", change.status.label(), one_line(&change.id))
    };
    let mut text = String::new();
    if is_grouped {
        let analysis = Analysis::of(changes);
        let descriptions = analysis.descriptions();
        for rule in &descriptions {
            let _ = writeln!(text, "rule {}: {} ({})", rule.id, rule.title(), rule.reach);
        }
        for group in analysis.groups() {
            let rules = Vec::from_iter(
                analysis.rules_of(group.members[0]).iter().map(|&it| &*descriptions[it].id),
            );
            let share = if group.members.iter().all(|&it| analysis.is_explained(it)) {
                "all"
            } else {
                "partly"
            };
            let explanation = if rules.is_empty() {
                String::new()
            } else {
                format!(", {share} by rule {}", rules.join(" "))
            };
            let _ = writeln!(text, "{}{explanation}", group.title());
            text.extend(
                group.members.iter().map(|&member| format!("  {}", line(&changes[member]))),
            );
        }
    }
    text.extend(changes.iter().filter(|it| !is_grouped || it.obstacle().is_some()).map(line));
    text
}

/// A line for a file that git has as unmerged.
pub fn unmerged(id: &str, is_json: bool) -> String {
    if !is_json {
        return format!("unmerged {}\n", one_line(id));
    }
    let mut entries = entries(&Change::new(SnapshotId::of_file(id), None, Vec::new()));
    entries
        .iter_mut()
        .filter(|entry| entry.0 == "status")
        .for_each(|entry| entry.1 = "unmerged".into());
    format!("{}\n", Json::object(&entries))
}

/// docs/scripting.md gives the schema.
pub fn json(changes: &[Change], is_grouped: bool) -> String {
    let mut text = String::new();
    if is_grouped {
        let analysis = Analysis::of(changes);
        for (_, line) in grouped_entries(
            &analysis,
            &Vec::from_iter(analysis.descriptions().into_iter().map(|it| it.id)),
        ) {
            Json::object(&line).push_line(&mut text);
        }
    } else {
        changes.iter().for_each(|change| Json::object(&entries(change)).push_line(&mut text));
    }
    text
}

type Entries = Vec<(&'static str, Json)>;

/// Each change's index and entries, group by group. Those that are in no group come last.
pub(super) fn grouped_entries(
    analysis: &Analysis<'_>,
    rule_ids: &[String],
) -> Vec<(usize, Entries)> {
    let groups = analysis.groups();
    let grouped =
        groups.iter().flat_map(|group| group.members.iter().map(|&it| (it, Some(&group.id))));
    let blocked =
        (0..analysis.changes.len()).filter(|&it| analysis.changes[it].obstacle().is_some());
    let with_entries = |(index, group): (usize, Option<&String>)| {
        let mut entries = entries(&analysis.changes[index]);
        entries.extend([
            ("group", group.into()),
            ("rules", analysis.rules_of(index).iter().map(|&rule| &rule_ids[rule]).collect()),
            ("explained", analysis.is_explained(index).into()),
        ]);
        (index, entries)
    };
    grouped.chain(blocked.map(|index| (index, None))).map(with_entries).collect()
}

fn entries(change: &Change) -> Entries {
    let (origin, context) = (change.origin.as_ref(), change.context.as_deref());
    let own_description = origin.map(|it| &it.description).filter(|it| !it.is_empty());
    vec![
        ("id", Json::from(&*change.id)),
        ("path", change.id.path().into()),
        ("directory", change.part_of.map(|_| change.snapshot_id()).into()),
        ("pending", change.pending.as_ref().into()),
        ("status", change.status.label().into()),
        ("reason", change.obstacle().map(ToString::to_string).into()),
        ("verified", change.is_verified().into()),
        ("suite", origin.map(|origin| format!("{}:{}", origin.package, origin.suite)).into()),
        ("case", origin.map(|origin| &origin.case).into()),
        ("location", origin.map(|origin| &origin.location).or(change.location.as_ref()).into()),
        ("renamed_from", change.renamed_from.as_ref().into()),
        ("replaces", change.replaces.as_ref().into()),
        ("expression", context.and_then(|it| it.expression.as_ref()).into()),
        ("input_file", context.and_then(|it| it.input_file.as_ref()).into()),
        ("description", context.and_then(|it| it.description.as_ref()).or(own_description).into()),
        ("info", context.and_then(|it| it.info.as_ref()).into()),
    ]
}
