fn main() -> std::process::ExitCode {
    tintype_suite::suite!().commands("tests/commands", "sh").clean_up(|ctx| ctx.keep_styles()).run()
}
