//! Holds a review at the terminal, and applies its answers to the workspace's files.

use std::collections::HashSet;

use anyhow::{Context, Result};
use tintype_runner::exit::Exit;
use tintype_runner::interrupt;

use super::apply::Applier;
use super::outcome::{Mark, Outcome};
use super::prompt::Reviewer;
use super::session::{self, Decider};
use crate::conflicts::Unmerged;
use crate::discovery::settings::{self, CommandLine};
use crate::discovery::workspace::Workspace;
use crate::report::text::Presenter;
use crate::snapshots::step::Decision;
use crate::snapshots::{Candidates, Change, orphans};
use crate::tty::{Console, external, prompt};

pub struct Reviewed {
    /// The ids of the approved snapshots.
    pub approved: HashSet<String>,
    pub exit: Exit,
}

pub fn review(
    workspace: &Workspace,
    mut candidates: Candidates,
    is_grouped: bool,
    console: Console,
) -> Result<Reviewed> {
    orphans::find_moves(workspace, &mut candidates);
    Unmerged::mark_sides(&workspace.store, candidates.changes_mut());
    let settings = &workspace.settings.review;
    let tally = session::review(
        candidates.changes(),
        is_grouped,
        Presenter::new(settings.view, Some(&workspace.store), console),
        &mut AtTerminal { console, settings },
        &mut OnDisk { candidates: &candidates, applier: Applier::new(workspace, None, console) },
    )?;
    console.conclude(&format!("\n{tally}.\n"))?;
    let exit = match tally.failed {
        _ if interrupt::is_requested() => Exit::Interrupted,
        0 => Exit::Done,
        _ => Exit::Failed,
    };
    Ok(Reviewed {
        approved: tally
            .approved
            .iter()
            .map(|&index| candidates.changes()[index].snapshot_id().to_owned())
            .collect(),
        exit,
    })
}

pub(super) struct AtTerminal<'a> {
    pub console: Console,
    pub settings: &'a settings::Review,
}

impl Reviewer for AtTerminal<'_> {
    fn reply_to(&mut self, question: &str) -> Result<Option<String>> {
        prompt::read_reply(self.console, question, self.settings.single_key)
    }

    fn print(&mut self, text: &str) -> Result<()> {
        self.console.print(text)
    }

    fn error(&mut self, message: &str) {
        self.console.error(message);
    }

    fn size(&self) -> Option<(usize, usize)> {
        self.console.size()
    }

    fn page(&mut self, text: &str) -> Result<()> {
        external::page(text, self.console)
    }

    fn open_difftool(&mut self, change: &Change) -> Result<()> {
        let unset = "no diff tool is set; add `difftool = [\"difft\"]` or the like under `[review]` in tintype.toml";
        let CommandLine { program, args } = self.settings.difftool.as_ref().context(unset)?;
        external::compare(program, args, change.file(), change.old_bytes(), &change.new)
    }
}

struct OnDisk<'a> {
    candidates: &'a Candidates,
    applier: Applier<'a>,
}

impl Decider for OnDisk<'_> {
    fn decide(&mut self, decision: Decision, changes: &[usize]) -> Result<Outcome> {
        self.applier.decide(
            decision,
            &Vec::from_iter(changes.iter().map(|&index| self.candidates.get(index))),
        )
    }

    fn take_back(&mut self, mark: Mark) -> Result<()> {
        self.applier.take_back(mark)
    }
}
