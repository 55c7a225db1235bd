//! Which of Tintype's own files no case uses: those in the store, and those beside fixtures.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use tintype_core::slug::{self, STORE};
use tintype_core::{store, variant};
use tintype_runner::report::Unreferenced;

use super::evidence::Evidence;
use super::usage::SuiteUsage;
use super::vocabulary::Vocabulary;
use crate::discovery::manifest::{self, Manifest};
use crate::discovery::suites::Suite;
use crate::discovery::walk;

pub fn find(evidence: &Evidence<'_>, found: &mut Unreferenced) {
    evidence.in_store(found);
    evidence.beside_fixtures(found);
    // A variant is unused only if its case ran as that variant, and had no snapshot of that name at all.
    let used = || evidence.usage.used.iter();
    let ran_as =
        LazyCell::new(|| HashSet::<_>::from_iter(used().filter_map(|id| variant_of_case(id))));
    let in_use = LazyCell::new(|| HashSet::<_>::from_iter(used().map(|id| variant::base_of(id))));
    found.unused.retain(|id| {
        variant_of_case(id).is_none_or(|variant| {
            ran_as.contains(&variant) && !in_use.contains(&variant::base_of(id))
        })
    });
}

fn is_approved_snapshot(name: &str) -> bool {
    let extension = name.rsplit_once(".expected").map(|(_, rest)| rest);
    extension.is_some_and(|rest| {
        rest.is_empty() || rest.strip_prefix('.').is_some_and(store::is_extension)
    })
}

/// Its case's stem, and its variants if it has any.
fn variant_of_case(id: &str) -> Option<(&str, &str)> {
    Some((stem(id), variant::suffixes_of(id)?))
}

/// An id up to the first dot of its file's name.
pub fn stem(id: &str) -> &str {
    let name_start = id.rfind('/').map_or(0, |slash| slash + 1);
    id[name_start..].find('.').map_or(id, |dot| &id[..name_start + dot])
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl Evidence<'_> {
    /// The snapshots under a folder that no case of this run used.
    fn not_used(&self, folder: &str) -> Vec<String> {
        let files = walk::files(&self.workspace.root().join(folder), &is_approved_snapshot).files;
        let ids = files.into_iter().map(|path| [folder, &path].concat());
        ids.filter(|id| !self.usage.used.contains(id)).collect()
    }

    fn in_store(&self, found: &mut Unreferenced) {
        let mut by_folder = HashMap::<String, Vec<String>>::new();
        for id in self.not_used(&format!("{STORE}/")) {
            if let Some((end, _)) = id.match_indices('/').nth(3) {
                by_folder.entry(id[..end].to_owned()).or_default().push(id);
            }
        }

        for (folder, ids) in by_folder {
            let owns = |it: &&Suite| {
                slug::suite_folder(&it.package, &it.library_name()).eq_ignore_ascii_case(&folder)
            };
            match Vec::from_iter(self.existing.iter().filter(owns))[..] {
                [] if self.is_suite_gone(&folder) => {
                    found.orphaned.extend(ids.into_iter().filter(|id| !self.may_be_chosen_path(id)))
                }
                [owner] => {
                    let ran = self
                        .usage
                        .suites
                        .get(&*owner.id)
                        .filter(|it| it.is_whole && it.tells_of_own);
                    ran.inspect(|ran| self.among_cases(owner, ran, &folder, ids, found));
                }
                _ => {}
            }
        }
    }

    /// Whether the store's `folder`, which no suite of this workspace has, is nobody else's either.
    fn is_suite_gone(&self, folder: &str) -> bool {
        let is_of = |package: &str| {
            let prefix = slug::package_folder(package) + "/";
            folder.to_ascii_lowercase().starts_with(&prefix.to_ascii_lowercase())
        };
        if self.metadata.packages.iter().any(|package| is_of(&package.name)) {
            return self.usage.whole_packages.iter().any(|name| is_of(name));
        }
        // Several workspaces may share one root, and a package may be excluded from this one for now.
        let root = self.workspace.root();
        if !self.usage.covers_workspace(self.metadata) || root != self.metadata.workspace_root {
            return false;
        }
        let mut manifests =
            walk::files_of_anyone(root, &|name| name == manifest::FILE_NAME).files.into_iter();
        !manifests.any(|path| {
            let manifest = Manifest::read(root.join(path).parent().unwrap_or(root));
            manifest.is_ok_and(|manifest| manifest.package_name().is_some_and(is_of))
        })
    }

    fn among_cases(
        &self,
        suite: &Suite,
        ran: &SuiteUsage,
        folder: &str,
        ids: Vec<String>,
        found: &mut Unreferenced,
    ) {
        let Some((package, _)) = suite.target() else { return };
        let stems = |cases: Vec<&str>| -> HashSet<String> {
            cases.into_iter().map(|case| slug::case_stem(folder, case)).collect()
        };
        let (passed, undecided) = (
            stems(ran.passed.iter().map(String::as_str).collect()),
            stems(ran.undecided().collect()),
        );
        let modules: HashSet<&str> = passed
            .iter()
            .chain(&undecided)
            .flat_map(|stem| stem.match_indices('/').map(|(at, _)| &stem[..at]))
            .collect();
        for id in ids {
            let stem = stem(&id);
            if undecided.contains(stem) {
                continue;
            }
            if passed.contains(stem) {
                found.unused.push(id);
                continue;
            }
            // The first part of the name that no case here has. It is a function, or a module that is compiled out.
            let ends = stem.match_indices('/').map(|(at, _)| at).filter(|&at| at > folder.len());
            let missing = ends
                .map(|end| &stem[..end])
                .find(|prefix| !modules.contains(prefix))
                .unwrap_or(stem);
            match &*self.vocabularies.of(package) {
                vocabulary if vocabulary.has(last_part(missing)) => {}
                // Under another feature, a macro or a build script may bring the case back.
                vocabulary if vocabulary.may_generate_names => found.unused.push(id),
                _ => found.orphaned.push(id),
            }
        }
    }

    /// The packages in which some test may keep a snapshot anywhere.
    fn choosers_of_paths(&self) -> impl Iterator<Item = Rc<Vocabulary>> {
        let packages = self.metadata.packages.iter();
        packages
            .map(|package| self.vocabularies.of(package))
            .filter(|vocabulary| vocabulary.calls_at)
    }

    /// Whether a test that is compiled out, or that returned early, may name this file.
    fn may_be_chosen_path(&self, id: &str) -> bool {
        let name = slug::slug(last_part(&variant::base_of(id)));
        self.choosers_of_paths().any(|vocabulary| vocabulary.has(&name))
    }

    fn beside_fixtures(&self, found: &mut Unreferenced) {
        let suites = || self.usage.suites.values();
        // A suite that did not run may share the folder, and name its snapshots otherwise.
        let has_all_run =
            self.usage.covers_workspace(self.metadata) && suites().all(|it| it.is_whole);
        for suite in suites().filter(|it| it.is_whole) {
            for folder in BTreeSet::from_iter(&suite.fixture_folders) {
                let not_used = self.not_used(folder);
                let undecided = tails(suites().flat_map(SuiteUsage::undecided).collect());
                let has_missed_a_case = !has_all_run || !undecided.is_empty();
                if not_used.is_empty()
                    || (has_missed_a_case && self.choosers_of_paths().next().is_some())
                {
                    continue;
                }
                let is_input = |name: &str| !name.contains(".expected") && !name.starts_with('.');
                let mut inputs = HashMap::<String, Vec<String>>::new();
                let listing = walk::files(&self.workspace.root().join(folder), &is_input);
                for path in listing.files.into_iter().chain(listing.links) {
                    inputs.entry(stem(&path).to_owned()).or_default().push(path);
                }
                let passed = tails(suite.passed.iter().map(String::as_str).collect());
                let has_passed = |path: &String| {
                    has_all_run && passed.contains(&**path) && !undecided.contains(&**path)
                };
                for id in not_used {
                    match inputs.get(stem(&id[folder.len()..])) {
                        None if !self.may_be_chosen_path(&id) => found.orphaned.push(id),
                        Some(inputs) if inputs.iter().all(has_passed) => found.unused.push(id),
                        _ => {}
                    }
                }
            }
        }
    }
}

/// Each name, and what is left of it after each `/`, since a fixture's name may have a prefix.
fn tails(names: Vec<&str>) -> HashSet<&str> {
    names
        .into_iter()
        .flat_map(|name| name.match_indices('/').map(move |(at, _)| &name[at + 1..]).chain([name]))
        .collect()
}
