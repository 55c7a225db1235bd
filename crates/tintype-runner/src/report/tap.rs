//! TAP: one test point for each case, with the plan at the end. It declares version 13, the latest that
//! Perl's `prove` accepts, and is valid as version 14 too.

use std::fmt::Write;

use tintype_core::text;

use super::details;
use super::reporter::{Options, Reporter};
use super::summary::{Conclusion, Summary};
use crate::exit::Exit;
use crate::json::Json;
use crate::result::{CaseResult, Status, SuiteResult};

pub struct Tap {
    options: Options,
    points: usize,
    has_failure: bool,
}

impl Tap {
    pub fn new(options: Options) -> Tap {
        Tap { options, points: 0, has_failure: false }
    }
}

impl Reporter for Tap {
    fn start(&mut self, out: &mut String) {
        *out += "TAP version 13\n";
        if let Some(seed) = self.options.seed {
            let _ = writeln!(out, "# --shuffle --seed {seed}");
        }
    }
    fn case(&mut self, out: &mut String, suite: &str, case: &CaseResult) {
        self.points += 1;
        self.has_failure |= case.status.is_failure();
        let verdict = if case.status.is_failure() { "not ok" } else { "ok" };
        let _ =
            write!(out, "{verdict} {} - {} {}", self.points, escaped(suite), escaped(&case.name));
        if case.status == Status::Skipped {
            let _ = writeln!(out, " # SKIP {}", escaped(details::headline(case)));
            return;
        }
        out.push('\n');

        let paths = case
            .mismatches
            .iter()
            .filter_map(|mismatch| details::candidate_path(mismatch, &self.options.store));
        let fields: [(&str, Json); 6] = [
            (
                "duration_ms",
                case.duration.map(|duration| duration.as_micros() as f64 / 1000.0).into(),
            ),
            ("cause", case.status.cause().into()),
            ("attempts", (case.attempts > 1).then_some(case.attempts).into()),
            ("message", details::in_full(case, &self.options.store).into()),
            ("candidates", paths.collect()),
            ("output", Json::from(&case.output)),
        ];
        let mut block = String::new();
        for (key, value) in fields {
            if !value.is_empty() {
                // JSON is YAML, and keeps any text on one line.
                let _ = writeln!(block, "  {key}: {value}");
            }
        }
        if !block.is_empty() {
            let _ = write!(out, "  ---\n{block}  ...\n");
        }
    }

    fn suite(&mut self, out: &mut String, suite: &SuiteResult, _verdict: Status) {
        if let Some(case) = suite.as_case() {
            self.case(out, &suite.name, &case);
        }
    }

    fn finish(&mut self, out: &mut String, summary: &Summary, conclusion: &Conclusion) {
        let _ = if summary.is_interrupted {
            writeln!(out, "Bail out! Interrupted")
        } else if conclusion.exit != Exit::Done && !self.has_failure {
            writeln!(out, "Bail out! The run failed with exit code {}", conclusion.exit as u8)
        } else {
            writeln!(out, "1..{}", self.points)
        };
    }
}

fn escaped(description: &str) -> String {
    let escaped = text::one_line(description).replace('\\', "\\\\").replace('#', "\\#");
    // Some parsers read a final brace as the start of a subtest.
    if escaped.ends_with('{') { escaped + " " } else { escaped }
}
