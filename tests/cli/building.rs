//! What Cargo is asked to build, and what its failures mean.

use crate::common::Project;

#[test]
fn a_compile_error_exits_3_as_cargo_shows_it_and_keeps_candidates() {
    let project = Project::package("broken");
    project.suite("tests/a_tests.rs", "#[test] fn case() { missing() }").change("x", "old", "new");
    let before = project.tree();
    project
        .run("tintype test --approve-all")
        .exits(3)
        .says("error[E0425]")
        .says("--> tests/a_tests.rs:1");
    assert_eq!(project.tree(), before);
}

#[test]
fn a_broken_namesake_that_is_not_selected_does_not_fail_the_run() {
    let project = Project::workspace(&["sound", "unsound"]);
    project
        .suite("sound/tests/a_tests.rs", "#[test] fn case() {}")
        .suite("unsound/tests/a_tests.rs", "nonsense");
    project
        .write("sound/src/lib.rs", "#[test] fn unit() {}")
        .write("unsound/src/lib.rs", "#[test] fn unit() { missing() }");
    assert_eq!(
        project.run("tintype test sound:a --format json").exits(0).verdicts(),
        "case:passed"
    );
    assert_eq!(
        project.run("tintype test sound:@lib --format json").exits(0).verdicts(),
        "unit:passed"
    );
    project.run("tintype test").exits(3);
}

#[test]
fn a_selector_never_changes_features() {
    let project = Project::workspace(&["featured", "enabler"]);
    project.append("featured/Cargo.toml", "[features]\nextra = []\nmore = []\n");
    project.append(
        "featured/Cargo.toml",
        "[[test]]\nname = \"extra_tests\"\nrequired-features = [\"extra\"]\n",
    );
    project.append(
        "featured/Cargo.toml",
        "[[test]]\nname = \"more_tests\"\nrequired-features = [\"more\"]\n",
    );
    project.append(
        "enabler/Cargo.toml",
        "featured = { path = \"../featured\", features = [\"extra\"] }\n",
    );
    for suite in [
        "featured/tests/extra_tests.rs",
        "featured/tests/more_tests.rs",
        "enabler/tests/more_tests.rs",
    ] {
        project.suite(suite, "#[test] fn case() {}");
    }
    let suites = |args: &str, exit| {
        project.run(&format!("tintype test --format json {args}")).exits(exit).suites()
    };
    assert_eq!(
        suites("featured:...", 0),
        "featured:extra_tests:passed featured:more_tests:skipped"
    );
    assert_eq!(suites("more", 0), "enabler:more_tests:passed featured:more_tests:skipped");
    assert_eq!(
        suites("-p featured", 4),
        "featured:extra_tests:skipped featured:more_tests:skipped"
    );
    assert_eq!(
        suites("-p featured --features more", 0),
        "featured:extra_tests:skipped featured:more_tests:passed"
    );
    project.run("tintype test featured:...").says("it needs the features more");
}

#[test]
fn all_targets_reports_the_cases_of_cargo_test() {
    let project = Project::workspace(&["whole", "whole-too"]);
    let library = "/// ```\n/// assert!(true);\n/// ```\n///\n/// ```compile_fail\n/// nonsense\n/// ```\n///\n/// ```ignore\n/// x\n/// ```\npub fn f() {}\n#[test] fn unit() {}";
    project.write("whole/src/lib.rs", library).write(
        "whole-too/src/lib.rs",
        "/// ```\n/// panic!(\"in a doctest\");\n/// ```\npub fn g() {}",
    );
    project.suite("whole/tests/plain.rs", "#[test] fn plain() {}");
    let ran = project.run("tintype test --all-targets --format json").exits(1);
    assert_eq!(
        ran.verdicts().replace('\\', "/"),
        "plain:passed unit:passed whole-too/src/lib.rs - g (line 1):test whole/src/lib.rs - f (line 1):passed \
         whole/src/lib.rs - f (line 5):passed whole/src/lib.rs - f (line 9):skipped"
    );
    ran.says("in a doctest");
    assert_eq!(
        project.run("tintype test whole:@doc --format json").exits(0).suites(),
        "whole:@doc:passed"
    );
    project
        .run("tintype test --all-targets --pattern lib.rs -- --skip too")
        .exits(0)
        .says("2 passed, 1 skipped");
}

#[test]
fn a_path_dependency_outside_the_workspace_has_no_suites() {
    let (outside, project) = (Project::package("outsider"), Project::workspace(&["insider"]));
    outside.suite("tests/a_tests.rs", "");
    project
        .append("insider/Cargo.toml", &format!("outsider = {{ path = {:?} }}\n", outside.root))
        .suite("insider/tests/b_tests.rs", "");
    assert_eq!(project.run("tintype list").exits(0).stdout, "insider:b_tests\n");
}
