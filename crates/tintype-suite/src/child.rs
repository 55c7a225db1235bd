//! What command cases and terminal recordings both need to know of the program that they run.

use std::process::ExitStatus;

/// The caller's choices of colour and width, which must not change what a program prints in a case.
pub const APPEARANCE_VARIABLES: [&str; 18] = [
    "CARGO_TERM_COLOR",
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "COLORFGBG",
    "COLORTERM",
    "COLUMNS",
    "FORCE_COLOR",
    "FORCE_HYPERLINK",
    "GCC_COLORS",
    "GREP_COLOR",
    "GREP_COLORS",
    "LINES",
    "LS_COLORS",
    "NO_COLOR",
    "PY_COLORS",
    "RUST_LOG_STYLE",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
];

/// For a process that a signal ended, minus its number, which no exit can give.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return -signal;
    }
    status.code().unwrap_or(-1)
}
