//! A test gets from Tintype what it gets from Cargo.

use crate::common::Project;

const DUMP: &str = r#"#[test] fn dump() {
    let mut lines: Vec<_> = std::env::vars().filter(|it| !it.0.starts_with("TINTYPE_")).map(|it| format!("{it:?}")).collect();
    lines.sort();
    std::fs::write("dump", format!("{:?}\n{}\n", std::env::current_dir(), lines.join("\n"))).unwrap();
}"#;

#[test]
fn the_variables_and_the_folder_are_those_of_cargo_test() {
    let project = Project::workspace(&["env-dump"]);
    let details = "[package]\nauthors = [\"A\", \"B\"]\ndescription = \"d\"\nlicense = \"MIT\"\nrust-version = \"1.91\"\n";
    let manifest = project
        .read("env-dump/Cargo.toml")
        .replace("[package]\n", details)
        .replace("0.1.0", "1.2.3-rc.1+x");
    project
        .write("env-dump/Cargo.toml", manifest)
        .write("env-dump/README.md", "")
        .write("env-dump/src/main.rs", "fn main() {}");
    project.write(
        "env-dump/build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-env=FROM_SCRIPT=1\ncargo::rustc-link-search=/elsewhere");
            println!("cargo::rustc-link-search=native={}/lib", std::env::var("OUT_DIR").unwrap());
        }"#,
    );
    let config = "[env]\nPLAIN = \"a\"\nKEPT = \"no\"\nFORCED = { value = \"yes\", force = true }\nNEAR = { value = \"x\", relative = true }\n";
    project.write(".cargo/config.toml", config).suite("env-dump/tests/a_tests.rs", DUMP);
    let host = project.run("rustc --print host-tuple").stdout;
    for flags in [String::new(), format!("--target {} --release", host.trim())] {
        let dump = |runner: &str| {
            project
                .run_with(&[("KEPT", "yes"), ("FORCED", "no")], &format!("{runner} {flags}"))
                .exits(0);
            project.read("env-dump/dump")
        };
        let expected = dump("cargo test --test a_tests");
        assert!(["FROM_SCRIPT", "OUT_DIR", "NEAR"].iter().all(|name| expected.contains(name)));
        let actual = dump("tintype test");
        let only_in = |a: &str, b: &str| {
            a.lines()
                .filter(|line| !b.lines().any(|other| other == *line))
                .collect::<Vec<_>>()
                .join("\n")
        };
        assert_eq!(only_in(&actual, &expected), only_in(&expected, &actual), "with `{flags}`");
    }
}

#[cfg(unix)]
#[test]
fn the_target_runner_starts_the_binary_and_mismatches_are_still_gathered() {
    let project = Project::package("with_runner");
    project.write(".cargo/config.toml", "[target.'cfg(unix)']\nrunner = [\"sh\", \"-c\", \"VIA=runner \\\"$0\\\" \\\"$@\\\"; exit $?\"]\n");
    let source = r#"#[test] fn case() { for name in ["a", "b"] { tintype::context!().named(name).assert_text(std::env::var("VIA").unwrap()) } }"#;
    project
        .suite("tests/a_tests.rs", source)
        .run("tintype test --approve-all")
        .exits(0)
        .says("2 snapshots");
    assert_eq!(project.read(".tintype/snapshots/with_runner/a_tests/case.b.expected"), "runner");
}
