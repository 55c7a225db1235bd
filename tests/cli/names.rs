//! Which file each case gets.

use crate::common::{Project, Ran};

#[test]
fn every_runner_gives_every_case_the_same_file_of_its_own() {
    let project = Project::workspace(&["paths"]);
    let unit_test = r#"#[test] fn foo() { tintype::context!().assert_text("x") }"#;
    project
        .write("paths/src/lib.rs", unit_test)
        .write("paths/src/main.rs", format!("fn main() {{}}\n{unit_test}"));
    project.suite(
        "paths/tests/my-tests.rs",
        r#"fn check() { tintype::context!().assert_text("x") }
        #[test] fn foo() { check() }
        #[test] fn test_foo() { check() }
        mod inner { #[test] fn foo() { super::check() } }"#,
    );
    let expected =
        ["@bin-paths/foo", "@lib/foo", "my_tests/foo", "my_tests/inner/foo", "my_tests/test_foo"]
            .map(|case| format!(".tintype/snapshots/paths/{case}.expected.new"));
    let check = |ran: Ran| {
        assert_eq!(project.files_ending(".new"), expected, "{ran}");
        project.run("tintype snapshots reject").exits(0)
    };
    for runner in [
        "tintype test --all-targets",
        "tintype -C paths/src test --all-targets --isolate",
        "cargo test --no-fail-fast -- --test-threads 1",
        "cargo test --no-fail-fast -- --test-threads 8",
        "cargo test --no-fail-fast foo",
    ] {
        check(project.run(runner));
    }
    project.with_nextest("", check);
}

#[test]
fn the_root_is_cargos_own_and_survives_a_move() {
    let project = Project::workspace(&["moved"]);
    project.append("Cargo.toml", "exclude = [\"apart\"]\n").write("moved/Cargo.lock", "left over");
    project.member("apart", "moved_apart", &crate::common::dependency("tintype", &[]));
    for package in ["moved", "apart"] {
        project.suite(
            &format!("{package}/tests/a_tests.rs"),
            r#"#[test] fn case() { tintype::context!().assert_text("x") }"#,
        );
    }
    project.run("cargo test --manifest-path apart/Cargo.toml").exits(101);
    assert_eq!(
        project.files_ending(".new"),
        ["apart/.tintype/snapshots/moved_apart/a_tests/case.expected.new"]
    );
    project.run("tintype test --approve-all").exits(0);
    project.run("tintype -C apart snapshots approve").exits(0).says("Approved 1");

    let binary = project.binary("a_tests");
    let elsewhere = Project::bare();
    std::fs::rename(&project.root, elsewhere.path("checkout")).unwrap();
    let mut command = elsewhere.command(&binary);
    command.current_dir(elsewhere.path("checkout/moved"));
    crate::common::Ran::of(command, "").exits(0).says("1 passed");
}

#[test]
fn names_that_come_to_one_path_never_overwrite_each_other() {
    let project = Project::package("owners");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] #[allow(non_snake_case)] fn Foo() { tintype::context!().assert_text("y") }
        #[test] fn foo() { tintype::context!().assert_text("x") }
        #[test] fn twice() { let ctx = tintype::context!(); ctx.named("a[").assert_text("x"); ctx.named("a]").assert_text("x") }"#,
    );
    for (runner, exit) in
        [("tintype test", 1), ("tintype test --isolate --approve-all", 1), ("cargo test", 101)]
    {
        project.run(runner).exits(exit).says("has already asserted on");
        project.run("tintype snapshots approve foo").exits(1).says("foo.expected: conflict");
    }
    assert!(!project.has(".tintype/snapshots/owners/a_tests/foo.expected"));
}

#[test]
fn hostile_snapshot_names_stay_short_and_inside_the_store() {
    let project = Project::package("hostile_names");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn con() {
            for name in [&"n".repeat(300), "CON", "x.", "../x", "été"] { tintype::context!().named(name).assert_text(name) }
        }"#,
    );
    project.run("tintype test --approve-all").exits(0);
    let files = project.files_ending(".expected");
    assert_eq!(files.len(), 5);
    for file in files {
        let name = file.strip_prefix(".tintype/snapshots/hostile_names/a_tests/con-").unwrap();
        assert!(name.is_ascii() && name.len() < 60 && !name.contains('/'), "{file}");
    }
}

#[test]
fn moving_a_test_or_renaming_a_variable_changes_no_approved_byte() {
    let project = Project::package("refactored");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { let a = 1; tintype::context!().assert_debug(&a) }"#,
    );
    project.run("tintype test --approve-all").exits(0);
    project.suite(
        "tests/a_tests.rs",
        "\n\n#[test] fn case() {\nlet renamed = 1; tintype::context!().assert_debug(&renamed) }",
    );
    let before = project.tree();
    project.run("tintype test --approve-all").exits(0).omits("Approved");
    assert_eq!(project.tree(), before);
}
