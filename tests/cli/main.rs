//! Drives the built command, on real Cargo projects and in a real terminal.

mod approving;
mod assertions;
mod building;
mod common;
mod corpus;
mod diffs;
mod environment;
mod fixtures;
mod harness;
mod isolation;
mod kinds;
mod names;
mod reports;
mod rerunning;
mod reviewing;
mod running;
mod selecting;
mod setup;
mod verdicts;
