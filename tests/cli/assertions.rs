//! What the library's assertions compare, write and say, under each runner.

use crate::common::{Project, dependency};

const ONE_VALUE: &str = "#[test] fn case() { tintype::context!().assert_text(value(\"value\")) }";

#[test]
fn a_snapshot_goes_from_missing_to_approved_to_changed() {
    let project = Project::package("life");
    let approved = ".tintype/snapshots/life/a_tests/case.expected";
    project.suite("tests/a_tests.rs", ONE_VALUE).write("value", "");
    project
        .run("tintype test")
        .exits(1)
        .says("missing approved snapshot")
        .says("The new snapshot is empty")
        .says("tests/a_tests.rs:1");
    assert_eq!(project.read(&format!("{approved}.new")), "");
    project.run("tintype test").exits(1);
    project.run("tintype snapshots approve").exits(0);
    project.run("tintype test").exits(0).says("1 passed");

    project.write("value", "changed\n");
    let failure = project
        .run_with(&[("RUST_BACKTRACE", "1")], "cargo test")
        .exits(101)
        .says("snapshot mismatch")
        .says("+changed");
    let failure = failure
        .says(&format!("approved:  {approved}\n  candidate: {approved}.new"))
        .omits("backtrace");
    assert_eq!(project.read(approved), "");
    project.run(&failure.suggestion("To approve:")).exits(0);
    assert_eq!(project.read(approved), "changed\n");
    project.run("cargo test").exits(0);
}

#[test]
fn differences_that_other_tools_forgive_fail_and_are_named() {
    let project = Project::package("exact");
    project
        .suite("tests/a_tests.rs", ONE_VALUE)
        .write(".tintype/snapshots/exact/a_tests/case.expected", "a\n\n");
    let subtle = [
        ("a", "final newline"),
        ("a \n\n", "trailing white space"),
        ("\na\n\n", "blank lines"),
        ("a\r\n\r\n", "line endings"),
        ("\u{feff}a\n\n", "byte order mark"),
    ];
    for (actual, name) in subtle {
        project.write("value", actual);
        project.run("tintype test").exits(1).says(name);
        project.run("cargo test --test a_tests").exits(101).says(name);
    }
    project.write(".tintype/snapshots/exact/a_tests/case.expected", r"a\b").write("value", "a/b");
    project.run("tintype test").exits(1);
}

#[test]
fn each_format_and_place_stores_its_documented_bytes_in_one_run() {
    let project = Project::package_with("formats", &dependency("tintype", &["json"]));
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn all() {
            let ctx = tintype::context!();
            ctx.assert_text("no newline");
            ctx.named("Debug").assert_debug(&Some(1));
            ctx.named("with").assert_with(str::to_uppercase, "loud");
            ctx.at("golden/out.json").assert_json(&std::collections::HashMap::from([("b", None), ("a", Some(f64::NAN))]));
        }"#,
    );
    project.run("tintype test").exits(1).says("4 to review");
    project.run("tintype snapshots approve").exits(0).says("Approved 4");
    let stored =
        |name| project.read(&format!(".tintype/snapshots/formats/a_tests/all{name}.expected"));
    assert_eq!(
        [stored(""), stored(".debug"), stored(".with")],
        ["no newline", "Some(\n    1,\n)\n", "LOUD"]
    );
    assert_eq!(project.read("golden/out.json"), "{\n  \"a\": NaN,\n  \"b\": null\n}\n");
    project.run("cargo test").exits(0);
}

#[test]
fn json_is_the_same_whatever_features_serde_json_has() {
    let serde_json =
        r#"serde_json = { version = "1", features = ["arbitrary_precision", "raw_value"] }"#;
    let project =
        Project::package_with("json_features", &(dependency("tintype", &["json"]) + serde_json));
    project.suite(
        "tests/a_tests.rs",
        r##"#[test] fn numbers() {
            let (ctx, text) = (tintype::context!(), r#"{"b": 1.50, "a": [18446744073709551616]}"#);
            let expected = r#"{"a": [18446744073709551616], "b": 1.50}"#;
            ctx.assert_inline_json(&serde_json::from_str::<serde_json::Value>(text).unwrap(), expected);
            ctx.assert_inline_json(&serde_json::value::RawValue::from_string(text.into()).unwrap(), expected);
        }"##,
    );
    project.run("tintype test").exits(0);
}

#[test]
fn plain_inline_values_fail_with_a_diff_and_write_nothing() {
    let project = Project::package_with("plain_inline", &dependency("tintype", &["json"]));
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn spacing() { tintype::context!().assert_inline_json(&(1, [2.0]), " [1,\n[ 2.0 ]]") }
        #[test] fn text() { tintype::context!().assert_inline_text("new", "old") }
        #[test] fn nan() { tintype::context!().assert_inline_json(&Some(f64::NAN), "null") }
        #[test] fn infinity() { tintype::context!().assert_inline_json(&Some(f64::INFINITY), "null") }
        #[test] fn syntax() { tintype::context!().assert_inline_json(&1, "{") }"#,
    );
    let ran = project
        .run("tintype test --format json")
        .exits(1)
        .says(r"-old\n")
        .says(r"+new\n")
        .says("is not JSON");
    assert_eq!(
        ran.verdicts(),
        "infinity:assertion nan:assertion spacing:passed syntax:assertion text:assertion"
    );
    assert_eq!(ran.case("text")["messages"][0]["location"], "tests/a_tests.rs:2");
    project.run("cargo test").exits(101).says("1 passed; 4 failed");
    assert_eq!(project.files_ending(".new"), [""; 0]);
}

#[test]
fn a_leaked_or_shared_context_cannot_hide_a_mismatch() {
    let project = Project::package("leaks");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn in_static() {
            static KEPT: std::sync::OnceLock<tintype::Context> = std::sync::OnceLock::new();
            KEPT.get_or_init(|| tintype::context!()).assert_text("x");
        }
        #[test] fn leaked() { Box::leak(Box::new(tintype::context!())).assert_text("x") }
        #[test] fn live_thread() {
            let (ctx, (sender, receiver)) = (tintype::context!(), std::sync::mpsc::channel::<()>());
            std::thread::spawn(move || { { let _sender = sender; ctx.assert_text("x"); } loop { std::thread::park() } });
            let _ = receiver.recv();
        }"#,
    );
    let ran = project.run("tintype test --format json").exits(1);
    assert_eq!(ran.verdicts(), "in_static:snapshot leaked:snapshot live_thread:snapshot");
    for case in ["in_static", "leaked", "live_thread"] {
        project
            .run(&format!("cargo test --test a_tests {case}"))
            .exits(101)
            .says("missing approved snapshot");
    }
    project.with_nextest("", |ran| ran.exits(100).says("3 failed"));
}

#[test]
fn should_panic_does_not_excuse_a_mismatch() {
    let project = Project::package("expects_panic");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] #[should_panic] fn case() { tintype::context!().assert_text("x"); panic!() }"#,
    );
    assert_eq!(project.run("tintype test --format json").exits(1).verdicts(), "case:snapshot");
}

#[test]
fn an_assertion_without_a_case_says_what_to_do() {
    let project = Project::workspace(&["nameless"]);
    project
        .append("nameless/Cargo.toml", &format!("[dependencies]\n{}", dependency("tintype", &[])));
    project.write(
        "nameless/src/lib.rs",
        "/// ```\n/// tintype::context!().assert_text(\"x\");\n/// ```\npub fn helper() { tintype::context!().assert_text(\"x\") }",
    );
    project.suite(
        "nameless/tests/a_tests.rs",
        r#"#[test] fn library() { nameless::helper() }
        #[test] fn thread() { let _ = std::thread::spawn(|| tintype::context!().assert_text("x")).join(); }"#,
    );
    project.run("tintype test -- thread").exits(1).says("lend it to the thread");
    project.run("cargo test --test a_tests thread").exits(101).says("lend it to the thread");
    project.run("tintype test -- library").exits(1).says("pass it to the helper");
    project
        .run("tintype test nameless:@doc")
        .exits(1)
        .says("in a doctest, use `assert_inline_text`");
    assert_eq!(project.files_ending(".new"), [""; 0]);
}

#[test]
fn a_snapshot_that_cannot_be_read_fails_with_the_cause() {
    let project = Project::package("unreadable");
    let approved = ".tintype/snapshots/unreadable/a_tests/case.expected";
    project
        .suite("tests/a_tests.rs", ONE_VALUE)
        .write("value", "x")
        .write(&format!("{approved}/file"), "");
    project.run("tintype test").exits(1).says(&format!("cannot read {approved}"));
    std::fs::remove_dir_all(project.path(approved)).unwrap();
    std::fs::File::create(project.path(approved)).unwrap().set_len(257 << 20).unwrap();
    project.run("tintype test").exits(1).says("over the limit of 256 MiB");
    assert!(!project.has(&format!("{approved}.new")));
}

#[test]
fn check_writes_nothing_but_shows_the_diff() {
    let project = Project::package("checked");
    project
        .suite("tests/a_tests.rs", ONE_VALUE)
        .write("value", "new\n")
        .write(".tintype/snapshots/checked/a_tests/case.expected", "old\n");
    let before = project.tree();
    project
        .run("tintype test --check")
        .exits(1)
        .says("-old")
        .says("+new")
        .omits("snapshots review");
    assert_eq!(project.tree(), before);
}

#[test]
fn a_nested_cargo_test_approves_nothing_and_reports_nothing_to_the_outer_run() {
    let (inner, outer) = (Project::package("nested_inner"), Project::package("nested_outer"));
    inner.suite(
        "tests/a_tests.rs",
        r#"#[test] fn inner() { tintype::context!().assert_text("inner") }"#,
    );
    let source = r#"#[test] fn outer() {
        let status = std::process::Command::new(env!("CARGO")).arg("test").current_dir(value("inner")).status().unwrap();
        assert_eq!(status.code(), Some(101));
        tintype::context!().assert_text("outer");
    }"#;
    outer.suite("tests/a_tests.rs", source).write("inner", inner.root.to_str().unwrap());
    assert_eq!(
        outer.run("tintype test --approve-all --format json").exits(0).verdicts(),
        "outer:passed"
    );
    assert_eq!(
        outer.files_ending(".expected"),
        [".tintype/snapshots/nested_outer/a_tests/outer.expected"]
    );
    assert_eq!(
        inner.files_ending(".new"),
        [".tintype/snapshots/nested_inner/a_tests/inner.expected.new"]
    );
    assert_eq!(inner.files_ending(".expected"), [""; 0]);
}
