//! Discovery on folders and on Cargo's metadata, without building anything.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::packages::{Metadata, TargetKind};
use super::scope::{Members, Scope, TargetFlag};
use super::settings::Settings;
use super::walk;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    dir
}

/// The members `app` and `core`, of which only `app` is a default one.
fn metadata() -> Metadata {
    let package = |name: &str, tests: &[&str]| {
        let target = |kind: &str, target: &str| json!({ "name": target, "kind": [kind], "crate_types": [], "src_path": "", "test": true, "doctest": name == "app" });
        let targets = Vec::from_iter(
            tests.iter().map(|test| target("test", test)).chain([target("lib", name)]),
        );
        json!({ "id": name, "name": name, "manifest_path": format!("/w/{name}/Cargo.toml"), "targets": targets, "dependencies": [] })
    };
    let packages =
        [package("app", &["cli-tests", "smoke"]), package("core", &["lex_tests", "parse_tests"])];
    let metadata = json!({ "packages": packages, "workspace_root": "/w", "target_directory": "/w/target", "workspace_default_members": ["app"] });
    serde_json::from_value(metadata).unwrap()
}

/// `expected` is the selected suites, or the error.
#[track_caller]
fn check(scope: Scope, settings: &str, expected: &str) {
    let selected = scope.select(&metadata(), &toml::from_str(settings).unwrap());
    let ids =
        selected.map(|suites| Vec::from_iter(suites.selected.iter().map(|it| &*it.id)).join(" "));
    assert_eq!(ids.unwrap_or_else(|error| error.to_string()), expected);
}

fn selecting(selector: &str) -> Scope {
    Scope { selectors: vec![selector.parse().unwrap()], ..Scope::default() }
}

#[test]
fn default_members_narrow_a_run_unless_a_flag_or_a_selector_widens_it() {
    check(Scope::default(), "", "app:cli-tests");
    check(Scope::whole_workspace(), "", "app:cli-tests core:lex_tests core:parse_tests");
    check(
        Scope { members: Members::Named(vec!["c*".into()]), ..Scope::default() },
        "",
        "core:lex_tests core:parse_tests",
    );
    check(selecting("core:par"), "", "core:parse_tests");
    check(selecting("core:print"), "", "no suite matches `core:print`");
}

#[test]
fn other_targets_are_suites_only_when_something_asks_for_them() {
    check(selecting("smoke"), "", "app:smoke");
    check(Scope::default(), "test.targets = ['*']", "app:cli-tests app:smoke");
    check(
        Scope { all_targets: true, ..Scope::default() },
        "",
        "app:@doc app:@lib app:cli-tests app:smoke",
    );
    check(
        Scope { targets: vec![TargetFlag::All(TargetKind::Lib)], ..Scope::default() },
        "",
        "app:@lib",
    );
    // As in Cargo, `--doc` overrides `doctest = false`.
    check(
        Scope { targets: vec![TargetFlag::Doc], ..Scope::whole_workspace() },
        "",
        "app:@doc core:@doc",
    );
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_line() {
    let error =
        |text| Settings::read(folder(&[("tintype.toml", text)]).path()).unwrap_err().to_string();
    assert!(error("[test]\n\ntimeuot = '1s'").starts_with("tintype.toml:3: unknown key `timeuot`"));
    assert!(
        error("[test]\ntimeout = 'soon'").starts_with("tintype.toml:2: `soon` is not a time limit")
    );
}

#[test]
fn the_walk_enters_ignored_folders_and_members_but_nothing_that_is_someone_elses() {
    let dir = folder(&[
        ("Cargo.toml", "[workspace]\nmembers = ['member']"),
        (".gitignore", "ignored"),
        ("ignored/.hidden/a.new", ""),
        ("member/Cargo.toml", "[package]\nname = 'member'"),
        ("member/tests/target/b.new", ""),
        ("member/target/no.new", ""),
        ("cache/CACHEDIR.TAG", ""),
        ("cache/no.new", ""),
        (".tintype/state/no.new", ""),
        ("nested/Cargo.toml", "[workspace]"),
        ("nested/c.new", ""),
        ("submodule/.git", ""),
        ("submodule/d.new", ""),
    ]);
    let sorted = |mut listing: walk::Listing| {
        listing.files.sort();
        (listing.files.join(" "), listing.has_skipped_repository)
    };
    let (own, is_new) =
        ("ignored/.hidden/a.new member/tests/target/b.new", |name: &str| name.ends_with(".new"));
    assert_eq!(sorted(walk::files(dir.path(), &is_new)), (own.to_owned(), true));
    assert_eq!(
        sorted(walk::files_of_anyone(dir.path(), &is_new)).0,
        format!("{own} nested/c.new submodule/d.new")
    );
}
