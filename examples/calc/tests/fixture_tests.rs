//! Each file in `tests/fixtures` is a case, and its snapshot is beside it.

use calc::format_source;
use tintype_suite::{Fixtures, suite};

fn main() -> std::process::ExitCode {
    suite!()
        .case("formats an empty file", |ctx| ctx.assert_inline_text(format_source(""), ""))
        .fixtures(Fixtures::new("tests/fixtures"), |ctx, fixture| {
            ctx.assert_text(format_source(&fixture.text()))
        })
        .run()
}
