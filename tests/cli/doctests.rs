//! Doctests get the verdicts that rustdoc gives them.

use crate::common::Project;

#[test]
fn a_failing_doctest_fails_the_run_however_its_output_is_shown() {
    let project = Project::package_with("loud_docs", "");
    project.write("src/lib.rs", "/// ```\n/// print!(\"ok\"); panic!()\n/// ```\npub fn broken() {}\n/// ```ignore\n/// ```\npub fn skipped() {}");
    for edition in ["2024", "2021"] {
        project.write("Cargo.toml", project.read("Cargo.toml").replace("2024", edition));
        for flags in ["", "-j1 -- --nocapture"] {
            let ran = project.run(&format!("tintype test --doc --format json {flags}")).exits(1);
            assert_eq!(
                ran.verdicts().replace('\\', "/"),
                "src/lib.rs - broken (line 1):test src/lib.rs - skipped (line 5):skipped"
            );
        }
        project
            .run_with(
                &[("RUST_TEST_THREADS", "1"), ("RUST_TEST_NOCAPTURE", "1")],
                "tintype test --doc",
            )
            .exits(1);
    }
}

#[test]
fn selecting_a_package_drops_none_of_its_doctests() {
    let project = Project::workspace(&["docs-app", "core"]);
    project.member("core", "docs-core", "[lib]\npath = 'lib.rs'");
    project
        .write("core/lib.rs", "")
        .write("docs-app/src/lib.rs", "/// ```\n/// ```\npub mod core;");
    project.write("docs-app/src/core/mod.rs", "/// ```\n/// panic!()\n/// ```\npub fn f() {}");
    project.run("tintype test docs-app:@doc").exits(1).says("1 passed, 1 failed");
}

#[test]
fn doctests_can_be_serial() {
    let project = Project::package_with("serial_docs", "");
    let doctest = "/// ```\n/// std::fs::create_dir(\"held\").unwrap();\n/// std::thread::sleep(std::time::Duration::from_millis(500));\n/// std::fs::remove_dir(\"held\").unwrap();\n/// ```\n";
    project.write("src/lib.rs", format!("{doctest}pub fn a() {{}}\n{doctest}pub fn b() {{}}"));
    project
        .write(".cargo/config.toml", "[env]\nRUST_TEST_THREADS = '1'\n")
        .run("tintype test --doc -j2")
        .exits(0);
    project.remove(".cargo/config.toml");
    project
        .write("tintype.toml", "[[test.override]]\nsuite = '@doc'\nserial = true\n")
        .run("tintype test --doc -j2")
        .exits(0);
}

#[test]
fn merged_doctests_stay_merged_and_doc_overrides_the_manifest() {
    let project = Project::package_with("merged_docs", "[lib]\ndoctest = false");
    // Merged, an ignored doctest is compiled with an empty body, and so passes under Cargo.
    project.write("src/lib.rs", "/// ```ignore\n/// panic!()\n/// ```\npub fn f() {}");
    for runner in ["cargo", "tintype"] {
        project.run(&format!("{runner} test --doc -- --ignored")).exits(0).says("1 passed");
    }
}
