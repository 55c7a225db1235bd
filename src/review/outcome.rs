//! What came of a decision.

use tintype_core::text::one_line;
use tintype_runner::exit::Exit;

use crate::snapshots::step::Skipped;
use crate::tty::Console;

#[derive(Default)]
pub struct Outcome {
    /// The ids of the snapshots that it was carried out for.
    pub done: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// Where it starts in the journal, if it changed anything.
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(pub u64);

impl Outcome {
    /// One message for each snapshot that was skipped.
    pub fn complaints(&self) -> impl Iterator<Item = String> {
        self.skipped.iter().map(|Skipped { id, reason }| format!("{}: {reason}", one_line(id)))
    }

    /// Names what was skipped, and gives the exit code.
    pub fn report_skipped(&self, console: Console) -> Exit {
        self.complaints().for_each(|complaint| console.error(&complaint));
        if self.skipped.is_empty() { Exit::Done } else { Exit::Failed }
    }
}
