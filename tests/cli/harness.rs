//! The harness's kinds of case, and the suite binary's own command line.

use crate::common::{Project, dependency};

#[test]
fn each_kind_of_case_gets_the_same_verdict_under_every_runner() {
    let project = Project::harness(
        "case_kinds",
        r#".case("returns error", |_| Err::<(), _>("bad"))
        .case("unequal", |ctx| ctx.assert_equal(vec![1, 2], [1, 3]))
        .case("skipped", |_| ()).skip("not here")
        .todo("unwritten")
        .case("known bug", |_| panic!()).expect_failure("later")
        .case("fixed bug", |_| ()).expect_failure("later")
        .case("hidden mismatch", |ctx| { ctx.assert_text("x"); panic!() }).expect_failure("later")
        .case("exits", |_| std::process::exit(0))
        .case("slow", |_| pause(60_000)).timeout(std::time::Duration::from_millis(200))
        .case("-looks like a flag", |ctx| assert_eq!((context!().case_name(), ctx.case_index()), (Some("-looks like a flag"), Some(9))))"#,
    );
    let ran = project
        .run("tintype test --format json")
        .exits(1)
        .says(r"-    3,\n+    2,")
        .says("not written yet")
        .says(r#"Error: \"bad\""#);
    let expected = "-looks like a flag:passed exits:crash fixed bug:test hidden mismatch:snapshot known bug:passed \
        returns error:test skipped:skipped slow:timeout unequal:test unwritten:todo";
    assert_eq!(ran.verdicts(), expected);
    assert_eq!(ran.case("unequal")["messages"][0]["location"], "tests/a_tests.rs:2");
    assert_eq!(
        project.run("cargo test --test a_tests -- --format json").exits(1).verdicts(),
        expected
    );
    project.with_nextest("", |ran| ran.exits(100).says("2 passed, 7 failed, 1 skipped"));
    assert_eq!(
        project.run("tintype test --format json -- --ignored").exits(0).verdicts(),
        "skipped:passed"
    );
}

#[test]
fn the_binary_lists_filters_and_shuffles() {
    let cases: String = ["lex::a", "lex::b", "parse/a", "parse/b", "parse/c"]
        .map(|name| format!(r#".case("{name}", |_| println!("pid {{}}", std::process::id()))"#))
        .concat();
    let project = Project::harness("own_cli", &(cases + r#".skip("why")"#));
    let binary = project.binary("a_tests");
    let run = |args: &str| project.run(&format!("{binary} {args}"));
    assert_eq!(run("list-tests --pattern a").exits(0).stdout, "lex::a\nparse/a\n");
    assert_eq!(
        run("--list --format terse parse").stdout,
        "parse/a: test\nparse/b: test\nparse/c: test\n"
    );
    assert_eq!(run("--list --format terse --ignored").stdout, "parse/c: test\n");
    assert_eq!(
        project.run("tintype list --cases").exits(0).stdout.lines().next(),
        Some("own_cli:a_tests lex::a")
    );
    run("run-tests --pattern prase").exits(4).says("nearest: `parse/a`");
    run("--nonsense").exits(2).says("--nonsense");
    project.run("cargo test no_such_case").exits(0);

    let order = |args: &str| {
        run(&format!("--concurrency 1 --format json {args}"))
            .json()
            .iter()
            .filter_map(|it| Some(it["name"].as_str()?.to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(order("--shuffle --seed 1"), order("--shuffle --seed 1"));
    assert_ne!(order("--shuffle --seed 1"), order("--shuffle --seed 2"));
    run("--shuffle").exits(0).says("--shuffle --seed ");

    for args in ["--exact lex::a --nocapture", "--nocapture --concurrency 1"] {
        let in_process = project.spawn(&format!("{binary} {args}"));
        let pid = in_process.id();
        crate::common::Ran::finish(in_process).exits(0).says(&format!("pid {pid}\n"));
    }
    let pids = |args: &str| {
        let outputs = run(&format!("--concurrency 1 --format json {args}"))
            .json()
            .into_iter()
            .filter(|it| it["status"] == "passed" && it["event"] == "case");
        outputs
            .map(|case| case["output"].to_string())
            .collect::<std::collections::HashSet<_>>()
            .len()
    };
    assert_eq!((pids(""), pids("--isolate")), (1, 4));
}

#[test]
fn cases_really_run_at_once_and_serial_ones_alone() {
    let mut calls = String::new();
    for index in 0..6 {
        calls += &format!(
            r#".case("meets {index}", |_| {{ touch("here{index}"); (0..6).for_each(|n| wait_for(&format!("here{{n}}"))); touch("done{index}") }})"#
        );
    }
    // These are in the first one's batch, and must not keep the others from starting.
    calls +=
        &(0..100).map(|index| format!(r#".case("quick {index}", |_| ())"#)).collect::<String>();
    for index in 0..2 {
        calls += &format!(
            r#".case("serial {index}", |_| {{ std::fs::create_dir("busy").unwrap(); pause(100); std::fs::remove_dir("busy").unwrap() }}).serial()"#
        );
    }
    let project = Project::harness("concurrent", &calls);
    for runner in ["tintype test --", &project.binary("a_tests")] {
        project.run(&format!("{runner} --concurrency 6")).exits(0).says("108 passed");
        (0..6).for_each(|index| project.remove(&format!("here{index}")));
    }
    project.with_nextest("-j2 serial", |ran| ran.exits(0).says("2 passed"));
}

#[test]
fn a_property_reports_its_examples_or_a_counter_example_that_repeats() {
    let project = Project::harness(
        "properties",
        r#".property("holds", 0..10, |n| assert!(n < 10))
        .property("breaks", 0..100_000, |n| assert!(n < 1234, "too big"))
        .property("starves", 0..10, |n| { proptest::prop_assume!(n > 10); Ok(()) })
        .property("samples", 0..u64::MAX, |n| println!("{n}"))"#,
    );
    let ran = project
        .run("tintype test --format json")
        .exits(1)
        .says("100 examples")
        .says("fails for 1234")
        .says("TINTYPE_SEED=");
    assert_eq!(ran.verdicts(), "breaks:test holds:passed samples:passed starves:test");
    assert_eq!(ran.case("breaks")["output"], "");
    ran.says("more than 1000 discards");
    let samples = |seed: &str, flags: &str| {
        let variables = [("TINTYPE_SEED", seed), ("TINTYPE_PROPERTY_CASES", "3")];
        project
            .run_with(&variables, &format!("tintype test --format json -- samples {flags}"))
            .says("3 examples")
            .case("samples")["output"]
            .clone()
    };
    assert_eq!(samples("7", ""), samples("8", "--seed 7"));
    assert_ne!(samples("7", ""), samples("8", ""));
}

#[test]
fn a_suite_that_fails_outside_its_cases_says_so() {
    let project = Project::harness("bad_main", r#".case("twin", |_| ()).case("twin", |_| ())"#);
    project
        .harness_suite("b_tests", r#".case(value("missing"), |_| ())"#)
        .harness_suite("c_tests", "");
    project.run("tintype test a_").exits(1).says("two cases are named `twin`");
    project.run("cargo test --test a_tests").exits(1).says("two cases are named `twin`");
    project.run("tintype test b_").exits(1).says("before any case").says("No such file");
    project.run("tintype test c_").exits(4);
    project.run("cargo test --test c_tests").exits(4);
}

#[test]
fn a_missing_harness_false_is_an_error_with_the_lines_to_add() {
    let project = Project::package_with("forgot", &dependency("tintype-suite", &["property"]));
    project.suite("tests/a_tests.rs", r#"fn main() -> std::process::ExitCode { tintype_suite::suite!().case("a", |_| ()).run() }"#);
    project.suite("tests/b_tests.rs", "// fn main() { suite!() }\n#[test] fn case() {}");
    project.run("tintype test b").exits(0);
    let lines = "[[test]]\nname = \"a_tests\"\nharness = false";
    project.run("tintype test").exits(2).says(lines);
    project.append("Cargo.toml", lines).run("tintype test").exits(0).says("2 passed");
}

#[test]
#[ignore = "needs cargo-nextest; .ci/run installs it"]
fn the_example_passes_from_a_nextest_archive_in_a_moved_checkout() {
    let project = Project::package_with(
        "calc",
        &(dependency("tintype", &["json"])
            + &dependency("tintype-suite", &["property", "terminal"])),
    );
    project.append(
        "Cargo.toml",
        "[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }\n",
    );
    let checkout = crate::common::CHECKOUT;
    let manifest = std::fs::read_to_string(format!("{checkout}/examples/calc/Cargo.toml")).unwrap();
    project.append(
        "Cargo.toml",
        &manifest[manifest.find("[[test]]").unwrap()..manifest.find("[lints]").unwrap()],
    );
    project.run(&format!("cp -R '{checkout}/examples/calc/src' '{checkout}/examples/calc/tests' '{checkout}/.tintype' .")).exits(0);
    let elsewhere = Project::bare();
    let archive = elsewhere.path("tests.tar.zst");
    project.run(&format!("cargo nextest archive --archive-file '{}'", archive.display())).exits(0);
    std::fs::rename(&project.root, elsewhere.path("moved")).unwrap();
    let run = || {
        elsewhere.run(
            "cargo nextest run --archive-file tests.tar.zst --workspace-remap moved --no-fail-fast",
        )
    };
    run().exits(0).says("spacing.calc");
    elsewhere.write("moved/tests/fixtures/spacing.calc", "1");
    run().exits(100).says("1 failed");
    assert!(elsewhere.has("moved/tests/fixtures/spacing.expected.new"));
}
