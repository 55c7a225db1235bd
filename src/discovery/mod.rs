//! Finds what there is to work on: the workspace, its settings, its suites and its candidates.

pub mod candidates;
pub mod cargo;
pub mod manifest;
pub mod packages;
pub mod query;
pub mod records;
pub mod scope;
pub mod selector;
pub mod settings;
pub mod suites;
pub mod walk;
pub mod workspace;
