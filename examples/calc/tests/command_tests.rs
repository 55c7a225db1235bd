//! Case files that run the program: as a command, and at its prompt in a terminal.

fn main() -> std::process::ExitCode {
    tintype_suite::suite!().commands("tests/commands", env!("CARGO_BIN_EXE_calc")).run()
}
