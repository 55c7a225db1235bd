//! Finds what there is to work on: the workspace, its lock, its settings and its suites.

pub mod cargo;
pub mod lock;
pub mod manifest;
pub mod packages;
pub mod scope;
pub mod selector;
pub mod settings;
pub mod suites;
pub mod walk;
pub mod workspace;

#[cfg(test)]
mod tests;
