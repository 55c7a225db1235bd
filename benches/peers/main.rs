//! Compares Tintype with its peers, side by side: `cargo bench [-- ROW...]`.
//!
//! It generates each workload in the temporary folder and installs the peers from crates.io.
//! docs/speed.md has the method and the current figures.

#![allow(clippy::print_stdout)]

mod directories;
mod floor;
mod inputs;
mod measure;
mod real;
mod reviewing;
mod rows;
mod values;
mod workload;

use std::env;
use std::process::ExitCode;

use anyhow::Result;

fn main() -> Result<ExitCode> {
    if env::args().any(|arg| arg == floor::FLAG) {
        return floor::run().map(|()| ExitCode::SUCCESS);
    }
    // `cargo test --all-targets` runs benchmarks too, without this flag.
    if !env::args().any(|arg| arg == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let wanted: Vec<String> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let bench = workload::Bench::prepare()?;
    println!(
        "| Row | Workload | Tintype | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|---|"
    );
    let mut are_all_met = true;
    for (row, measure) in
        rows::ROWS.iter().filter(|(row, _)| wanted.is_empty() || wanted.iter().any(|it| it == row))
    {
        for comparison in measure(&bench)? {
            are_all_met &= comparison.is_met();
            println!("| {row} | {comparison} |");
        }
    }
    Ok(if are_all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
