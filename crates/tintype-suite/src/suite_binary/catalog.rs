//! Lists a suite's cases.

use tintype_core::text::one_line;
use tintype_runner::args::SuiteArgs;
use tintype_runner::pool::catalog::{CaseGroup, Catalog, InvalidSuite, Listed};

use crate::Suite;
use crate::suite::Entry;

pub fn whole(suite: &Suite<'_>) -> Result<Catalog, InvalidSuite> {
    unfinished(suite)?.finished()
}

pub fn unfinished(suite: &Suite<'_>) -> Result<Catalog, InvalidSuite> {
    let groups = suite
        .entries
        .iter()
        .map(|entry| Ok(group(suite, entry, entry.source.list(&suite.context)?)));
    Ok(Catalog { groups: groups.collect::<Result<_, InvalidSuite>>()?, is_partial: false })
}

/// Only the case that `--exact NAME` asks for, if that can be found without listing every folder.
pub fn exact(suite: &Suite<'_>, args: &SuiteArgs) -> Option<Catalog> {
    let [name] = &args.selection.filters[..] else { return None };
    let find = |entry: &Entry<'_>| {
        group(suite, entry, Vec::from_iter(entry.source.find(&suite.context, &name.text)))
    };
    let is_worthwhile =
        args.selection.is_exact && !suite.entries.iter().all(|entry| entry.source.is_single());
    let catalog = Catalog {
        groups: is_worthwhile.then(|| suite.entries.iter().map(find).collect())?,
        is_partial: true,
    };
    (catalog.cases().count() == 1).then_some(catalog)
}

fn group(suite: &Suite<'_>, entry: &Entry<'_>, mut cases: Vec<Listed>) -> CaseGroup {
    if entry.skip.is_some() {
        cases.iter_mut().for_each(|case| case.skip.clone_from(&entry.skip));
    }
    CaseGroup {
        policy: entry.policy,
        fixture_folder: entry.source.fixture_folder(&suite.context),
        cases,
    }
}

/// A listing shows stand-ins for control characters, so a filter may be in that form too.
pub fn admits(suite_id: &str, args: &SuiteArgs, name: &str) -> bool {
    let selection = &args.selection;
    selection.is_everything()
        || selection.admits(suite_id, name)
        || (selection.is_exact && selection.admits(suite_id, &one_line(name)))
}
