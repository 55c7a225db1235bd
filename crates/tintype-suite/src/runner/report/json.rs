//! One JSON object a line. docs/scripting.md gives the schema.

use std::fmt::Write;

use serde_json::{Value, json};
use tintype::internal::text;

use super::{Closing, Options, Reporter, Summary};
use crate::runner::exit::Exit;
use crate::runner::result::{CaseResult, Counts, Status, SuiteResult};

const SCHEMA: u32 = 1;

pub struct Json(pub Options);

impl Reporter for Json {
    fn case(&mut self, out: &mut String, suite: &str, case: &CaseResult) {
        let messages =
            case.messages.iter().map(|it| json!({ "text": it.text, "location": it.location }));
        let snapshots = case.mismatches.iter().map(|mismatch| {
            json!({
                "id": mismatch.id,
                "pending": self.0.candidates.path(mismatch),
                "status": if mismatch.is_first { "new" } else { "changed" },
                "location": mismatch.location,
                "description": mismatch.description,
            })
        });
        let line = json!({
            "event": "case",
            "schema": SCHEMA,
            "suite": suite,
            "name": case.name,
            "status": case.status.label(),
            "cause": case.status.cause(),
            "duration": case.duration.map(|duration| duration.as_secs_f64()),
            "attempts": case.attempts,
            "output": case.output,
            "messages": Value::from_iter(messages),
            "snapshots": Value::from_iter(snapshots),
        });
        push_json_line(out, &line);
    }

    fn suite(&mut self, out: &mut String, suite: &SuiteResult, verdict: Status) {
        let line = json!({
            "event": "suite",
            "schema": SCHEMA,
            "suite": suite.name,
            "status": verdict.label(),
            "cause": suite.status.cause(),
            "duration": suite.duration.as_secs_f64(),
            "message": suite.message,
            "output": suite.output,
        });
        push_json_line(out, &line);
    }

    fn finish(&mut self, out: &mut String, summary: &Summary, closing: &Closing) {
        let counts = |it: Counts| json!({ "passed": it.passed, "flaky": it.flaky, "failed": it.failed, "skipped": it.skipped });
        let line = json!({
            "event": "summary",
            "schema": SCHEMA,
            "status": match closing.exit {
                Exit::Done => "passed",
                Exit::Interrupted => "interrupted",
                _ => "failed",
            },
            "exit": closing.exit as u8,
            "suites": counts(summary.suites),
            "cases": counts(summary.cases),
            "candidates": closing.candidates,
            "approved": summary.approved,
            "unreferenced": closing.unreferenced.all(),
            "orphaned": closing.unreferenced.orphaned,
            "unused": closing.unreferenced.unused,
            "complete": !summary.is_interrupted && !summary.is_unfinished,
            "duration": summary.duration.as_secs_f64(),
            "seed": summary.seed,
        });
        push_json_line(out, &line);
    }
}

/// JSON lets DEL, C1 controls and bidi marks through raw. Escaped, they read back the same and
/// cannot act on a terminal.
pub fn push_json_line(out: &mut String, value: &Value) {
    let line = value.to_string();
    if line.is_ascii() && !line.as_bytes().contains(&0x7f) {
        *out += &line;
    } else {
        for char in line.chars() {
            if text::is_invisible(char) {
                char.encode_utf16(&mut [0; 2])
                    .iter()
                    .for_each(|unit| _ = write!(out, "\\u{unit:04x}"));
            } else {
                out.push(char);
            }
        }
    }
    out.push('\n');
}
