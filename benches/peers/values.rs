//! Suites that assert on serde values, with redactions and filters.

use anyhow::Result;

use crate::measure::{Comparison, race};
use crate::rows::race_cold;
use crate::workload::{Bench, Project, Style, local_crate};

/// Nothing but the standard library's types, so that no derive macro is part of the build.
const SMALL: &str = r#"std::collections::BTreeMap::from([("id", "7"), ("took", "12ms")])"#;

/// About 10 MB as JSON.
const LARGE: &str = r#"{
    #[derive(serde::Serialize)]
    struct Node { id: usize, name: String, tags: [&'static str; 2], span: Span, weight: f64, parent: Option<usize> }
    #[derive(serde::Serialize)]
    struct Span { start: usize, end: usize }
    let node = |id| Node { id, name: format!("node number {id}"), tags: ["a", "b"], span: Span { start: id, end: id + 9 }, weight: id as f64 / 8.0, parent: id.checked_sub(1) };
    (0..50_000).map(node).collect::<Vec<_>>()
}"#;

fn suite<'a>(
    bench: &'a Bench,
    name: &str,
    style: Style,
    more_dependencies: &str,
    body: &str,
) -> Result<Project<'a>> {
    let library = match style {
        Style::Insta => {
            r#"insta = { version = "=1.49.0", features = ["json", "redactions", "filters"] }"#
                .to_owned()
        }
        _ => local_crate("tintype", &["json", "filters"]),
    };
    let manifest = format!("{library}\n{more_dependencies}");
    let project = bench.one_test(&format!("{name}-{style:?}"), &manifest, body)?;
    project.record(style).map(|()| project)
}

pub fn building_cold(bench: &Bench) -> Result<Vec<Comparison>> {
    let ours = format!(
        r#"tintype::context!().redact(".id", "[id]").filter(r"\d+ms", "[time]").assert_json(&{SMALL})"#
    );
    let theirs = format!(
        r#"insta::with_settings!({{ filters => vec![(r"\d+ms", "[time]")] }}, {{ insta::assert_json_snapshot!({SMALL}, {{ ".id" => "[id]" }}) }})"#
    );
    let [ours, theirs] = race_cold(
        &suite(bench, "features", Style::Tintype, "", &ours)?,
        &suite(bench, "features", Style::Insta, "", &theirs)?,
    )?;
    Ok(vec![Comparison::speed(
        "Cold build with JSON, redactions and filters",
        ours,
        ("insta", theirs),
        2.5,
    )])
}

pub fn large_json(bench: &Bench) -> Result<Vec<Comparison>> {
    let serde = r#"serde = { version = "1", features = ["derive"] }"#;
    let ours = format!(
        r#"let nodes = {LARGE}; tintype::context!().redact("[].id", "[id]").redact(".**.start", "[start]").assert_json(&nodes)"#
    );
    let theirs = format!(
        r#"let nodes = {LARGE}; insta::assert_json_snapshot!(nodes, {{ "[].id" => "[id]", ".**.start" => "[start]" }})"#
    );
    let (ours, theirs) = (
        suite(bench, "json", Style::Tintype, serde, &ours)?,
        suite(bench, "json", Style::Insta, serde, &theirs)?,
    );
    let [ours, theirs] = race(
        5,
        [&mut ours.contender("cargo", &["test"]), &mut theirs.contender("cargo", &["test"])],
    )?;
    Ok(vec![Comparison::speed(
        "A passing 10 MB JSON snapshot with two redactions",
        ours,
        ("insta", theirs),
        2.0,
    )])
}
