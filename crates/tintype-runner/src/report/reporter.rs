//! What each format implements.

use tintype_core::store::Store;

use super::style::Style;
use super::summary::{Conclusion, Summary};
use crate::result::{CaseResult, Status, SuiteResult};

/// One format. It appends to `out`, and never sees the stream.
pub trait Reporter: Send {
    fn start(&mut self, _out: &mut String) {}
    fn case(&mut self, out: &mut String, suite: &str, case: &CaseResult);
    /// `verdict` takes the suite's cases into account.
    fn suite(&mut self, out: &mut String, suite: &SuiteResult, verdict: Status);
    fn finish(&mut self, out: &mut String, summary: &Summary, conclusion: &Conclusion);
}

#[derive(Clone)]
pub struct Options {
    pub style: Style,
    pub is_verbose: bool,
    pub shows_progress: bool,
    pub fails_fast: bool,
    pub seed: Option<u64>,
    /// Where the run's candidates are.
    pub store: Store,
}
