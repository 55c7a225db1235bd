//! Drives the built command, on real Cargo projects and in a real terminal.

mod approving;
mod assertions;
mod building;
mod common;
mod corpus;
mod diffs;
mod environment;
mod fixtures;
mod grouping;
mod harness;
mod importing;
mod insta_projects;
mod interruptions;
mod isolation;
mod kinds;
mod literals;
mod names;
mod page;
mod pruning;
mod reports;
mod rerunning;
mod reviewing;
mod running;
mod selecting;
mod setup;
mod verdicts;
