//! Carries out plans: under the lock, and journal first.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use tintype_core::store;

use super::exclusion::Exclusion;
use super::journal::{self, Item, Journal};
use super::outcome::{Mark, Outcome};
use super::undo;
use crate::discovery::lock::WorkspaceLock;
use crate::discovery::workspace::Workspace;
use crate::snapshots::files::{self, Form};
use crate::snapshots::step::{Decision, FileEdit, Plan, Role, Skipped, Step};
use crate::snapshots::{self, AnyCandidate, folders};
use crate::tty::Console;

/// Carries out the decisions of one command, which one `undo` takes back.
pub struct Applier<'a> {
    workspace: &'a Workspace,
    console: Console,
    /// The caller's, if it holds one throughout.
    lock: Option<&'a WorkspaceLock>,
    journal: Option<Journal>,
}

impl<'a> Applier<'a> {
    pub fn new(
        workspace: &'a Workspace,
        lock: Option<&'a WorkspaceLock>,
        console: Console,
    ) -> Applier<'a> {
        Applier { workspace, console, lock, journal: None }
    }

    pub fn decide(
        &mut self,
        decision: Decision,
        candidates: &[AnyCandidate<'_>],
    ) -> Result<Outcome> {
        if candidates.is_empty() {
            return Ok(Outcome::default());
        }
        let store = &self.workspace.store;
        self.apply(|| snapshots::plan_decision(store, decision, candidates))
    }

    /// `plan` is called under the lock. A step that fails is skipped, and the rest go on.
    pub fn apply<'s>(&mut self, plan: impl FnOnce() -> Plan<'s>) -> Result<Outcome> {
        let _exclusion = Exclusion::take(self.workspace, self.lock, self.console)?;
        let Plan { steps, skipped } = plan();
        let mut outcome = Outcome { skipped, ..Outcome::default() };
        if steps.iter().any(|step| !step.edits.is_empty()) {
            let start = self
                .write_journal(&steps)
                .context("cannot write the undo journal, so nothing was changed")?;
            outcome.mark = Some(Mark(start));
        }
        let results: Vec<_> = steps.par_iter().map(make_edits).collect();
        for (step, result) in steps.iter().zip(results) {
            match result {
                Ok(()) => outcome.done.extend(step.ids.iter().map(|id| id.to_string())),
                Err(error) => outcome.skipped.extend(
                    step.ids.iter().map(|id| Skipped::new(id, &format!("cannot write: {error}"))),
                ),
            }
        }
        Ok(outcome)
    }

    fn write_journal(&mut self, steps: &[Step<'_>]) -> io::Result<u64> {
        let items: Vec<Item<'_>> = steps.par_iter().map(Item::of).collect::<io::Result<_>>()?;
        let state_dir = self.workspace.state_dir();
        // Another command may have come between two answers, and undo goes back in order.
        let journal = match self.journal.take().filter(|journal| journal.is_latest(&state_dir)) {
            Some(journal) => journal,
            None => Journal::create(&state_dir)?,
        };
        let start = self.journal.insert(journal).append(items.iter())?;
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

fn make_edits(step: &Step<'_>) -> io::Result<()> {
    let mut edits = &step.edits[..];
    if step.form == Form::Directory {
        return edits
            .iter()
            .try_for_each(|it| folders::write(step.store, &it.path, it.after.as_deref()));
    }
    // Giving a file the bytes of a candidate that then goes is one rename.
    if let [FileEdit { role: Role::Approved, path, after: Some(bytes), .. }, candidate, rest @ ..] =
        edits
        && (candidate.role, candidate.before.as_ref(), &candidate.after)
            == (Role::Candidate, Some(bytes), &None)
    {
        files::promote(&candidate.path, path, bytes)?;
        edits = rest;
    }
    edits.iter().try_for_each(|edit| match &edit.after {
        Some(bytes) => files::write(&edit.path, bytes, None),
        None => store::remove(&edit.path),
    })
}
