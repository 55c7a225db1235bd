//! Finds the snapshots that no case owns. Without evidence, a snapshot is taken to be in use.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use tintype::internal::slug::{self, STORE};
use tintype::internal::store;
use tintype_suite::runner::report::Summary;

use tintype_suite::runner::result::{CaseResult, Cause, Status};

use super::history::History;
use super::plan::Plan;
use crate::discovery::packages::{Kind, Package};
use crate::discovery::suites::{self, Suite};
use crate::discovery::walk;
use crate::discovery::workspace::Workspace;

struct Evidence<'a> {
    workspace: &'a Workspace,
    plan: &'a Plan<'a>,
    summary: &'a Summary,
    listed: &'a Listed,
    purpose: Purpose,
    /// By package: all its Rust source as one slug.
    sources: RefCell<HashMap<&'a str, Rc<str>>>,
}

/// The snapshots in the fixture folders that the suites had last time, by folder.
pub struct Listed(HashMap<String, Vec<String>>);

impl Listed {
    /// For the start of a run, when a suite that lists its fixtures leaves the other cores idle.
    pub fn early(workspace: &Workspace, plan: &Plan<'_>, history: &History) -> Listed {
        let entries = plan
            .suites
            .selected
            .iter()
            .filter(|_| plan.is_unfiltered())
            .filter_map(|suite| history.of(&suite.id));
        Listed(
            entries
                .flat_map(|entry| &entry.fixture_folders)
                .map(|folder| (folder.clone(), snapshots_under(workspace, folder)))
                .collect(),
        )
    }
}

fn snapshots_under(workspace: &Workspace, folder: &str) -> Vec<String> {
    let files = walk::files(&workspace.root().join(folder), &is_approved_snapshot).files;
    files.into_iter().map(|path| [folder, &path].concat()).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Pruning,
    /// A case with only mismatches got to its end, which is evidence enough to offer its unused snapshots as moves.
    Moving,
}

/// Their ids, in order.
pub fn unreferenced(
    workspace: &Workspace,
    plan: &Plan<'_>,
    summary: &Summary,
    listed: &Listed,
    purpose: Purpose,
) -> Vec<String> {
    if !plan.is_unfiltered() || summary.is_interrupted || summary.is_unfinished {
        return Vec::new();
    }
    let everything = suites::everything(&plan.metadata, &workspace.settings).unwrap_or_default();
    let evidence =
        Evidence { workspace, plan, summary, listed, purpose, sources: RefCell::default() };
    let mut found = BTreeSet::from_iter(evidence.in_store(&everything));
    found.extend(evidence.beside_fixtures());
    found
        .into_iter()
        .filter(|id| !workspace.settings.test.keep.iter().any(|glob| glob.0.matches(id)))
        .collect()
}

fn is_approved_snapshot(name: &str) -> bool {
    let extension = name.rsplit_once(".expected").map(|(_, rest)| rest);
    extension.is_some_and(|rest| {
        rest.is_empty() || rest.strip_prefix('.').is_some_and(store::is_extension)
    })
}

/// An id up to the first dot of its file's name.
fn stem(id: &str) -> &str {
    let name_start = id.rfind('/').map_or(0, |slash| slash + 1);
    id[name_start..].find('.').map_or(id, |dot| &id[..name_start + dot])
}

/// The folder in the store that the library gives the suite.
fn folder_of(suite: &Suite) -> String {
    let name = match suite.target() {
        Some((_, target)) if matches!(target.kind(), Kind::Test | Kind::Bench) => {
            target.name.replace('-', "_")
        }
        Some((_, target)) if target.kind() == Kind::Example => format!("@bin-{}", target.name),
        _ => suite.name.clone(),
    };
    slug::suite_folder(&suite.package, &name)
}

impl<'a> Evidence<'a> {
    /// The snapshots under a folder that no case of this run used.
    fn unused(&self, folder: &str) -> Vec<String> {
        let ids = self
            .listed
            .0
            .get(folder)
            .map_or_else(|| Cow::Owned(snapshots_under(self.workspace, folder)), Cow::Borrowed);
        ids.iter().filter(|id| !self.summary.owners.contains_key(*id)).cloned().collect()
    }

    fn in_store(&self, everything: &'a [Suite]) -> Vec<String> {
        let mut by_folder = HashMap::<String, Vec<String>>::new();
        for id in self.unused(&format!("{STORE}/")) {
            if let Some((end, _)) = id.match_indices('/').nth(3) {
                by_folder.entry(id[..end].to_owned()).or_default().push(id);
            }
        }
        let mut found = Vec::new();
        for (folder, ids) in by_folder {
            let owners: Vec<&Suite> = everything
                .iter()
                .filter(|suite| folder_of(suite).eq_ignore_ascii_case(&folder))
                .collect();
            match owners[..] {
                [] if self.plan.covers_workspace() => found.extend(ids),
                [suite] if self.reports_use(suite) => {
                    found.extend(self.among_cases(suite, &folder, ids))
                }
                _ => {}
            }
        }
        found
    }

    /// It ran whole, and would have said so had it used a snapshot. Behind a target runner it may be unable to.
    fn reports_use(&self, suite: &Suite) -> bool {
        let has_cases = self
            .summary
            .suite_results
            .iter()
            .any(|result| *result.name == *suite.id && result.has_cases);
        let is_heard = !self.plan.has_target_runner()
            || self.summary.owners.values().any(|owner| owner.0 == suite.id);
        // A case file that cannot be read hides the names of its cases.
        let mut faults = self
            .summary
            .failures
            .iter()
            .filter(|(id, _)| *id == suite.id)
            .flat_map(|(_, case)| &case.messages);
        let is_listed_whole =
            !faults.any(|fault| fault.location.as_ref().is_some_and(|at| at.contains(".snap:")));
        has_cases && is_heard && is_listed_whole && self.plan.ran_whole(self.summary, &suite.id)
    }

    fn among_cases(&self, suite: &'a Suite, folder: &str, mut ids: Vec<String>) -> Vec<String> {
        let Some((package, _)) = suite.target() else { return Vec::new() };
        let stems = |cases: Vec<&str>| -> HashSet<String> {
            cases.into_iter().map(|case| slug::case_stem(folder, case)).collect()
        };
        let (passed, undecided) =
            (stems(self.passed(&suite.id)), stems(self.undecided(Some(&suite.id))));
        let modules: HashSet<&str> = passed
            .iter()
            .chain(&undecided)
            .flat_map(|stem| stem.match_indices('/').map(|(at, _)| &stem[..at]))
            .collect();
        ids.retain(|id| {
            let stem = stem(id);
            if undecided.contains(stem) || passed.contains(stem) {
                return !undecided.contains(stem)
                    && !self
                        .has_conditional_code(package, stem.rsplit('/').next().unwrap_or(stem));
            }
            // The first part of the name that no case here has: a function, or a module that is compiled out.
            let ends = stem
                .match_indices('/')
                .map(|(at, _)| at)
                .filter(|&at| at > folder.len())
                .chain([stem.len()]);
            let missing = ends
                .map(|end| &stem[..end])
                .find(|prefix| !modules.contains(prefix))
                .unwrap_or(stem);
            !self.source_mentions(package, missing.rsplit('/').next().unwrap_or(missing))
        });
        ids
    }

    fn got_to_its_end(&self, case: &CaseResult) -> bool {
        self.purpose == Purpose::Moving && case.status == Status::Failed(Cause::Snapshot)
    }

    fn passed(&self, suite: &str) -> Vec<&str> {
        let ended = self
            .summary
            .failures
            .iter()
            .filter(|(_, case)| self.got_to_its_end(case))
            .map(|(suite, case)| (suite, &case.name));
        let cases = self.summary.passed.iter().map(|(suite, name)| (suite, name)).chain(ended);
        cases.filter(|case| **case.0 == *suite).map(|case| case.1.as_str()).collect()
    }

    /// The cases that were skipped or failed, and so may not have reached their assertions.
    fn undecided(&self, suite: Option<&str>) -> Vec<&str> {
        let failed = self
            .summary
            .failures
            .iter()
            .filter(|(_, case)| !self.got_to_its_end(case))
            .map(|(suite, case)| (suite, &case.name));
        let cases = self.summary.skipped.iter().map(|(suite, name)| (suite, name)).chain(failed);
        cases
            .filter(|case| suite.is_none_or(|suite| **case.0 == *suite))
            .map(|case| case.1.as_str())
            .collect()
    }

    /// Slugs have no punctuation, so this is one text in which any spelling of a name can be found.
    fn source_of(&self, package: &'a Package) -> Rc<str> {
        let slugged = || {
            slug::slug(&String::from_iter(
                package.sources().map(|(path, text)| format!(" {} {text} ", path.display())),
            ))
            .into()
        };
        Rc::clone(self.sources.borrow_mut().entry(&package.name).or_insert_with(slugged))
    }

    /// A case that is still in the source may be behind a `cfg` or a feature.
    fn source_mentions(&self, package: &'a Package, part: &str) -> bool {
        match slug::without_hash(part) {
            Some(start) => self.source_of(package).contains(start),
            None => self.source_of(package).contains(&format!("-{}-", part.trim_matches('-'))),
        }
    }

    /// So may an assertion, in a function that has a `cfg` inside it.
    fn has_conditional_code(&self, package: &'a Package, function: &str) -> bool {
        let source = self.source_of(package);
        let mut bodies =
            source.split("-fn-").filter_map(|rest| rest.strip_prefix(function)?.strip_prefix('-'));
        bodies.any(|body| {
            body.split('-').take_while(|word| *word != "test").any(|word| word == "cfg")
        })
    }

    /// Some case that did not pass in this run may keep a snapshot anywhere, with `at`.
    fn may_have_missed_a_path(&self, has_all_run: bool) -> bool {
        let packages = || self.plan.metadata.packages.iter();
        (!has_all_run || !self.undecided(None).is_empty())
            && packages()
                .flat_map(|package| package.sources())
                .any(|(_, text)| text.contains(".at("))
    }

    fn beside_fixtures(&self) -> Vec<String> {
        let mut found = Vec::new();
        let results = &self.summary.suite_results;
        // A suite that did not run may share the folder, and name its snapshots otherwise.
        let has_all_run = self.plan.covers_workspace()
            && self
                .plan
                .suites
                .selected
                .iter()
                .all(|suite| self.plan.ran_whole(self.summary, &suite.id));
        for result in
            results.iter().filter(|result| self.plan.ran_whole(self.summary, &result.name))
        {
            for folder in &result.fixture_folders {
                let unused = self.unused(folder);
                if unused.is_empty() {
                    continue;
                }
                let is_input = |name: &str| !name.contains(".expected") && !name.starts_with('.');
                let mut inputs = HashMap::<String, Vec<String>>::new();
                let listing = walk::files(&self.workspace.root().join(folder), &is_input);
                for path in listing.files.into_iter().chain(listing.links) {
                    inputs.entry(stem(&path).to_owned()).or_default().push(path);
                }
                let (passed, undecided) =
                    (tails(self.passed(&result.name)), tails(self.undecided(None)));
                let has_passed = |path: &String| {
                    has_all_run && passed.contains(&**path) && !undecided.contains(&**path)
                };
                if !self.may_have_missed_a_path(has_all_run) {
                    found.extend(unused.into_iter().filter(|id| {
                        inputs.get(stem(&id[folder.len()..])).into_iter().flatten().all(has_passed)
                    }));
                }
            }
        }
        found
    }
}

/// Each name, and what is left of it after each `/`, since a fixture's name may have a prefix.
fn tails(names: Vec<&str>) -> HashSet<&str> {
    names
        .into_iter()
        .flat_map(|name| name.match_indices('/').map(move |(at, _)| &name[at + 1..]).chain([name]))
        .collect()
}
