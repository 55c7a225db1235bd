//! Candidates from other machines.

use crate::common::Project;

const SUITE: &str = r#"#[test] fn file() { tintype::context!().at("golden.txt").assert_text(value("value")) }
#[test] fn inline() { tintype::context!().assert_inline_text(value("value"), tintype::expect!("old")) }
#[test] fn first_time() { if value("value") != "old" { tintype::context!().assert_text("same everywhere") } }"#;

fn project(name: &str) -> Project {
    let project = Project::package(name);
    project.suite("tests/a_tests.rs", SUITE).write("golden.txt", "old");
    project
}

fn job(project: &Project, jobs: &Project, name: &str, value: &str, flags: &str) {
    project.write("value", value);
    project.run(&format!("tintype --pending-dir '{}' test {flags}", jobs.path(name).display()));
    project.write("value", "old");
}

#[test]
fn the_shards_of_a_run_are_imported_and_outlast_a_local_pass() {
    let (project, jobs) = (project("sharded"), Project::bare());
    job(&project, &jobs, "1", "new", "--partition 1/2");
    job(&project, &jobs, "2", "new", "--partition 2/2");
    assert_eq!(project.run("tintype snapshots list").stdout, "");
    project
        .run(&format!("tintype snapshots import '{}'", jobs.root.display()))
        .exits(0)
        .says("Imported 3 candidates");
    project.run("tintype test").exits(0);
    project.run("tintype snapshots list").omits("unverified");
    project.run("tintype snapshots approve").exits(0).says("Approved 3");
    project.write("value", "new").run("tintype test").exits(0).omits("unreferenced");
}

#[test]
fn jobs_that_disagree_are_reported_and_an_outdated_job_is_stale() {
    let (project, jobs) = (project("disagreeing"), Project::bare());
    job(&project, &jobs, "linux", "lf", "");
    job(&project, &jobs, "windows", "crlf", "");
    let import = |dir: &str| {
        project.run(&format!("tintype snapshots import '{}'", jobs.path(dir).display()))
    };
    import("")
        .exits(1)
        .says("golden.txt: the jobs")
        .says("a_tests.rs#2: the jobs")
        .says("Imported 1 candidate");
    assert!(!project.has("golden.txt.new"));
    project.write("golden.txt", "pulled");
    import("linux").exits(0);
    project.run("tintype snapshots approve golden").exits(1).says("stale");
    import("missing").exits(2).says("cannot read the folder");
}

#[test]
fn a_job_cannot_reach_outside_the_workspace() {
    let (outer, jobs) = (Project::bare(), Project::bare());
    outer.write("inner/tintype.toml", "");
    jobs.write("@up/escaped.expected.new", "x").write("fine.expected.new", "x");
    outer
        .run(&format!("tintype -C inner snapshots import '{}'", jobs.root.display()))
        .exits(1)
        .says("outside the workspace");
    assert_eq!(outer.files_ending(".new"), ["inner/fine.expected.new"]);
}
