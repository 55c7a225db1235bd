//! The five formats, with names and output that try to break them.

use serde_json::Value;

use crate::common::Project;

const HOSTILE: &str =
    "\x1b]0;x\x07\0 ]]> <script>&\"' # SKIP \\# \u{9b}\u{fffe}\nnot ok 9\n  ...\n1..1 {";

fn hostile_suite(package: &str) -> Project {
    let project = Project::harness(
        package,
        r#".case(format!("fails {}", value("text")), |_| { print!("{}", value("text")); panic!("{}", value("text")) })
        .case(format!("passes {}", value("text")), |_| print!("{}", value("text")))
        .case("skipped", |_| ()).skip(value("text"))
        .case("changed", |ctx| ctx.assert_text(value("text")))"#,
    );
    project.write("text", HOSTILE);
    project
}

#[test]
fn no_format_lets_control_codes_through_and_each_names_the_candidate() {
    let project = hostile_suite("hostile_text");
    for runner in ["tintype test --", &project.binary("a_tests")] {
        for format in ["pretty", "minimal", "tap", "json", "junit"] {
            let ran = project.run(&format!("{runner} --format {format}")).exits(1);
            assert!(!ran.stdout.contains(['\x1b', '\x07', '\0', '\u{9b}']), "{ran}");
            ran.says(".tintype/snapshots/hostile_text/a_tests/changed.expected.new");
        }
    }
    let ran = project.run("tintype test --format json --junit reports/junit.xml");
    let case = ran.case(&format!("passes {HOSTILE}"));
    assert!(
        case["output"] == HOSTILE
            && case["suite"] == "hostile_text:a_tests"
            && case["duration"].is_f64()
    );
    assert_eq!(ran.json().pop().unwrap()["event"], "summary");
    assert!(
        project
            .read("reports/junit.xml")
            .contains(r#"tests="4" failures="2" errors="0" skipped="1""#)
    );
    project.with_nextest("", |ran| ran.exits(100).says("1 passed, 2 failed, 1 skipped"));
}

#[test]
#[ignore = "needs junitparser, tap-parser and prove; .ci/run installs them"]
fn independent_parsers_read_the_same_verdicts() {
    let project = hostile_suite("parsed_reports");
    let junit = r#"import sys, junitparser
cases = [case for suite in junitparser.JUnitXml.fromstring(sys.stdin.buffer.read()) for case in suite]
print(sorted((case.name.split()[0], [type(it).__name__ for it in case.result], "]]> <script>" in (case.system_out or "")) for case in cases))"#;
    project.write("read_junit.py", junit);
    for runner in ["tintype test --", &project.binary("a_tests")] {
        let report = |format| project.run(&format!("{runner} --format {format}")).exits(1).stdout;
        let read = project.answer("python3 read_junit.py", &report("junit")).exits(0).stdout;
        assert_eq!(
            read.trim(),
            "[('changed', ['Failure'], False), ('fails', ['Failure'], True), ('passes', [], True), ('skipped', ['Skipped'], False)]"
        );

        // The JUnit schema has no such attribute at the root.
        let xml = report("junit");
        let root = xml.lines().find(|line| line.starts_with("<testsuites")).unwrap();
        assert!(!root.contains("skipped="), "{xml}");

        // Perl's harness reads no later version than 13.
        project.write("report.tap", report("tap"));
        project
            .run("prove --exec cat report.tap")
            .exits(1)
            .says("Tests: 4 Failed: 2")
            .omits("Parse errors");
        project.write("report.tap", project.run(&format!("{runner} --format tap passes")).stdout);
        project.run("prove --exec cat report.tap").exits(0);

        let events: Vec<Value> = serde_json::from_str(
            &project.answer("tap-parser --strict --json=0", &report("tap")).stdout,
        )
        .unwrap();
        let totals = &events.iter().find(|event| event[0] == "complete").unwrap()[1];
        assert_eq!(
            ["count", "pass", "fail", "skip"].map(|key| totals[key].clone()),
            [4, 2, 2, 1],
            "{events:?}"
        );
        let passing = events
            .iter()
            .find(|event| {
                event[0] == "assert" && event[1]["name"].as_str().unwrap().contains("passes")
            })
            .unwrap();
        assert!(
            passing[1]["diag"]["output"] == HOSTILE
                && passing[1]["name"].as_str().unwrap().contains("# SKIP \\#"),
            "{passing}"
        );
        assert!(
            !events.iter().any(|event| event[0] == "extra" || event[0] == "child"),
            "{events:?}"
        );
    }
}
