//! A candidate or a list that no longer describes the checkout is never acted on.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::common::Project;

#[test]
fn a_later_pass_ends_a_candidate_of_any_kind_wherever_that_run_writes() {
    let project = Project::harness(
        "fixed_since",
        r#".case("file", |ctx| ctx.assert_text(value("value")))
        .case("literal", |ctx| ctx.assert_inline_text(value("value"), expect!("good")))
        .cases("in", Schema::new().output("OUT", Output::Text), |case| case.set("OUT", value("value")))"#,
    );
    project
        .write("in/a.snap", "### TITLE ###\na\n")
        .write("value", "good")
        .run("tintype test --approve-all")
        .exits(0);
    let elsewhere = Project::bare();
    for pass in [
        "tintype test --check".to_owned(),
        format!("tintype --pending-dir '{}' test", elsewhere.root.display()),
    ] {
        project.write("value", "bug").run("tintype test").exits(1).says("3 to review");
        project.run("tintype test --check").exits(1);
        assert_eq!(project.run("tintype snapshots list").stdout.lines().count(), 3);
        project.write("value", "good").run(&pass).exits(0);
        project.run("tintype snapshots approve").exits(0).says("Nothing to approve");
        assert_eq!(project.files_ending(".new"), [""; 0]);
    }
}

#[test]
fn a_candidate_without_a_record_that_is_older_than_its_file_needs_a_look_or_its_id() {
    let project = Project::bare();
    for name in ["a", "b"] {
        project.change(name, "pulled", "work in progress");
        let candidate = File::options()
            .write(true)
            .open(project.path(&format!("{name}.expected.new")))
            .unwrap();
        candidate.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    }
    for line in ["tintype snapshots approve", "tintype snapshots approve expected"] {
        project.run(line).exits(1).says("older than the approved file");
    }
    assert_eq!(project.read("a.expected"), "pulled");
    project.run("tintype snapshots approve a.expected").exits(0);
    project.answer("tintype snapshots review", "a\n").exits(0).says("the approved file is newer");
    assert_eq!(project.files_ending(".new"), [""; 0]);
}

#[test]
fn an_orphan_of_another_checkout_is_not_moved() {
    let project = Project::package("switched");
    let case = |name: &str| {
        format!(r#"#[test] fn {name}() {{ tintype::context!().assert_text("same") }}"#)
    };
    project.suite("tests/a_tests.rs", &case("login")).run("tintype test --approve-all").exits(0);
    project
        .suite("tests/a_tests.rs", &case("signup"))
        .run("tintype test")
        .exits(1)
        .says("1 orphaned");
    project.suite("tests/a_tests.rs", &(case("login") + &case("signup")));
    project.answer("tintype snapshots review", "a\n").exits(0).omits("moved");
    assert_eq!(project.files_ending(".expected").len(), 2);
}

#[test]
fn workspaces_that_share_a_root_do_not_prune_each_other() {
    let root = Project::bare();
    let variables = [("TINTYPE_WORKSPACE_ROOT", root.root.to_str().unwrap())];
    let projects = ["sharer_one", "sharer_two"].map(Project::package);
    for project in &projects {
        project.suite(
            "tests/a_tests.rs",
            r#"#[test] fn case() { tintype::context!().assert_text("x") }"#,
        );
        project.run_with(&variables, "tintype test --approve-all").exits(0);
    }
    projects[0]
        .run_with(&variables, "tintype snapshots prune --unused --yes")
        .exits(0)
        .says("Nothing to prune");
}

#[test]
fn after_init_git_stages_no_candidate_and_all_of_the_projects_own_files() {
    let project = Project::package("staged");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { tintype::context!().at("out.txt").assert_text("x") }"#,
    );
    project.write("tests/input[1].new", "").git("init");
    project.run("tintype init").exits(0);
    project.run("tintype test").exits(1);
    project.git("add -A");
    project.git("ls-files").says("input[1].new").omits("out.txt").omits(".tintype");
}

#[test]
fn failed_is_never_green_while_a_failure_stands() {
    let project = Project::package("still_failing");
    let fails_again = |exit| project.run("tintype test --failed").exits(exit);
    project.suite("tests/a_tests.rs", "#[test] fn old() { panic!() }").run("tintype test").exits(1);
    project.suite("tests/a_tests.rs", "#[test] fn new() { panic!() }");
    fails_again(1);
    std::fs::rename(project.path("tests/a_tests.rs"), project.path("tests/b_tests.rs")).unwrap();
    fails_again(1);
    project.write(".tintype/state/history-v1.json", "{");
    fails_again(1);

    project
        .suite("tests/b_tests.rs", "#[test] #[ignore] fn new() { panic!() } #[test] fn other() {}");
    fails_again(4).says("did not run again");
    project.suite("tests/b_tests.rs", "#[test] fn new() {}");
    fails_again(0).says("1 passed");
    fails_again(0).says("0 passed");
}

#[test]
fn expect_under_another_name_is_rewritten_but_not_from_inside_a_macro() {
    let project = Project::package("aliased");
    let source = |[one, two]: [&str; 2]| {
        format!(
            "use tintype::expect as want;\nmacro_rules! hidden {{ () => {{ tintype::expect!() }} }}\n\
             #[test] fn aliased() {{ let ctx = tintype::context!(); ctx.assert_inline_text(\"1\", want!({one})); ctx.assert_inline_text(\"2\", want!({two})) }}\n\
             #[test] fn inside() {{ tintype::context!().assert_inline_text(\"3\", hidden!()) }}"
        )
    };
    project.write("tests/a_tests.rs", source(["", ""])).run("tintype test").exits(1);
    project
        .answer("tintype snapshots review", "a\na\n")
        .exits(1)
        .says("2 snapshots approved")
        .says("#4: stale");
    assert_eq!(project.read("tests/a_tests.rs"), source(["\"1\"", "\"2\""]));
}
