//! What a released version wrote, in `tests/stored`, must go on opening.
#![cfg(unix)]

use crate::common::{CHECKOUT, Project, SUITE_FEATURES, dependency};

#[test]
fn version_1_is_listed_approved_passed_and_undone() {
    let project = Project::package_with(
        "stored",
        &(dependency("tintype", &["json"]) + &dependency("tintype-suite", &SUITE_FEATURES)),
    );
    project.append("Cargo.toml", "[[test]]\nname = \"data_tests\"\nharness = false\n");
    project.run(&format!("cp -R '{CHECKOUT}/tests/stored/v1/.' .")).exits(0);
    let before = project.tree();

    let listed = project.run("tintype snapshots list").exits(0);
    assert_eq!(listed.stderr, "");
    insta::assert_snapshot!(listed.stdout, @"
    changed .tintype/snapshots/stored/plain_tests/imported.expected
    changed .tintype/snapshots/stored/plain_tests/pending.expected
    changed tests/cases/a.snap#pending
    changed tests/plain_tests.rs#20
    ");
    project.run("tintype snapshots approve").exits(0);
    project.run("tintype test --unreferenced reject").exits(0).says("8 passed");
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), before);

    project.run("tintype snapshots undo").exits(0).says("Restored 1 snapshot");
    assert_eq!(
        project.read(".tintype/snapshots/stored/plain_tests/approved_earlier.expected"),
        "old\n"
    );
    project.run("tintype snapshots list approved_earlier").says("changed").omits("unverified");
}

/// Directories, variants, styles, `CHANGES`, exact lines, ports, a shard's usage and the newer settings.
#[test]
fn version_2_is_listed_approved_passed_and_undone() {
    let project = Project::package_with(
        "stored_2",
        &(dependency("tintype-suite", &SUITE_FEATURES) + "insta = \"1\""),
    );
    project.append("Cargo.toml", "[[test]]\nname = \"data_tests\"\nharness = false\n");
    project.run(&format!("cp -R '{CHECKOUT}/tests/stored/v2/.' .")).exits(0);
    let (before, store) = (project.tree(), ".tintype/snapshots/stored_2/plain_tests/");
    let listed = || {
        let ran = project.run("tintype snapshots list").exits(0);
        ran.stderr + &ran.stdout.replace(store, "")
    };

    insta::assert_snapshot!(listed(), @"
    new     imported_directory.@linux.expected.dir/new
    deleted imported_directory.@linux.expected.dir/old
    changed imported_directory.@linux.expected.dir/src/a.txt
    new     pending_directory.expected.dir/new
    deleted pending_directory.expected.dir/old
    changed pending_directory.expected.dir/src/a.txt
    ported  ported.expected
    changed tests/plain_tests.rs#44
    changed tests/plain_tests.rs#49
    ");
    project
        .run("tintype snapshots prune --unused --dry-run --from job")
        .exits(0)
        .says("Nothing to prune");
    project.run("tintype snapshots approve").exits(0).says("5 snapshots");
    project.run("tintype test -P ci").exits(0).says("10 passed");
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), before);

    project.run("tintype snapshots undo").exits(0).says("Restored 1 snapshot");
    assert_eq!(project.read(&format!("{store}approved_directory.expected.dir/src/a.txt")), "old\n");
    project.run("tintype snapshots undo").exits(0).says("Restored 1 snapshot");
    let listed = listed();
    assert!(
        listed.contains("approved_directory")
            && !listed.contains("imported")
            && !listed.contains("unverified")
    );
}
