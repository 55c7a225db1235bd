//! The `tintype` command: parse, dispatch, and map the outcome to an exit code.

mod commands;
mod diff;
mod discovery;
mod insta;
mod problem;
mod review;
mod run;
mod scaffold;
mod source;
mod tty;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    if run::toolchain::answer_probe() {
        return ExitCode::SUCCESS;
    }
    commands::completions::answer_shell();
    let cli = commands::Cli::parse();
    let console = cli.console();
    cli.dispatch(console).unwrap_or_else(|error| problem::report(&error, console)).into()
}
