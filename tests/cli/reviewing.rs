//! The review prompt.

use crate::approving::with_candidate;
use crate::common::Project;
use crate::common::terminal::Terminal;

fn four_changes() -> Project {
    let project = Project::bare();
    for name in ["a", "b", "c", "d"] {
        project.change(name, "old\n", format!("{name}\n"));
    }
    project
}

#[test]
fn a_terminal_takes_approve_reject_ignore_and_quit() {
    let project = four_changes();
    let mut terminal = Terminal::open(project.command("tintype snapshots review"), 80);
    terminal.wait_for("[1/4]").send("a\r").wait_for("[2/4]");
    assert_eq!(project.read("a.expected"), "a\n", "a decision is applied at once");
    terminal
        .send("reject\r")
        .wait_for("[3/4]")
        .send("x\r")
        .wait_for("not an answer")
        .send("i\r")
        .wait_for("[4/4]")
        .send("q\r");
    terminal.wait_for("not reviewed");
    assert_eq!(terminal.exit_code(), 0);
    insta::assert_snapshot!(terminal.text());
    assert_eq!(project.read("b.expected"), "old\n");
    assert_eq!(project.files_ending(".new"), ["c.expected.new", "d.expected.new"]);
}

#[test]
fn piped_answers_work_and_one_undo_takes_the_whole_review_back() {
    let project = four_changes();
    let before = project.tree();
    project
        .answer("tintype snapshots review", "\u{feff}A\r\n\r\napprove\nr")
        .exits(0)
        .says("2 snapshots approved, 1 rejected, 0 ignored, 1 not reviewed");
    project.run("tintype snapshots undo").exits(0).says("Restored 3");
    assert_eq!(project.tree(), before);
}

#[test]
fn only_the_bytes_shown_are_applied_and_a_newer_candidate_survives() {
    let project = four_changes();
    let mut terminal = Terminal::open(project.command("tintype snapshots review"), 120);
    terminal.wait_for("[1/4]");
    project
        .write("a.expected.new", "newer\n")
        .write("c.expected.new", "newer\n")
        .write("d.expected", "pulled\n")
        .remove("b.expected.new");
    terminal.send("a\ra\rr\ra\r").wait_for("2 not applied");
    assert_eq!(terminal.exit_code(), 1);
    assert_eq!(
        ["a", "b", "c", "d"].map(|name| project.read(&format!("{name}.expected"))),
        ["a\n", "b\n", "old\n", "pulled\n"]
    );
    assert_eq!(
        ["a", "c", "d"].map(|name| project.read(&format!("{name}.expected.new"))),
        ["newer\n", "newer\n", "d\n"]
    );
}

#[test]
fn a_run_can_start_while_a_prompt_is_open() {
    let project = with_candidate("prompt_open");
    let mut terminal = Terminal::open(project.command("tintype test --review"), 120);
    terminal.wait_for("case:     prompt_open:a_tests case at tests/a_tests.rs:1").wait_for("[1/1]");
    project.run("tintype test").exits(1);
    terminal.send("\x03");
    assert_eq!(terminal.exit_code(), 130);
    assert_eq!(project.read("golden.txt"), "old\n");
}
