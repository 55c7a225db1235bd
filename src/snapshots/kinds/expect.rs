//! An `expect!` literal. Its candidate is a fragment in the state folder, with a copy of the source that the
//! run saw, in which the compiler's line and column still hold.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::sync::Arc;

use tintype_core::block;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::fragment::{self, Fragment, Place};
use tintype_core::id::SnapshotId;
use tintype_core::store::{self, Store};

use crate::discovery::walk;
use crate::snapshots::change::Status;
use crate::snapshots::files::FileError;
use crate::snapshots::fragments;
use crate::snapshots::kind::{Candidate, Kind, Listed, Read};
use crate::snapshots::literal::{self, LiteralDetail};
use crate::snapshots::search::{Search, StoredFragment};
use crate::snapshots::step::{Decision, Refusal, Step};
use crate::source::{self, Flavor, Literal, RustFile, only};

const MOVED: &str = "its literal, or the code around it, changed after the run";

pub struct Expect;

impl Kind for Expect {
    type Found = Arc<StoredFragment>;
    type Detail = LiteralDetail<Arc<StoredFragment>>;

    fn find(search: &Search<'_>) -> Vec<Listed<Self::Found>> {
        fragments::listed(search, |place| matches!(place, Place::Literal { .. }))
    }

    fn read(
        search: &Search<'_>,
        path: &str,
        listed: &[(&SnapshotId, &Self::Found)],
    ) -> Vec<Read<Self::Detail>> {
        let (store, bytes) = (search.store, fragments::host_file(search.store, path));
        let fragments = Vec::from_iter(listed.iter().map(|(_, stored)| &stored.fragment));
        let copies = source_copies(store, &fragments);
        let aliases = aliases_of_expect(store, &fragments, &copies);
        let current = bytes
            .as_deref()
            .map_err(Status::clone)
            .and_then(|it| RustFile::parse(it, &aliases).map_err(Status::stale));
        let current_version = bytes.as_deref().ok().map(Fingerprint::of);
        let earlier: HashMap<Fingerprint, RustFile<'_>> = copies
            .iter()
            .filter(|(version, _)| Some(**version) != current_version)
            .filter_map(|(version, text)| {
                Some((*version, RustFile::parse(text.as_bytes(), &aliases).ok()?))
            })
            .collect();

        let read = |&(id, stored): &(&SnapshotId, &Self::Found)| {
            let Fragment { place, origin, old, new, .. } = &stored.fragment;
            let Place::Literal { line, column, source, .. } = *place else { return None };
            let found = current.as_ref().map_err(Status::clone).and_then(|current| {
                let seen = if Some(source) == current_version {
                    Some(current)
                } else {
                    earlier.get(&source)
                };
                let literal =
                    literal_of(&stored.fragment, seen.ok_or_else(|| Status::stale(MOVED))?)?;
                Ok((
                    current,
                    current
                        .find(literal.anchor, &literal.value)
                        .ok_or_else(|| Status::stale(MOVED))?,
                ))
            });
            let is_disputed = search.disputes().contains(
                &fragment::literal_place(path, line, column),
                Fingerprint::of(new.as_bytes()),
            );
            let mut read = literal::read(id, [old, new], found, is_disputed, Arc::clone(stored));
            (read.change.origin, read.change.pending) =
                (Some(origin.clone()), search.shown(&stored.file.path));
            Some(read)
        };
        fragments::merged(listed.iter().filter_map(read).collect(), LiteralDetail::join)
    }

    fn decide<'a>(
        step: &mut Step<'a>,
        decision: Decision,
        candidates: &[Candidate<'a, Self::Detail>],
    ) -> Result<(), Refusal> {
        for detail in literal::decide(step, decision, candidates)? {
            step.remove_candidate(decision, detail.proposals.iter().map(|it| it.file.as_shown()))?;
        }
        Ok(())
    }

    fn import<'a>(
        step: &mut Step<'a>,
        candidates: &[Candidate<'a, Self::Detail>],
    ) -> Result<(), Refusal> {
        for Candidate { detail, store: job, .. } in candidates {
            let stored = &detail.proposals[0];
            if let Place::Literal { source, .. } = stored.fragment.place
                && let Ok(copy) = fs::read(job.source_copy(source))
            {
                let path = step.store.source_copy(source);
                store::replace(&path, &copy, None)
                    .map_err(|cause| FileError::new("write", step.store, &path, cause))?;
            }
            fragments::import(step, stored)?;
        }
        Ok(())
    }
}

/// Each version of the source that one of the fragments was proposed in. One that is lost is empty.
fn source_copies(store: &Store, fragments: &[&Fragment]) -> HashMap<Fingerprint, String> {
    let mut copies = HashMap::new();
    for fragment in fragments {
        if let Place::Literal { source, .. } = fragment.place {
            copies.entry(source).or_insert_with(|| {
                fs::read_to_string(store.source_copy(source)).unwrap_or_default()
            });
        }
    }
    copies
}

/// The other names of the macros that stand where the compiler placed an `expect!`. A macro that the workspace
/// defines itself may hold the `expect!` in its body and take no literal, so it is not among them.
fn aliases_of_expect(
    store: &Store,
    fragments: &[&Fragment],
    copies: &HashMap<Fingerprint, String>,
) -> Vec<String> {
    let mut has_literal_by_name = BTreeMap::new();
    for fragment in fragments {
        if let Place::Literal { line, column, source, .. } = fragment.place
            && let Some(name) = source::macro_called_at(&copies[&source], line, column)
            && name != "expect"
        {
            *has_literal_by_name.entry(name).or_insert(false) |= !fragment.old.is_empty();
        }
    }
    let mut sources = None;
    let mut may_hide_expect = |name: &str| {
        let sources = sources
            .get_or_insert_with(|| walk::files(store.root(), &|it| it.ends_with(".rs")).files);
        let mut texts =
            sources.iter().filter_map(|path| fs::read_to_string(store.root().join(path)).ok());
        texts.any(|text| source::hides_call_of_expect(&text, name))
    };
    has_literal_by_name.retain(|name, has_literal| *has_literal || !may_hide_expect(name));
    has_literal_by_name.into_keys().collect()
}

/// The fragment's literal, in the source that its run saw.
fn literal_of<'a>(fragment: &Fragment, seen: &'a RustFile<'_>) -> Result<&'a Literal, Status> {
    let mut alike = seen
        .literals
        .iter()
        .filter(|it| it.flavor == Flavor::Expect && block::value_of(&it.value) == fragment.old);
    if let Place::Literal { line, column, is_as_compiled: true, .. } = fragment.place {
        return alike.find(|it| (*it.lines.start(), it.column) == (line, column)).ok_or_else(|| {
            Status::stale("its `expect!` is not where the compiler said, so may be inside a macro's definition")
        });
    }
    let function = fragment.origin.case.rsplit("::").next();
    only(alike.filter(|it| it.function.as_deref() == function))
        .ok_or_else(|| Status::stale("its file was saved after it was compiled"))
}
