//! Deletes snapshots, behind the journal.

use std::borrow::Cow;

use anyhow::Result;

use super::apply::Applier;
use super::outcome::Outcome;
use crate::discovery::workspace::Workspace;
use crate::snapshots::files;
use crate::snapshots::step::{Refusal, Step};
use crate::tty::Console;

pub fn prune(workspace: &Workspace, ids: &[String], console: Console) -> Result<Outcome> {
    let store = &workspace.store;
    let plan = || {
        let steps = ids.iter().map(|id| {
            let (mut step, path) = (Step::new(store, [id.as_str()]), store.approved_path(id));
            let planned = files::read(store, &path)
                .map(|bytes| step.edit_approved(path, bytes.map(Cow::Owned), None));
            (step, planned.map_err(Refusal::File))
        });
        steps.collect()
    };
    let outcome = Applier::new(workspace, None, console).apply(plan)?;
    outcome
        .done
        .iter()
        .for_each(|id| files::remove_empty_parents(&store.approved_path(id), store.root()));
    Ok(outcome)
}
