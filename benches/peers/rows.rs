//! The comparisons, each with its target.

use std::cell::Cell;
use std::fs;

use anyhow::Result;

use crate::inputs;
use crate::measure::{Comparison, Contender, race};
use crate::workload::{BASE, Bench, CHANGED, Project, Shape, Style};

type Row = fn(&Bench) -> Result<Vec<Comparison>>;

pub const ROWS: &[(&str, Row)] = &[
    ("1", passing),
    ("2", passing_in_harness),
    ("3", failing),
    ("4", approving),
    ("5", rebuilding),
    ("6", building_cold),
    ("8", inputs::fixtures),
];

const INSTA_TEST: &[&str] = &["insta", "test", "--workspace"];

fn memory(ours: &mut Contender<'_>) -> Result<Comparison> {
    Ok(Comparison::Memory { mib: ours.peak_memory()?, limit: 50.0 })
}

fn passing(bench: &Bench) -> Result<Vec<Comparison>> {
    let mut tintype = bench.generate(BASE, Style::Tintype)?.contender("tintype", &["test"]);
    let mut insta = bench.generate(BASE, Style::Insta)?.contender("cargo", INSTA_TEST);
    let mut expect =
        bench.generate(BASE, Style::ExpectTest)?.contender("cargo", &["test", "--workspace"]);
    let [ours, insta, expect] = race(11, [&mut tintype, &mut insta, &mut expect])?;
    let workload = "2,000 passing `#[test]` snapshots";
    Ok(vec![
        Comparison::speed(workload, ours, ("`cargo insta test`", insta), 8.0),
        Comparison::speed(workload, ours, ("expect-test", expect), 1.1),
        memory(&mut tintype)?,
    ])
}

fn passing_in_harness(bench: &Bench) -> Result<Vec<Comparison>> {
    let mut tintype = bench.generate(BASE, Style::Harness)?.contender("tintype", &["test"]);
    let mut expect =
        bench.generate(BASE, Style::ExpectTest)?.contender("cargo", &["test", "--workspace"]);
    let [ours, theirs] = race(11, [&mut tintype, &mut expect])?;
    Ok(vec![
        Comparison::speed("The same cases in harness suites", ours, ("expect-test", theirs), 1.5),
        memory(&mut tintype)?,
    ])
}

/// A run in which every line of every snapshot has changed.
fn changed_run<'a>(project: &Project<'_>, style: Style) -> Contender<'a> {
    let mut run = if style == Style::Insta {
        project.contender("cargo", INSTA_TEST)
    } else {
        project.contender("tintype", &["test"])
    };
    run.command.env(CHANGED, "1");
    run.exiting(1)
}

fn failing(bench: &Bench) -> Result<Vec<Comparison>> {
    let (tintype, insta) =
        (bench.generate(BASE, Style::Tintype)?, bench.generate(BASE, Style::Insta)?);
    let (our_files, their_files) = (tintype.save()?, insta.save()?);
    let (restore_ours, restore_theirs) = (|| our_files.restore(), || their_files.restore());
    let mut tintype = changed_run(&tintype, Style::Tintype).after(&restore_ours);
    let [ours, theirs] =
        race(3, [&mut tintype, &mut changed_run(&insta, Style::Insta).after(&restore_theirs)])?;
    let speed = Comparison::speed(
        "The same, every line changed",
        ours,
        ("`cargo insta test`", theirs),
        40.0,
    );
    let memory = memory(&mut tintype)?;
    restore_ours().and(restore_theirs())?;
    Ok(vec![speed, memory])
}

fn approving(bench: &Bench) -> Result<Vec<Comparison>> {
    let (tintype, insta) =
        (bench.generate(BASE, Style::Tintype)?, bench.generate(BASE, Style::Insta)?);
    let passing = [tintype.save()?, insta.save()?];
    changed_run(&tintype, Style::Tintype).run()?;
    changed_run(&insta, Style::Insta).run()?;
    let (our_files, their_files) = (tintype.save()?, insta.save()?);
    let (restore_ours, restore_theirs) = (|| our_files.restore(), || their_files.restore());
    let mut tintype = tintype.contender("tintype", &["snapshots", "approve"]).after(&restore_ours);
    let [ours, theirs] = race(
        7,
        [
            &mut tintype,
            &mut insta
                .contender("cargo", &["insta", "accept", "--workspace"])
                .after(&restore_theirs),
        ],
    )?;
    let speed =
        Comparison::speed("Approve those 2,000", ours, ("`cargo insta accept`", theirs), 1.5);
    let memory = memory(&mut tintype)?;
    passing.iter().try_for_each(|saved| saved.restore())?;
    Ok(vec![speed, memory])
}

const BUILD: &[&str] = &["test", "--no-run"];

fn rebuilding(bench: &Bench) -> Result<Vec<Comparison>> {
    let shape = Shape { name: "one-file", packages: 1, suites: 1, tests: 1000 };
    let (tintype, insta) =
        (bench.generate(shape, Style::Tintype)?, bench.generate(shape, Style::Insta)?);
    let edits = Cell::new(0);
    let edit = |project: &Project<'_>| {
        edits.set(edits.get() + 1);
        let path = project.dir.join("p0/tests/s0_tests.rs");
        let source = fs::read_to_string(&path)?;
        let (before, after) = source.split_once("fn case_500() {\n").unwrap_or_default();
        let after = after.split_once("render(").map(|(call, rest)| {
            format!(
                "{call}render({}{}",
                1000 + edits.get(),
                rest.trim_start_matches(char::is_numeric)
            )
        });
        Ok(fs::write(path, format!("{before}fn case_500() {{\n{}", after.unwrap_or_default()))?)
    };
    let (edit_ours, edit_theirs) = (|| edit(&tintype), || edit(&insta));
    let [ours, theirs] = race(
        5,
        [
            &mut tintype.contender("cargo", BUILD).after(&edit_ours),
            &mut insta.contender("cargo", BUILD).after(&edit_theirs),
        ],
    )?;
    Ok(vec![Comparison::speed(
        "Rebuild after editing one of 1,000 tests",
        ours,
        ("insta", theirs),
        4.0,
    )])
}

fn building_cold(bench: &Bench) -> Result<Vec<Comparison>> {
    let shape = Shape { name: "one-suite", packages: 1, suites: 1, tests: 50 };
    let [ours, theirs] =
        race_cold(&bench.generate(shape, Style::Tintype)?, &bench.generate(shape, Style::Insta)?)?;
    Ok(vec![Comparison::speed(
        "Cold build of the library and one suite",
        ours,
        ("insta", theirs),
        3.5,
    )])
}

fn race_cold(ours: &Project<'_>, theirs: &Project<'_>) -> Result<[f64; 2]> {
    let (clean_ours, clean_theirs) =
        (|| ours.run("cargo", &["clean"]), || theirs.run("cargo", &["clean"]));
    race(
        3,
        [
            &mut ours.contender("cargo", BUILD).after(&clean_ours),
            &mut theirs.contender("cargo", BUILD).after(&clean_theirs),
        ],
    )
}
