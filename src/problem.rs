//! An error with its own exit code and the next step to take.

use std::fmt;
use std::io::{self, ErrorKind};

use tintype_suite::runner::exit::Exit;

use crate::tty::Console;

#[derive(Debug)]
pub struct Problem {
    exit: Exit,
    cause: String,
    hint: Option<String>,
}

impl Problem {
    pub fn new(exit: Exit, cause: impl Into<String>) -> Problem {
        Problem { exit, cause: cause.into(), hint: None }
    }

    pub fn refusal(cause: impl Into<String>) -> Problem {
        Problem::new(Exit::Refused, cause)
    }

    pub fn no_match(cause: impl Into<String>, hint: Option<String>) -> Problem {
        Problem { hint, ..Problem::new(Exit::NoMatch, cause) }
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
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return Exit::Done;
    }
    let problem = error.downcast_ref::<Problem>();
    console.error(&format!("{error:#}"));
    if let Some(hint) = problem.and_then(|problem| problem.hint.as_ref()) {
        console.hint(hint);
    }
    problem.map_or(Exit::Refused, |problem| problem.exit)
}
