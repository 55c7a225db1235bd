//! AssertionEvent, approving and rejecting candidates without losing anything.

use std::fs;

use crate::common::{Project, Ran};

const APPROVED: &str = "golden.txt";

/// A project whose one snapshot was "old", after a run that proposed "new".
pub fn with_candidate(name: &str) -> Project {
    let project = Project::package(name);
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { tintype::context!().at("golden.txt").assert_text(value("value")) }"#,
    );
    project.write(APPROVED, "old\n").write("value", "new\n").run("tintype test").exits(1);
    project
}

fn ids(ran: Ran) -> Vec<String> {
    ran.exits(0).json().iter().map(|line| line["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_candidate_is_stale_once_its_approved_file_changes() {
    let project = with_candidate("pulled");
    project.write(APPROVED, "pulled\n");
    let before = project.tree();
    assert_eq!(project.run("tintype snapshots list --format json").json()[0]["status"], "stale");
    project.run("tintype snapshots approve").exits(1).says("stale");
    project.answer("tintype snapshots review", "a\n").exits(1).says("stale");
    assert_eq!(project.tree(), before);

    project
        .write("golden.txt.new", "edited by hand\n")
        .run("tintype snapshots approve")
        .exits(1)
        .says("stale");
    project.run("tintype test").exits(1);
    project.run("tintype snapshots approve").exits(0);
    assert_eq!(project.read(APPROVED), "new\n");
}

#[test]
fn a_restored_candidate_can_still_go_stale() {
    let project = with_candidate("restored");
    project.run("tintype snapshots approve").exits(0);
    project.run("tintype test").exits(0);
    project.run("tintype snapshots undo").exits(0);
    project.write(APPROVED, "pulled\n").run("tintype snapshots approve").exits(1).says("stale");
}

#[test]
fn after_a_fix_there_is_nothing_to_approve() {
    let project = with_candidate("fixed");
    project.write("value", "old\n").run("cargo test").exits(0);
    project.run("tintype snapshots approve").exits(0).says("Nothing to approve");
    assert_eq!(project.read(APPROVED), "old\n");
}

#[test]
fn the_search_covers_hidden_and_ignored_folders_but_not_other_peoples() {
    let project = Project::bare();
    project.write(".git/HEAD", "").write(".gitignore", "ignored/\n*.new\n");
    project
        .write("nested/.git", "gitdir: elsewhere")
        .write("out/CACHEDIR.TAG", "")
        .write("rust/Cargo.toml", "[workspace]");
    for folder in [".hidden", "ignored", "nested", "node_modules/x", "out", "rust"] {
        project.change(&format!("{folder}/a"), "old", "new");
    }
    project
        .write("ignored/b.expected.new.png", "new")
        .write("ignored/a.expected.new.orig", "")
        .write("notes.txt.new", "");
    let found = [".hidden/a.expected", "ignored/a.expected", "ignored/b.expected.png"];
    assert_eq!(ids(project.run("tintype -C ignored snap list --format json")), found);
    project.run("tintype snapshots list").says("(unverified)");

    let before = project.tree();
    for verb in ["approve", "reject"] {
        project.run(&format!("tintype snapshots {verb}")).exits(0).says("3 snapshots");
        assert_eq!(project.files_ending(".expected.new").len(), 4);
        project.run("tintype snapshots undo").exits(0);
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_query_is_a_whole_id_or_a_selector_or_a_substring() {
    let project = Project::bare();
    for name in [
        "a",
        "data/a",
        ".tintype/snapshots/pkg/lex_tests/x",
        ".tintype/snapshots/pkg/parse_tests/x",
    ] {
        project.change(name, "old", "new");
    }
    let list =
        |query: &str| ids(project.run(&format!("tintype snapshots list --format json {query}")));
    assert_eq!(list("a.expected"), ["a.expected"]);
    assert_eq!(list("./data/a.expected.new"), ["data/a.expected"]);
    assert_eq!(list("a.exp"), ["a.expected", "data/a.expected"]);
    assert_eq!(list("pkg:lex"), [".tintype/snapshots/pkg/lex_tests/x.expected"]);
    assert_eq!(list("pkg:... data").len(), 3);
    project.run("tintype snapshots approve ''").exits(2).says("cannot be empty");
    project.run("tintype snapshots approve --dry-run data").exits(0).says("Would approve 1");
    assert_eq!(list("").len(), 4);
}

#[test]
fn approval_is_refused_on_ci() {
    let project = with_candidate("on_ci");
    for command in [
        "snapshots approve",
        "snapshots review",
        "test --approve-all",
        "test --approve-new",
        "test --approve x",
        "test --review",
    ] {
        project.run_with(&[("CI", "true")], &format!("tintype {command}")).exits(2).says("--on-ci");
    }
    assert_eq!(project.read(APPROVED), "old\n");
    for (value, flag) in [("1", "--on-ci"), ("", ""), ("0", ""), ("false", "")] {
        project
            .run_with(&[("CI", value)], &format!("tintype snapshots approve {flag}"))
            .exits(0)
            .says("Approved 1");
        project.run("tintype snapshots undo").exits(0);
    }
}

#[cfg(unix)]
#[test]
fn approval_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::bare();
    project
        .change("locked", "old", "new")
        .write("shared/real", "old")
        .write("link.expected.new", "new");
    fs::set_permissions(project.path("locked.expected"), fs::Permissions::from_mode(0o440))
        .unwrap();
    symlink("shared/real", project.path("link.expected")).unwrap();
    for (command, text) in [("approve", "new"), ("undo", "old")] {
        project.run(&format!("tintype snapshots {command}")).exits(0);
        assert_eq!([project.read("locked.expected"), project.read("shared/real")], [text; 2]);
        assert_eq!(
            fs::metadata(project.path("locked.expected")).unwrap().permissions().mode() & 0o777,
            0o440
        );
        assert!(project.path("link.expected").is_symlink());
    }
}

#[test]
fn one_bad_item_is_named_and_the_rest_go_on() {
    let project = Project::bare();
    project
        .change("good", "old", "new")
        .write("bad.expected/inside", "")
        .write("bad.expected.new", "new");
    fs::File::create(project.path("huge.expected.new")).unwrap().set_len(257 << 20).unwrap();
    project
        .run("tintype snapshots approve")
        .exits(1)
        .says("bad.expected: damaged")
        .says("over the limit of 256 MiB")
        .says("Approved 1");
    assert_eq!([project.read("good.expected"), project.read("bad.expected.new")], ["new"; 2]);
}

#[test]
fn undo_goes_back_twenty_commands_and_refuses_an_edited_file() {
    let project = Project::bare();
    project.write("a.expected", "0");
    for version in 1..=22 {
        project
            .write("a.expected.new", version.to_string())
            .run("tintype snapshots approve")
            .exits(0);
    }
    project
        .write("a.expected", "edited")
        .run("tintype snapshots undo")
        .exits(1)
        .says("edited since");
    assert_eq!(project.read("a.expected"), "edited");
    project.write("a.expected", "22");
    for version in (2..22).rev() {
        project.run("tintype snapshots undo").exits(0);
        assert_eq!(project.read("a.expected"), version.to_string());
    }
    assert_eq!(project.read("a.expected.new"), "22", "a newer candidate is kept");
    project.run("tintype snapshots undo").exits(0).says("Nothing to undo");
}

#[cfg(unix)]
#[test]
fn a_suggested_command_works_when_pasted() {
    let project = Project::package("pasted");
    project.suite("tests/a_tests.rs", r#"#[test] fn case() { tintype::context!().at("-it's \"a\" $dir/\x1b x.txt").assert_text("x") }"#);
    let pending = [("TINTYPE_PENDING_DIR", "my 'pending' dir")];
    let command = project.run_with(&pending, "cargo test").exits(101).suggestion("To approve:");
    let mut shell = project.command("bash -c");
    shell.arg(command);
    Ran::of(shell, "").exits(0);
    assert_eq!(project.read("-it's \"a\" $dir/\x1b x.txt"), "x");
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::bare();
    (0..300).for_each(|index| {
        _ = project.change(&format!("{index}"), "old\n".repeat(100), "new\n".repeat(100))
    });
    let mut diff = project.spawn("tintype snapshots diff");
    drop(diff.stdout.take());
    assert_eq!(Ran::finish(diff).exits(0).stderr, "");
}
