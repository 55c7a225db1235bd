//! A set of changes, the rules that they follow, and what is left of each.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::text::count;

use super::content::{self, Body};
use crate::diff::Diff;
use crate::rules::{Explanation, Rule};
use crate::snapshots::{Change, Status};

/// Changes are known by their index. One that cannot be applied follows no rule, and is in no group.
pub struct Analysis<'a> {
    pub changes: &'a [Change],
    pub explanation: Explanation<'a>,
    /// For each change, the indices of the rules that it has.
    rules_of: Vec<Vec<usize>>,
    /// What to call the changes when counting them.
    pub noun: &'static str,
}

/// Changes that are made of the same edits, under the same labels.
pub struct Group {
    /// It depends on those edits alone, so it stays the same while other groups are decided.
    pub id: String,
    pub members: Vec<usize>,
    noun: &'static str,
}

impl<'a> Analysis<'a> {
    pub fn of(changes: &'a [Change]) -> Analysis<'a> {
        Analysis::with(changes, Explanation::of)
    }

    pub fn without_rules(changes: &'a [Change]) -> Analysis<'a> {
        Analysis::with(changes, Explanation::without_rules)
    }

    fn with(changes: &'a [Change], explain: fn(Vec<Diff<'a>>) -> Explanation<'a>) -> Analysis<'a> {
        let diff = |it: &'a Change| {
            if has_edits(it) { Diff::of(it.old_bytes(), &it.new) } else { Diff::default() }
        };
        let explanation = explain(changes.par_iter().map(diff).collect());
        let mut rules_of = vec![Vec::new(); changes.len()];
        for (index, rule) in explanation.rules.iter().enumerate() {
            rule.snapshots(&explanation.edits).into_iter().for_each(|it| rules_of[it].push(index));
        }
        Analysis { changes, explanation, rules_of, noun: content::noun(changes) }
    }

    pub fn rules(&self) -> &[Rule<'a>] {
        &self.explanation.rules
    }

    pub fn rules_of(&self, change: usize) -> &[usize] {
        &self.rules_of[change]
    }

    pub fn applicable(&self) -> impl Iterator<Item = usize> {
        (0..self.changes.len()).filter(|&index| self.changes[index].obstacle().is_none())
    }

    /// Whether its rules leave nothing to show.
    pub fn is_explained(&self, change: usize) -> bool {
        !self.rules_of[change].is_empty()
            && !self.explanation.has_remainder(change)
            && self.changes[change].renamed_from.is_none()
    }

    /// Such as `322 snapshots changed; 3 rules explain all of 318`.
    pub fn summary(&self) -> String {
        let (changed, explained) = (
            self.applicable().count(),
            self.applicable().filter(|&it| self.is_explained(it)).count(),
        );
        let verb = if self.rules().len() == 1 { "explains" } else { "explain" };
        let reach = match explained {
            0 => "some of the changes".to_owned(),
            _ if explained == changed => "everything".to_owned(),
            _ => format!("{explained} of them in full"),
        };
        format!(
            "{} changed; {} {verb} {reach}",
            count(changed, self.noun),
            count(self.rules().len(), "rule")
        )
    }

    /// What the rules leave of one change.
    pub fn remainder(&self, change: usize) -> Body<'a> {
        match &self.changes[change] {
            it if has_edits(it)
                && !self.explanation.has_remainder(change)
                && it.renamed_from.is_some() =>
            {
                Body::Remarks(vec!["The rules explain the rest of its change.".to_owned()])
            }
            it if has_edits(it) => Body::Lines(self.explanation.remainder(change)),
            Change { status: Status::Moved { .. }, .. } => {
                Body::Remarks(vec!["Only its path changes.".to_owned()])
            }
            it => content::body(it),
        }
    }

    /// The changes that have something left, with those together whose remainders are equal. The biggest set is first.
    pub fn remainders(&self) -> Vec<Vec<usize>> {
        let left = self.applicable().filter(|&it| !self.is_explained(it));
        self.classes(left, Explanation::remainder_key).into_iter().map(|class| class.1).collect()
    }

    /// The biggest is first.
    pub fn groups(&self) -> Vec<Group> {
        let classes = self.classes(self.applicable(), Explanation::edits_key);
        classes
            .into_iter()
            .map(|(key, members)| Group { id: short_id(key), members, noun: self.noun })
            .collect()
    }

    fn classes(
        &self,
        changes: impl Iterator<Item = usize>,
        key_of_edits: fn(&Explanation<'a>, usize) -> Fingerprint,
    ) -> Vec<(Fingerprint, Vec<usize>)> {
        let key = |index: usize| match &self.changes[index] {
            Change { status: status @ (Status::Renamed | Status::Ported), .. } => {
                fingerprint([status.label().as_bytes()])
            }
            it @ Change { status: Status::Moved { .. }, part_of: Some(_), .. } => {
                fingerprint([it.snapshot_id().as_bytes()])
            }
            // That a directory has a file of this name is part of its value.
            it @ Change { status: Status::New | Status::Deleted, part_of: Some(_), .. } => {
                let name = it.id.fragment().unwrap_or_default();
                fingerprint([
                    it.status.label().as_bytes(),
                    name.as_bytes(),
                    it.old_bytes(),
                    &it.new,
                ])
            }
            // Each of these must be seen by its own name.
            it if it.renamed_from.is_some() || it.status == Status::Deleted => {
                fingerprint([it.status.label().as_bytes(), it.id.as_bytes()])
            }
            Change { sides: Some([ours, theirs]), new, .. } => {
                fingerprint([&b"unmerged"[..], ours, theirs, new])
            }
            it if has_edits(it) => key_of_edits(&self.explanation, index),
            it => fingerprint([it.status.label().as_bytes(), it.old_bytes(), &it.new]),
        };
        let keyed: Vec<_> =
            Vec::from_iter(changes).into_par_iter().map(|it| (key(it), it)).collect();
        let mut classes = FxHashMap::<Fingerprint, Vec<usize>>::default();
        keyed.into_iter().for_each(|(key, index)| classes.entry(key).or_default().push(index));
        let mut classes = Vec::from_iter(classes);
        classes.sort_unstable_by_key(|(_, members)| (Reverse(members.len()), members[0]));
        classes
    }
}

impl Group {
    /// Such as `group 1a2b3c4d5e6f: 12 snapshots`.
    pub fn title(&self) -> String {
        format!("group {}: {}", self.id, count(self.members.len(), self.noun))
    }
}

/// Whether it changes one text into another. Any other change is only ever seen whole.
fn has_edits(change: &Change) -> bool {
    change.status == Status::Changed && change.sides.is_none() && !content::is_binary(change)
}

pub(super) fn fingerprint<'t>(parts: impl IntoIterator<Item = &'t [u8]>) -> Fingerprint {
    Fingerprint(
        parts.into_iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part, seed)),
    )
}

pub(super) fn short_id(key: Fingerprint) -> String {
    format!("{:012x}", key.0 >> 16)
}
