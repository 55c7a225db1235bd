//! What every subcommand is given.

use std::path::PathBuf;

use anyhow::Result;
use tintype_runner::exit::Exit;

use crate::discovery::cargo::Cargo;
use crate::discovery::workspace::Workspace;
use crate::problem::is_closed_pipe;
use crate::snapshots::folders;
use crate::tty::Console;

/// The global flags, resolved.
pub struct App {
    pub console: Console,
    pub pending_dir: Option<PathBuf>,
    pub cargo: Cargo,
    /// The name of one in the settings.
    pub profile: Option<String>,
    /// `tintype` with the flags that a suggested command must repeat.
    pub invocation: String,
}

/// For a command that only prints. Its reader may stop early, as `head` does, and nothing has gone wrong.
pub fn only_printing(outcome: Result<Exit>) -> Result<Exit> {
    outcome.or_else(|error| if is_closed_pipe(&error) { Ok(Exit::Done) } else { Err(error) })
}

impl App {
    pub fn cargo_workspace(&self, manifest_path: Option<&std::path::Path>) -> Result<Workspace> {
        let mut workspace = Workspace::of_cargo(manifest_path, self.pending_dir.as_deref())?;
        folders::recover(&workspace.store)?;
        if let Some(profile) = &self.profile {
            workspace.settings.enter_profile(profile)?;
        }
        workspace.settings.test.packages.take_if(|_| workspace.is_in_member);
        Ok(workspace)
    }

    pub fn nearest_workspace(&self) -> Result<Workspace> {
        let workspace = Workspace::nearest(self.pending_dir.as_deref())?;
        folders::recover(&workspace.store).map(|()| workspace)
    }
}

/// For commands that list things.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ListFormat {
    #[default]
    #[value(alias = "text")]
    Pretty,
    /// One object a line
    Json,
}
