//! `--watch` runs for every edit that matters, and for nothing else.
#![cfg(unix)]

use std::thread::sleep;
use std::time::Duration;

use crate::common::terminal::Terminal;
use crate::common::{Project, eventually};

/// Waits until it has said this many times that it is watching, and then long enough to see that no more come.
#[track_caller]
fn expect_watching(terminal: &Terminal, runs: usize) {
    let seen = || terminal.text().matches("Watching").count();
    eventually("the run to end", || (seen() >= runs).then_some(()));
    sleep(Duration::from_millis(700));
    assert_eq!(seen(), runs, "{}", terminal.text());
}

#[test]
fn it_follows_what_the_build_was_made_from() {
    let (outside, project) = (Project::bare(), Project::package_with("followed", ""));
    outside.member("near", "followed-near", "[dependencies]\nfollowed-far = { path = '../far' }");
    outside.member("far", "followed-far", "");
    outside.write("shared/mod.rs", "");
    std::os::unix::fs::symlink(outside.path("shared"), project.path("src/shared")).unwrap();
    project.append(
        "Cargo.toml",
        &format!("[dependencies]\nfollowed-near = {{ path = {:?} }}\n", outside.path("near")),
    );
    project
        .write("src/lib.rs", "pub mod shared;")
        .write(".gitignore", "ignored\n")
        .write("ignored/query.sql", "1");
    let case = r#"#[test] fn case() { touch("ignored/started"); wait_for("ignored/go"); assert_eq!(include_str!("../ignored/query.sql"), "1") }"#;
    project.suite("tests/a_tests.rs", case).write("ignored/go", "");

    let mut terminal = Terminal::open(project.command("tintype test --watch"), 120);
    expect_watching(&terminal, 1);
    outside.append("far/src/lib.rs", "\n");
    expect_watching(&terminal, 2);
    outside.append("shared/mod.rs", "\n");
    expect_watching(&terminal, 3);

    ["ignored/go", "ignored/started"].iter().for_each(|file| project.remove(file));
    project.append("src/lib.rs", "\n").wait_for("ignored/started");
    project.write("ignored/query.sql", "2").write("ignored/go", "");
    expect_watching(&terminal, 5);
    assert_eq!(terminal.wait_for("1 failed").send("\x03").exit_code(), 130);
}

#[test]
fn it_settles_when_tests_and_logs_write_in_the_tree() {
    let project = Project::package_with("settling", "");
    project.suite("tests/a_tests.rs", r#"#[test] fn case() { touch("tests/differs.toml"); std::fs::write("same.toml", "").unwrap() }"#);
    let terminal =
        Terminal::open(project.command("sh -c 'tintype test --watch 2>&1 | tee log'"), 120);
    // It takes three runs to learn that those files are the runs' own.
    let runs = |terminal: &Terminal| terminal.text().matches("Cases:").count();
    expect_watching(&terminal, 2);
    project.write("same.toml", "");
    expect_watching(&terminal, 2);
    assert_eq!(runs(&terminal), 3);
    project.append("src/lib.rs", "\n");
    expect_watching(&terminal, 3);
    assert_eq!(runs(&terminal), 4);
}

#[test]
fn ctrl_c_ends_it_while_cargo_is_being_asked() {
    let project = Project::package_with("asked_slowly", "");
    project.suite("tests/a_tests.rs", "#[test] fn case() {}");
    project
        .write(
            "slow",
            "#!/bin/sh\n[ $1 = test ] && echo asked >asked && sleep 60\nexec cargo \"$@\"\n",
        )
        .run("chmod +x slow")
        .exits(0);
    let mut command = project.command("tintype test --watch");
    command.env("CARGO", project.path("slow"));
    let mut terminal = Terminal::open(command, 120);
    project.wait_for("asked");
    assert_eq!(terminal.send("\x03").exit_code(), 130);
}

#[test]
fn it_runs_again_for_each_save_during_a_run_and_for_an_ignored_source_that_did_not_build() {
    let project = Project::package_with("saved_twice", "");
    project
        .write(".gitignore", "ignored\nmade.rs\n")
        .write("src/lib.rs", "mod made;")
        .write("src/made.rs", "broken");
    project.write("ignored/.keep", "").write("data", "1").suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() {
            let data = value("data");
            touch(&format!("ignored/read-{data}")); wait_for(&format!("ignored/go-{data}"));
            assert_ne!(data, "3", "the last save");
        }"#,
    );
    let mut terminal = Terminal::open(project.command("tintype test --watch"), 120);
    expect_watching(&terminal, 1);
    project.write("src/made.rs", "");
    for data in 1..=3 {
        project.wait_for(&format!("ignored/read-{data}"));
        project
            .write("data", (data + 1).min(3).to_string())
            .write(&format!("ignored/go-{data}"), "");
    }
    terminal.wait_for("the last save");
}

#[test]
fn it_settles_when_a_test_writes_a_new_file_in_every_run() {
    let project = Project::package_with("new_names", "");
    project.write("out/.keep", "").suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { touch(&format!("out/{}", std::process::id())) }"#,
    );
    let mut terminal = Terminal::open(project.command("tintype test --watch"), 120);
    expect_watching(&terminal, 2);
    terminal.wait_for("./out has changed during run after run");
    assert_eq!(std::fs::read_dir(project.path("out")).unwrap().count(), 1 + 3);
}
