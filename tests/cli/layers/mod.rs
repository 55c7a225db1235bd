//! Checks the source against the layer rules of docs/architecture.md.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use self::imports::{ItemPath, Module};
use crate::common::{CHECKOUT, Project};

type Modules = BTreeMap<ItemPath, Module>;

/// Each set of modules that all lead back to each other.
fn circles(modules: &Modules) -> BTreeSet<Vec<String>> {
    let reached_from = |start: &ItemPath| {
        let (mut reached, mut due) = (BTreeSet::new(), Vec::from_iter(&modules[start].uses));
        while let Some(next) = due.pop() {
            if reached.insert(next) {
                due.extend(&modules[next].uses);
            }
        }
        reached
    };
    let reached = BTreeMap::from_iter(modules.keys().map(|name| (name, reached_from(name))));
    let circle_of = |name: &ItemPath| {
        let members = reached[name].iter().filter(|other| reached[**other].contains(name));
        Vec::from_iter(members.map(|member| member.join("::")))
    };
    modules.keys().map(circle_of).filter(|circle| !circle.is_empty()).collect()
}

/// The modules as they are seen from outside: each folder at this depth is one.
fn folded(modules: &Modules, depth: usize) -> Modules {
    let fold = |name: &ItemPath| name[..name.len().min(depth)].to_vec();
    let mut folders = Modules::new();
    for (name, module) in modules {
        let uses = module.uses.iter().map(fold).filter(|used| *used != fold(name));
        folders.entry(fold(name)).or_default().uses.extend(uses);
    }
    folders
}

/// Each breach of a table whose rows are `| layer | job | what it must not use |`, top layer first.
fn breaches(modules: &Modules, table: &str) -> Vec<String> {
    let quoted = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(str::to_owned));
    let rows = table.lines().filter(|line| line.starts_with("| `src/")).map(|line| {
        let cells = Vec::from_iter(line.split('|'));
        (quoted(cells[1]).remove(0).replace("src/", "").replace(".rs", ""), quoted(cells[3]))
    });
    let rows = Vec::from_iter(rows);
    let rank = |module: &ItemPath| rows.iter().position(|row| Some(&row.0) == module.first());
    let mut breaches = Vec::new();
    for (name, module) in modules.iter().filter(|(name, _)| !name.is_empty()) {
        let Some(own) = rank(name) else {
            breaches.push(format!("{} is in no layer", name.join("::")));
            continue;
        };
        let is_forbidden = |used: &&ItemPath| {
            let used = used.join("::") + "::";
            rows[own].1.iter().any(|forbidden| used.starts_with(&format!("{forbidden}::")))
        };
        let above = module.uses.iter().filter(|used| rank(used) < Some(own));
        let forbidden = module.uses.iter().chain(&module.foreign).filter(is_forbidden);
        breaches.extend(
            above
                .chain(forbidden)
                .map(|used| format!("{} uses {}", name.join("::"), used.join("::"))),
        );
    }
    breaches
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let libraries =
        fs::read_dir(Path::new(CHECKOUT).join("crates")).unwrap().map(|it| it.unwrap().path());
    let mut found = BTreeSet::new();
    for package in libraries.chain([CHECKOUT.into()]) {
        let modules = imports::of_crate(&package.join("src"));
        assert!(modules.values().any(|module| !module.uses.is_empty()), "{package:?}");
        let deepest = modules.keys().map(Vec::len).max().unwrap();
        for circle in (1..=deepest).flat_map(|depth| circles(&folded(&modules, depth))) {
            found.insert(format!("{}: {}", package.display(), circle.join(", ")));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_command_keeps_to_its_layers() {
    let table = fs::read_to_string(Path::new(CHECKOUT).join("docs/architecture.md")).unwrap();
    let breaches = breaches(&imports::of_crate(&Path::new(CHECKOUT).join("src")), &table);
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn a_circle_and_a_breach_are_found_however_they_are_spelled() {
    let project = Project::bare();
    project
        .write("lib.rs", "pub use top::Thing;")
        .write("top.rs", "use crate::low::{self as l}; pub struct Thing; fn f() { l::inner::g() }")
        .write("low/mod.rs", "use std::{fs, io}; mod tests { use crate::stray::x; }")
        .write("low/inner.rs", "fn g() { println!(\"{}\", crate::Thing::NAME) }")
        .write("stray.rs", "");
    let modules = imports::of_crate(&project.root);
    assert_eq!(Vec::from_iter(circles(&modules)), [["low::inner", "top"]]);
    let table = "| `src/top.rs` | | |\n| `src/low` | | `std::fs` |";
    assert_eq!(
        breaches(&modules, table),
        ["low uses std::fs", "low::inner uses top", "stray is in no layer"]
    );
}
