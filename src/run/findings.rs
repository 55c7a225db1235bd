//! The file in which one test process logs what its assertions found.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tintype::internal::fields;
use tintype::internal::finding::Finding;
use tintype::internal::store::Store;
use tintype_suite::runner::result::{CaseResult, Cause, Status, WHOLE_SUITE};

/// By the name of the thread on which the context was made, which need not be a case's.
pub type Findings = HashMap<String, Vec<Finding>>;

pub struct Log(PathBuf);

impl Log {
    /// The process creates the file with its first finding.
    pub fn in_dir(scratch: &Path) -> Log {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Log(scratch.join(format!("{}.log", SERIAL.fetch_add(1, Relaxed))))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// An unreadable line might have been a mismatch, so it is an error.
    pub fn collect(self) -> io::Result<Findings> {
        let text = match fs::read_to_string(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Findings::new()),
            read => read?,
        };
        fs::remove_file(&self.0)?;
        let mut findings = Findings::new();
        for line in text.lines() {
            let fields = fields::split(line);
            let finding = Finding::decode(&fields[1..]).ok_or_else(|| {
                io::Error::other("an assertion's report is unreadable; the disk may be full, or the `tintype` library and this command of different versions")
            })?;
            findings.entry(fields[0].to_string()).or_default().push(finding);
        }
        Ok(findings)
    }
}

/// The failure of a suite for the findings that no case has claimed, if any of them is a failure.
///
/// A thread can have any name, so the library may have taken one for a case and written a candidate for it.
/// That is withdrawn here, where the real cases are known.
pub fn outside_cases(findings: Findings, store: &Store) -> io::Result<Option<CaseResult>> {
    let mut whole = CaseResult::new(WHOLE_SUITE.to_owned(), Status::Passed);
    for (thread, findings) in findings {
        for finding in findings {
            match finding {
                Finding::Used { is_named_after_case: true, .. } => whole.fail(
                    Cause::Assertion,
                    format!("the thread `{thread}` is not a test, so it cannot have a snapshot\nCall `context!()` in the test function and lend it to the thread."),
                ),
                Finding::Mismatch(mismatch) if whole.status == Status::Failed(Cause::Assertion) && mismatch.pending.is_none() => store.withdraw(&mismatch.id)?,
                finding => whole.add(finding),
            }
        }
    }
    Ok((whole.status.is_failure() || !whole.used.is_empty()).then_some(whole))
}
