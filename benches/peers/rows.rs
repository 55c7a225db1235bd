//! The comparisons, each with its target.

use std::cell::Cell;
use std::{env, fs};

use anyhow::Result;

use crate::measure::{Comparison, Contender, race};
use crate::workload::{BASE, Bench, CHANGED, Project, Shape, Style};
use crate::{directories, floor, inputs, real, reviewing, values};

type Row = fn(&Bench) -> Result<Vec<Comparison>>;

pub const ROWS: &[(&str, Row)] = &[
    ("minijinja", real::minijinja),
    ("bytes", real::bytes),
    ("num-bigint", real::num_bigint),
    ("ryu", real::ryu),
    ("1", passing),
    ("2", passing_in_harness),
    ("3", failing),
    ("4", approving),
    ("5", rebuilding),
    ("6", building_cold),
    ("7", values::building_cold),
    ("8", inputs::fixtures),
    ("9", running_insta),
    ("10", reviewing::first_prompt),
    ("11", completing),
    ("harness", inputs::building_cold),
    ("json", values::large_json),
    ("cases", inputs::cases),
    ("commands", inputs::commands),
    ("dir", directories::comparing),
    ("growth", growing),
    ("review", reviewing::growing),
    ("base", reviewing::committed),
];

const INSTA_TEST: &[&str] = &["insta", "test", "--workspace"];

const AT_ITS_BEST: &str = "insta at its best";

fn memory(ours: &mut Contender<'_>) -> Result<Comparison> {
    Ok(Comparison::Memory { mib: ours.peak_memory()?, limit: 50.0 })
}

fn passing(bench: &Bench) -> Result<Vec<Comparison>> {
    let project = bench.generate(BASE, Style::Tintype)?;
    let mut tintype = project.contender("tintype", &["test"]);
    let mut floor = project.contender(&env::current_exe()?.to_string_lossy(), &[floor::FLAG]);
    let mut insta = bench.generate(BASE, Style::Insta)?.contender("cargo", INSTA_TEST);
    let mut expect =
        bench.generate(BASE, Style::ExpectTest)?.contender("cargo", &["test", "--workspace"]);
    let mut best = bench.generate(BASE, Style::InstaAtItsBest)?.contender("cargo", INSTA_TEST);
    let [ours, insta, best, expect, floor] =
        race(11, [&mut tintype, &mut insta, &mut best, &mut expect, &mut floor])?;
    let mut nextest = project.contender("cargo", &["nextest", "run", "--workspace"]);
    let [beside_nextest, nextest] = race(3, [&mut tintype, &mut nextest])?;
    let workload = "2,000 passing `#[test]` snapshots";
    Ok(vec![
        Comparison::speed(workload, ours, ("insta as it comes", insta), 7.2),
        Comparison::speed(workload, ours, (AT_ITS_BEST, best), 2.6),
        Comparison::speed(workload, beside_nextest, ("nextest", nextest), 1.0),
        Comparison::speed(workload, ours, ("expect-test", expect), 1.1),
        Comparison::Floor { seconds: floor, peer: "insta as it comes", theirs: insta },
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

/// A run in which every line of every snapshot has changed. `how` is a value of [`CHANGED`].
fn changed_run<'a>(project: &Project<'_>, style: Style, how: &str) -> Contender<'a> {
    let mut run = match style {
        Style::Tintype => project.contender("tintype", &["test"]),
        _ => project.contender("cargo", INSTA_TEST),
    };
    run.command.env(CHANGED, how);
    run.exiting(1)
}

fn failing(bench: &Bench) -> Result<Vec<Comparison>> {
    let (tintype, insta) =
        (bench.generate(BASE, Style::Tintype)?, bench.generate(BASE, Style::InstaAtItsBest)?);
    let (our_files, their_files) = (tintype.save()?, insta.save()?);
    let (restore_ours, restore_theirs) = (|| our_files.restore(), || their_files.restore());
    let mut rows = Vec::new();
    for (how, workload, target) in [
        ("alike", "The same, every line changed", 40.0),
        ("apart", "The same, with another edit in each file", 1.0),
    ] {
        let mut ours = changed_run(&tintype, Style::Tintype, how).after(&restore_ours);
        let mut theirs = changed_run(&insta, Style::InstaAtItsBest, how).after(&restore_theirs);
        let [our_time, their_time] = race(3, [&mut ours, &mut theirs])?;
        rows.extend([
            Comparison::speed(workload, our_time, (AT_ITS_BEST, their_time), target),
            memory(&mut ours)?,
        ]);
    }
    restore_ours().and(restore_theirs())?;
    Ok(rows)
}

fn approving(bench: &Bench) -> Result<Vec<Comparison>> {
    let (tintype, insta) =
        (bench.generate(BASE, Style::Tintype)?, bench.generate(BASE, Style::Insta)?);
    let passing = [tintype.save()?, insta.save()?];
    changed_run(&tintype, Style::Tintype, "alike").run()?;
    changed_run(&insta, Style::Insta, "alike").run()?;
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
        11,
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

pub fn race_cold(ours: &Project<'_>, theirs: &Project<'_>) -> Result<[f64; 2]> {
    let (clean_ours, clean_theirs) =
        (|| ours.run("cargo", &["clean"]), || theirs.run("cargo", &["clean"]));
    race(
        5,
        [
            &mut ours.contender("cargo", BUILD).after(&clean_ours),
            &mut theirs.contender("cargo", BUILD).after(&clean_theirs),
        ],
    )
}

fn running_insta(bench: &Bench) -> Result<Vec<Comparison>> {
    let compare = |(style, peer)| {
        let project = bench.generate(BASE, style)?;
        let [ours, theirs] = race(
            7,
            [
                &mut project.contender("tintype", &["test"]),
                &mut project.contender("cargo", INSTA_TEST),
            ],
        )?;
        Ok(Comparison::speed("The insta workspace, unchanged", ours, (peer, theirs), 1.0))
    };
    [(Style::Insta, "insta as it comes"), (Style::InstaAtItsBest, AT_ITS_BEST)]
        .into_iter()
        .map(compare)
        .collect()
}

fn completing(bench: &Bench) -> Result<Vec<Comparison>> {
    let project = bench.generate(BASE, Style::Tintype)?;
    let mut metadata = project.contender("cargo", &["metadata", "--no-deps", "--format-version=1"]);
    let [ours, theirs] =
        race(31, [&mut project.contender("tintype", &["completions", "--tests"]), &mut metadata])?;
    Ok(vec![Comparison::speed(
        "`completions --tests`",
        ours,
        ("`cargo metadata`", theirs),
        1.0 / 1.5,
    )])
}

/// A passing run, a failing one and its approval, on the base workspace and on one ten times its size.
fn growing(bench: &Bench) -> Result<Vec<Comparison>> {
    let measure = |shape: Shape| {
        let project = bench.generate(shape, Style::Tintype)?;
        let passing = project.save()?;
        changed_run(&project, Style::Tintype, "alike").run()?;
        let pending = project.save()?;
        let (to_passing, to_pending) = (|| passing.restore(), || pending.restore());
        let mut passes = project.contender("tintype", &["test"]).after(&to_passing);
        let mut fails = changed_run(&project, Style::Tintype, "alike").after(&to_passing);
        let mut approves =
            project.contender("tintype", &["snapshots", "approve"]).after(&to_pending);
        let seconds = race(3, [&mut passes, &mut fails, &mut approves])?;
        let memory = fails.peak_memory()?;
        passing.restore().map(|()| (seconds, memory))
    };
    let ((base, base_memory), (large, large_memory)) =
        (measure(BASE)?, measure(Shape { name: "tenfold", tests: 500, ..BASE })?);
    let workloads =
        ["20,000 passing snapshots", "The same, every line changed", "Approve those 20,000"];
    let speeds = (0..3).map(|index| {
        Comparison::speed(
            workloads[index],
            large[index],
            ("twelve times 2,000", 12.0 * base[index]),
            1.0,
        )
    });
    Ok(speeds
        .chain([Comparison::Memory {
            mib: large_memory,
            limit: (12.0 * base_memory.unwrap_or_default()).round(),
        }])
        .collect())
}
