//! Works out the target flags that make Cargo build what a selection needs, and nothing that `cargo test`
//! would not build.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::discovery::packages::{Package, Target, TargetKind};
use crate::discovery::scope::TargetFlag;
use crate::discovery::suites::Suite;

/// The arguments of one Cargo command, starting with the subcommand.
pub type Invocation = Vec<String>;

/// What to ask of Cargo for some suites.
#[derive(Default)]
pub struct Invocations {
    /// The `cargo test` commands that launch the suites.
    pub tests: Vec<Invocation>,
    /// Builds what else `cargo test` would have left for tests to run or load: programs, examples and
    /// native libraries. A stale one could let a test pass.
    pub support: Option<Invocation>,
    /// The suites that `tests` builds although they are not selected.
    pub bystanders: Vec<Suite>,
}

impl Invocations {
    /// Cargo's own flags mean exactly what they do there.
    pub fn of_flags(flags: &[TargetFlag], selected: &[Suite], all: &[&Suite]) -> Invocations {
        let is_taken = |suite: &Suite| flags.iter().any(|flag| flag.covers(suite));
        let tests = vec![test(flags.iter().map(TargetFlag::spelling))];
        Invocations { tests, support: None, bystanders: bystanders(selected, all, &is_taken) }
    }

    /// `all` is every suite of `packages`, which are those that Cargo is told to take.
    pub fn of_suites(
        selected: &[Suite],
        all: &[&Suite],
        packages: &[&Arc<Package>],
    ) -> Invocations {
        let ids: HashSet<&str> = selected.iter().map(|suite| &*suite.id).collect();
        let is_selected = |suite: &Suite| ids.contains(&*suite.id);
        let of_cargo = || all.iter().filter(|it| it.target().is_some() || it.is_doctests());
        if !of_cargo().any(|suite| is_selected(suite)) {
            return Invocations::default();
        }
        if of_cargo().all(|suite| suite.is_tested() == is_selected(suite)) {
            return Invocations { tests: vec![test([])], ..Invocations::default() };
        }

        let wanted = Vec::from_iter(selected.iter().filter_map(Suite::target));
        let names = BTreeSet::from_iter(wanted.iter().map(|(_, target)| flag_for(target)));
        // A flag such as `--lib` also takes its namesakes in other packages. Cargo then builds one that
        // has `test = false`, and refuses to go on if one's features are off.
        let can_name = all.iter().all(|suite| {
            suite.target().is_none_or(|(_, target)| {
                !names.contains(&flag_for(target))
                    || ((target.test || is_selected(suite)) && target.required_features.is_empty())
            })
        });
        let mut tests = Vec::new();
        if !can_name {
            let untested = wanted.iter().filter(|it| !it.1.test).map(|it| flag_for(it.1));
            tests.push(test(untested.chain(["--tests".to_owned()])));
        } else if !names.is_empty() {
            tests.push(test(names.clone()));
        }
        let has_doctests = selected.iter().any(Suite::is_doctests);
        tests.extend(has_doctests.then(|| test(["--doc".to_owned()])));
        let is_taken = |suite: &Suite| match suite.target() {
            Some((_, target)) => names.contains(&flag_for(target)) || (!can_name && target.test),
            None => has_doctests && suite.is_doctests(),
        };
        Invocations {
            tests,
            support: support(&wanted, packages),
            bystanders: bystanders(selected, all, &is_taken),
        }
    }
}

fn bystanders(selected: &[Suite], all: &[&Suite], is_taken: &dyn Fn(&Suite) -> bool) -> Vec<Suite> {
    let selected: HashSet<&str> = selected.iter().map(|suite| &*suite.id).collect();
    all.iter()
        .filter(|suite| is_taken(suite) && !selected.contains(&*suite.id))
        .map(|&suite| suite.clone())
        .collect()
}

fn test(flags: impl IntoIterator<Item = String>) -> Invocation {
    ["test".to_owned()].into_iter().chain(flags).collect()
}

fn flag_for(target: &Target) -> String {
    TargetFlag::Named(target.kind(), target.name.clone()).spelling()
}

/// Whether Cargo builds the package's programs along with this target.
fn is_integration_test(target: &Target) -> bool {
    matches!(target.kind(), TargetKind::Test | TargetKind::Bench) && target.test
}

/// Whether `cargo test` builds the package's programs.
pub fn builds_programs(package: &Package) -> bool {
    package.targets.iter().any(is_integration_test)
}

fn support(wanted: &[(&Package, &Target)], packages: &[&Arc<Package>]) -> Option<Invocation> {
    let is_covered = |package: &Package| {
        wanted.iter().any(|it| it.0.id == package.id && is_integration_test(it.1))
    };
    let of_kind = |kind: TargetKind| {
        let all = packages
            .iter()
            .flat_map(|&package| package.targets.iter().map(move |it| (&**package, it)));
        all.filter(move |(_, target)| target.kind() == kind)
    };
    // Where no flag takes exactly the right targets, Cargo's own choice does.
    let everything = Some(test(["--no-run".to_owned()]));
    let has_users = |package: &Package| {
        package.targets.iter().any(|it| it.doctest || (it.test && it.kind() != TargetKind::Lib))
    };
    if of_kind(TargetKind::Lib)
        .any(|(package, it)| it.is_native_library() && has_users(package) && !is_covered(package))
    {
        return everything;
    }

    let mut flags = BTreeSet::new();
    let missing = of_kind(TargetKind::Bin).filter(|it| builds_programs(it.0) && !is_covered(it.0));
    let names = BTreeSet::from_iter(missing.map(|(_, target)| flag_for(target)));
    let mut namesakes =
        of_kind(TargetKind::Bin).filter(|(_, target)| names.contains(&flag_for(target)));
    if namesakes.all(|(package, it)| builds_programs(package) && it.required_features.is_empty()) {
        flags.extend(names);
    } else if of_kind(TargetKind::Bin).all(|(package, _)| builds_programs(package)) {
        flags.insert("--bins".to_owned());
    } else {
        return everything;
    }
    if flags.is_empty() && of_kind(TargetKind::Example).all(|(_, target)| target.test) {
        return None;
    }
    // `--examples` also makes Cargo resolve features with dev-dependencies, as it does for tests.
    Some(
        ["build", "--keep-going", "--examples"]
            .map(str::to_owned)
            .into_iter()
            .chain(flags)
            .collect(),
    )
}
