//! An error with its own exit code and the next step to take.

use std::{fmt, io};

use tintype_runner::exit::Exit;
use tintype_runner::interrupt;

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

    pub fn next_step(&self) -> Option<&str> {
        self.hint.as_deref()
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

pub fn exit_of(error: &anyhow::Error) -> Exit {
    // Ctrl-C also reaches Cargo, whose failure is then no fault of the project's.
    if is_closed_pipe(error) || interrupt::is_requested() {
        return Exit::Interrupted;
    }
    error.downcast_ref::<Problem>().map_or(Exit::Refused, |problem| problem.exit)
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}
