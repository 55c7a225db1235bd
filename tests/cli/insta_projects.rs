//! Projects that use insta, unchanged.

use crate::common::Project;

const SUITE: &str = r##"#[test]
fn files() {
    insta::assert_snapshot!(value("value"));
    insta::assert_debug_snapshot!("named", value("value").lines().collect::<Vec<_>>());
    insta::with_settings!({ description => "About \"it\"" }, { insta::assert_snapshot!("described", value("value")) });
    insta::assert_binary_snapshot!(".bin", [value("value").as_bytes(), b"\0\xff"].concat());
}

mod inner {
    use super::*;

    #[test]
    fn test_inline() {
        insta::assert_snapshot!(value("value"), @"");
        insta::assert_snapshot!(value("value").len(), @"");
        insta::assert_debug_snapshot!(
            value("value").lines().collect::<Vec<_>>(),
            @r#""#
        );
    }
}
"##;

const VALUES: [&str; 6] = [
    "one line",
    "two\nlines\n",
    "\"quoted\" \\ #\"#\n\n  indented\n\tx",
    "  all\n  indented",
    "\nleading and trailing \n\n",
    "é\x1b[0m",
];

fn project(name: &str) -> Project {
    let project = Project::package_with(name, "insta = \"1\"");
    project.suite("tests/a_tests.rs", SUITE).write("value", VALUES[0]);
    project
}

#[test]
fn one_run_collects_every_mismatch_and_fails_whatever_the_environment_says() {
    let project = project("insta_fails");
    let before = project.tree();
    for variables in [
        ("CI", "true"),
        ("INSTA_UPDATE", "always"),
        ("INSTA_UPDATE", "force"),
        ("INSTA_FORCE_PASS", "1"),
        ("INSTA_OUTPUT", "none"),
    ] {
        project.run_with(&[variables], "tintype test --check").exits(1);
        assert_eq!(project.tree(), before);
        let ran = project.run_with(&[variables], "tintype test --format json").exits(1);
        assert_eq!(ran.verdicts(), "files:snapshot inner::test_inline:snapshot");
        assert_eq!(project.files_ending(".snap"), [""; 0]);
        project.run("tintype snapshots reject").exits(0).says("Rejected 7");
        assert_eq!(project.tree(), before);
    }
    project.run("tintype test -- --nocapture").exits(1).says("2 failed").omits("2 passed");
    project.run("tintype test").exits(1).says("7 to review");
    let pending = project.tree();
    project
        .answer("tintype snapshots review", &"a\n".repeat(7))
        .exits(0)
        .says("7 snapshots approved");
    project.run("tintype test").exits(0);
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), pending);
}

#[test]
fn another_tools_snap_files_are_left_alone() {
    let project = Project::bare();
    project
        .write("ui.snap", "// Jest Snapshot v1\n")
        .write("ui.snap.new", "// Jest Snapshot v1\nnew\n");
    let before = project.tree();
    project.run("tintype snapshots approve").exits(0).says("Nothing to approve");
    project.run("tintype snapshots reject").exits(0).says("Nothing to reject");
    assert_eq!(project.tree(), before);
}

#[test]
#[ignore = "needs cargo-insta; .ci/run installs it"]
fn approval_writes_what_cargo_insta_accept_writes() {
    let project = project("insta_agrees");
    let text = |project: &Project| -> Vec<_> {
        project
            .tree()
            .into_iter()
            .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
            .collect()
    };
    for value in VALUES {
        project.write("value", value).run("tintype test").exits(1);
        project.run("tintype snapshots approve").exits(0);
        let ours = text(&project);
        project.run("tintype snapshots undo").exits(0);
        project.run("cargo insta accept").exits(0);
        assert_eq!(ours, text(&project), "{value:?}");
        project.run("tintype test").exits(0);
    }
}

#[test]
fn a_nested_run_fails_by_itself_and_adds_nothing_to_the_outer_one() {
    let (outer, inner) = (
        Project::package_with("insta_outer", "insta = \"1\""),
        Project::package_with("insta_inner", "insta = \"1\""),
    );
    inner.suite("tests/a_tests.rs", r#"#[test] fn case() { insta::assert_snapshot!("wrong") }"#);
    let run = format!(
        r#"std::process::Command::new("cargo").arg("test").current_dir({:?}).output().unwrap()"#,
        inner.root
    );
    outer.suite(
        "tests/a_tests.rs",
        &format!("#[test] fn case() {{ assert_eq!({run}.status.code(), Some(101)) }}"),
    );
    let before = outer.tree();
    outer.run("tintype test --approve-all").exits(0).omits("Approved");
    assert_eq!((outer.tree(), inner.files_ending(".snap").len()), (before, 0));
}

#[test]
fn snapshots_in_a_nested_repository_are_found_through_the_run() {
    let project = Project::package_with("insta_submodule", "insta = \"1\"");
    project
        .suite("tests/a_tests.rs", r#"#[test] fn case() { insta::assert_snapshot!("x") }"#)
        .write("tests/snapshots/.git", "");
    project.run_with(&[("RUST_TEST_NOCAPTURE", "1")], "tintype test").exits(1);
    project.run("tintype test").exits(1);
    project.run("tintype snapshots approve").exits(0).says("Approved 1");
}
