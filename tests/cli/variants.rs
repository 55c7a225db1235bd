//! A snapshot for each platform, version or feature.

use crate::common::Project;

const STORE: &str = ".tintype/snapshots/varied/a_tests";

#[test]
fn each_system_keeps_its_own_snapshot_until_the_case_is_gone() {
    let body = r#"ctx.variant(value("system")).assert_text(value("system"))"#;
    let fixtures = format!(r#".fixtures(Fixtures::new("tests/in"), |ctx, _| {body})"#);
    let (project, jobs) = (
        Project::harness("varied", &format!(r#".case("paths", |ctx| {body}){fixtures}"#)),
        Project::bare(),
    );
    project.write("tests/in/a.txt", "").write("tests/in/b.txt", "");
    for system in ["linux", "mac"] {
        let job = jobs.path(system);
        project
            .write("system", system)
            .run(&format!("tintype --pending-dir {job:?} test"))
            .exits(1);
    }
    project.run(&format!("tintype snapshots import {:?}", jobs.root)).exits(0).says("6 candidates");
    project.write("system", "windows").run("tintype test").exits(1);
    project.write("system", "bsd").run("tintype test --approve-new").exits(0);
    project.run("tintype snapshots approve").exits(0).says("Approved 9 snapshots");
    assert_eq!(project.read(&format!("{STORE}/paths.@mac.expected")), "mac");
    assert_eq!(project.read("tests/in/a.@windows.expected"), "windows");

    project.run("tintype test --unreferenced reject").exits(0);
    project.run("cargo test").exits(0);
    project.with_nextest("", |ran| ran.exits(0));
    project.run("tintype snapshots prune --unused --yes").says("Nothing to prune");
    project.write("tests/in/a.old.@bsd.expected", "").write("tests/in/a.old.@mac.expected", "");
    project.run("tintype snapshots prune --unused --yes").says("Deleted 1 snapshot");
    project.remove("tests/in/a.old.@mac.expected");

    project.remove("tests/in/b.txt");
    let source = project.read("tests/a_tests.rs").replace("\"paths\"", "\"renamed\"");
    project.write("tests/a_tests.rs", source).run("tintype test --approve-new").exits(0);
    project.run("tintype snapshots prune --yes").exits(0).says("Deleted 8 snapshots");
    assert_eq!(project.files_ending(".expected").len(), 5);
}

#[test]
fn a_variant_goes_with_any_file_and_with_nothing_inline() {
    let project = Project::package("combined");
    let source = r#"use tintype::context;
        #[test] fn files() {
            let ctx = context!().variant("Linux").variant("1.85");
            ctx.named("tree").assert_bytes("bin", "a");
            context!().named("tls").variant(value("tls")).assert_text("");
            context!().named("gzip").variant(value("gzip")).assert_text("");
            ctx.at("tests/out.txt").assert_text("b");
        }
        #[test] fn inline() { context!().variant("linux").assert_inline_text("a", "a") }"#;
    project.write("tls", "on").write("gzip", "on");
    let ran = project.suite("tests/a_tests.rs", source).run("tintype test --approve-new");
    ran.exits(1).says("an inline value has no variants").says("1 passed, 1 failed");
    project.write("gzip", "off").run("tintype test --approve-new").omits("unused");
    project.write("tls", "off").write("gzip", "on").run("tintype test").omits("unused");
    project.suite(
        "tests/a_tests.rs",
        &source.replace("#[test] fn files", "#[cfg(false)] #[test] fn files"),
    );
    project.run("tintype test").exits(1);
    project.run("tintype snapshots list").says("files.tls.@off.expected");
    assert_eq!(project.read("tests/out.@linux.@1-85.txt"), "b");
    assert!(
        project.has(".tintype/snapshots/combined/a_tests/files.tree.@linux.@1-85.expected.bin")
    );
}
