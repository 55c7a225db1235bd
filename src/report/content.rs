//! What there is to say about one change, in any format.

use tintype_core::binary;
use tintype_core::record::Origin;
use tintype_core::text::count;

use super::images::Images;
use crate::diff::Diff;
use crate::snapshots::{Basis, Change, Context, Status};

const MAX_DESCRIPTION_LINES: usize = 20;

/// What a fact about a change says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Approved,
    /// The id of a committed snapshot.
    Snapshot,
    Location,
    Renamed,
    Pending,
    Directory,
    Case,
    Unverified,
    Expression,
    Input,
    About,
    Info,
    Replaces,
    Caution,
    Moves,
    Problem,
}

impl Topic {
    pub fn label(self) -> &'static str {
        match self {
            Topic::Approved => "approved",
            Topic::Snapshot => "snapshot",
            Topic::Location => "at",
            Topic::Renamed => "was",
            Topic::Pending => "pending",
            Topic::Directory => "part of",
            Topic::Case | Topic::Unverified => "case",
            Topic::Expression => "value",
            Topic::Input => "input",
            Topic::About => "about",
            Topic::Info => "info",
            Topic::Replaces => "replaces",
            Topic::Caution => "caution",
            Topic::Moves => "moves",
            Topic::Problem => "problem",
        }
    }
}

/// What to call these changes when counting them. A directory is one snapshot, but has a change for each file.
pub fn noun<'a>(changes: impl IntoIterator<Item = &'a Change>) -> &'static str {
    if changes.into_iter().any(|it| it.part_of.is_some()) { "file" } else { "snapshot" }
}

/// What a reviewer needs to know besides the diff.
pub fn facts(change: &Change) -> Vec<(Topic, String)> {
    let is_first = change.old.is_none() || change.replaces.is_some();
    let missing = if is_first && change.obstacle().is_none() { " (none yet)" } else { "" };
    let mut facts = vec![match change.basis {
        Basis::Committed => (Topic::Snapshot, change.id.to_string()),
        _ => (Topic::Approved, format!("{}{missing}", change.id)),
    }];
    facts.extend(change.location.clone().map(|location| (Topic::Location, location)));
    facts.extend(change.renamed_from.clone().map(|id| (Topic::Renamed, id)));
    facts.extend(change.pending.clone().map(|path| (Topic::Pending, path)));
    if let Some(files @ 2..) = change.part_of.map(|it| it.changed_files) {
        facts.push((
            Topic::Directory,
            format!("a directory whose {files} changed files are decided together"),
        ));
    }
    if let Some(Origin { package, suite, case, location, description }) = &change.origin {
        facts.push((Topic::Case, format!("{package}:{suite} {case} at {location}")));
        facts.extend(first_lines(Topic::About, description));
    }
    facts.extend(change.replaces.clone().map(|id| (Topic::Replaces, id)));
    if let Some(Context { expression, input_file, description, info }) = change.context.as_deref() {
        let texts = [
            (Topic::Expression, expression),
            (Topic::Input, input_file),
            (Topic::About, description),
            (Topic::Info, info),
        ];
        facts.extend(
            texts
                .into_iter()
                .flat_map(|(topic, text)| first_lines(topic, text.as_deref().unwrap_or_default())),
        );
    }
    if !change.is_verified() {
        facts.push((
            Topic::Unverified,
            "unverified (no record says what this was compared against)".to_owned(),
        ));
    }
    if change.basis == Basis::MayBeOutdated {
        facts.push((Topic::Caution, "the approved file is newer than this".to_owned()));
    }
    if let Status::Moved { from } = &change.status {
        facts.push((Topic::Moves, format!("{from}, which is equal and which no case owns")));
    }
    facts.extend(change.obstacle().map(|obstacle| (Topic::Problem, obstacle.to_string())));
    facts
}

fn first_lines(topic: Topic, text: &str) -> impl Iterator<Item = (Topic, String)> {
    let more = text.lines().count().saturating_sub(MAX_DESCRIPTION_LINES);
    let note = (more > 0).then(|| format!("[{} more]", count(more, "line")));
    text.lines()
        .take(MAX_DESCRIPTION_LINES)
        .map(str::to_owned)
        .chain(note)
        .map(move |line| (topic, line))
}

/// What stands in the place of the diff.
pub enum Body<'a> {
    /// Sentences, where a diff would say nothing.
    Remarks(Vec<String>),
    Lines(Diff<'a>),
    /// The new value against each side of a conflict, with a title for each.
    Sides([(&'static str, Diff<'a>); 2]),
    Images(Images),
}

pub fn body(change: &Change) -> Body<'_> {
    let (old, new) = (change.old_bytes(), &change.new[..]);
    let remark = |text: &str| Body::Remarks(vec![text.to_owned()]);
    match () {
        () if change.is_damaged() => Body::Remarks(Vec::new()),
        () if change.old.is_none() && new.is_empty() => {
            remark(&format!("The new {} is empty.", noun([change])))
        }
        () if change.status == Status::Ported => {
            remark("It is the same as the insta snapshot, which approving removes.")
        }
        () if change.status == Status::Renamed => remark("Only its name changes."),
        () if change.status == Status::Deleted && (old.is_empty() || is_binary(change)) => {
            remark(&format!("It had {}.", count(old.len(), "byte")))
        }
        () if old == new => remark("The approved value is the same already."),
        () if is_binary(change) => Images::of(change).map_or_else(
            || Body::Remarks(binary::summary(change.old.as_deref(), new)),
            Body::Images,
        ),
        () => match &change.sides {
            Some([ours, theirs]) => Body::Sides([
                ("Against ours", Diff::of(ours, new)),
                ("Against theirs", Diff::of(theirs, new)),
            ]),
            None => Body::Lines(Diff::of(old, new)),
        },
    }
}

/// The title of one of [`Body::Sides`], as a sentence.
pub fn side_title(title: &str, diff: &Diff<'_>) -> String {
    format!("{title}:{}", if diff.old == diff.new { " the same" } else { "" })
}

pub fn is_binary(change: &Change) -> bool {
    binary::is_binary(change.old_bytes()) || binary::is_binary(&change.new)
}

/// The first of the names, and the next two while they fit on a line with it.
pub fn first_few(names: impl Iterator<Item = String>) -> Vec<String> {
    const ROOM: usize = 60;
    let mut used = 0;
    let fits = |(index, name): &(usize, String)| {
        used += name.len();
        *index == 0 || used <= ROOM
    };
    names.take(3).enumerate().take_while(fits).map(|it| it.1).collect()
}
