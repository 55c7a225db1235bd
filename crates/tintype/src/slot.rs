//! The path at which an assertion keeps its snapshot, and what it does there on a match and on a mismatch.

use std::io;
use std::panic::Location;
use std::path::Path;

use tintype_core::event::{AssertionEvent, Mismatch, Target};
use tintype_core::fingerprint::Fingerprint;
use tintype_core::id::SnapshotId;
use tintype_core::record::Record;
use tintype_core::{sightings, slug, variant};

use crate::context::{Context, Place};
use crate::error::Error;
use crate::{claims, failure, origin};

pub struct Slot<'a> {
    pub id: String,
    context: &'a Context,
    case: &'a str,
    is_chosen_path: bool,
}

/// A value that differs from the approved one.
pub struct Proposal<'a> {
    pub target: Target,
    pub base: Option<Fingerprint>,
    pub candidate: Fingerprint,
    /// What the reviewer should know besides the diff, if anything.
    pub remark: String,
    /// Puts the candidate at this path.
    pub write: &'a dyn Fn(&Path) -> io::Result<()>,
    /// For a failure that no runner takes.
    pub diff: &'a dyn Fn() -> String,
}

impl<'a> Slot<'a> {
    pub fn of(context: &'a Context) -> Result<Slot<'a>, Error> {
        let case = context.case().require_name()?;
        let id = match &*context.options().variants {
            "" => id_without_variants(context, case)?,
            variants => variant::insert(&id_without_variants(context, case)?, variants),
        };
        Ok(Slot { id, context, case, is_chosen_path: matches!(context.place(), Place::At(_)) })
    }

    /// Returns whether the value is yet to be compared, and if so tells the runner that the snapshot is in use.
    pub fn claim(&self, fingerprint: &dyn Fn() -> Fingerprint) -> Result<bool, Error> {
        let repeatable = self.is_chosen_path.then(|| fingerprint().to_string());
        let is_first = claims::claim(&self.id, self.case, repeatable)?;
        if is_first {
            let id = SnapshotId::of_file(&self.id);
            let used = AssertionEvent::Used { id, is_named_after_case: !self.is_chosen_path };
            failure::report(self.context, used);
        }
        Ok(is_first)
    }

    pub fn unreadable(&self, error: io::Error) -> Error {
        format!("cannot read {}: {error}", self.id).into()
    }

    pub fn pass(self) -> Result<(), Error> {
        let Slot { id, context, .. } = &self;
        let store = &context.suite_location().store;
        if self.is_chosen_path {
            // A test that passes must not need to write. Where this cannot, no candidate can be written either.
            let _ = origin::note_sighting(context, id, None);
        }
        if !store.candidate_path(id).exists()
            || sightings::is_proposed_by_another(store, id, &origin::case_key(context))
        {
            return Ok(());
        }
        store.withdraw(id).map_err(|error| {
            format!("{id} matches, but its outdated candidate cannot be removed: {error}").into()
        })
    }

    #[track_caller]
    pub fn propose(self, proposal: Proposal<'_>) -> Result<(), Error> {
        let Proposal { target, base, candidate, remark, write, diff } = proposal;
        let Slot { id, context, case, is_chosen_path } = self;
        if !is_chosen_path {
            context.case().check_is_real()?;
        }
        let mut origin = origin::of(context, case, Location::caller());
        origin.description =
            format!("{}\n{remark}", origin.description).trim_matches('\n').to_owned();
        let record = Record { id, base, candidate, origin };
        let noted = origin::note_sighting(context, &record.id, Some(candidate));
        noted.and_then(|()| context.suite_location().store.propose(&record, write)).map_err(|error| {
            format!(
                "{} does not match, and its candidate cannot be written: {error}\nIf the source tree \
                 is read-only, set TINTYPE_PENDING_DIR.\n{}",
                record.id,
                diff()
            )
        })?;
        let mismatch = Mismatch {
            id: SnapshotId::of_file(record.id),
            location: record.origin.location,
            is_first: base.is_none(),
            target,
            description: record.origin.description,
        };
        failure::report_with_diff(context, AssertionEvent::Mismatch(mismatch), Some(diff));
        Ok(())
    }
}

fn id_without_variants(context: &Context, case: &str) -> Result<String, Error> {
    let suite = context.suite_location();
    let name = match context.place() {
        Place::At(path) => return Ok(suite.store.id_of(&suite.package_dir.join(path.text()))?),
        Place::Named(name) => Some(name.text()),
        Place::CaseFile | Place::PlainString(_) | Place::Literal(_) => None,
    };
    let name = name.as_deref();
    let id = match &context.case().snapshot {
        Some(unnamed) => slug::beside(unnamed, name),
        None => slug::in_store(&suite.suite_folder, case, name),
    };
    Ok(match &context.options().extension {
        Some(extension) => format!("{id}.{extension}"),
        None => id,
    })
}
