//! On generated workspaces, `tintype test --all-targets` must give the cases and verdicts of
//! `cargo test --no-fail-fast`, and give each test the same surroundings.
//!
//! `TINTYPE_DIFFERENTIAL_SEEDS=0..500` replaces the few seeds that run by default.
#![cfg(unix)]

mod comparison;
mod real;
mod workspace;

use self::comparison::{Verdicts, compare};
use crate::common::Project;

#[test]
fn generated_workspaces_get_cargos_verdicts() {
    let range = std::env::var("TINTYPE_DIFFERENTIAL_SEEDS").unwrap_or("0..12".into());
    let (first, end) = range.split_once("..").expect("a range such as 0..500");
    let (mut faults, mut cases, mut red_runs) = (Vec::new(), 0, 0);
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    for seed in seeds.clone() {
        let project = Project::bare();
        let generated = workspace::generate(&project, seed);
        // A test that crashes its process keeps Cargo from running the rest of its suite.
        let is_comparable =
            |name: &str| !generated.crashing_suites.iter().any(|suite| name.contains(suite));
        let witnesses = || {
            let text = project.read("witnesses");
            let mut lines =
                Vec::from_iter(text.lines().filter(|line| is_comparable(line)).map(str::to_owned));
            // A case runs twice if insta stops it.
            lines.sort();
            lines.dedup();
            project.write("witnesses", "");
            lines
        };

        let flags = generated.flags.join(" ");
        let cargo = Verdicts::of_cargo(
            &project,
            &format!("{} {flags}", generated.target_flag.unwrap_or_default()),
        );
        let seen_under_cargo = witnesses();
        let ours = Verdicts::of_tintype(
            &project,
            &format!("{} {flags}", generated.target_flag.unwrap_or("--all-targets")),
        );
        let seen = witnesses();

        let mut differences = compare(&cargo, &ours, &is_comparable);
        let only_in = |a: &[String], b: &[String]| {
            Vec::from_iter(a.iter().filter(|line| !b.contains(line)).cloned())
        };
        if seen != seen_under_cargo {
            let (theirs, ours) =
                (only_in(&seen_under_cargo, &seen), only_in(&seen, &seen_under_cargo));
            differences.push(format!("only Cargo ran {theirs:#?}\nonly Tintype ran {ours:#?}"));
        }
        if !differences.is_empty() {
            faults.push(format!(
                "seed {seed}, {:?} {flags}:\n{}",
                generated.target_flag,
                differences.join("\n")
            ));
        }
        (cases, red_runs) = (cases + cargo.cases.len(), red_runs + usize::from(!cargo.is_green));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    let runs = seeds.count();
    assert!(
        runs < 10 || (cases > 3 * runs && (1..runs).contains(&red_runs)),
        "{cases} cases, {red_runs} red runs"
    );
}
