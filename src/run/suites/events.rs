//! The file in which one test process logs what its assertions found.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tintype_core::event::AssertionEvent;
use tintype_core::fields;
use tintype_core::store::Store;
use tintype_runner::result::{CaseResult, Cause, Status, WHOLE_SUITE};

/// By the name of the thread on which the context was made, which need not be a case's.
pub type EventsByThread = HashMap<String, Vec<AssertionEvent>>;

pub struct Log(PathBuf);

impl Log {
    /// The process creates the file with its first event.
    pub fn in_dir(scratch: &Path) -> Log {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Log(scratch.join(format!("{}.log", SERIAL.fetch_add(1, Relaxed))))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// An unreadable line might have been a mismatch, so it is an error.
    pub fn collect(self) -> io::Result<EventsByThread> {
        let text = match fs::read_to_string(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(EventsByThread::new()),
            read => read?,
        };
        fs::remove_file(&self.0)?;
        let mut events = EventsByThread::new();
        for line in text.lines() {
            let fields = fields::split(line);
            let event = AssertionEvent::decode(&fields[1..]).ok_or_else(|| {
                io::Error::other("an assertion's report is unreadable; the disk may be full, or the `tintype` library and this command of different versions")
            })?;
            events.entry(fields[0].to_string()).or_default().push(event);
        }
        Ok(events)
    }
}

/// The failure of a suite for the events that no case has claimed, if any of them is a failure.
///
/// A thread can have any name, so the library may have taken one for a case and written a candidate for it.
/// That is withdrawn here, where the real cases are known.
pub fn outside_cases(events: EventsByThread, store: &Store) -> io::Result<Option<CaseResult>> {
    let mut whole = CaseResult::new(WHOLE_SUITE.to_owned(), Status::Passed);
    for (thread, events) in events {
        for event in events {
            match event {
                AssertionEvent::Used { is_named_after_case: true, .. } => whole.fail(
                    Cause::Assertion,
                    format!("the thread `{thread}` is not a test, so it cannot have a snapshot\nCall `context!()` in the test function and lend it to the thread."),
                ),
                AssertionEvent::Skipped { .. } => whole.fail(
                    Cause::Assertion,
                    format!("the thread `{thread}` is not a test, so it cannot be skipped"),
                ),
                AssertionEvent::Mismatch(mismatch) if whole.status == Status::Failed(Cause::Assertion) && mismatch.target.is_whole_file() => store.withdraw(&mismatch.id)?,
                event => whole.add(event),
            }
        }
    }
    Ok((whole.status.is_failure() || !whole.used.is_empty()).then_some(whole))
}
