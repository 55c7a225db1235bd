//! Keeps everyone else away from the candidates while decisions are carried out.

use std::fs::File;

use anyhow::{Context, Result};
use tintype_runner::interrupt::{self, Deferral};

use crate::discovery::lock::{IfLocked, WorkspaceLock};
use crate::discovery::workspace::Workspace;
use crate::tty::Console;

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
