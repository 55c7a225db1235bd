//! Cases that crash, hang or litter get their own verdicts, whichever way they are run.

#![cfg(unix)]

use crate::common::{Project, Ran, is_running};

const BODIES: [(&str, &str); 9] = [
    ("aborts", "std::process::abort()"),
    ("exits", "std::process::exit(0)"),
    ("floods", r#"for _ in 0..3000 { println!("{}", "x".repeat(1000)) } panic!("flooded")"#),
    (
        "hangs",
        r#"sh("trap '' TERM; echo $$ > hung.pid; while :; do sleep 1; done").status().unwrap();"#,
    ),
    (
        "leaves_child",
        r#"sh("echo $$ > left.pid; exec sleep 1000").spawn().unwrap(); wait_for("left.pid");"#,
    ),
    (
        "leaves_daemon",
        r#"sh("perl -e 'use POSIX; setsid(); open F, q(>daemon.pid); print F $$; close F; sleep 1000' &").status().unwrap(); wait_for("daemon.pid");"#,
    ),
    (
        "overflows",
        "fn deeper(n: u64) -> u64 { if n == 0 { 0 } else { 1 + deeper(std::hint::black_box(n + 1)) } } deeper(1);",
    ),
    ("panics", r#"panic!("on purpose")"#),
    ("passes", ""),
];

fn bodies(wrap: impl Fn(&str, String) -> String) -> String {
    BODIES
        .iter()
        .map(|(name, body)| wrap(name, format!(r#"{{ println!("I am {name}"); {body} }}"#)))
        .collect()
}

#[track_caller]
fn check(project: &Project, ran: Ran) {
    let expected = "aborts:crash exits:crash floods:test hangs:timeout leaves_child:passed leaves_daemon:passed \
        overflows:crash panics:test passes:passed";
    assert_eq!(ran.verdicts(), expected, "{ran}");
    for (name, _) in BODIES {
        let case = ran.case(name);
        let output = case["output"].as_str().unwrap();
        // libtest takes what it has captured with it when it crashes.
        assert!(
            output.contains(&format!("I am {name}\n")) || case["status"] == "passed",
            "{name}: {output}"
        );
        assert!(output.matches("I am").count() <= 1 && output.len() < 1_100_000, "{name}");
    }
    assert!(ran.case("overflows")["output"].as_str().unwrap().contains("overflowed its stack"));
    for file in ["hung.pid", "left.pid", "daemon.pid"] {
        let pid = project.read(file);
        assert!(
            !is_running(&pid) || (file == "daemon.pid" && !cfg!(target_os = "linux")),
            "{file}"
        );
        project.remove(file);
    }
}

#[test]
fn in_the_harness() {
    let project = Project::harness(
        "unruly_harness",
        &bodies(|name, body| format!(".case({name:?}, |_| {body})")),
    );
    for runner in [
        "tintype test -j1 --",
        "tintype test -j4 --",
        &format!("{} run-tests", project.binary("a_tests")),
        "cargo test -q --test a_tests --",
    ] {
        let ran = project.run(&format!("{runner} --format json --timeout 3s")).exits(1);
        assert_eq!(ran.case("passes")["output"], "I am passes\n");
        check(&project, ran);
    }
}

#[test]
fn as_test_functions() {
    let project = Project::package("unruly_functions");
    project.suite("tests/a_tests.rs", &bodies(|name, body| format!("#[test] fn {name}() {body}")));
    for flags in ["-j1", "-j4", "--isolate"] {
        check(
            &project,
            project.run(&format!("tintype test --format json --timeout 3s {flags}")).exits(1),
        );
    }
}

#[test]
fn a_hang_in_a_shared_process_is_traced_to_its_case() {
    let project = Project::package("hung");
    project.suite("tests/a_tests.rs", r#"#[test] fn a() {} #[test] fn b_hangs() { loop { pause(10); sh("echo ok").status().unwrap(); } } #[test] fn c() {}"#);
    let ran = project
        .write("tintype.toml", "[test]\ntimeout = \"2s\"")
        .run("tintype test --format json")
        .exits(1);
    assert_eq!(
        (&*ran.verdicts(), &*ran.suites()),
        ("a:passed b_hangs:timeout c:passed", "hung:a_tests:timeout")
    );
}

#[test]
fn a_leftover_childs_output_never_lands_in_a_later_case() {
    let calls = r#".case("a", |_| { sh("while :; do echo litter; done").spawn().unwrap(); })
        .case("b", |_| { pause(100); unsafe extern "C" { fn puts(text: *const std::ffi::c_char) -> i32; } unsafe { puts(c"from C".as_ptr()) }; })
        .case("c", |_| assert_eq!(std::io::read_to_string(std::io::stdin()).unwrap(), ""))"#;
    let ran = Project::harness("litter", calls).run("tintype test -j1 --format json").exits(0);
    assert_eq!(ran.case("b")["output"], "from C\n");
}

#[test]
fn a_signal_to_the_suite_binary_ends_its_workers() {
    let project = Project::harness(
        "signalled",
        r#".case("a", |_| ()).case("b", |_| { touch("worker"); loop { pause(10) } })"#,
    );
    let run = project.spawn(&format!("{} --concurrency 1", project.binary("a_tests")));
    let worker = project.wait_for("worker");
    crate::common::signal("INT", run.id());
    Ran::finish(run).exits(130).says("1 passed, 1 failed").says("Interrupted");
    assert!(!is_running(&worker));
}
