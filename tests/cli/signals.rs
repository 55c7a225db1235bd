//! Tests share the command's terminal and its signals, as they share Cargo's.
#![cfg(target_os = "linux")]

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use crate::common::terminal::Terminal;
use crate::common::{Project, Ran, eventually, is_running};

#[test]
fn a_test_may_use_the_terminal() {
    let project = Project::package_with("on_terminal", "");
    project.suite("tests/a_tests.rs", r#"#[test] fn case() { assert!(sh("stty -echo </dev/tty && stty echo </dev/tty").status().unwrap().success()) }"#);
    let mut terminal = Terminal::open(project.command("tintype test --timeout 20s"), 100);
    assert_eq!(terminal.wait_for("1 passed").exit_code(), 0);
}

#[test]
fn suspending_the_command_suspends_its_tests_and_their_time_limits() {
    let project = Project::package_with("suspended", "");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { touch("started"); wait_for("go"); touch("ended") }"#,
    );
    let mut command = project.command("tintype test --timeout 3s");
    let run =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let signal_group = |name: &str| project.run(&format!("kill -{name} -- -{}", run.id())).exits(0);
    project.wait_for("started");
    // Ctrl-Z sends SIGTSTP, which a group without a terminal may ignore.
    signal_group("STOP");
    project.write("go", "");
    sleep(Duration::from_millis(3500));
    assert!(!project.has("ended"));
    signal_group("CONT");
    Ran::finish(run).exits(0);
}

#[test]
fn closing_the_terminal_ends_a_prompt_that_waits_for_a_key() {
    let project = Project::bare();
    project.change("x", "old", "new").write("tintype.toml", "[review]\nsingle-key = true\n");
    // `script` holds the other end of the terminal, so killing it closes that.
    let mut script =
        project.spawn("script -qc 'echo $$ >pid; exec tintype snapshots review' -f screen");
    let pid = project.wait_for("pid");
    eventually("the prompt", || project.read("screen").contains("[a]pprove").then_some(()));
    script.kill().and_then(|()| script.wait()).unwrap();
    eventually("the command to end", || (!is_running(&pid)).then_some(()));
    assert_eq!(project.read("x.expected"), "old");
}

#[test]
fn a_closed_pipe_never_turns_a_failure_green() {
    let project = Project::package("closed_pipe");
    project
        .suite("tests/a_tests.rs", r#"#[test] fn case() { tintype::context!().assert_text("x") }"#);
    let mut run = project.spawn("tintype test --review");
    let mut seen = Vec::new();
    let mut stdout = std::io::BufReader::new(run.stdout.take().unwrap());
    while !seen.ends_with(b"[?] >") {
        assert!(std::io::BufRead::read_until(&mut stdout, b'>', &mut seen).unwrap() > 0);
    }
    drop(stdout);
    std::io::Write::write_all(&mut run.stdin.take().unwrap(), b"?\na\n").unwrap();
    Ran::finish(run).exits(130);
    assert_eq!(project.files_ending(".expected"), [""; 0]);
}
