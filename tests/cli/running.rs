//! The lock, the budget, signals, and approval straight from a run.

use crate::common::Project;
use crate::common::terminal::Terminal;

#[test]
fn a_second_run_exits_5_or_waits_and_a_killed_run_leaves_no_lock() {
    let project = Project::package("locked");
    project.suite("tests/a_tests.rs", r#"#[test] fn case() { touch("started"); wait_for("go") }"#);
    let mut first = project.spawn("tintype test");
    project.wait_for("started");
    project
        .run("tintype test")
        .exits(5)
        .says(&format!("locked by process {} (`tintype test`)", first.id()))
        .says("--wait");

    let mut queued = Terminal::open(project.command("tintype test --wait"), 120);
    queued.wait_for("Waiting");
    first.kill().and_then(|()| first.wait()).unwrap();
    project.write("go", "");
    assert_eq!(queued.exit_code(), 0);
}

#[test]
fn suites_run_side_by_side_within_the_budget() {
    let project = Project::package("budget");
    project.suite("tests/a_tests.rs", r#"#[test] fn meets() { touch("a"); wait_for("b") }"#);
    project.suite("tests/b_tests.rs", r#"#[test] fn meets() { touch("b"); wait_for("a") }"#);
    project.run("tintype test a b -j2").exits(0);

    let exclusive = r#"fn alone() { std::fs::create_dir("busy").unwrap(); pause(40); std::fs::remove_dir("busy").unwrap() }
        #[test] fn x() { alone() } #[test] fn y() { alone() }"#;
    project.suite("tests/solo1_tests.rs", exclusive).suite("tests/solo2_tests.rs", exclusive);
    project.run("tintype test solo -j1").exits(0).says("4 passed");
    project.run("tintype test solo -- --test-threads 1").exits(0);
    project.run_with(&[("RUST_TEST_THREADS", "1")], "tintype test solo").exits(0);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_stubborn_processes_and_prints_what_is_known() {
    use crate::common::{is_running, signal};
    let project = Project::package("stubborn");
    project.suite(
        "tests/a_tests.rs",
        r#"unsafe extern "C" { fn signal(number: i32, handler: usize) -> usize; }
        #[test] fn a_quick() {}
        #[test] fn b_stubborn() {
            unsafe { signal(15, 1); signal(2, 1); }
            touch("test");
            sh("echo $$ > child; while :; do sleep 1; done").status().unwrap();
        }"#,
    );
    for name in ["INT", "TERM"] {
        let run = project.spawn("tintype test -j1");
        let pids = [project.wait_for("test"), project.wait_for("child")];
        signal(name, run.id());
        crate::common::Ran::finish(run).exits(130).says("Interrupted").says("Cases:      1 passed");
        assert!(!pids.iter().any(|pid| is_running(pid)));
        ["test", "child"].iter().for_each(|file| project.remove(file));
    }

    let mut terminal = Terminal::open(project.command("tintype test -j1"), 100);
    let child = project.wait_for("child");
    terminal.wait_for("Running: 0/1 suites").send("\x03").wait_for("Interrupted");
    assert_eq!(terminal.exit_code(), 130);
    assert!(!is_running(&child) && !terminal.text().contains("Running:"), "{}", terminal.text());
}

#[test]
fn the_approve_flags_take_only_this_runs_candidates() {
    let project = Project::package("flags");
    let case =
        |name| format!("#[test] fn {name}() {{ tintype::context!().assert_text(\"new\") }}\n");
    project.suite("tests/a_tests.rs", &["fresh", "left", "right"].map(case).concat()).change(
        "unrelated",
        "old",
        "new",
    );
    for name in ["left", "right"] {
        project.write(&format!(".tintype/snapshots/flags/a_tests/{name}.expected"), "old");
    }
    let verdicts = |flags: &str, exit| {
        project.run(&format!("tintype test --format json {flags}")).exits(exit).verdicts()
    };
    assert_eq!(verdicts("--approve-new", 1), "fresh:passed left:snapshot right:snapshot");
    assert_eq!(verdicts("--approve left", 1), "fresh:passed left:passed right:snapshot");
    assert_eq!(verdicts("--approve-all", 0), "fresh:passed left:passed right:passed");
    assert_eq!(project.files_ending(".new"), ["unrelated.expected.new"]);

    project.run("tintype snapshots undo").exits(0);
    project.answer("tintype test --review", "i\n").exits(1).says("[1/1]");
    project.answer("tintype test --review", "a\n").exits(0);
    assert_eq!(project.read(".tintype/snapshots/flags/a_tests/right.expected"), "new");
}
