//! Which targets and commands are suites, and which of them the selectors ask for.

use std::sync::Arc;

use anyhow::{Result, bail};
use glob::Pattern;
use tintype_suite::runner::nearest;

use super::packages::{Kind, Metadata, Package, Target};
use super::selector::Selector;
use super::settings::{CONVENTION, CommandSuite, Settings};
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub struct Suite {
    /// `package:name`.
    pub id: Arc<str>,
    pub package: String,
    pub name: String,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub enum Source {
    Target(Arc<Package>, Target),
    /// Those of this library.
    Doctests(Target),
    Command(CommandSuite),
}

/// What the command line asks for.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub selectors: Vec<Selector>,
    pub all_targets: bool,
    /// They have no file snapshots, so pruning need not run them.
    pub skips_doctests: bool,
    /// Cargo's `--package` and `--exclude`.
    pub packages: Vec<String>,
    pub excluded: Vec<String>,
}

pub struct Suites {
    pub selected: Vec<Suite>,
    /// Test targets that the selectors cover but the convention does not.
    pub left_out: usize,
    /// Every suite and test target of the packages in scope.
    pub all: Vec<Suite>,
}

impl Suite {
    fn new(package: &str, name: String, source: Source) -> Suite {
        Suite { id: format!("{package}:{name}").into(), package: package.to_owned(), name, source }
    }

    pub fn target(&self) -> Option<(&Package, &Target)> {
        match &self.source {
            Source::Target(package, target) => Some((package, target)),
            Source::Doctests(..) | Source::Command(_) => None,
        }
    }

    /// `cargo test` would run it without being asked to.
    fn is_tested(&self) -> bool {
        self.target().is_none_or(|(_, target)| target.test)
    }

    pub fn is_configured(&self, settings: &Settings) -> bool {
        // `*` stands for integration tests only.
        let covers = |glob: &Pattern| {
            glob.matches(&self.name) && glob.as_str().starts_with('@') == self.name.starts_with('@')
        };
        match (&self.source, &settings.test.targets) {
            (Source::Command(_), _) => true,
            (_, Some(globs)) => globs.iter().any(|glob| covers(&glob.0)),
            (_, None) => CONVENTION
                .iter()
                .filter_map(|glob| Pattern::new(glob).ok())
                .any(|glob| covers(&glob)),
        }
    }
}

/// Every test target, doctest set and command, in order of id.
pub fn everything(metadata: &Metadata, settings: &Settings) -> Result<Vec<Suite>> {
    let mut suites = Vec::new();
    for package in &metadata.packages {
        for target in &package.targets {
            let name = match target.kind() {
                Kind::Test => target.name.clone(),
                Kind::Lib => "@lib".to_owned(),
                Kind::Bin => format!("@bin-{}", target.name),
                Kind::Example if target.test => format!("@example-{}", target.name),
                Kind::Bench if target.test => format!("@bench-{}", target.name),
                Kind::Example | Kind::Bench | Kind::CustomBuild => continue,
            };
            suites.push(Suite::new(
                &package.name,
                name,
                Source::Target(Arc::clone(package), target.clone()),
            ));
            if target.doctest && target.kind() == Kind::Lib {
                let doctests = Source::Doctests(target.clone());
                suites.push(Suite::new(&package.name, "@doc".to_owned(), doctests));
            }
        }
    }
    for command in &settings.test.commands {
        suites.push(Suite::new(
            &command.suite.package,
            command.suite.name.clone(),
            Source::Command(command.clone()),
        ));
    }
    suites.sort_by(|a, b| (&a.package, &a.name).cmp(&(&b.package, &b.name)));
    if let Some(twins) = suites.windows(2).find(|pair| pair[0].id == pair[1].id) {
        let cause = format!("two suites are named `{}`", twins[0].id);
        bail!(Problem::refusal(cause).hint("rename the `[[test.command]]` in tintype.toml"));
    }
    Ok(suites)
}

impl Scope {
    pub fn select(&self, metadata: &Metadata, settings: &Settings) -> Result<Suites> {
        let mut all = everything(metadata, settings)?;
        check_overrides(settings, &all)?;
        let names = || metadata.packages.iter().map(|package| package.name.as_str());
        if let Some(spec) =
            self.packages.iter().find(|spec| !names().any(|name| is_named_by(spec, name)))
        {
            bail!(Problem::no_match(
                format!("no package of this workspace matches `{spec}`"),
                nearest::hint(spec, names())
            ));
        }
        all.retain(|suite| {
            self.holds_package(&suite.package)
                && !(self.skips_doctests && matches!(suite.source, Source::Doctests(_)))
        });

        let is_in_set = |suite: &Suite| {
            let is_insisted = self
                .selectors
                .iter()
                .any(|selector| selector.insists_on(&suite.package, &suite.name));
            is_insisted
                || (suite.is_tested() && (self.all_targets || suite.is_configured(settings)))
        };
        for selector in &self.selectors {
            if !all
                .iter()
                .any(|suite| is_in_set(suite) && selector.matches(&suite.package, &suite.name))
            {
                let hint = hint_for(selector, &all, &is_in_set);
                bail!(Problem::no_match(format!("no suite matches `{selector}`"), hint));
            }
        }
        let is_asked_for = |suite: &&Suite| {
            self.selectors.is_empty()
                || self.selectors.iter().any(|it| it.matches(&suite.package, &suite.name))
        };
        let (selected, others): (Vec<&Suite>, Vec<&Suite>) =
            all.iter().filter(is_asked_for).partition(|suite| is_in_set(suite));
        let left_out = others.iter().filter(|suite| suite.is_tested()).count();
        Ok(Suites { selected: selected.into_iter().cloned().collect(), left_out, all })
    }

    pub fn holds_package(&self, name: &str) -> bool {
        let is_among = |specs: &[String]| specs.iter().any(|spec| is_named_by(spec, name));
        (self.packages.is_empty() || is_among(&self.packages)) && !is_among(&self.excluded)
    }
}

/// A Cargo package specification: a name or glob, perhaps with a URL before it or a version after.
fn is_named_by(spec: &str, name: &str) -> bool {
    let spec = match spec.split_once('#') {
        Some((url, version)) if version.starts_with(|char: char| char.is_ascii_digit()) => {
            url.rsplit('/').next().unwrap_or(url)
        }
        Some((_, spec)) => spec,
        None => spec,
    };
    Pattern::new(spec.split(['@', ':']).next().unwrap_or(spec)).is_ok_and(|glob| glob.matches(name))
}

/// A typo there would silently drop a time limit, or let serial cases overlap.
fn check_overrides(settings: &Settings, all: &[Suite]) -> Result<()> {
    for selector in settings.test.overrides.iter().filter_map(|it| it.suite.as_ref()) {
        if !all.iter().any(|suite| selector.matches(&suite.package, &suite.name)) {
            let problem = Problem::refusal(format!(
                "tintype.toml: the override for `{selector}` matches no suite"
            ));
            bail!(problem.hint(
                hint_for(selector, all, &|_| true).unwrap_or_else(|| "remove it".to_owned())
            ));
        }
    }
    Ok(())
}

fn hint_for(
    selector: &Selector,
    all: &[Suite],
    is_in_set: &dyn Fn(&Suite) -> bool,
) -> Option<String> {
    let typed = selector.to_string();
    if let Some(left_out) = all.iter().find(|suite| selector.matches(&suite.package, &suite.name)) {
        return Some(format!(
            "`{}` is not named by the `*_tests` convention; `--all-targets` includes it",
            left_out.id
        ));
    }
    if all.iter().any(|suite| suite.package == typed) {
        return Some(format!("for the whole package, write `{typed}:...`"));
    }
    let ids = all.iter().filter(|suite| is_in_set(suite)).map(|suite| &*suite.id);
    nearest::hint(typed.trim_end_matches("..."), ids)
}
