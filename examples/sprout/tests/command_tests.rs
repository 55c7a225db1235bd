//! Case files that record what the program does to its folder, and its menu in colour.

fn main() -> std::process::ExitCode {
    tintype_suite::suite!()
        .commands("tests/commands", env!("CARGO_BIN_EXE_sprout"))
        .clean_up(|ctx| ctx.keep_styles())
        .run()
}
