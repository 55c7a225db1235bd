//! The exit codes of the command and of suite binaries.

use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// Tests failed, or some candidate could not be applied.
    Failed = 1,
    /// Bad usage, bad settings, an I/O error, or a refusal.
    Refused = 2,
    BuildFailed = 3,
    NoMatch = 4,
    Locked = 5,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}
