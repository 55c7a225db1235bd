//! Drives the built command, on real Cargo projects and in a real terminal.

mod approving;
mod assertions;
mod building;
mod common;
mod corpus;
mod diffs;
mod environment;
mod names;
mod reviewing;
mod running;
mod selecting;
mod setup;
mod verdicts;
