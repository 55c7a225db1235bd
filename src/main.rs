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

fn main() -> ExitCode {
    if let Some(exit) = run::cargo::stand_in::answer() {
        return exit;
    }
    commands::completions::answer_shell();
    let cli = commands::Cli::from_env();
    let console = cli.console();
    cli.dispatch(console).unwrap_or_else(|error| problem::report(&error, console)).into()
}
