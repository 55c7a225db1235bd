//! The verdicts on cases and suites.

use std::time::Duration;

use tintype_core::event::{AssertionEvent, Mismatch};
use tintype_core::id::SnapshotId;

/// The case name under which a suite's own failure is reported, such as a crash after its last case.
pub const WHOLE_SUITE: &str = "(suite)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    /// Passed on a retry.
    Flaky,
    Skipped,
    Failed(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A panic, an `Err`, or a failing exit status.
    Test,
    /// Nothing is wrong but snapshots that await review.
    Snapshot,
    /// An assertion that left nothing to review.
    Assertion,
    Crash,
    Timeout,
    Todo,
    /// Stopped by a signal to the runner.
    Interrupted,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Status::Failed(_))
    }

    pub fn label(self) -> &'static str {
        match self {
            Status::Passed => "passed",
            Status::Flaky => "flaky",
            Status::Skipped => "skipped",
            Status::Failed(_) => "failed",
        }
    }

    pub fn cause(self) -> Option<&'static str> {
        let Status::Failed(cause) = self else { return None };
        Some(match cause {
            Cause::Test => "test",
            Cause::Snapshot => "snapshot",
            Cause::Assertion => "assertion",
            Cause::Crash => "crash",
            Cause::Timeout => "timeout",
            Cause::Todo => "todo",
            Cause::Interrupted => "interrupted",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub text: String,
    pub location: Option<String>,
}

#[derive(Clone, Debug)]
pub struct CaseResult {
    pub name: String,
    pub status: Status,
    pub duration: Option<Duration>,
    pub attempts: u32,
    pub output: String,
    /// Why it failed or was skipped, or a remark on its passing.
    pub messages: Vec<Message>,
    pub mismatches: Vec<Mismatch>,
    /// The ids of the snapshots that it asserted on.
    pub used: Vec<SnapshotId>,
    /// An assertion failed and left nothing to review.
    pub has_assertion_error: bool,
    /// It may have failed on a snapshot that is not among `mismatches`, so it must not be retried.
    pub is_final: bool,
    /// It stands for a case file that cannot be read, whose cases are therefore unknown.
    pub hides_cases: bool,
    /// It started, and then found that it cannot run here. An ignored case never starts.
    pub has_skipped_itself: bool,
}

impl CaseResult {
    pub fn new(name: String, status: Status) -> CaseResult {
        let (messages, mismatches, used) = (Vec::new(), Vec::new(), Vec::new());
        CaseResult {
            name,
            status,
            duration: None,
            attempts: 1,
            output: String::new(),
            messages,
            mismatches,
            used,
            is_final: false,
            hides_cases: false,
            has_skipped_itself: false,
            has_assertion_error: false,
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.messages.push(Message { text: text.into(), location: None });
    }

    pub fn fail(&mut self, cause: Cause, text: impl Into<String>) {
        self.status = Status::Failed(cause);
        self.say(text);
    }

    /// Adds what an assertion found. This outranks a pass, so `#[should_panic]` cannot hide it.
    pub fn add(&mut self, event: AssertionEvent) {
        if self.status == Status::Skipped && event.is_failure() {
            // Why it was skipped is not why it failed.
            self.messages.clear();
        }
        match event {
            AssertionEvent::Used { id, .. } => self.used.push(id),
            AssertionEvent::Skipped { reason } => {
                self.has_skipped_itself = true;
                if self.status == Status::Passed {
                    self.status = Status::Skipped;
                    self.say(reason);
                }
            }
            AssertionEvent::UnreadableCases { location, message } => {
                self.hides_cases = true;
                self.add(AssertionEvent::Error { location, message });
            }
            AssertionEvent::Mismatch(mismatch) => {
                if !self.status.is_failure() {
                    self.status = Status::Failed(Cause::Snapshot);
                }
                if !self.mismatches.iter().any(|known| known.id == mismatch.id) {
                    self.mismatches.push(mismatch);
                }
            }
            AssertionEvent::Error { location, message } => {
                if !self.status.is_failure() || self.status == Status::Failed(Cause::Snapshot) {
                    self.status = Status::Failed(Cause::Assertion);
                }
                self.has_assertion_error = true;
                let message = Message { text: message, location: Some(location) };
                if !self.messages.contains(&message) {
                    self.messages.push(message);
                }
            }
        }
    }

    /// Takes over what another result found on this case's behalf.
    pub fn absorb(&mut self, other: CaseResult) {
        self.used.extend(other.used);
        other
            .mismatches
            .into_iter()
            .for_each(|mismatch| self.add(AssertionEvent::Mismatch(mismatch)));
        if other.status == Status::Failed(Cause::Assertion) {
            (self.status, self.has_assertion_error) = (other.status, true);
            self.messages.extend(other.messages);
        }
    }

    /// A retry that happened to match would let a changed value pass, so a mismatch is final.
    pub fn may_retry(&self, retries: Option<u32>) -> bool {
        let is_transient =
            matches!(self.status, Status::Failed(Cause::Test | Cause::Crash | Cause::Timeout));
        let has_failed_assertion =
            !self.mismatches.is_empty() || self.has_assertion_error || self.is_final;
        is_transient && !has_failed_assertion && self.attempts <= retries.unwrap_or(0)
    }

    /// This result as the retry of `earlier`. A flaky case keeps the evidence of its failure.
    pub fn after(mut self, earlier: CaseResult) -> CaseResult {
        self.attempts = earlier.attempts + 1;
        // Giving up does not take a failure back.
        if self.status == Status::Skipped {
            return CaseResult { attempts: self.attempts, ..earlier };
        }
        if self.status == Status::Passed {
            self.status = Status::Flaky;
            (self.output, self.messages) = (earlier.output, earlier.messages);
        }
        self
    }

    /// Whether it reached all of its assertions, and failed only for their snapshots.
    pub fn has_only_mismatched(&self) -> bool {
        self.status == Status::Failed(Cause::Snapshot) && !self.has_skipped_itself
    }

    /// For a case that passes now that its snapshots have been approved.
    pub fn forgive(&mut self) {
        (self.status, self.mismatches, self.messages) = (Status::Passed, Vec::new(), Vec::new());
    }
}

#[derive(Clone, Debug)]
pub struct SuiteResult {
    pub name: String,
    /// The verdict on what is not a case: the process, or the whole of a suite without cases.
    pub status: Status,
    pub duration: Duration,
    pub message: Option<String>,
    pub output: String,
    pub has_cases: bool,
    /// It was skipped because it has passed, and nothing has changed since.
    pub is_unchanged: bool,
    /// The ids of the folders that it declares as holding its fixtures.
    pub fixture_folders: Vec<String>,
}

impl SuiteResult {
    pub fn new(name: &str) -> SuiteResult {
        let (name, output) = (name.to_owned(), String::new());
        SuiteResult {
            name,
            status: Status::Passed,
            duration: Duration::ZERO,
            message: None,
            output,
            has_cases: true,
            is_unchanged: false,
            fixture_folders: Vec::new(),
        }
    }

    pub fn skipped(name: &str, reason: impl Into<String>) -> SuiteResult {
        SuiteResult {
            status: Status::Skipped,
            message: Some(reason.into()),
            ..SuiteResult::new(name)
        }
    }

    pub fn failed(name: &str, cause: Cause, message: impl Into<String>) -> SuiteResult {
        SuiteResult {
            status: Status::Failed(cause),
            message: Some(message.into()),
            ..SuiteResult::new(name)
        }
    }

    /// For formats that know only cases: the suite's own verdict as a case named [`WHOLE_SUITE`], if it has one to
    /// tell.
    pub fn as_case(&self) -> Option<CaseResult> {
        (self.status != Status::Passed || !self.has_cases).then(|| {
            let mut case = CaseResult::new(WHOLE_SUITE.to_owned(), self.status);
            (case.duration, case.output) = (Some(self.duration), self.output.clone());
            self.message.iter().for_each(|message| case.say(message));
            case
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub passed: usize,
    pub flaky: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Counts {
    pub fn add(&mut self, status: Status) {
        match status {
            Status::Passed => self.passed += 1,
            Status::Flaky => self.flaky += 1,
            Status::Skipped => self.skipped += 1,
            Status::Failed(_) => self.failed += 1,
        }
    }

    pub fn ran(&self) -> usize {
        self.passed + self.flaky + self.failed
    }

    pub fn total(&self) -> usize {
        self.ran() + self.skipped
    }
}
