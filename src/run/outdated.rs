//! Ends the candidates that a run has shown to be outdated.
//!
//! A test withdraws its own candidate when its assertion matches. It cannot when it no longer reaches the
//! assertion, has been renamed, or writes to another folder, as it does under `--check` and `--pending-dir`.

use std::collections::{HashMap, HashSet};
use std::{fs, io};

use tintype_core::fragment::Fragment;
use tintype_core::record::Origin;
use tintype_core::store::{self, Store};
use tintype_core::variant;
use tintype_runner::report::Summary;

use super::plan::Plan;
use crate::snapshots;
use crate::snapshots::records::Records;

/// Removes from `kept` what this run, whose own candidates are in `written`, did not propose again.
pub fn remove(kept: &Store, written: &Store, plan: &Plan<'_>, summary: &Summary) -> io::Result<()> {
    let verdicts = Verdicts::of(plan, summary);
    let proposed: HashMap<&str, _> =
        summary.mismatches().map(|(_, _, it)| (&*it.id, it.candidate_path(written))).collect();
    let is_elsewhere = kept.candidate_root() != written.candidate_root();

    let records = Records::read(kept)?;
    // A case file as a whole has a candidate only from `--reformat`, whose cases no other run lists.
    let case_files = summary.case_files();
    let has_ended = |id: &&str| {
        // Only the system or the feature that a variant is for can tell that its candidate is outdated.
        let is_other_variant =
            variant::suffixes_of(id).is_some() && !summary.owners.contains_key(*id);
        !case_files.contains(id)
            && !is_other_variant
            && records.latest(id).is_some_and(|it| verdicts.has_ended(&it.origin))
    };
    let used = summary
        .owners
        .iter()
        .filter(|(_, (suite, case))| is_elsewhere && verdicts.ended.contains(&(suite, case)));
    for id in records.ids().filter(has_ended).chain(used.map(|(id, _)| &**id)) {
        let is_proposed_again = proposed.get(id).is_some_and(|path| {
            !is_elsewhere
                || store::read_whole(path).ok() == store::read_whole(&kept.candidate_path(id)).ok()
        });
        if !is_proposed_again {
            kept.withdraw(id)?;
        }
    }

    for path in kept
        .fragment_paths()?
        .into_iter()
        .filter(|path| !path.starts_with(snapshots::imported_dir(kept)))
    {
        let bytes = fs::read(&path).unwrap_or_default();
        let Some(fragment) =
            Fragment::decode(&bytes).filter(|fragment| verdicts.has_ended(&fragment.origin))
        else {
            continue;
        };
        let twin =
            written.fragments_dir().join(path.strip_prefix(kept.fragments_dir()).unwrap_or(&path));
        if !(proposed.contains_key(&*fragment.id())
            && fs::read(twin).is_ok_and(|twin| twin == bytes))
        {
            store::remove(&path)?;
        }
    }
    Ok(())
}

/// What became of the cases that candidates name as their origin.
struct Verdicts<'a> {
    /// From a package, and a suite as records name it, to the suite's id and whether all of it ran.
    suites: HashMap<(&'a str, String), (&'a str, bool)>,
    /// The cases that reached all their assertions, each with its suite's id.
    ended: HashSet<(&'a str, &'a str)>,
    /// The cases that may not have.
    undecided: HashSet<(&'a str, &'a str)>,
}

impl<'a> Verdicts<'a> {
    fn of(plan: &'a Plan<'_>, summary: &'a Summary) -> Verdicts<'a> {
        let mut suites = HashMap::new();
        for suite in plan.suites() {
            let ran_whole = plan.is_unfiltered() && plan.ran_whole(summary, &suite.id);
            for name in [suite.library_name(), suite.name.clone()] {
                suites.insert((&*suite.package, name), (&*suite.id, ran_whole));
            }
        }
        let named = |cases: &'a [(std::sync::Arc<str>, String)]| {
            HashSet::from_iter(cases.iter().map(|it| (&*it.0, &*it.1)))
        };
        let (mut ended, mut undecided) = (named(&summary.passed), named(&summary.skipped));
        for (suite, case) in &summary.failures {
            let set = if case.has_only_mismatched() { &mut ended } else { &mut undecided };
            set.insert((&**suite, &*case.name));
        }
        Verdicts { suites, ended, undecided }
    }

    /// Whether the case got to its end in this run, or no longer exists.
    fn has_ended(&self, origin: &Origin) -> bool {
        self.suites.get(&(&*origin.package, origin.suite.clone())).is_some_and(
            |&(suite, ran_whole)| {
                let case = (suite, &*origin.case);
                self.ended.contains(&case) || (ran_whole && !self.undecided.contains(&case))
            },
        )
    }
}
