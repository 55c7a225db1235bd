//! The same comparison on real projects, as they are and with one fault put in.

// With `--nocapture` they say how much was compared.
#![allow(clippy::print_stdout)]

use super::comparison::{Verdicts, compare};
use crate::common::Project;
use crate::corpus::{corpus, unpacked};

/// An edit that breaks the project: a file, some of its text, and what takes its place.
type Fault = [&'static str; 3];

const CRATES: [(&str, &str, Fault); 10] = [
    // A build script, and many doctests.
    ("camino", "1.2.6", ["src/lib.rs", "self.0.is_absolute()", "true"]),
    // Its own harness, on libtest-mimic.
    (
        "datatest-stable",
        "0.3.3",
        ["tests/example.rs", "assert!(path.is_absolute()", "assert!(path.is_relative()"],
    ),
    // A proc macro, and trybuild.
    ("derive-getters", "0.5.0", ["src/lib.rs", "Getters, attributes(getter)", "Getters"]),
    // Tests that change their process's folder and variables.
    ("dotenvy", "0.15.7", ["src/iter.rs", "set_var(&key, value)", "set_var(&key, value + \"!\")"]),
    // rstest.
    ("fuzzt", "0.3.1", ["src/algorithms/hamming.rs", "count += 1", "count += 2"]),
    // Tests that run libtest-mimic, and so print what looks like libtest's own output.
    ("libtest-mimic", "0.8.2", ["src/printer.rs", "test result: ", "test outcome: "]),
    // A proc macro, and trybuild.
    (
        "serde_repr",
        "0.1.21",
        [
            "src/lib.rs",
            "#ident::#variant => #ident::#variant as #repr",
            "#ident::#variant => 0 as #repr",
        ],
    ),
    // insta.
    ("similar", "3.3.0", ["src/udiff.rs", "@@ -", "@ -"]),
    // tokio.
    (
        "tokio-retry",
        "0.3.2",
        ["src/strategy.rs", "saturating_mul(self.base)", "saturating_add(self.base)"],
    ),
    // A proc macro, and doctests that must not compile.
    ("typed-builder", "0.23.2", ["tests/tests.rs", "Foo { x: 1, y: 2 }", "Foo { x: 2, y: 2 }"]),
];

/// Lists how the verdicts differ, before and after the fault.
fn differences(project: &Project, flags: &str, [path, old, new]: Fault) -> Vec<String> {
    let (mut differences, mut failures) = (Vec::new(), Vec::new());
    for is_broken in [false, true] {
        if is_broken {
            project.write(path, project.read(path).replace(old, new));
        }
        let cargo = Verdicts::of_cargo(project, flags).of_listed_cases(project, flags);
        let ours = Verdicts::of_tintype(project, &format!("--all-targets {flags}"));
        differences.extend(compare(&cargo, &ours, &|_| true));
        println!(
            "{} cases, {} failed, green: {}",
            cargo.cases.len(),
            cargo.failures(),
            cargo.is_green
        );
        failures.push(cargo.failures());
    }
    if failures[1] <= failures[0] {
        differences.push(format!("the fault in {path} failed no further case"));
    }
    differences
}

#[test]
#[ignore = "needs TINTYPE_CORPUS"]
fn corpus_workspace_gets_cargos_verdicts() {
    let project = unpacked(&corpus("workspaces/minijinja.tar.xz"));
    // With the archive's own times, Cargo would reuse what it built from an earlier copy.
    project.run("find . -name '*.rs' -exec touch {} +").exits(0);
    let fault = [
        "minijinja/minijinja/src/filters.rs",
        "as_str().to_uppercase()",
        "as_str().to_lowercase()",
    ];
    let flags = "--manifest-path minijinja/Cargo.toml -p minijinja --all-features";
    assert_eq!(differences(&project, flags, fault).join("\n"), "");
}

#[test]
#[ignore = "downloads and builds ten crates, which takes too long for CI"]
fn published_crates_get_cargos_verdicts() {
    let mut faults = Vec::new();
    for (name, version, fault) in CRATES {
        println!("{name} {version}");
        let fetcher =
            Project::package_with("fetcher", &format!("[dependencies]\n{name} = '={version}'"));
        let metadata = fetcher.run("cargo metadata --format-version 1").exits(0).json().remove(0);
        let is_it = |it: &&serde_json::Value| it["name"] == name && it["version"] == version;
        let package = metadata["packages"].as_array().unwrap().iter().find(is_it).unwrap();
        let source = package["manifest_path"].as_str().unwrap().replace("Cargo.toml", ".");

        let project = Project::bare();
        project.run(&format!("cp -R '{source}' .")).exits(0);
        faults.extend(differences(&project, "", fault).iter().map(|it| format!("{name}: {it}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
