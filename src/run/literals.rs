//! What only a whole run can know about the candidates for `expect!` literals.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{fs, io};

use tintype::internal::part::{self, Part, Place};
use tintype::internal::store::{self, Store};
use tintype_suite::runner::report::Summary;

use super::plan::Plan;
use crate::review::import;

/// Each with its path and the place of its literal.
fn local_parts(store: &Store) -> io::Result<Vec<(PathBuf, Part, String)>> {
    let read = |path: PathBuf| {
        let part = Part::decode(&fs::read(&path).ok()?)?;
        let Place::Literal { line, column, .. } = part.place else { return None };
        let place = part::literal_place(&part.file, line, column);
        Some((path, part, place))
    };
    Ok(store
        .part_paths()?
        .into_iter()
        .filter(|path| !path.starts_with(import::parts_dir(store)))
        .filter_map(read)
        .collect())
}

/// Where a case in one process matched a literal and a case in another did not, puts both values on record.
/// Approval then sees the conflict, and edits nothing.
pub fn note_conflicts(store: &Store, satisfied: &HashSet<String>) -> io::Result<()> {
    if satisfied.is_empty() {
        return Ok(());
    }
    for (path, part, _) in local_parts(store)?
        .into_iter()
        .filter(|(_, part, place)| satisfied.contains(place) && part.old != part.new)
    {
        store::replace(
            &path.with_extension("kept.part"),
            Part { new: part.old.clone(), ..part }.encode().as_bytes(),
            None,
        )?;
    }
    Ok(())
}

/// A case withdraws its own candidates when it next reaches a literal, which one that was renamed never does.
pub fn drop_abandoned(store: &Store, plan: &Plan<'_>, summary: &Summary) -> io::Result<()> {
    let failed = summary.failures.iter().map(|(suite, case)| (suite, &case.name));
    let undecided: HashSet<_> = failed
        .chain(summary.skipped.iter().map(|(suite, case)| (suite, case)))
        .map(|(suite, case)| (&**suite, &**case))
        .collect();
    let proposed: HashSet<PathBuf> =
        summary.mismatches().map(|(_, _, mismatch)| mismatch.candidate_path(store)).collect();
    for (path, Part { origin, .. }, _) in local_parts(store)? {
        let mut suites = plan.suites.selected.iter();
        let suite = suites.find(|suite| {
            suite.package == origin.package
                && suite.name.replace('-', "_") == origin.suite.replace('-', "_")
        });
        if suite.is_some_and(|suite| {
            plan.ran_whole(summary, &suite.id) && !undecided.contains(&(&*suite.id, &*origin.case))
        }) && !proposed.contains(&path)
        {
            store::remove(&path)?;
        }
    }
    Ok(())
}
