//! The candidates of a case file. Not a stable interface.
//!
//! Each case has a [`Fragment`] of its own, with the whole case before and after. `<file>.snap.new` is only a view:
//! the file with all of them applied.
#![allow(missing_docs)]

use std::collections::HashSet;
use std::{fs, io};

use tintype_core::fragment::{Fragment, Place};
use tintype_core::store::{self, Store};

use super::schema::{Role, Schema};
use super::{CaseFile, Error, StoredCase};

pub const SUFFIX: &str = ".snap";

/// What a fragment proposes.
pub struct Proposal {
    old: StoredCase,
    new: StoredCase,
    schema: Schema,
}

/// How a proposal fits its case as that is now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Applies,
    IsApplied,
    /// Edited, renamed or deleted.
    CaseChanged,
}

impl Proposal {
    pub fn of(fragment: &Fragment) -> Option<Proposal> {
        let Place::Case { schema } = &fragment.place else { return None };
        let schema = Schema::decode(schema)?;
        let parse = |text: &str| CaseFile::parse(text, &schema).ok()?.cases.pop();
        Some(Proposal { old: parse(&fragment.old)?, new: parse(&fragment.new)?, schema })
    }

    /// The steps and outputs, before and after.
    pub fn outcomes(&self) -> [String; 2] {
        [&self.old, &self.new]
            .map(|case| case.text_of(|role| role != Role::Input).replace("\r\n", "\n"))
    }
}

impl StoredCase {
    /// The sections with these roles as the file has them.
    pub(crate) fn text_of(&self, is_wanted: impl Fn(Role) -> bool) -> String {
        let sections = self.sections.iter().filter(|section| is_wanted(section.role));
        String::from_iter(sections.map(|section| section.source.text()))
    }
}

/// A file that proposals are applied to.
pub struct Draft {
    file: CaseFile,
}

impl Draft {
    /// The file is read with the schema that `like` was proposed under.
    pub fn parse(bytes: &[u8], like: &Proposal) -> Result<Draft, Error> {
        Ok(Draft { file: CaseFile::parse(bytes, &like.schema)? })
    }

    pub fn position(&self, proposal: &Proposal) -> Option<usize> {
        self.file.position(&proposal.old.title)
    }

    pub fn fit(&self, proposal: &Proposal) -> Fit {
        match self.position(proposal).map(|index| &self.file.cases[index]) {
            Some(case) if *case == proposal.old => Fit::Applies,
            Some(case) if *case == proposal.new => Fit::IsApplied,
            _ => Fit::CaseChanged,
        }
    }

    /// Changes nothing unless it [applies](Fit::Applies).
    pub fn apply(&mut self, proposal: &Proposal) -> Fit {
        let fit = self.fit(proposal);
        if let (Fit::Applies, Some(index)) = (fit, self.position(proposal)) {
            self.file.cases[index] = self
                .file
                .with_outputs(&self.file.cases[index], &Vec::from_iter(proposal.new.outputs()));
        }
        fit
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.file.to_string().into_bytes()
    }

    fn into_view<'a>(mut self, proposals: impl Iterator<Item = &'a Proposal>) -> Option<Vec<u8>> {
        let applied = proposals.filter(|proposal| self.apply(proposal) == Fit::Applies).count();
        (applied > 0).then(|| self.to_bytes())
    }
}

/// The proposals that runs on this machine have made for the file, each with its path.
pub fn proposals(store: &Store, file: &str) -> io::Result<Vec<(std::path::PathBuf, Proposal)>> {
    let read = |path| {
        let proposal = Proposal::of(&Fragment::decode(&fs::read(&path).ok()?)?)?;
        Some((path, proposal))
    };
    Ok(store.fragments_in(&store.case_fragments_dir(file))?.into_iter().filter_map(read).collect())
}

/// The file with those proposals applied that still can be; `None` if none can.
pub fn view<'a>(
    bytes: &[u8],
    proposals: impl IntoIterator<Item = &'a Proposal>,
) -> Option<Vec<u8>> {
    let mut proposals = proposals.into_iter().peekable();
    Draft::parse(bytes, proposals.peek()?).ok()?.into_view(proposals)
}

/// For a runner that starts a process for each case, where writing a view in every one would cost the square
/// of their number. A file with many candidates is left without one, until the command next reads them.
pub fn refresh_small_views(store: &Store, mut files: HashSet<&str>) -> io::Result<()> {
    const MAX_CANDIDATES: usize = 16;
    let is_large = |file: &&str| {
        fs::read_dir(store.case_fragments_dir(file))
            .is_ok_and(|mut it| it.nth(MAX_CANDIDATES).is_some())
    };
    files.extract_if(is_large).try_for_each(|file| store::remove(&store.candidate_path(file)))?;
    refresh_views(store, files)
}

/// Brings the views of these files up to date.
pub fn refresh_views(store: &Store, files: HashSet<&str>) -> io::Result<()> {
    for file in files.into_iter().filter(|file| store.case_fragments_dir(file).exists()) {
        let lock = store.open_candidate_lock()?;
        lock.lock()?;
        let (bytes, proposals) =
            (store::read(&store.approved_path(file))?.unwrap_or_default(), proposals(store, file)?);
        let draft = proposals.first().and_then(|(_, first)| Draft::parse(&bytes, first).ok());
        // No run will ever withdraw the candidate of a case that has been renamed.
        if let Some(draft) = &draft {
            proposals
                .iter()
                .filter(|(_, it)| draft.position(it).is_none())
                .try_for_each(|(path, _)| store::remove(path))?;
        }
        match draft.and_then(|draft| draft.into_view(proposals.iter().map(|(_, it)| it))) {
            Some(view) => store::replace(&store.candidate_path(file), &view, None)?,
            None => {
                store::remove(&store.candidate_path(file))?;
                let _ = fs::remove_dir(store.case_fragments_dir(file));
            }
        }
    }
    Ok(())
}
