//! What is known at the end of a run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tintype::internal::finding::Mismatch;

use crate::runner::exit::Exit;
use crate::runner::result::{CaseResult, Counts, SuiteResult};

#[derive(Debug, Default)]
pub struct Summary {
    pub suites: Counts,
    pub cases: Counts,
    pub duration: Duration,
    pub seed: Option<u64>,
    pub approved: usize,
    pub is_interrupted: bool,
    /// Some selected cases never ran.
    pub is_unfinished: bool,
    pub suite_results: Vec<SuiteResult>,
    /// Each with its suite's name.
    pub failures: Vec<(Arc<str>, CaseResult)>,
    pub passed: Vec<(Arc<str>, String)>,
    pub skipped: Vec<(Arc<str>, String)>,
    /// From a snapshot's id to the suite and case that used it.
    pub owners: HashMap<String, (Arc<str>, String)>,
    /// The ids of snapshots that two cases used.
    pub contested: HashSet<String>,
}

/// What the caller adds to the totals.
#[derive(Debug)]
pub struct Closing {
    pub exit: Exit,
    /// The mismatches as drawn for a terminal.
    pub diffs: String,
    pub candidates: usize,
    pub unreferenced: Vec<String>,
    pub notes: Vec<String>,
    /// Each a purpose and the command for it.
    pub commands: Vec<(&'static str, String)>,
}

impl Summary {
    pub fn mismatches(&self) -> impl Iterator<Item = (&str, &CaseResult, &Mismatch)> {
        self.failures
            .iter()
            .flat_map(|(suite, case)| case.mismatches.iter().map(move |it| (&**suite, case, it)))
    }

    pub fn ran_nothing(&self) -> bool {
        self.cases.ran() == 0
            && self.suite_results.iter().all(|suite| {
                suite.has_cases || suite.status == crate::runner::result::Status::Skipped
            })
    }

    /// A closing with the verdict that the totals alone give.
    pub fn closing(&self) -> Closing {
        let exit = if self.is_interrupted {
            Exit::Interrupted
        } else if self.suites.failed + self.cases.failed > 0 {
            Exit::Failed
        } else {
            Exit::Done
        };
        let candidates = self.mismatches().count();
        Closing {
            exit,
            diffs: String::new(),
            candidates,
            unreferenced: Vec::new(),
            notes: Vec::new(),
            commands: Vec::new(),
        }
    }
}
