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

#[cfg(unix)]
#[test]
fn any_configuration_that_cargo_accepts_gives_the_variables_and_the_runner() {
    let project = Project::package_with("configured", "");
    let check = r#"assert_eq!(["MODE", "VIA"].map(|name| std::env::var(name).unwrap()), ["strict", "runner"]);"#;
    project.suite("tests/a_tests.rs", &format!("#[test] fn case() {{ {check} }}"));
    project.write("src/lib.rs", format!("/// ```\n/// {check}\n/// ```\npub fn f() {{}}"));
    project.write(".cargo/config.toml", "include = ['shared.toml']\n[build]\njobs = 'default'\n");
    let host = project.run("rustc --print host-tuple").stdout.trim().to_owned();
    // The command's own path has a space, which a runner that is a string cannot hold.
    std::fs::create_dir(project.path("a folder")).unwrap();
    std::fs::copy(crate::common::TINTYPE, project.path("a folder/tintype")).unwrap();
    let tintype = format!("'{}'", project.path("a folder/tintype").display());
    for (key, runner) in [
        ("'cfg(unix)'", "['env', 'VIA=runner']"),
        (&host, "'env VIA=runner'"),
        (&host, "['env', 'VIA=runner']"),
    ] {
        project.write(
            ".cargo/shared.toml",
            format!("[env]\nMODE = 'strict'\n[target.{key}]\nrunner = {runner}\n"),
        );
        project.run(&format!("sh -c \"{tintype} test --all-targets\"")).exits(0).says("2 passed");
    }
}

#[cfg(unix)]
#[test]
fn doctests_are_run_by_the_rustdoc_that_cargo_is_told_to_use() {
    let project = Project::package_with("own_rustdoc", "");
    project.write(
        "src/lib.rs",
        "/// ```\n/// std::env::var(\"VIA\").unwrap();\n/// ```\npub fn f() {}",
    );
    project.write("build.rs", "fn main() { assert!(std::process::Command::new(std::env::var(\"RUSTDOC\").unwrap()).arg(\"-V\").output().unwrap().stdout.starts_with(b\"rustdoc\")) }");
    project
        .write("wrapper", "#!/bin/sh\nVIA=wrapper exec rustdoc \"$@\"\n")
        .run("chmod +x wrapper")
        .exits(0);
    project
        .write(".cargo/config.toml", "[build]\nrustdoc = './wrapper'\n")
        .run("tintype test --doc")
        .exits(0)
        .says("1 passed");
}

#[test]
fn one_test_thread_in_cargos_configuration_keeps_suites_apart() {
    let project = Project::package_with("one_thread", "");
    let case = r#"#[test] fn case() { std::fs::create_dir("held").unwrap(); pause(300); std::fs::remove_dir("held").unwrap() }"#;
    project.suite("tests/a_tests.rs", case).suite("tests/b_tests.rs", case);
    project
        .write(".cargo/config.toml", "[env]\nRUST_TEST_THREADS = '1'\n")
        .run("tintype test")
        .exits(0);
}
