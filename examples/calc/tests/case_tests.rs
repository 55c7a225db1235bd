//! Case files for a single call, and for a scenario with steps.

use calc::{Tape, format_source};
use tintype_suite::{Action, Case, Input, Output, Schema, suite};

fn main() -> std::process::ExitCode {
    let call = Schema::new().input("SOURCE", Input::Text).output("FORMATTED", Output::Text);
    let scenario = Schema::new()
        .action(Action::new("ENTER").any_args().output("ANSWER", Output::Text))
        .action(Action::new("UNDO"))
        .output("TAPE", Output::Text);
    suite!()
        .cases("tests/format", call, |case| {
            case.set("FORMATTED", format_source(case.text("SOURCE")))
        })
        .cases("tests/tape", scenario, play)
        .run()
}

fn play(case: &Case) {
    let mut tape = Tape::default();
    for step in case.steps() {
        match step.name() {
            "UNDO" => tape.undo(),
            _ => step.set(
                "ANSWER",
                tape.enter(&step.args().join(" "))
                    .map_or_else(|error| error, |value| value.to_string()),
            ),
        }
    }
    case.set("TAPE", format!("{:?}", tape.results()));
}
