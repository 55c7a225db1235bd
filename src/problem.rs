//! An error with its own exit code and the next step to take.

use std::fmt;

use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt;

use crate::tty::{self, Console};

#[derive(Debug)]
pub struct Problem {
    exit: Exit,
    cause: String,
    hint: Option<String>,
    /// What another program printed about it. People have seen that already, but a report file has not.
    pub log: String,
}

impl Problem {
    pub fn new(exit: Exit, cause: impl Into<String>) -> Problem {
        Problem { exit, cause: cause.into(), hint: None, log: String::new() }
    }

    pub fn refusal(cause: impl Into<String>) -> Problem {
        Problem::new(Exit::Refused, cause)
    }

    pub fn no_match(cause: impl Into<String>, hint: Option<String>) -> Problem {
        Problem { hint, ..Problem::new(Exit::NoMatch, cause) }
    }

    pub fn with_log(self, log: String) -> Problem {
        Problem { log, ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Problem {
        Problem { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Problem {}

/// Prints the error and gives its exit code.
pub fn report(error: &anyhow::Error, console: Console) -> Exit {
    if !tty::is_closed_pipe(error) {
        console.error(&format!("{error:#}"));
    }
    if let Some(hint) = error.downcast_ref::<Problem>().and_then(|problem| problem.hint.as_ref()) {
        console.hint(hint);
    }
    exit_of(error)
}

pub fn exit_of(error: &anyhow::Error) -> Exit {
    // Ctrl-C also reaches Cargo, whose failure is then no fault of the project's.
    if tty::is_closed_pipe(error) || interrupt::is_requested() {
        return Exit::Interrupted;
    }
    error.downcast_ref::<Problem>().map_or(Exit::Refused, |problem| problem.exit)
}
