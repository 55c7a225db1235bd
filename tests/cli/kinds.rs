//! Suites without cases, and the settings that shape a run.

#![cfg(unix)]

use crate::common::Project;

#[test]
fn foreign_targets_and_commands_are_judged_by_their_exit_status() {
    let project = Project::package("opaque");
    project.append("Cargo.toml", "[[test]]\nname = \"foreign_tests\"\nharness = false\n");
    project.suite("tests/foreign_tests.rs", r#"fn main() { touch("ran"); println!("from main"); std::process::exit(value("code").parse().unwrap()) }"#);
    project
        .suite("tests/plain_tests.rs", "#[test] fn case() {}")
        .write("code", "0")
        .write("web/marker", "");
    let command = "[[test.command]]\nsuite = \"web:ui_tests\"\nrun = [\"sh\", \"-c\", \"test -f marker && printf new > page.expected.new; exit $(cat ../code)\"]\ndir = \"web\"\n";
    project.write("tintype.toml", command);

    let skipped = project.run("tintype test --pattern case --format json").exits(0);
    assert_eq!(
        skipped.suites(),
        "opaque:foreign_tests:skipped opaque:plain_tests:passed web:ui_tests:skipped"
    );
    assert_eq!(
        project.run("tintype list --cases").stdout,
        "opaque:foreign_tests (no cases)\nopaque:plain_tests case\nweb:ui_tests (no cases)\n"
    );
    assert!(!project.has("ran"));

    project.run("tintype test foreign").exits(0);
    project
        .write("code", "3")
        .run("tintype test")
        .exits(1)
        .says("exited with code 3")
        .says("| from main")
        .says("1 passed, 2 failed");
    project.run("tintype snapshots list").says("web/page.expected (unverified)");
    project
        .write("tintype.toml", command.replace("\"sh\"", "\"no-such-program\""))
        .run("tintype test web:...")
        .exits(1)
        .says("cannot start no-such-program");
}

#[test]
fn overrides_set_time_limits_retries_and_serial_cases() {
    let body = |name: &str| match name {
        "slow" => "pause(60_000)",
        "flaky" => r#"if !exists("tried") { touch("tried"); panic!() }"#,
        _ => {
            r#"std::fs::create_dir("busy").unwrap(); pause(100); std::fs::remove_dir("busy").unwrap()"#
        }
    };
    let names = ["slow", "flaky", "migrate_a", "migrate_b"];
    let project = Project::harness(
        "overridden",
        &names.map(|name| format!(".case({name:?}, |_| {{ {} }})", body(name))).concat(),
    );
    project.suite(
        "tests/b_tests.rs",
        &names.map(|name| format!("#[test] fn {name}() {{ {} }}", body(name))).concat(),
    );
    let overrides =
        [("slow", "timeout = \"300ms\""), ("flaky", "retries = 1"), ("migrate", "serial = true")];
    project.write("tintype.toml", overrides.map(|(pattern, policy)| format!("[[test.override]]\nsuite = \"overridden:...\"\npattern = \"{pattern}\"\n{policy}\n")).concat());
    for suite in ["a_", "b_"] {
        let ran = project.run(&format!("tintype test {suite} -j4 --format json")).exits(1);
        assert_eq!(ran.verdicts(), "flaky:flaky migrate_a:passed migrate_b:passed slow:timeout");
        project.remove("tried");
    }
    project.run("tintype test -j4 --pattern migrate").exits(0).says("4 passed");
    assert_eq!(
        project
            .run("tintype test a_ --pattern flaky --retries 0 --format json")
            .exits(1)
            .verdicts(),
        "flaky:test"
    );
}
