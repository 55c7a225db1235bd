//! A directory is reviewed file by file, and decided as a whole.

use super::{generator, listed};
use crate::common::Project;

/// Three files follow a rule, one is added and one is removed.
fn changed(name: &str) -> (Project, String) {
    let (project, id) = generator(name, "");
    let write = |word: &str| {
        ["a", "b", "sub/c"]
            .map(|it| _ = project.write(&format!("out/{it}"), format!("{it}\nkind: {word}\n")))
    };
    write("old");
    project
        .write("out/gone", "gone\n")
        .write("out/same", "")
        .run("tintype test --approve-all")
        .exits(0);
    write("new");
    project.remove("out/gone");
    project.write("out/added", "added\n").run("tintype test").exits(1).says("1 to review");
    (project, id)
}

#[test]
fn a_review_applies_nothing_until_every_file_is_accepted() {
    let (project, id) = changed("reviewed_tree");
    let before = project.tree();
    let review = |query: &str, answers: &str| {
        project.answer(&format!("tintype snapshots review {query}"), answers).exits(0)
    };
    review("", "a\na\nq\n").says("0 snapshots approved, 0 rejected, 0 ignored, 1 not reviewed");
    review("", "a\ni\n").says("1 ignored").omits("gone");
    review("", "a\na\nu\ni\n").says("0 snapshots approved");
    assert_eq!(project.tree(), before);

    review("", "a\na\nr\n").says("1 rejected");
    assert_eq!(listed(&project, "", &id), "");
    assert_eq!(project.read(&format!("{id}/a")), "a\nkind: old\n");
    project.run("tintype snapshots undo").exits(0).says("Restored 1 snapshot");
    assert_eq!(project.tree(), before);

    insta::assert_snapshot!(
        review("sub/c", "a\na\na\n").stdout.replace(id.trim_end_matches(".dir"), "T")
    );
    project.run("cargo test").exits(0);
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), before);
    project.answer("tintype test --review", "a\na\na\n").exits(0).says("The approved tests pass");
}

#[test]
fn no_command_approves_a_part_of_a_directory() {
    let (project, id) = changed("whole_tree");
    // A few changed lines need no rule.
    for folder in [id.clone(), "out".to_owned()] {
        let word = if folder == id { "old" } else { "new" };
        project.write(
            &format!("{folder}/long"),
            String::from_iter((0..50).map(|n| format!("{n}\nkind: {word}\n"))),
        );
    }
    project.run("tintype test").exits(1);
    let before = project.tree();
    let json = project.run("tintype snapshots list --groups --format json").json();
    let (rule, group) = (json[0]["rules"][0].as_str().unwrap(), json[0]["group"].as_str().unwrap());
    assert_eq!(json[0]["directory"], id);
    for args in [format!("{id}/a"), format!("{id}/a --dry-run"), format!("--group {group}")] {
        project
            .run(&format!("tintype snapshots approve {args}"))
            .exits(1)
            .says("approved as a whole");
    }
    project.run(&format!("tintype snapshots approve --rule {rule}")).exits(0).says("Left pending");
    project.run("tintype test --approve-new").exits(1);
    project.run("tintype test --approve added").exits(1).says("approved as a whole");
    assert_eq!(project.tree(), before);

    project.run("tintype snapshots report -o .tintype/state/page.html").says("1 candidate");
    assert!(
        project
            .read(".tintype/state/page.html")
            .contains(&format!("snapshots approve {id}</code>"))
    );
    project.write(&format!("{id}/same"), "edited by hand");
    assert_eq!(listed(&project, "", &id), "stale   DIR\n");
    project.run("tintype snapshots approve").exits(1).says("stale");
    project.write(&format!("{id}/same"), "");
    project
        .run(&format!("tintype snapshots approve {}/", id.replace(".dir", ".new.dir")))
        .exits(0)
        .says("Approved 1 snapshot");
    project.run("tintype test").exits(0);
}

#[test]
fn a_directory_is_imported_compared_with_a_base_moved_and_pruned() {
    let ((project, id), jobs) = (changed("citizen_tree"), Project::bare());
    project.run("tintype snapshots reject added").exits(0).says("Rejected 1 snapshot");
    project.git("init -q");
    project.git("add -A .tintype");
    project.git("commit -qm old");
    let job = |name: &str| {
        project.run(&format!("tintype --pending-dir {:?} test", jobs.path(name))).exits(1)
    };
    job("one");
    project.write("out/same", "only in the second job");
    job("two");
    project.run(&format!("tintype snapshots import {:?}", jobs.root)).exits(1).says("disagree");
    project
        .run(&format!("tintype snapshots import {:?}", jobs.path("one")))
        .exits(0)
        .says("1 candidate");
    project.write("out/same", "");
    let files =
        "changed DIR/a\nnew     DIR/added\nchanged DIR/b\ndeleted DIR/gone\nchanged DIR/sub/c\n";
    assert_eq!(listed(&project, "", &id), files);
    assert_eq!(listed(&project, "--base HEAD", &id), "");
    project.run("tintype snapshots approve").exits(0);
    assert_eq!(listed(&project, "--base HEAD", &id), files);

    let source = project.read("tests/a_tests.rs");
    project.write("tests/a_tests.rs", source.replace("fn t()", "fn renamed()"));
    project
        .answer("tintype test --review", "a\n")
        .exits(0)
        .says("Only its path changes")
        .says("1 snapshot approved");
    assert!(!project.has(&id));
    project.write("tests/a_tests.rs", "#[test] fn other() {}");
    let before = project.tree();
    project.run("tintype snapshots prune --yes").exits(0).says("Deleted 1 snapshot");
    assert!(!project.has(".tintype/snapshots"));
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), before);
}

#[test]
fn a_candidate_with_anything_but_plain_files_is_not_applied() {
    for (plant, name) in
        [("ln -s /etc/passwd link", "link"), ("mkdir .git; touch .git/config", ".git/config")]
    {
        let project = Project::bare();
        project
            .write("job/a.expected.new.dir/.tintype-dir", "")
            .write("job/.tintype/state/records", "");
        project.run(&format!("sh -c 'cd job/a.expected.new.dir; {plant}'")).exits(0);
        project
            .run("tintype snapshots import job")
            .exits(1)
            .says(&format!("did not write its {name}"));
        assert!(!project.has("a.expected.new.dir"));
    }
}
