//! What is known at the end of a run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tintype_core::event::Mismatch;
use tintype_core::id::SnapshotId;

use crate::exit::Exit;
use crate::result::{CaseResult, Counts, Status, SuiteResult};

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
    /// The suites in which a case failed, or passed only on a retry.
    pub unsteady_suites: HashSet<Arc<str>>,
    /// The suites in which a case started, and then skipped itself.
    pub skipping_suites: HashSet<Arc<str>>,
    /// From a snapshot's id to the suite and case that used it.
    pub owners: HashMap<SnapshotId, (Arc<str>, String)>,
    /// In order of id.
    pub disputes: Vec<Dispute>,
}

/// A snapshot that one case matches and another does not.
#[derive(Debug)]
pub struct Dispute {
    pub id: String,
    /// The names of the two, each with its suite's.
    pub cases: [String; 2],
}

/// The ids of the snapshots that no case used.
#[derive(Clone, Debug, Default)]
pub struct Unreferenced {
    /// Their case or suite is gone.
    pub orphaned: Vec<String>,
    /// Their case passed without them, which another feature, variable or system may explain.
    pub unused: Vec<String>,
}

impl Unreferenced {
    pub fn is_empty(&self) -> bool {
        self.orphaned.is_empty() && self.unused.is_empty()
    }

    pub fn all(&self) -> Vec<&str> {
        let mut ids = Vec::from_iter(self.orphaned.iter().chain(&self.unused).map(String::as_str));
        ids.sort();
        ids
    }
}

/// The end of a report: the exit code, and what the caller has to say besides the totals.
#[derive(Debug)]
pub struct Conclusion {
    pub exit: Exit,
    /// The mismatches as drawn for a terminal.
    pub diffs: String,
    pub candidates: usize,
    pub unreferenced: Unreferenced,
    pub notes: Vec<String>,
    /// Each a purpose and the command for it.
    pub commands: Vec<(&'static str, String)>,
}

impl Summary {
    pub(super) fn add_case(&mut self, suite: &Arc<str>, case: CaseResult) {
        self.cases.add(case.status);
        if matches!(case.status, Status::Failed(_) | Status::Flaky) {
            self.unsteady_suites.insert(Arc::clone(suite));
        }
        if case.has_skipped_itself {
            self.skipping_suites.insert(Arc::clone(suite));
        }
        match case.status {
            Status::Failed(_) => self.failures.push((Arc::clone(suite), case)),
            Status::Skipped => self.skipped.push((Arc::clone(suite), case.name)),
            Status::Passed | Status::Flaky => self.passed.push((Arc::clone(suite), case.name)),
        }
    }

    pub fn mismatches(&self) -> impl Iterator<Item = (&str, &CaseResult, &Mismatch)> {
        self.failures
            .iter()
            .flat_map(|(suite, case)| case.mismatches.iter().map(move |it| (&**suite, case, it)))
    }

    /// The files of which the run has used some cases, and not the whole.
    pub fn case_files(&self) -> HashSet<&str> {
        self.owners.keys().filter(|id| id.fragment().is_some()).map(SnapshotId::path).collect()
    }

    fn dispute_notes(&self) -> impl Iterator<Item = String> {
        self.disputes.iter().map(|Dispute { id, cases: [first, second] }| {
        format!("`{first}` and `{second}` both use {id}, but with different values. Give one a path of its own.")
    })
    }

    /// How many suites were skipped because they have passed, and nothing has changed since.
    pub fn unchanged_suites(&self) -> usize {
        self.suite_results.iter().filter(|suite| suite.is_unchanged).count()
    }

    /// Whether no selected suite was cut short, or skipped as unchanged.
    pub fn is_of_every_suite(&self) -> bool {
        !self.is_interrupted && !self.is_unfinished && self.unchanged_suites() == 0
    }

    pub fn ran_nothing(&self) -> bool {
        self.cases.ran() + self.unchanged_suites() + self.skipping_suites.len() == 0
            && self
                .suite_results
                .iter()
                .all(|suite| suite.has_cases || suite.status == Status::Skipped)
    }

    /// A conclusion with the verdict that the totals alone give.
    pub fn conclusion(&self) -> Conclusion {
        let exit = if self.is_interrupted {
            Exit::Interrupted
        } else if self.suites.failed + self.cases.failed > 0 {
            Exit::Failed
        } else {
            Exit::Done
        };
        // Several cases may propose one file. Two literals on one line may have one id.
        let (fragments, files): (Vec<_>, Vec<_>) =
            self.mismatches().map(|it| it.2).partition(|it| !it.target.is_whole_file());
        let candidates = fragments.len()
            + HashSet::<&SnapshotId>::from_iter(files.iter().map(|it| &it.id)).len();
        Conclusion {
            exit,
            diffs: String::new(),
            candidates,
            unreferenced: Unreferenced::default(),
            notes: self.dispute_notes().collect(),
            commands: Vec::new(),
        }
    }
}
