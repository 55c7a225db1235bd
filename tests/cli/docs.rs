//! The examples in the README and the manual, compiled and run.
//!
//! A Rust block with a `main` is a harness suite, and any other has `#[test]` functions. A block whose
//! language is followed by a path is that file. A table cell that starts with `ctx.` is a test's body.
#![cfg(unix)]

use std::fmt::Write;
use std::fs;

use crate::common::{CHECKOUT, Project, SUITE_FEATURES, dependency};

/// What the examples take for granted.
const GIVEN: &str = r#"#![allow(unused)]
fn format_source(source: &str) -> String { source.replace(" = ", "=").replace('=', " = ") }
#[derive(Debug, serde::Serialize)]
struct Tree { name: String, span: (usize, usize), id: u8, tags: [u8; 2], score: f64 }
fn generate(out: &std::path::Path) { std::fs::create_dir_all(out).unwrap(); std::fs::write(out.join("README.md"), "").unwrap() }
fn parse(source: &str) -> Tree { Tree { name: "x".into(), span: (0, source.len()), id: 7, tags: [2, 1], score: 0.125 } }
"#;

const CELL_START: &str = r#"use tintype::*;
let (ctx, value, text, number, rows, dir, bytes) = (context!(), parse(""), "text", 1, [(1, 2)], "src", [0, 255]);
let (png, output) = (std::fs::read("image.png").unwrap(), std::process::Command::new(env!("CARGO")).arg("-V").output().unwrap());
"#;

fn pages() -> Vec<String> {
    let manual =
        fs::read_dir(format!("{CHECKOUT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = manual
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([format!("{CHECKOUT}/README.md").into()]);
    paths.map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// Each with what follows its opening fence.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

#[test]
fn every_example_compiles_and_passes() {
    let features = ["csv", "dir", "filters", "json", "png", "ron", "styles", "toml", "yaml"];
    let manifest = dependency("tintype", &features) + &dependency("tintype-suite", &SUITE_FEATURES);
    let project = Project::package_with(
        "documented",
        &(manifest + "serde = { version = \"1\", features = [\"derive\"] }"),
    );
    let (pages, mut functions, mut written) = (pages(), GIVEN.to_owned(), Vec::new());
    for (index, (info, text)) in pages.iter().flat_map(|page| blocks(page)).enumerate() {
        match info.split_once(' ') {
            Some((_, "tintype.toml")) => {
                _ = Project::bare()
                    .write("tintype.toml", text)
                    .run("tintype snapshots list")
                    .exits(0)
            }
            Some((_, path)) => written.push((path, text)),
            None if info == "rust" && text.contains("fn main()") => {
                project.append(
                    "Cargo.toml",
                    &format!("[[test]]\nname = \"block_{index}_tests\"\nharness = false\n"),
                );
                project.write(&format!("tests/block_{index}_tests.rs"), format!("{GIVEN}{text}"));
            }
            None if info == "rust" => {
                writeln!(functions, "mod block_{index} {{ use super::*;\n{text}}}").unwrap()
            }
            None => {}
        }
    }
    let rows = pages.iter().flat_map(|page| page.lines()).filter(|line| line.starts_with('|'));
    let cells = rows
        .flat_map(|row| row.split('`').skip(1).step_by(2))
        .filter(|code| code.starts_with("ctx.") && code.ends_with(')'));
    for (index, code) in cells.enumerate() {
        // A cell that only makes a choice is completed with an assertion that any choice fits.
        let ending = match () {
            () if code.contains(".assert_") => "",
            () if code.contains("inline(") => ".assert_text(text)",
            () => ".assert_json(&value)",
        };
        // Each test needs files of its own.
        let code = code
            .replace("\\|", "|")
            .replace("\"snapshots/", "\"tests/")
            .replace("\"tests/", &format!("\"tests/{index}/"));
        writeln!(functions, "#[test] fn cell_{index}() {{ {CELL_START} {code}{ending}; }}")
            .unwrap();
    }
    assert!(functions.matches("#[test]").count() > 50 && written.len() > 3);
    written.iter().for_each(|(path, text)| _ = project.write(path, text));
    project
        .write("image.png", crate::images::with_square(0))
        .write("tests/functions_tests.rs", functions);
    project.run("tintype test --approve-new").exits(0);
    project.run("cargo test").exits(0);
    written.iter().for_each(|(path, text)| assert_eq!(project.read(path), *text));
}

#[test]
#[ignore = "needs actionlint; .ci/run installs it"]
fn the_workflows_pass_actionlint() {
    let pages = pages();
    for (_, documented) in
        pages.iter().flat_map(|page| blocks(page)).filter(|(info, _)| *info == "yaml")
    {
        Project::bare()
            .write("documented.yml", documented)
            .run(&format!("actionlint documented.yml '{CHECKOUT}/.github/workflows/ci.yml'"))
            .exits(0);
    }
}
