//! The packages and targets of a run are those that Cargo would take.

use crate::common::Project;

fn suites(project: &Project, line: &str) -> String {
    project.run(&format!("{line} --format json")).exits(0).suites()
}

#[test]
fn default_members_a_members_folder_and_its_manifest_narrow_the_run() {
    let project = Project::workspace(&["narrow-app", "narrow-tool", "narrow-firmware"]);
    project.append("Cargo.toml", "default-members = ['narrow-app']\n");
    project.write("narrow-firmware/src/lib.rs", "compile_error!(\"only for another target\");");
    for member in ["narrow-app", "narrow-tool", "narrow-firmware"] {
        project.suite(&format!("{member}/tests/a_tests.rs"), "#[test] fn case() {}");
    }
    project
        .run("tintype test")
        .exits(0)
        .says("2 packages left out (narrow-tool, narrow-firmware); --workspace");
    assert_eq!(suites(&project, "tintype test"), "narrow-app:a_tests:passed");
    for line in [
        "tintype -C narrow-tool/tests test",
        "tintype test --manifest-path narrow-tool/Cargo.toml",
        "tintype test narrow-tool:...",
        "tintype test --workspace --exclude narrow-app --exclude narrow-firmware",
    ] {
        assert_eq!(suites(&project, line), "narrow-tool:a_tests:passed", "{line}");
    }
    project.run("tintype test --workspace -p narrow-app").exits(3);
}

#[test]
fn a_root_package_does_not_narrow_the_run() {
    let project = Project::package("rooted");
    project.append("Cargo.toml", "members = ['leaf']\n").member("leaf", "rooted-leaf", "");
    project
        .suite("tests/a_tests.rs", "#[test] fn case() {}")
        .suite("leaf/tests/b_tests.rs", "#[test] fn case() {}");
    assert_eq!(
        suites(&project, "tintype test"),
        "rooted-leaf:b_tests:passed rooted:a_tests:passed"
    );
}

#[test]
fn members_with_exclusive_features_are_tested_from_their_folders() {
    let project = Project::workspace(&["wants-gl", "wants-vk", "one-backend"]);
    project.append("one-backend/Cargo.toml", "[features]\ngl = []\nvk = []\n");
    project.write(
        "one-backend/src/lib.rs",
        "#[cfg(all(feature = \"gl\", feature = \"vk\"))] compile_error!(\"one\");",
    );
    for feature in ["gl", "vk"] {
        let dependency =
            format!("one-backend = {{ path = '../one-backend', features = ['{feature}'] }}\n");
        project.append(&format!("wants-{feature}/Cargo.toml"), &dependency);
    }
    project.suite("wants-gl/tests/a_tests.rs", "#[test] fn case() {}");
    assert_eq!(suites(&project, "tintype -C wants-gl test"), "wants-gl:a_tests:passed");
}

#[test]
fn cargos_target_flags_replace_the_convention() {
    let project = Project::package_with("flagged", "");
    project.write("src/lib.rs", "/// ```\n/// ```\npub fn f() {}\n#[test] fn unit() {}");
    project
        .write("src/main.rs", "fn main() {}\n#[test] fn unit() {}")
        .write("examples/e.rs", "fn main() {}\n#[test] fn unit() {}");
    project.suite("tests/plain.rs", "#[test] fn case() { touch(\"ran\") }");
    project.run("tintype test --test plain --no-run").exits(0);
    assert!(!project.has("ran"));
    for (flags, expected) in [
        ("--lib --no-fail-fast", "@lib"),
        ("--bins --offline", "@bin-flagged"),
        ("--test 'pl*' --frozen", "plain"),
        ("--tests", "@bin-flagged @lib plain"),
        ("--doc", "@doc"),
        ("--example e --lib", "@example-e @lib"),
    ] {
        let ran = suites(&project, &format!("tintype test {flags}"));
        assert_eq!(ran.replace(":passed", "").replace("flagged:", ""), expected, "{flags}");
    }
    project.run("tintype test --test missing").exits(3).says("no test target named `missing`");
}

#[test]
fn the_toolchain_and_unstable_flags_reach_cargo() {
    let project = Project::package_with("toolchained", "");
    project.suite(
        "tests/a_tests.rs",
        "#[test] fn case() { assert!(option_env!(\"FROM_FLAG\").is_some()) }",
    );
    project.run("tintype test --config env.FROM_FLAG='\"1\"'").exits(0);
    project.run("tintype test -Z no-such-flag").exits(2).says("-Z");
    if project.run("sh -c 'command -v rustup'").code == Some(0) {
        project.run("tintype +no-such-toolchain test").exits(2).says("no-such-toolchain");
        let active = project.run("rustup show active-toolchain").stdout;
        let toolchain = active.split_whitespace().next().unwrap();
        project
            .run(&format!("tintype +{toolchain} test"))
            .exits(1)
            .says(&format!("tintype +{toolchain} test"));
    }
}

#[test]
fn accept_is_another_word_for_approve() {
    let project = Project::package("accepting");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { tintype::context!().assert_text(value("value")) }"#,
    );
    project.write("value", "one").run("tintype test --accept").exits(0);
    project.write("value", "two").run("tintype test").exits(1);
    project.run("tintype snapshots accept").exits(0).says("Approved 1");
}
