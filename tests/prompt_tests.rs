//! The review prompt, key by key, in the case files of `tests/prompts`.

fn main() -> std::process::ExitCode {
    tintype_suite::suite!().commands("tests/prompts", env!("CARGO_BIN_EXE_tintype")).run()
}
