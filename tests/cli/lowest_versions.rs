//! The libraries work with the lowest version of each dependency that they ask for.

use std::collections::BTreeSet;

use crate::common::{Project, dependency};

#[test]
#[ignore = "downloads old versions of the libraries' dependencies"]
fn the_libraries_work_with_the_lowest_versions_that_they_ask_for() {
    let checks = r#"
        .case("json", |ctx| ctx.filter(r"\d+ms", "[time]").assert_inline_text("3ms", expect!("[time]")))
        .case("csv", |ctx| ctx.assert_csv(&[(1, 2)]))
        .case("serde", |ctx| ctx.assert_json(&Some(u128::MAX)))"#;
    // Some features bring crates that themselves need a later serde or libc, and so hold those back.
    for features in [
        &["csv", "filters", "json"][..],
        &[
            "csv", "dir", "filters", "json", "png", "property", "ron", "styles", "terminal",
            "toml", "yaml",
        ],
    ] {
        let project = Project::package_with("lowest", &dependency("tintype-suite", features));
        project.harness_suite("a_tests", checks).remove("Cargo.lock");
        let metadata = project
            .run("cargo metadata --format-version 1 --filter-platform host-tuple")
            .exits(0)
            .json()
            .remove(0);
        let packages = metadata["packages"].as_array().unwrap();
        let ours = packages.iter().filter(|it| it["name"].as_str().unwrap().starts_with("tintype"));
        let asked = ours.flat_map(|it| it["dependencies"].as_array().unwrap());
        let asked = asked.filter(|it| {
            it["kind"].is_null()
                && it["path"].is_null()
                && packages.iter().any(|used| used["name"] == it["name"])
        });
        let mut unpinned = BTreeSet::from_iter(asked.map(|it| {
            let mut parts = Vec::from_iter(it["req"].as_str().unwrap().trim_prefix('^').split('.'));
            parts.resize(3, "0");
            (it["name"].as_str().unwrap(), parts.join("."))
        }));
        // One may be held back until another has been lowered.
        for (name, version) in unpinned.iter().chain(&unpinned) {
            project.run(&format!("cargo update {name} --precise {version}"));
        }
        let lock = project.read("Cargo.lock");
        unpinned.retain(|(name, version)| {
            !lock.contains(&format!("name = \"{name}\"\nversion = \"{version}"))
        });
        assert!(
            unpinned.iter().all(|it| features.len() > 3 && ["serde", "libc"].contains(&it.0)),
            "{unpinned:?}"
        );
        project.run("tintype test --approve-new").exits(0).says("3 passed");
    }
}
