//! Cases that find, once they run, that they cannot.

use crate::common::Project;

const BODY: &str = r#"if !exists("database") { return ctx.skip("no database") } ctx.assert_text(value("database"));"#;

#[test]
fn a_skipped_case_has_its_reason_and_keeps_its_snapshots_under_every_runner() {
    let cases = format!(
        r#".case("plain", |ctx| {{ {BODY} }})
        .case("known bug", |ctx| {{ {BODY} assert!(false) }}).expect_failure("later")
        .cases("tests/cases", Schema::new().output("OUT", Output::Text), |case| {{
            if !exists("database") {{ return case.context().skip("no database") }}
            case.set("OUT", "x")
        }})"#
    );
    let project = Project::harness("skipping", &cases);
    let functions = format!(
        "#[test] fn unit() {{ let ctx = tintype_suite::context!(); {BODY} }}
        #[test] fn result() -> std::io::Result<()> {{ let ctx = tintype_suite::context!(); {BODY} Ok(()) }}"
    );
    project.suite("tests/b_tests.rs", &functions).write("tests/cases/a.snap", "### TITLE ###\nt\n");
    project.write("database", "rows").run("tintype test --approve-all").exits(0);
    project.write("database", "other rows").run("tintype test").exits(1);
    project.remove("database");
    let before = project.tree();

    for flags in ["", "--isolate"] {
        let line = format!("tintype test --unreferenced reject --format json {flags}");
        let ran = project.run(&line).exits(0);
        assert_eq!(
            ran.verdicts(),
            "a/t:skipped known bug:skipped plain:skipped result:skipped unit:skipped"
        );
        assert_eq!(ran.case("unit")["messages"][0]["text"], "no database");
    }
    project.run("tintype test unit").exits(0).says("SKIP skipping:b_tests unit: no database");
    project.run("tintype test --format tap").says("plain # SKIP no database");
    project
        .run("cargo test -- --nocapture")
        .exits(0)
        .says("3 skipped")
        .says("skipped: no database");
    project.with_nextest("", |ran| ran.exits(0));
    project.run("tintype snapshots prune --unused --yes").exits(0).says("Nothing to prune");
    assert_eq!(project.tree(), before, "its candidates stay too");
}

#[test]
fn the_outputs_that_a_case_set_before_it_skipped_are_compared() {
    let schema = r#"Schema::new().output("A", Output::Text).output("B", Output::Text).output("C", Output::Text)"#;
    let body = r#"|case| { case.set("B", "new"); case.context().skip::<()>("enough") }"#;
    let project =
        Project::harness("half_done", &format!(r#".cases("tests/cases", {schema}, {body})"#));
    let file = "### TITLE ###\nt\n### A ###\na\n### B ###\nold\n### C ###\nc\n";
    project
        .write("tests/cases/a.snap", file)
        .run("cargo test")
        .exits(1)
        .says("+new")
        .omits("enough");
    project.run("tintype test --approve-all").exits(0).says("1 skipped");
    assert_eq!(project.read("tests/cases/a.snap"), file.replace("old", "new"));
}

#[test]
fn skipping_hides_no_failure_and_is_not_remembered_as_a_pass() {
    let project = Project::package("no_excuse");
    let source = r#"use tintype::context;
        #[test] fn mismatch() { context!().assert_text("a"); context!().skip("late") }
        #[test] fn panics() { let () = context!().skip("early"); panic!() }
        #[test] fn retried() { if exists("tried") { return context!().skip("gone") } touch("tried"); panic!() }
        #[test] fn thread() { std::thread::spawn(|| context!().skip::<()>("who?")).join().unwrap() }"#;
    let ran = project
        .suite("tests/a_tests.rs", source)
        .run("tintype test --isolate --retries 1 --format json");
    assert_eq!(
        ran.exits(1).verdicts(),
        "mismatch:snapshot panics:test retried:test thread:assertion"
    );
    project.run("tintype test mismatch --approve-all").exits(0).says("1 skipped");

    let source = r#"#[test] fn t() { if !exists("target/up") { return tintype::context!().skip("down") } panic!() }"#;
    project.suite("tests/a_tests.rs", source).write("target/CACHEDIR.TAG", "");
    project.run("tintype test --changed").exits(0);
    project.write("target/up", "").run("tintype test --changed").exits(1);
}
