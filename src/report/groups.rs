//! The edits of a set of candidates, and the groups that they fall into.

use std::collections::HashMap;

use rayon::prelude::*;
use tintype_core::binary::is_binary;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::text::count;

use crate::diff::edits::{self, ByEdit, Edit, EditSet};
use crate::diff::group::{self, Group, Profile};
use crate::diff::{Diff, Line, excerpt};
use crate::snapshots::{Change, Status};

pub struct Analysis<'a> {
    pub changes: &'a [Change],
    profiles: Vec<Profile>,
    changed_lines: Vec<ChangedLines<'a>>,
}

#[derive(Default)]
struct ChangedLines<'a> {
    lines: Vec<ChangedLine<'a>>,
    /// Those of each line in turn.
    edits: Vec<Edit>,
}

struct ChangedLine<'a> {
    key: Edit,
    edit_count: usize,
    old: &'a [u8],
    new: &'a [u8],
}

/// A distinct changed line within a group.
pub struct Sample<'a> {
    pub old: &'a [u8],
    pub new: &'a [u8],
    pub occurrences: usize,
    pub first_in: &'a Change,
    /// How many of the group's snapshots have its rarest edit.
    sharers: usize,
}

impl<'a> Analysis<'a> {
    pub fn of(changes: &'a [Change]) -> Analysis<'a> {
        let (profiles, changed_lines) = changes.par_iter().map(analyse).unzip();
        Analysis { changes, profiles, changed_lines }
    }

    /// Groups that stand alone, in that each shows every edit of its members. A candidate that cannot
    /// be applied is in none.
    pub fn groups(&self) -> Vec<Group> {
        let applicable: Vec<usize> = (0..self.changes.len())
            .filter(|&index| self.changes[index].obstacle().is_none())
            .collect();
        self.groups_among(&applicable, &EditSet::default())
    }

    pub fn groups_among(&self, indices: &[usize], approved: &EditSet) -> Vec<Group> {
        group::partition(&self.profiles, indices, approved)
    }

    /// How many candidates have each edit.
    pub fn edit_counts(&self) -> HashMap<Edit, usize, ByEdit> {
        let mut counts = HashMap::default();
        self.profiles
            .iter()
            .flat_map(|it| &it.edits)
            .for_each(|&edit| *counts.entry(edit).or_default() += 1);
        counts
    }

    pub fn edits_of(&self, index: usize) -> &[Edit] {
        &self.profiles[index].edits
    }

    pub fn shown_edits(&self, group: &Group) -> &[Edit] {
        &self.profiles[group.representative].shown
    }

    /// It depends on the edits alone, so it stays the same while other groups are decided, and never
    /// comes to mean other edits.
    pub fn group_id(&self, group: &Group) -> String {
        let Profile { edits, shown } = &self.profiles[group.representative];
        let mut bytes: Vec<u8> = edits.iter().flat_map(|edit| edit.0.to_le_bytes()).collect();
        if edits != shown {
            bytes.extend(self.changes[group.representative].id.as_bytes());
        }
        format!("{:012x}", Fingerprint::of(&bytes).0 >> 16)
    }

    /// Such as `group 1a2b3c4d5e6f: 12 snapshots`.
    pub fn title(&self, group: &Group) -> String {
        format!("group {}: {}", self.group_id(group), count(group.members.len(), "snapshot"))
    }

    /// How many of its members have every edit that its representative has.
    pub fn full_members(&self, group: &Group) -> usize {
        let all = &self.profiles[group.representative].edits;
        let has_all = |member: &&usize| {
            all.iter().all(|edit| self.profiles[**member].edits.binary_search(edit).is_ok())
        };
        group.members.iter().filter(has_all).count()
    }

    /// The group's distinct changed lines: first those with the rarest edit, then the rarest lines, and among
    /// equals those that the prompt does not show.
    pub fn samples(&self, group: &Group) -> Vec<Sample<'a>> {
        let (mut samples, mut places) =
            (Vec::<Sample<'a>>::new(), HashMap::<Edit, usize, ByEdit>::default());
        let mut sharers = HashMap::<Edit, usize, ByEdit>::default();
        group
            .members
            .iter()
            .flat_map(|&member| &self.profiles[member].edits)
            .for_each(|&edit| *sharers.entry(edit).or_default() += 1);
        let others = group.members.iter().filter(|&&member| member != group.representative);
        for &member in others.chain([&group.representative]) {
            let mut edits = self.changed_lines[member].edits.iter();
            for line in &self.changed_lines[member].lines {
                let rarest = edits.by_ref().take(line.edit_count).map(|edit| sharers[edit]).min();
                let place = *places.entry(line.key).or_insert(samples.len());
                if place == samples.len() {
                    samples.push(Sample {
                        old: line.old,
                        new: line.new,
                        occurrences: 0,
                        first_in: &self.changes[member],
                        sharers: rarest.unwrap_or_default(),
                    });
                }
                samples[place].occurrences += 1;
            }
        }
        samples.sort_by_key(|sample| (sample.sharers, sample.occurrences));
        samples
    }
}

fn analyse(change: &Change) -> (Profile, ChangedLines<'_>) {
    let (old, new) = (change.old_bytes(), &change.new[..]);
    if change.old.is_none()
        || change.status == Status::New
        || old == new
        || is_binary(old)
        || is_binary(new)
    {
        let edits = vec![Edit::of(&[change.status.label().as_bytes(), old, new])];
        return (Profile { shown: edits.clone(), edits }, ChangedLines::default());
    }
    let diff = Diff::of(old, new);
    let placed = edits::of(&diff);
    let mut profile = Profile {
        edits: placed.iter().map(|it| it.1).collect(),
        shown: excerpt::shown_edits(&diff, &placed),
    };
    for edits in [&mut profile.edits, &mut profile.shown] {
        edits.sort_unstable();
        edits.dedup();
        edits.shrink_to_fit();
    }
    let lines = diff.rows.iter().filter(|row| row.is_change()).map(|row| {
        let [old, new] =
            [row.old, row.new].map(|line| line.map_or(&[][..], |Line { bytes, .. }| bytes));
        ChangedLine {
            key: Edit::of(&[old.trim_ascii_start(), new.trim_ascii_start()]),
            edit_count: row.spans.len().max(1),
            old,
            new,
        }
    });
    (
        profile,
        ChangedLines { lines: lines.collect(), edits: placed.iter().map(|it| it.1).collect() },
    )
}
