//! What a report says about a mismatch's files.

use std::fmt::Write;

use tintype::internal::finding::Mismatch;
use tintype::internal::preview;
use tintype::internal::store::Store;

use crate::runner::result::CaseResult;

pub struct Candidates {
    pub store: Store,
    /// They are not under `--check`.
    pub are_kept: bool,
}

impl Candidates {
    pub fn path(&self, mismatch: &Mismatch) -> Option<String> {
        self.are_kept.then(|| self.store.show(&mismatch.shown_path(&self.store)))
    }
}

/// One line on why the case has its status.
pub fn headline(case: &CaseResult) -> &str {
    let message = case.messages.first().and_then(|message| message.text.lines().next());
    let mismatch = case.mismatches.first().map(Mismatch::headline);
    message.or(mismatch).unwrap_or(if case.status.is_failure() { "the test failed" } else { "" })
}

/// Every message and mismatch of a case, for reports that are read far from the files.
pub fn details(case: &CaseResult, candidates: &Candidates) -> String {
    let mut text = String::new();
    for message in &case.messages {
        let location = message.location.as_ref().map(|location| format!("{location}: "));
        let _ = writeln!(text, "{}{}", location.unwrap_or_default(), message.text.trim_end());
    }
    for mismatch in &case.mismatches {
        let _ = writeln!(
            text,
            "{}: {}\napproved: {}",
            mismatch.location,
            mismatch.headline(),
            mismatch.id
        );
        if let Some(path) = candidates.path(mismatch) {
            let _ = writeln!(text, "candidate: {path}");
        }
        text += &preview::stored_diff(&candidates.store, mismatch);
    }
    text
}
