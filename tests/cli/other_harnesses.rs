//! Harnesses that are neither libtest nor Tintype's.

use crate::common::Project;

fn with_main(package: &str, dependencies: &str, body: &str) -> Project {
    let project = Project::package_with(package, dependencies);
    project.append("Cargo.toml", "[[test]]\nname = 'a_tests'\nharness = false\n");
    project.suite("tests/a_tests.rs", &format!("fn main() {{ {body} }}"));
    project
}

#[test]
fn a_libtest_mimic_suite_has_cases_filters_and_flags() {
    let project = with_main(
        "mimicking",
        "libtest-mimic = '0.8'",
        r#"use libtest_mimic::*;
        run(&Arguments::from_args(), vec![
            Trial::test("twin", || Ok(())).with_kind("lex"),
            Trial::test("twin", || if exists("broken") { Err("twin broke".into()) } else { Ok(()) }).with_kind("parse"),
            Trial::test("-slow one", || Err("slow broke".into())).with_ignored_flag(true),
        ]).exit()"#,
    );
    let verdicts = |flags: &str, exit| {
        project.run(&format!("tintype test --format json {flags}")).exits(exit).verdicts()
    };
    assert_eq!(verdicts("", 0), "-slow one:skipped [lex] twin:passed [parse] twin:passed");
    assert_eq!(verdicts("-- --ignored", 1), "-slow one:test");
    assert_eq!(verdicts("-- --include-ignored slow lex", 1), "-slow one:test [lex] twin:passed");
    project.write("broken", "");
    for flags in ["", "--isolate"] {
        assert_eq!(verdicts(flags, 1), "-slow one:skipped [lex] twin:passed [parse] twin:test");
        project.run(&format!("tintype test {flags}")).says("twin broke");
    }
    assert_eq!(verdicts("--failed", 1), "-slow one:skipped [parse] twin:test");
}

#[test]
fn any_other_harness_gets_the_arguments_that_cargo_would_pass() {
    let project = with_main(
        "foreign_args",
        "",
        r#"std::fs::write("args", Vec::from_iter(std::env::args().skip(1)).join(" ")).unwrap()"#,
    );
    project.run("tintype test -- --tags @slow --concurrency 3").exits(0);
    assert_eq!(project.read("args"), "--tags @slow --concurrency 3");

    project.suite("tests/b_tests.rs", "#[test] fn case() {}");
    project.run("tintype test -- --include-ignored --shuffle --seed 1 only-there").exits(0);
    assert_eq!(project.read("args"), "--include-ignored only-there");
    project.run("tintype test -- --tags @slow").exits(2).says("--tags");
}
