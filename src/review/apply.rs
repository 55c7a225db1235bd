//! Carries out decisions: under the lock, journal first.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use tintype::internal::store;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::interrupt::{self, Deferral};

use super::journal::{self, Journal};
use super::planning::{self, Step, Write};
use super::{files, undo};
use crate::discovery::candidates::Candidate;
use crate::discovery::workspace::Workspace;
use crate::run::lock::{IfLocked, WorkspaceLock};
use crate::tty::Console;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Approve,
    Reject,
}

#[derive(Default)]
pub struct Outcome {
    pub done: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// Where in the journal it starts, if it changed anything.
    pub mark: Option<Mark>,
}

pub struct Skipped {
    pub id: String,
    pub reason: String,
}

#[derive(Clone, Copy)]
pub struct Mark(u64);

/// The decisions of one command, which one `undo` takes back.
pub struct Applier<'a> {
    workspace: &'a Workspace,
    console: Console,
    /// The caller's, if it holds one throughout.
    lock: Option<&'a WorkspaceLock>,
    journal: Option<Journal>,
}

/// While this lives, no run and no test changes a candidate, and no signal ends the program.
pub struct Exclusion {
    _workspace: Option<WorkspaceLock>,
    _candidates: File,
    _deferral: Deferral,
}

impl Exclusion {
    pub fn take(
        workspace: &Workspace,
        held: Option<&WorkspaceLock>,
        console: Console,
    ) -> Result<Exclusion> {
        let lock = held
            .is_none()
            .then(|| WorkspaceLock::take(workspace, IfLocked::Wait, console))
            .transpose()?;
        let candidates =
            workspace.store.open_candidate_lock().and_then(|file| file.lock().map(|()| file));
        Ok(Exclusion {
            _workspace: lock,
            _candidates: candidates.context("cannot lock the candidates")?,
            _deferral: interrupt::defer(),
        })
    }
}

impl<'a> Applier<'a> {
    pub fn new(
        workspace: &'a Workspace,
        lock: Option<&'a WorkspaceLock>,
        console: Console,
    ) -> Applier<'a> {
        Applier { workspace, console, lock, journal: None }
    }

    pub fn decide(&mut self, verdict: Verdict, candidates: &[&Candidate]) -> Result<Outcome> {
        if candidates.is_empty() {
            return Ok(Outcome::default());
        }
        let store = &self.workspace.store;
        self.apply(|| planning::plan(store, verdict, candidates))
    }

    /// `plan` runs under the lock. One bad step is skipped, and the rest go on.
    pub fn apply<'s>(
        &mut self,
        plan: impl FnOnce() -> Vec<Result<Step<'s>, Skipped>>,
    ) -> Result<Outcome> {
        let _exclusion = Exclusion::take(self.workspace, self.lock, self.console)?;
        let (mut steps, mut outcome) = (Vec::new(), Outcome::default());
        for step in plan() {
            match step {
                Ok(step) => steps.push(step),
                Err(skipped) => outcome.skipped.push(skipped),
            }
        }
        if steps.iter().any(|step| !step.writes.is_empty()) {
            let start = self
                .journal_of(&steps)
                .context("cannot write the undo journal, so nothing was changed")?;
            outcome.mark = Some(Mark(start));
        }
        let results: Vec<_> =
            steps.par_iter().map(|step| step.writes.iter().try_for_each(execute)).collect();
        for (step, result) in steps.iter().zip(results) {
            let ids = step.item.ids.iter().map(|id| id.to_string());
            match result {
                Ok(()) => outcome.done.extend(ids),
                Err(error) => outcome
                    .skipped
                    .extend(ids.map(|id| Skipped { id, reason: format!("cannot write: {error}") })),
            }
        }
        Ok(outcome)
    }

    fn journal_of(&mut self, steps: &[Step<'_>]) -> io::Result<u64> {
        let state_dir = self.workspace.state_dir();
        // Another command may have come between two answers, and undo goes back in order.
        let journal = match self.journal.take().filter(|journal| journal.is_latest(&state_dir)) {
            Some(journal) => journal,
            None => Journal::create(&state_dir)?,
        };
        let start = self.journal.insert(journal).append(steps.iter().map(|step| &step.item))?;
        journal::forget_old(&state_dir)?;
        Ok(start)
    }

    /// Takes back this command's decisions from `mark` on, all or none.
    pub fn take_back(&mut self, Mark(start): Mark) -> Result<()> {
        let _exclusion = Exclusion::take(self.workspace, self.lock, self.console)?;
        let Some(journal) =
            self.journal.as_mut().filter(|journal| journal.is_latest(&self.workspace.state_dir()))
        else {
            bail!("another command has changed snapshots since; use `tintype snapshots undo`");
        };
        let (mut file, mut bytes) = (File::open(&journal.path)?, Vec::new());
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut bytes))?;
        let (items, damaged) = journal::read(&bytes);
        if damaged > 0 || items.is_empty() {
            bail!("the journal no longer holds that decision; use `tintype snapshots undo`");
        }
        if let Some(refused) = undo::restore(&self.workspace.store, &items).0.skipped.first() {
            bail!("{}: {}", refused.id, refused.reason);
        }
        Ok(journal.cut(start)?)
    }
}

fn execute(write: &Write<'_>) -> io::Result<()> {
    match write {
        Write::Replace { path, bytes } => files::write(path, bytes, None),
        Write::Promote { candidate, path, bytes } => files::promote(candidate, path, bytes),
        Write::Remove(path) => store::remove(path),
    }
}

impl Outcome {
    /// Names what was skipped, and gives the exit code.
    pub fn report_skipped(&self, console: Console) -> Exit {
        for Skipped { id, reason } in &self.skipped {
            console.error(&format!("{}: {reason}", tintype::internal::text::one_line(id)));
        }
        if self.skipped.is_empty() { Exit::Done } else { Exit::Failed }
    }
}
