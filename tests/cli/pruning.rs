//! Snapshots that no case owns: reported, moved and pruned, and only on evidence.

use crate::common::Project;

fn unreferenced(project: &Project, flags: &str) -> Vec<String> {
    let summary = project.run(&format!("tintype test --format json {flags}")).json().pop().unwrap();
    let ids = summary["unreferenced"].as_array().unwrap().iter();
    ids.map(|id| id.as_str().unwrap().rsplit("_tests/").next().unwrap().to_owned()).collect()
}

#[test]
fn only_snapshots_that_are_certainly_dead_are_pruned() {
    let project = Project::package("pruned");
    project.suite(
        "tests/a_tests.rs",
        r#"fn check() { tintype::context!().assert_text("x") }
        #[test] fn live() { check() }
        #[test] fn no_longer_asserts() { /* A comment does not keep the snapshot of `deleted`. */ }
        #[test] fn partly() { #[cfg(any())] check(); }
        #[test] #[ignore] fn ignored() { check() }
        #[test] fn panics() { assert!(!exists("Cargo.toml")); check() }
        #[cfg(any())] #[test] fn elsewhere() { check() }
        #[cfg(any())] mod platform { include!("generated.rs"); }"#,
    );
    project.suite("tests/crash_tests.rs", "#[test] fn crashes() { std::process::abort() }");
    project.write("tintype.toml", "[test]\nkeep = ['**/by_hand/**']\n");
    let kept =
        ["live", "ignored", "panics", "panics.named", "elsewhere", "platform/any", "by_hand/x"];
    let (orphaned, unused) =
        (["deleted", "gone/deep"], ["live.unused", "no_longer_asserts", "partly"]);
    for name in kept.iter().chain(&orphaned).chain(&unused) {
        project.write(&format!(".tintype/snapshots/pruned/a_tests/{name}.expected"), "x");
    }
    project.write(".tintype/snapshots/pruned/crash_tests/deleted.expected", "x");
    project.write(".tintype/snapshots/pruned/removed_tests/x.expected", "x");
    project
        .write("foo.expected", "x")
        .write("tests/foo.snap", "x")
        .write(".tintype/snapshots/pruned/a_tests/notes.md", "x");

    for flags in [
        "-- live",
        "--pattern live",
        "-- --skip panics",
        "--partition 1/2",
        "--partition 2/2",
        "--failed",
        "--unreferenced ignore",
    ] {
        assert_eq!(unreferenced(&project, flags), [""; 0], "{flags}");
    }
    let summary = project.run("tintype test a_tests --format json").json().pop().unwrap();
    let ids = |names: &[&str]| {
        serde_json::Value::from_iter(
            names.iter().map(|it| format!(".tintype/snapshots/pruned/a_tests/{it}.expected")),
        )
    };
    assert_eq!((&summary["orphaned"], &summary["unused"]), (&ids(&orphaned), &ids(&unused)));

    let before = project.tree();
    project
        .answer("tintype snapshots prune", "n\n")
        .exits(1)
        .says("No case owns 3 snapshots")
        .says("Nothing was deleted");
    assert_eq!(project.tree(), before);
    project
        .answer("tintype snapshots prune", "y\n")
        .exits(1)
        .says("Deleted 3 snapshots")
        .says("Keeping 3 unused");
    assert_eq!(project.tree().len(), before.len() - 3);
    project.run("tintype snapshots undo").exits(0);
    project.run("tintype snapshots prune --unused --yes").exits(1).says("Deleted 6 snapshots");
    assert!(
        kept.iter()
            .all(|name| project.has(&format!(".tintype/snapshots/pruned/a_tests/{name}.expected")))
    );
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), before);
}

#[test]
fn a_fixtures_snapshot_is_unreferenced_once_the_fixture_is_gone() {
    let project = Project::harness(
        "orphaned",
        r#".fixtures(Fixtures::new("in").glob("*.js"), |ctx, fixture| ctx.assert_text(fixture.text()))"#,
    );
    project
        .write("in/a.js", "a")
        .write("in/b.js", "b")
        .write("in/other.ts", "")
        .write("in/other.expected", "");
    project.run("tintype test --approve-all --unreferenced reject").exits(0);
    project.remove("in/b.js");
    project.run("tintype test").exits(0).says("1 orphaned snapshot").says("in/b.expected");
    project.run("tintype test --unreferenced reject").exits(1).says("tintype snapshots prune");
    project.run("tintype snapshots prune --yes").exits(0);
    assert_eq!(project.files_ending(".expected"), ["in/a.expected", "in/other.expected"]);
}

#[test]
fn a_renamed_tests_snapshot_is_offered_as_a_move() {
    let project = Project::package("renamed");
    let suite = |name: &str| {
        format!(r#"#[test] fn {name}() {{ tintype::context!().assert_text("same") }}"#)
    };
    project.suite("tests/a_tests.rs", &suite("before")).run("tintype test --approve-all").exits(0);
    project.suite("tests/a_tests.rs", &suite("after")).run("tintype test").exits(1);
    let before = project.tree();
    project
        .answer("tintype snapshots review", "a\n")
        .exits(0)
        .says("moved snapshot")
        .says("before.expected, which is equal");
    assert_eq!(
        project.files_ending(".expected"),
        [".tintype/snapshots/renamed/a_tests/after.expected"]
    );
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), before);
}

#[test]
fn a_snapshot_away_from_its_case_is_kept_when_that_case_did_not_pass() {
    let project = Project::harness(
        "kept_afar",
        r#".fixtures(Fixtures::new("in").snapshot_path(|path| path.with_file_name("out/a.expected")), |ctx, _| { assert!(!exists("broken")); ctx.assert_text("x") })
        .fixtures(Fixtures::new("more"), |ctx, _| ctx.assert_text("x"))
        .case("all", |ctx| ctx.at("more/all.expected").assert_text("x")).skip("slow")
        .cases("cases", Schema::new().output("OUT", Output::Text), |case| { case.set("OUT", ""); case.context().assert_text("x") })"#,
    );
    project
        .write("in/a.js", "")
        .write("more/b.js", "")
        .write("cases/z.snap", "### TITLE ###\nhello there\n");
    project.run("tintype test --approve-all -- --include-ignored").exits(0).says("4 snapshots");
    project.write("broken", "").append("cases/z.snap", "### TYPO ###\n");
    project.run("tintype snapshots prune --yes").exits(1).says("Nothing to prune");
}

#[test]
fn a_snapshot_that_its_case_may_use_on_another_system_is_neither_moved_nor_pruned() {
    let project = Project::package("renamed_within");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { tintype::context!().named(value("name")).assert_text("same") }"#,
    );
    project.write("name", "before").run("tintype test --approve-all").exits(0);
    project.write("name", "after").run("tintype test").exits(1).omits("unreferenced");
    project.answer("tintype snapshots review", "a\n").exits(0).says("new snapshot");
    project.run("tintype snapshots prune --yes").exits(0).says("Nothing to prune");
    assert_eq!(project.files_ending(".expected").len(), 2);
}

#[test]
fn a_case_that_an_included_file_may_bring_back_is_not_orphaned() {
    let project = Project::package("included_cases");
    project.append("Cargo.toml", "\n[features]\nextra = []\n");
    project.write(
        "tests/cases.in",
        "#[test] fn included() { tintype::context!().assert_text(\"x\") }",
    );
    project.suite(
        "tests/a_tests.rs",
        "#[cfg(feature = \"extra\")] include!(\"cases.in\");\n#[test] fn plain() {}",
    );
    project.run("tintype test -F extra --approve-all").exits(0);
    project.run("tintype snapshots prune --yes").exits(0).says("Nothing to prune").omits("Keeping");

    // The name is now nowhere in the source, but a build script could still write it.
    project.suite(
        "tests/a_tests.rs",
        "#[cfg(feature = \"extra\")] include!(env!(\"MADE\"));\n#[test] fn plain() {}",
    );
    project.run("tintype snapshots prune --yes").exits(0).says("Keeping 1 unused snapshot");
    assert_eq!(project.files_ending("included.expected").len(), 1);
}
