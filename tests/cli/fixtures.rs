//! Folders of input files.

use crate::common::Project;

const ECHO: &str = "|ctx, fixture| ctx.assert_text(fixture.text())";

#[test]
fn each_input_is_a_case_with_its_snapshot_beside_it() {
    let project = Project::harness("beside", &format!(r#".fixtures(Fixtures::new("in"), {ECHO})"#));
    project.run("tintype test").exits(1).says("cannot read the folder").says("in: No such file");
    for name in [".hidden", "b.js~", "#b.js#", "b.js.orig", "old.expected.png", ".git/config"] {
        project.write(&format!("in/{name}"), "");
    }
    project.run("tintype test").exits(1).says("has no fixture");

    project
        .write("in/b.js", "\u{feff}b\r\n")
        .write("in/sub/a.min.js", "a")
        .write("in/plain", "")
        .write("in/latin1.js", b"caf\xe9");
    let ran = project
        .run("tintype test --approve-all --format json")
        .exits(1)
        .says("the fixture latin1.js is not UTF-8");
    assert_eq!(ran.verdicts(), "b.js:passed latin1.js:test plain:passed sub/a.min.js:passed");
    assert_eq!(
        project.files_ending(".expected"),
        ["in/b.expected", "in/plain.expected", "in/sub/a.min.expected"]
    );
    assert_eq!(project.read("in/b.expected"), "\u{feff}b\r\n");
    project.write("in/sub/a.min.expected.new", "left over").run("tintype test").exits(1);
    assert_eq!(project.files_ending(".new"), [""; 0]);

    let binary = project.binary("a_tests");
    assert_eq!(
        project.run(&format!("{binary} list-tests")).stdout,
        "b.js\nlatin1.js\nplain\nsub/a.min.js\n"
    );

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".", project.path("in/loop")).unwrap();
        project.run(&binary).exits(1).says("folders deep");
        project.run(&format!("{binary} --exact b.js --nocapture")).exits(0).says("1 passed");
    }
}

#[test]
fn globs_filters_and_snapshot_paths() {
    let project = Project::harness(
        "options",
        &format!(
            r#".fixtures(Fixtures::new("a").glob("*.js").glob("*.ts").keep_extension(), {ECHO})
            .fixtures(Fixtures::new("b").prefix("b").filter(|path| !path.ends_with("no.js")).snapshot_path(|path| path.with_extension("out")),
                |ctx, fixture| {{ ctx.assert_text(fixture.name()); assert_eq!(ctx.fixture(), Some(fixture.path())) }})
            .fixtures(Fixtures::new("c").prefix("c"), |ctx, fixture| ctx.named("ast").assert_text(fixture.text()))"#
        ),
    );
    ["a/x.js", "a/deep/x.ts", "a/x.ts", "a/x.md", "b/x.js", "b/no.js", "c/x.js"]
        .iter()
        .for_each(|path| _ = project.write(path, ""));
    let names = "b/x.js:V c/x.js:V deep/x.ts:V x.js:V x.ts:V";
    for (flags, exit, verdict) in
        [("", 1, "snapshot"), ("--approve-all", 0, "passed"), ("", 0, "passed")]
    {
        assert_eq!(
            project.run(&format!("tintype test --format json {flags}")).exits(exit).verdicts(),
            names.replace('V', verdict)
        );
    }
    assert_eq!(
        project.files_ending(".expected"),
        ["a/deep/x.ts.expected", "a/x.js.expected", "a/x.ts.expected", "c/x.ast.expected"]
    );
    assert_eq!(project.read("b/x.out"), "x.js");
}

#[test]
fn cases_that_come_to_one_snapshot_conflict_only_if_their_values_differ() {
    let fixtures = |folder| format!(r#".fixtures(Fixtures::new("{folder}"), {ECHO})"#);
    let project = Project::harness(
        "colliding",
        &(fixtures("in")
            + r#".case("a[", |ctx| ctx.assert_text("")).case("a]", |ctx| ctx.assert_text(""))"#),
    );
    project
        .harness_suite("b_tests", &fixtures("shared"))
        .harness_suite("c_tests", &fixtures("shared"));
    project.write("in/x.js", "js").write("in/x.ts", "ts").write("shared/y.js", "");
    project.run("tintype test --approve-all").exits(1).says("in/x.expected: conflict");
    let approved = [".tintype/snapshots/colliding/a_tests/a-.expected", "shared/y.expected"];
    assert_eq!(project.files_ending(".expected"), approved);

    project.write("in/x.expected", "js");
    for runner in ["cargo test --test a_tests", "tintype test a_"] {
        project
            .run(runner)
            .exits(1)
            .says("x.js` and `colliding:a_tests x.ts` both use in/x.expected");
    }
    project.run("tintype snapshots approve").exits(1).says("conflict");
    assert_eq!(project.read("in/x.expected"), "js");
}
