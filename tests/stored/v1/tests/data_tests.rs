use tintype_suite::{Action, Fixtures, Input, Output, Schema, suite};

fn main() -> std::process::ExitCode {
    let schema = Schema::new()
        .input("IN", Input::Text)
        .action(Action::new("SAY").args(1).output("SAID", Output::Raw))
        .output("LENGTH", Output::Integer);
    suite!()
        .fixtures(Fixtures::new("tests/fixtures"), |ctx, fixture| ctx.assert_text(fixture.text()))
        .cases("tests/cases", schema, |case| {
            case.steps().for_each(|step| step.set("SAID", &step.args()[0]));
            case.set("LENGTH", case.text("IN").len())
        })
        .run()
}
