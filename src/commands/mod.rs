//! The command line: one file for each subcommand.

mod app;
mod cli;
mod completions;
mod init;
mod list;
mod new;
mod selection;
mod snapshots;
mod test;

pub use cli::Cli;

#[cfg(test)]
mod generated;
