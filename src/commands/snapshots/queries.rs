//! The `QUERY` arguments that most of these commands take.

use anyhow::Result;
use clap_complete::ArgValueCompleter;

use crate::commands::app::App;
use crate::commands::completions;
use crate::conflicts::Unmerged;
use crate::discovery::workspace::Workspace;
use crate::snapshots::query::Query;
use crate::snapshots::{Candidates, Inventory, Reach};

#[derive(clap::Args)]
pub struct Queries {
    /// A snapshot's id or path, `FILE:LINE` in its test, the test's name, a suite such as `pkg:prefix`, or a part of an
    /// id [default: all]
    #[arg(value_name = "QUERY", add = ArgValueCompleter::new(completions::candidates))]
    pub queries: Vec<Query>,
}

impl Queries {
    pub fn find(&self, app: &App, workspace: &Workspace, reach: Reach) -> Result<Candidates> {
        let inventory = Inventory::search(&workspace.store)?;
        inventory.complaints().iter().for_each(|complaint| app.console.warning(complaint));
        let mut candidates = inventory.read_matching(&self.queries, reach)?;
        Unmerged::mark_sides(&workspace.store, candidates.changes_mut());
        candidates.write_views();
        Ok(candidates)
    }
}
