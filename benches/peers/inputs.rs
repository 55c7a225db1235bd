//! Suites whose cases are files.

use anyhow::Result;

use crate::measure::{Comparison, race};
use crate::rows::race_cold;
use crate::workload::{Bench, Project, Style, dependency, harness_target};

const OURS: &str = r#"fn main() -> std::process::ExitCode {
    tintype_suite::suite!()
        .fixtures(tintype_suite::Fixtures::new("tests/fixtures"), |ctx, fixture| ctx.assert_text(p0::render(fixture.text().parse().unwrap())))
        .run()
}
"#;

const DATATEST: &str = r#"fn case(path: &std::path::Path, text: String) -> datatest_stable::Result<()> {
    expect_test::expect_file![std::path::absolute(path.with_extension("expected"))?].assert_eq(&p0::render(text.parse()?));
    Ok(())
}

datatest_stable::harness! { { test = case, root = "tests/fixtures", pattern = r"\.txt$" } }
"#;

/// One harness suite with this source.
fn harness_suite<'a>(
    bench: &'a Bench,
    name: &str,
    dependencies: &str,
    source: &str,
) -> Result<Project<'a>> {
    bench.one_suite(name, &format!("{dependencies}{}", harness_target("s0_tests")), source)
}

fn fixture_suite(bench: &Bench, style: Style, count: usize) -> Result<Project<'_>> {
    let (peer, source) = if style == Style::Harness {
        ("", OURS)
    } else {
        ("\ndatatest-stable = \"=0.3.3\"", DATATEST)
    };
    let project = harness_suite(
        bench,
        &format!("fixtures-{count}-{style:?}"),
        &(dependency(style) + peer),
        source,
    )?;
    (0..count).try_for_each(|seed| {
        project.write(&format!("p0/tests/fixtures/{seed}.txt"), seed.to_string())
    })?;
    project.record(style)?;
    Ok(project)
}

pub fn fixtures(bench: &Bench) -> Result<Vec<Comparison>> {
    let (ours, tenfold) = (
        fixture_suite(bench, Style::Harness, 10_000)?,
        fixture_suite(bench, Style::Harness, 100_000)?,
    );
    let mut datatest =
        fixture_suite(bench, Style::ExpectTest, 10_000)?.contender("cargo", &["test"]);
    let mut on_base = ours.contender("tintype", &["test"]);
    let [command, cargo, theirs] =
        race(15, [&mut on_base, &mut ours.contender("cargo", &["test"]), &mut datatest])?;
    // Apart, since whatever runs after the large suite finds the caches cold.
    let [large] = race(3, [&mut tenfold.contender("tintype", &["test"])])?;
    Ok(vec![
        Comparison::speed("10,000 passing fixtures", command, ("datatest-stable", theirs), 1.25),
        Comparison::speed("The same through `cargo test`", cargo, ("datatest-stable", theirs), 1.0),
        Comparison::speed("100,000 fixtures", large, ("twelve times 10,000", 12.0 * command), 1.0),
    ])
}

pub fn building_cold(bench: &Bench) -> Result<Vec<Comparison>> {
    let [ours, theirs] =
        [Style::Harness, Style::ExpectTest].map(|style| fixture_suite(bench, style, 50));
    let [ours, theirs] = race_cold(&ours?, &theirs?)?;
    Ok(vec![Comparison::speed(
        "Cold build of a harness suite",
        ours,
        ("datatest-stable with expect-test", theirs),
        2.5,
    )])
}

const CASES: &str = r#"use tintype_suite::{Input, Output, Schema};

fn main() -> std::process::ExitCode {
    let schema = Schema::new().input("SEED", Input::Text).output("TEXT", Output::Text);
    tintype_suite::suite!().cases("tests/cases", schema, |case| case.set("TEXT", p0::render(case.text("SEED").parse().unwrap()))).run()
}
"#;

/// Writes `files` files of 100 cases each, of which `case` spells one.
fn write_cases(
    project: &Project<'_>,
    files: usize,
    extension: &str,
    case: impl Fn(usize) -> String,
) -> Result<()> {
    (0..files).try_for_each(|file| {
        project.write(
            &format!("p0/tests/cases/{file}.{extension}"),
            String::from_iter((100 * file..100 * (file + 1)).map(&case)),
        )
    })
}

pub fn cases(bench: &Bench) -> Result<Vec<Comparison>> {
    let project = harness_suite(bench, "cases", &dependency(Style::Harness), CASES)?;
    write_cases(&project, 100, "snap", |seed| {
        format!("### TITLE ###\ncase {seed}\n### SEED ###\n{seed}\n")
    })?;
    project.record(Style::Harness)?;
    let mut fixtures =
        fixture_suite(bench, Style::Harness, 10_000)?.contender("tintype", &["test"]);
    let [ours, theirs] = race(11, [&mut project.contender("tintype", &["test"]), &mut fixtures])?;
    Ok(vec![Comparison::speed(
        "10,000 cases in 100 case files",
        ours,
        ("10,000 fixtures", theirs),
        1.0,
    )])
}

pub fn commands(bench: &Bench) -> Result<Vec<Comparison>> {
    const PROGRAM: &str = "fn main() { print!(\"{}\", p0::render(std::env::args().nth(1).unwrap().parse().unwrap())) }\n";
    let suite = |name: &str, dependencies: &str, main: &str| {
        let project = harness_suite(bench, name, dependencies, main)?;
        project.write("p0/src/main.rs", PROGRAM).map(|()| project)
    };
    let main = "fn main() -> std::process::ExitCode { tintype_suite::suite!().commands(\"tests/cases\", env!(\"CARGO_BIN_EXE_p0\")).run() }\n";
    let ours = suite("commands", &dependency(Style::Harness), main)?;
    write_cases(&ours, 5, "snap", |seed| {
        format!("### TITLE ###\ncase {seed}\n### ARGS ###\n{seed}\n")
    })?;
    ours.record(Style::Harness)?;
    let theirs = suite(
        "commands-trycmd",
        "trycmd = \"=1.2.1\"",
        "fn main() { trycmd::TestCases::new().case(\"tests/cases/*.trycmd\"); }\n",
    )?;
    write_cases(&theirs, 5, "trycmd", |seed| format!("```\n$ p0 {seed}\n\n```\n"))?;
    theirs.record(Style::ExpectTest)?;
    let test = ["test", "--test", "s0_tests"];
    let [command, cargo, trycmd] = race(
        7,
        [
            &mut ours.contender("tintype", &["test"]),
            &mut ours.contender("cargo", &test),
            &mut theirs.contender("cargo", &test),
        ],
    )?;
    Ok(vec![
        Comparison::speed("500 command cases", command, ("trycmd", trycmd), 1.0),
        Comparison::speed("The same through `cargo test`", cargo, ("trycmd", trycmd), 1.0),
    ])
}
