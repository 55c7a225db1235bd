//! Reads the candidates for parts of one hand-written file, and finds where each belongs now.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::{fs, io};

use rayon::prelude::*;
use tintype::internal::block;
use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::part::{self, Part, Place};
use tintype::internal::sightings::Disputes;
use tintype::internal::store::{self, Store};

use tintype_suite::case_file::pending::{self, Draft, Fit, Proposal};

use super::{Candidate, Kind, PendingFile, Status, Target};
use crate::discovery::query::Subject;
use crate::discovery::walk;
use crate::insta::inline::{self, Entry};
use crate::source::{self, Flavor, Literal, Source, only};

#[derive(Default)]
pub struct Parts {
    own: Vec<Stored>,
    insta: Vec<(String, Entry)>,
}

struct Stored {
    id: String,
    part: Part,
    file: PendingFile,
}

impl Parts {
    /// Tintype's own, by the path of their file.
    pub fn read_all(
        store: &Store,
        complaints: &mut Vec<String>,
    ) -> io::Result<BTreeMap<String, Parts>> {
        let read = |path: std::path::PathBuf| {
            let bytes = fs::read(&path).unwrap_or_default();
            let part = Part::decode(&bytes)
                .ok_or_else(|| format!("{} is damaged, and is skipped", store.show(&path)))?;
            Ok(Stored { id: part.id(), part, file: PendingFile { path, bytes } })
        };
        let mut by_file = BTreeMap::<String, Parts>::new();
        for stored in store.part_paths()?.into_par_iter().map(read).collect::<Vec<_>>() {
            match stored {
                Ok(stored) => by_file.entry(stored.part.file.clone()).or_default().own.push(stored),
                Err(complaint) => complaints.push(complaint),
            }
        }
        Ok(by_file)
    }

    pub fn add_insta(&mut self, source: &str, entries: Vec<Entry>) {
        self.insta =
            entries.into_iter().map(|entry| (format!("{source}#{}", entry.line), entry)).collect();
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.subjects().map(|subject| subject.id)
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject<'_>> {
        let own = self.own.iter().map(|it| Subject {
            id: &it.id,
            owner: Some((&it.part.origin.package, &it.part.origin.suite)),
        });
        own.chain(self.insta.iter().map(|(id, _)| Subject { id, owner: None }))
    }

    pub fn retain(&mut self, ids: &HashSet<String>) {
        self.own.retain(|stored| ids.contains(&stored.id));
        self.insta.retain(|(id, _)| ids.contains(id));
    }

    pub fn candidates(&self, store: &Store, disputes: &Disputes, path: &str) -> Vec<Candidate> {
        if self.own.is_empty() && self.insta.is_empty() {
            return Vec::new();
        }
        let bytes = store::read(&store.approved_path(path))
            .map_err(|error| format!("cannot read {path}: {error}"));
        let bytes = bytes.and_then(|bytes| bytes.ok_or_else(|| format!("{path} is gone")));
        let mut placed = Vec::new();
        if path.ends_with(pending::SUFFIX) {
            placed = self.cases(store, &bytes);
        } else {
            let aliases = self.aliases_of_expect(store);
            let source =
                bytes.as_deref().map_err(String::clone).and_then(|it| Source::parse(it, &aliases));
            placed.extend(self.expects(store, disputes, path, &source));
            placed.extend(self.insta_inlines(store, path, &source));
        }
        placed.sort_by_key(|(place, _)| *place);

        // One literal may have been reached by several cases, or in a loop.
        let mut candidates: Vec<(Option<usize>, Candidate)> = Vec::new();
        for (place, candidate) in placed {
            match candidates.last_mut() {
                Some((last_place, last)) if place.is_some() && *last_place == place => {
                    last.absorb(candidate)
                }
                _ => candidates.push((place, candidate)),
            }
        }
        candidates.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// The names of the macros that stand where the compiler placed an `expect!`. One that the workspace
    /// defines itself may hold the `expect!` in its body, and would not take a literal.
    fn aliases_of_expect(&self, store: &Store) -> Vec<String> {
        let (mut copies, mut names) = (HashMap::new(), BTreeMap::new());
        for Stored { part, .. } in &self.own {
            let Place::Literal { line, column, source, .. } = part.place else { continue };
            let text = copies.entry(source).or_insert_with(|| {
                fs::read_to_string(store.source_copy(source)).unwrap_or_default()
            });
            if let Some(name) =
                source::macro_called_at(text, line, column).filter(|name| name != "expect")
            {
                *names.entry(name).or_insert(false) |= !part.old.is_empty();
            }
        }
        let mut sources = None;
        let mut may_hide_expect = |name: &str| {
            let sources = sources
                .get_or_insert_with(|| walk::files(store.root(), &|it| it.ends_with(".rs")).files);
            let texts =
                sources.iter().filter_map(|path| fs::read_to_string(store.root().join(path)).ok());
            texts.into_iter().any(|text| source::hides_call_of_expect(&text, name))
        };
        names
            .into_iter()
            .filter(|(name, has_literal)| *has_literal || !may_hide_expect(name))
            .map(|it| it.0)
            .collect()
    }

    /// Each with the position of its case, if that is found.
    fn cases(
        &self,
        store: &Store,
        bytes: &Result<Vec<u8>, String>,
    ) -> Vec<(Option<usize>, Candidate)> {
        let proposals: Vec<_> = self
            .own
            .par_iter()
            .filter_map(|stored| Some((stored, Proposal::of(&stored.part)?)))
            .collect();
        let Some((_, first)) = proposals.first() else { return Vec::new() };
        let draft = bytes.as_ref().map_err(String::clone).and_then(|bytes| {
            Draft::parse(bytes, first)
                .map_err(|error| format!("its file cannot be read now ({error})"))
        });
        let read = |(Stored { id, part, file }, proposal): (&Stored, Proposal)| {
            let status = match draft.as_ref().map(|draft| draft.fit(&proposal)) {
                Ok(Fit::Applies) => Status::Changed,
                Ok(Fit::IsApplied) => Status::Identical,
                Ok(Fit::CaseChanged) => Status::Stale("its case changed after the run".to_owned()),
                Err(reason) => Status::Stale(reason.clone()),
            };
            let (place, [old, new]) = (
                draft.as_ref().ok().and_then(|draft| draft.position(&proposal)),
                proposal.outcomes(),
            );
            let candidate = Candidate {
                id: id.clone(),
                path: part.file.clone(),
                pending: store.candidate_path(&part.file),
                status,
                origin: Some(part.origin.clone()),
                old: Some(old.into()),
                new: new.into(),
                may_be_outdated: false,
                kind: Kind::Case { proposal: Box::new(proposal), pending: vec![file.clone()] },
            };
            (place, candidate)
        };
        proposals.into_iter().map(read).collect()
    }

    /// Each with the offset of its literal, if that is found.
    fn expects(
        &self,
        store: &Store,
        disputes: &Disputes,
        path: &str,
        current: &Result<Source<'_>, String>,
    ) -> Vec<(Option<usize>, Candidate)> {
        let aliases = current.as_ref().map_or(&[][..], |source| &source.aliases);
        let current_fingerprint =
            current.as_ref().ok().map(|source| Fingerprint::of(source.text.as_bytes()));
        let mut copies = HashMap::new();
        for Stored { part, .. } in &self.own {
            if let Place::Literal { source, .. } = part.place
                && Some(source) != current_fingerprint
            {
                copies
                    .entry(source)
                    .or_insert_with(|| fs::read(store.source_copy(source)).unwrap_or_default());
            }
        }
        let earlier: HashMap<_, _> = copies
            .iter()
            .filter_map(|(fingerprint, bytes)| {
                Some((*fingerprint, Source::parse(bytes, aliases).ok()?))
            })
            .collect();

        let read = |Stored { id, part, file }: &Stored| {
            let Place::Literal { line, column, source, .. } = part.place else { return None };
            let found = current.as_ref().map_err(String::clone).and_then(|current| {
                let seen = if Some(source) == current_fingerprint {
                    Some(current)
                } else {
                    earlier.get(&source)
                };
                let literal = expect_of(part, seen.ok_or(MOVED)?)?;
                Ok((current, current.find(literal.anchor, &literal.value).ok_or(MOVED)?))
            });
            let pending = vec![file.clone()];
            let kind = |literal| Kind::Expect { literal, pending };
            let is_disputed = disputes.contains(
                &part::literal_place(path, line, column),
                Fingerprint::of(part.new.as_bytes()),
            );
            let (place, candidate) = literal_candidate(
                id,
                path,
                file.path.clone(),
                [&part.old, &part.new],
                found,
                is_disputed,
                kind,
            );
            Some((place, Candidate { origin: Some(part.origin.clone()), ..candidate }))
        };
        self.own.iter().filter_map(read).collect()
    }

    fn insta_inlines(
        &self,
        store: &Store,
        path: &str,
        current: &Result<Source<'_>, String>,
    ) -> Vec<(Option<usize>, Candidate)> {
        let is_untouched = inline::is_untouched(store, path);
        let pending = store.candidate_root().join(inline::pending_path(path));
        let read = |(id, entry): &(String, Entry)| {
            let found = current.as_ref().map_err(String::clone);
            let found = found.and_then(|source| {
                let literal = entry.locate(source, is_untouched);
                Ok((source, literal.ok_or("its literal cannot be identified for certain")?))
            });
            // insta names only the line that matched, which may have a second assertion.
            let is_alone = |(source, literal): &(&Source<'_>, &Literal)| {
                only(source.literals.iter().filter(|it| it.lines.contains(literal.lines.start())))
                    .is_some()
            };
            let is_disputed = entry.has_also_matched() && found.as_ref().is_ok_and(is_alone);
            let kind = |literal| Kind::InstaInline { literal, entries: vec![entry.clone()] };
            literal_candidate(
                id,
                path,
                pending.clone(),
                [&entry.old, &entry.new],
                found,
                is_disputed,
                kind,
            )
        };
        self.insta.iter().map(read).collect()
    }
}

const MOVED: &str = "its literal, or the code around it, changed after the run";

/// The part's literal in the source that its run saw.
fn expect_of<'a>(part: &Part, seen: &'a Source<'_>) -> Result<&'a Literal, &'static str> {
    let mut alike = seen
        .literals
        .iter()
        .filter(|it| it.flavor == Flavor::Expect && block::value_of(&it.value) == part.old);
    if let Place::Literal { line, column, is_as_compiled: true, .. } = part.place {
        return alike.find(|it| (*it.lines.start(), it.column) == (line, column)).ok_or(
            "its `expect!` is not where the compiler said, so may be inside a macro's definition",
        );
    }
    let function = part.origin.case.rsplit("::").next();
    only(alike.filter(|it| it.function.as_deref() == function))
        .ok_or("its file was saved after it was compiled")
}

fn literal_candidate(
    id: &str,
    path: &str,
    pending: std::path::PathBuf,
    [old, new]: [&str; 2],
    found: Result<(&Source<'_>, &Literal), String>,
    is_disputed: bool,
    kind: impl FnOnce(Option<Target>) -> Kind,
) -> (Option<usize>, Candidate) {
    let status = match &found {
        Err(reason) => Status::Stale(reason.clone()),
        Ok(_) if is_disputed => Status::Conflict,
        // Only `expect!()` is surely new. `expect!("")` and insta's `@""` may be approved empty values.
        Ok((_, literal)) if literal.range.is_empty() => Status::New,
        Ok(_) => Status::Changed,
    };
    let found = found.ok();
    let kind = kind(found.map(|(source, literal)| Target {
        anchor: literal.anchor,
        value: literal.value.clone(),
        aliases: source.aliases.clone(),
    }));
    let old = (status != Status::New).then(|| old.into());
    let candidate = Candidate {
        id: id.to_owned(),
        path: path.to_owned(),
        pending,
        status,
        origin: None,
        old,
        new: new.into(),
        may_be_outdated: false,
        kind,
    };
    (found.map(|(_, literal)| literal.range.start), candidate)
}

impl Candidate {
    /// Takes in another candidate for the same literal or case.
    fn absorb(&mut self, mut other: Candidate) {
        // An outdated proposal for a case is no rival to a current one.
        if matches!(self.status, Status::Stale(_)) {
            std::mem::swap(self, &mut other);
        }
        if (other.new != self.new || other.status == Status::Conflict)
            && !matches!(other.status, Status::Stale(_))
        {
            self.status = Status::Conflict;
        }
        match (&mut self.kind, other.kind) {
            (Kind::Expect { pending, .. }, Kind::Expect { pending: more, .. })
            | (Kind::Case { pending, .. }, Kind::Case { pending: more, .. }) => {
                pending.extend(more)
            }
            (Kind::InstaInline { entries, .. }, Kind::InstaInline { entries: more, .. }) => {
                entries.extend(more)
            }
            _ => {}
        }
    }
}
