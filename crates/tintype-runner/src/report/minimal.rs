//! One line for each failure, then the totals.

use std::fmt::Write;

use tintype_core::text;

use super::reporter::{Options, Reporter};
use super::summary::{Conclusion, Summary};
use super::{details, pretty};
use crate::result::{CaseResult, Status, SuiteResult};

pub struct Minimal(Options);

impl Minimal {
    pub fn new(options: Options) -> Minimal {
        Minimal(options)
    }
}

impl Reporter for Minimal {
    fn case(&mut self, out: &mut String, suite: &str, case: &CaseResult) {
        if let Status::Failed(_) | Status::Flaky = case.status {
            pretty::push_brief(out, suite, case, self.0.style);
            for path in case
                .mismatches
                .iter()
                .filter_map(|mismatch| details::candidate_path(mismatch, &self.0.store))
            {
                let _ = writeln!(out, "  {}", text::one_line(&path));
            }
        }
    }

    fn suite(&mut self, out: &mut String, suite: &SuiteResult, _verdict: Status) {
        if let Some(case) = suite.as_case() {
            self.case(out, &suite.name, &case);
        }
    }

    fn finish(&mut self, out: &mut String, summary: &Summary, conclusion: &Conclusion) {
        pretty::push_totals(out, summary, conclusion, self.0.style);
    }
}
