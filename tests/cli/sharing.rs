//! Several tests, threads or runs that meet at one snapshot.

use crate::common::Project;

#[test]
fn tests_may_share_a_file_and_conflict_only_when_they_differ() {
    let project = Project::package("shared_file");
    let case = |name: &str| {
        format!(
            r#"#[test] fn {name}() {{ tintype::context!().at("golden").assert_text(value({name:?})) }}"#
        )
    };
    project
        .suite("tests/a_tests.rs", &(case("a") + &case("b")))
        .suite("tests/c_tests.rs", &case("c"));
    let values = |values: [&str; 3]| {
        ["a", "b", "c"].into_iter().zip(values).for_each(|(name, it)| _ = project.write(name, it))
    };
    values(["same"; 3]);
    project.run("tintype test --approve-all").exits(0).says("1 snapshot");
    project.run("cargo test").exits(0);
    project.with_nextest("", |ran| ran.exits(0));

    for differing in [["other", "same", "same"], ["same", "same", "other"], ["one", "two", "two"]] {
        values(differing);
        for runner in ["tintype test", "cargo test --no-fail-fast"] {
            assert_ne!(project.run(runner).code, Some(0));
            project.run("tintype snapshots approve").exits(1).says("golden: conflict");
        }
    }
    values(["next"; 3]);
    project.run("tintype test").exits(1).says("1 to review");
    project.run("tintype snapshots approve").exits(0);
}

#[test]
fn a_literal_that_another_process_matched_is_not_rewritten() {
    let project = Project::package("shared_literal");
    let helper = r#"pub fn check(value: &str) { tintype::context!().assert_inline_text(value, tintype::expect!("good")) }"#;
    project.write("tests/common/mod.rs", helper);
    project.suite("tests/a_tests.rs", r#"mod common; #[test] fn a() { common::check("good") }"#);
    project.suite("tests/b_tests.rs", r#"mod common; #[test] fn b() { common::check("bad") }"#);
    let is_refused = || {
        project.run("tintype snapshots approve").exits(1).says("conflict");
        project.run("tintype snapshots reject").exits(0);
    };
    project.run("tintype test").exits(1);
    is_refused();
    project.with_nextest("", |ran| (is_refused(), ran).1);
    if cfg!(unix) {
        project.run("cargo test").exits(101);
        is_refused();
    }
    assert_eq!(project.read("tests/common/mod.rs"), helper);
}

#[test]
fn an_approval_is_green_only_if_the_test_then_passes() {
    let project = Project::package("unsteady");
    project.suite(
        "tests/a_tests.rs",
        "#[test] fn case() { tintype::context!().assert_text(std::process::id().to_string()) }",
    );
    project.run("tintype test --approve-all").exits(1).says("it fails after the approval");
    project.answer("tintype test --review", "a\n").exits(1).says("it fails after the approval");
}

#[test]
fn a_mismatch_whose_panic_is_caught_fails_under_every_runner() {
    let project = Project::package("swallowed");
    project.suite(
        "tests/a_tests.rs",
        r#"use tintype::context;
        #[test] #[should_panic] fn expected() { context!().assert_text("x"); panic!() }
        #[test] fn caught() { let _ = std::panic::catch_unwind(|| context!().assert_inline_text("x", "y")); }
        #[test] fn named() { let _ = std::thread::Builder::new().name("server".into()).spawn(|| context!().assert_inline_text("x", "y")).unwrap().join(); }"#,
    );
    for case in ["expected", "caught", "named"] {
        project
            .run(&format!("cargo test --test a_tests {case}"))
            .exits(101)
            .says("a snapshot assertion failed");
        project.run(&format!("tintype test -- {case}")).exits(1);
    }
    project.with_nextest("", |ran| ran.says("3 failed"));
}

#[test]
fn only_a_real_case_gets_a_snapshot_whatever_it_is_called() {
    let project = Project::package("threads_named");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn main() { tintype::context!().assert_text("x") }
        #[test] fn real() { std::thread::Builder::new().name("worker".into()).spawn(|| tintype::context!().assert_text("x")).unwrap().join().unwrap() }"#,
    );
    let folder = ".tintype/snapshots/threads_named/a_tests";
    project.run("cargo test").exits(101).says("lend it to the thread");
    assert_eq!(project.files_ending(".new"), [format!("{folder}/main.expected.new")]);
    for flags in ["", "--isolate"] {
        let ran = project
            .run(&format!("tintype test --approve-all --format json {flags}"))
            .exits(1)
            .says("lend it to the thread");
        assert!(!ran.verdicts().contains("worker"), "{ran}");
        assert_eq!(
            Vec::from_iter(project.tree().into_keys().filter(|it| it.starts_with(folder))),
            [format!("{folder}/main.expected")]
        );
    }
    project.run("tintype test --failed").exits(1);
}

#[test]
fn rerunning_only_the_failures_does_not_hide_a_conflict() {
    let project = Project::package("rerun_conflict");
    project.write("tests/common/mod.rs", r#"pub fn check(value: &str) { tintype::context!().assert_inline_text(value, tintype::expect!("1")) }"#);
    project.suite("tests/a_tests.rs", r#"mod common; #[test] fn a() { common::check("1") }"#);
    project.suite("tests/b_tests.rs", r#"mod common; #[test] fn b() { common::check("2") }"#);
    project.run("tintype test").exits(1);
    project.run("tintype test --failed --accept").exits(1).says("conflict");
    assert!(project.read("tests/common/mod.rs").contains("expect!(\"1\")"));
}

#[test]
fn an_expect_without_a_literal_never_passes_so_a_later_value_is_not_new() {
    let project = Project::package("bare_expect");
    project.suite("tests/a_tests.rs", r#"#[test] fn a() { tintype::context!().assert_inline_text(value("value"), tintype::expect!()) }"#);
    project.write("value", "").run("tintype test --check").exits(1);
    project.run("tintype test --approve-new").exits(0);
    project.write("value", "regression").run("tintype test --approve-new").exits(1);
    assert!(project.read("tests/a_tests.rs").contains("expect!(\"\")"));
}
