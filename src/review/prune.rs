//! Deletes snapshots, behind the journal.

use std::borrow::Cow;

use anyhow::Result;

use super::apply::Applier;
use super::outcome::Outcome;
use crate::discovery::workspace::Workspace;
use crate::snapshots::files::{self, Form};
use crate::snapshots::insta::snap_file::SnapFile;
use crate::snapshots::step::{Refusal, Step};
use crate::tty::Console;

pub fn prune(workspace: &Workspace, ids: &[String], console: Console) -> Result<Outcome> {
    let store = &workspace.store;
    let plan = || {
        let steps = ids.iter().map(|id| {
            let (mut step, path) = (Step::new(store, [id.as_str()]), store.approved_path(id));
            step.form = Form::at(&path);
            let planned = step.read(&path).and_then(|bytes| {
                let header = bytes.as_deref().and_then(SnapFile::parse);
                if let Some(extension) = header.and_then(|it| it.binary_extension()) {
                    let data = path.with_added_extension(extension);
                    step.edit_approved(
                        data.clone(),
                        files::read(store, &data)?.map(Cow::Owned),
                        None,
                    );
                }
                step.edit_approved(path, bytes.map(Cow::Owned), None);
                Ok(())
            });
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
