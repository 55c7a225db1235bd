//! Retries, stopping early, partitions, `--failed` and `--watch`.

use crate::common::terminal::Terminal;
use crate::common::{Project, eventually};

/// The same cases as a harness suite, `a_tests`, and as `#[test]` functions, `b_tests`.
fn both_kinds(package: &str, cases: &[(&str, &str)]) -> Project {
    let project = Project::harness(
        package,
        &cases
            .iter()
            .map(|(name, body)| format!(".case({name:?}, |_| {{ {body} }})"))
            .collect::<String>(),
    );
    let functions: String =
        cases.iter().map(|(name, body)| format!("#[test] fn {name}() {{ {body} }}")).collect();
    project.suite("tests/b_tests.rs", &format!("use tintype_suite::context; {functions}"));
    project
}

#[test]
fn a_retry_makes_a_case_flaky_but_never_excuses_a_mismatch() {
    let flaky = r#"if !exists("flaked") { touch("flaked"); panic!("first try") }"#;
    let changed = r#"let is_first = !exists("changed"); touch("changed");
        context!().at("golden").assert_text(if is_first { "new" } else { "old" }); assert!(!is_first)"#;
    let project =
        both_kinds("retried", &[("flaky", flaky), ("changed", changed), ("broken", "panic!()")]);
    for suite in ["a_", "b_"] {
        let ran = project
            .write("golden", "old")
            .run(&format!("tintype test {suite} --retries 2 --format json"))
            .exits(1)
            .says("first try");
        assert_eq!(ran.verdicts(), "broken:test changed:test flaky:flaky");
        assert_eq!(
            ["broken", "changed", "flaky"].map(|name| ran.case(name)["attempts"].clone()),
            [3, 1, 2]
        );
        assert_eq!(project.read("golden.new"), "new");
        ["flaked", "changed", "golden.new"].iter().for_each(|file| project.remove(file));
    }
    project.run("tintype test a_ --pattern flaky --retries 1").exits(0).says("1 flaky");
}

#[test]
fn fail_fast_starts_nothing_after_a_failure() {
    let project = both_kinds("fast", &[("a", ""), ("b", "panic!()"), ("c", r#"touch("late")"#)]);
    for suites in ["a_", "b_", ""] {
        let ran = project
            .run(&format!("tintype test {suites} --fail-fast -j1 --format json"))
            .exits(1)
            .says(r#""complete":false"#);
        assert_eq!(ran.verdicts(), "a:passed b:test");
    }
    assert!(!project.has("late"));
}

#[test]
fn failed_runs_only_what_has_not_passed_since() {
    let project = both_kinds(
        "again",
        &[("fine", ""), ("x", r#"assert!(exists("x"))"#), ("y", r#"assert!(exists("y"))"#)],
    );
    let failed = |exit| project.run("tintype test --failed --format json").exits(exit).verdicts();
    // With no history to go by, everything runs.
    assert_eq!(failed(1), "fine:passed fine:passed x:test x:test y:test y:test");
    assert_eq!(project.run("tintype test").exits(1).suggestion("Rerun:"), "tintype test --failed");
    project.run("tintype test --pattern fine").exits(0);
    project.write("x", "");
    assert_eq!(failed(1), "x:passed x:passed y:test y:test");
    project.write("y", "");
    assert_eq!(failed(0), "y:passed y:passed");
    assert_eq!(failed(0), "");
}

#[test]
fn partitions_cover_every_case_exactly_once() {
    let names: Vec<String> = (0..20).map(|index| format!("case_{index}")).collect();
    let project =
        both_kinds("shards", &names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    project.write("src/lib.rs", "/// ```\n/// ```\n///\n/// ```\n/// ```\npub fn f() {}");
    project
        .append("Cargo.toml", "[[test]]\nname = \"c_tests\"\nharness = false\n")
        .suite("tests/c_tests.rs", "fn main() {}");
    let ran = |flags: &str| {
        let lines = project
            .run(&format!("tintype test --all-targets --format json {flags}"))
            .exits(0)
            .json()
            .into_iter();
        lines
            .filter(|line| line["event"] == "case" || line["suite"] == "shards:c_tests")
            .map(|line| format!("{} {}", line["suite"], line["name"]))
            .collect::<Vec<_>>()
    };
    let (mut whole, shares) =
        (ran(""), [1, 2, 3].map(|index| ran(&format!("--partition {index}/3"))));
    assert!(whole.len() == 43 && shares.iter().all(|share| share.len() > 5), "{shares:?}");
    let mut joined = shares.concat();
    [&mut whole, &mut joined].into_iter().for_each(|names| names.sort());
    assert_eq!(joined, whole);
    project.run("tintype test --partition 1/100000").exits(0).says("0 passed");
    project.run("tintype test --partition 0/3").exits(2);
}

#[test]
fn watch_runs_on_edits_but_not_on_its_own_writes() {
    let project = Project::package("watched");
    let source = r#"#[test] fn case() { std::fs::write("ignored/runs", value("ignored/runs") + "x").unwrap(); tintype::context!().assert_text(value("value")) }"#;
    project
        .suite("tests/a_tests.rs", source)
        .write("ignored/runs", "")
        .write("value", "one")
        .write(".gitignore", "ignored\n")
        .write("ignored/file", "");
    let mut terminal = Terminal::open(
        project.command("tintype test --watch --approve-new --junit out/junit.xml"),
        120,
    );
    let expect_runs = |terminal: &Terminal, runs: usize| {
        eventually("the run to end", || {
            (terminal.text().matches("Watching").count() >= runs).then_some(())
        });
        std::thread::sleep(std::time::Duration::from_millis(700));
        assert_eq!(terminal.text().matches("Watching").count(), runs, "{}", terminal.text());
    };
    expect_runs(&terminal, 1);
    project.write("ignored/file", "changed").write("value", "two");
    expect_runs(&terminal, 2);
    project.write("ignored/file", "again");
    project.run("tintype snapshots approve").exits(0);
    expect_runs(&terminal, 3);
    project.suite("tests/a_tests.rs", "nonsense");
    expect_runs(&terminal, 4);
    // The first run ran the case again after approving its snapshot.
    assert_eq!(project.read("ignored/runs"), "xxxx");
    assert_eq!(terminal.wait_for("the build failed").send("\x03").exit_code(), 130);
}
