//! The candidate for a *fragment*, which is one piece of a hand-written file: an `expect!` literal, or a case
//! in a case file.
//!
//! Such a candidate means nothing without its record, so the two are one file in the state folder.
//! A test has a folder for its literals, which it empties when it runs again.

use std::path::PathBuf;
use std::{fs, io};

use super::fields;
use super::fingerprint::Fingerprint;
use super::id::SnapshotId;
use super::record::Origin;
use super::store::{self, STATE, Store};

const VERSION: &str = "v1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    /// The file's path from the root.
    pub file: String,
    /// What follows `#` in the id.
    pub label: String,
    pub place: Place,
    pub origin: Origin,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// The `expect!` at this line and column, in the version of the source that has this fingerprint. If that
    /// version was saved after the test was compiled, another call may be there by now.
    Literal { line: u32, column: u32, source: Fingerprint, is_as_compiled: bool },
    /// The case whose title is the label, in a file of this schema.
    Case { schema: String },
}

/// Names a literal without reading its file.
pub fn literal_place(file: &str, line: u32, column: u32) -> String {
    format!("{}:{line}:{column}", file.replace('\\', "/"))
}

impl Fragment {
    pub fn id(&self) -> SnapshotId {
        SnapshotId::of_fragment(&self.file, &self.label)
    }

    pub fn encode(&self) -> String {
        let (kind, place) = match &self.place {
            Place::Literal { line, column, source, is_as_compiled } => (
                if *is_as_compiled { "literal" } else { "edited-literal" },
                format!("{line} {column} {source}"),
            ),
            Place::Case { schema } => ("case", schema.clone()),
        };
        let [package, suite, case, location, description] = self.origin.fields();
        let line = fields::join(&[
            VERSION,
            kind,
            &self.file,
            &self.label,
            &place,
            package,
            suite,
            case,
            location,
            description,
            &self.old,
            &self.new,
        ]);
        format!("{line}\n{}\n", Fingerprint::of(line.as_bytes()))
    }

    pub fn decode(bytes: &[u8]) -> Option<Fragment> {
        let mut lines = str::from_utf8(bytes).ok()?.lines();
        let line = lines.next().filter(|line| {
            Some(Fingerprint::of(line.as_bytes())) == lines.next().and_then(Fingerprint::parse)
        })?;
        let fields = fields::split(line);
        let [version, kind, file, label, place, origin @ .., old, new] = &fields[..] else {
            return None;
        };
        let place = match (&**version, &**kind, place.split_once(' ')) {
            (VERSION, "literal" | "edited-literal", Some((line, rest))) => {
                let (column, source) = rest.split_once(' ')?;
                Place::Literal {
                    line: line.parse().ok()?,
                    column: column.parse().ok()?,
                    source: Fingerprint::parse(source)?,
                    is_as_compiled: kind == "literal",
                }
            }
            (VERSION, "case", _) => Place::Case { schema: place.to_string() },
            _ => return None,
        };
        let origin = Origin::from_fields(origin)?;
        Some(Fragment {
            file: file.to_string(),
            label: label.to_string(),
            place,
            origin,
            old: old.to_string(),
            new: new.to_string(),
        })
    }
}

impl Store {
    pub fn fragments_dir(&self) -> PathBuf {
        self.candidate_root().join(STATE).join("parts")
    }

    /// Source files as a run saw them, so that their literals can be found after they have changed.
    pub fn source_copies_dir(&self) -> PathBuf {
        self.candidate_root().join(STATE).join("sources")
    }

    pub fn source_copy(&self, source: Fingerprint) -> PathBuf {
        self.source_copies_dir().join(source.to_string())
    }

    /// `owner` tells the case apart from all others.
    fn fragments_of(&self, owner: &str) -> PathBuf {
        self.fragments_dir().join(Fingerprint::of(owner.as_bytes()).to_string())
    }

    /// Returns the candidate's path.
    pub fn propose_literal(
        &self,
        owner: &str,
        fragment: &Fragment,
        source: Option<&[u8]>,
    ) -> io::Result<PathBuf> {
        let lock = self.open_candidate_lock()?;
        lock.lock_shared()?;
        if let (Place::Literal { source: fingerprint, .. }, Some(source)) =
            (&fragment.place, source)
            && !self.source_copy(*fingerprint).exists()
        {
            store::replace(&self.source_copy(*fingerprint), source, None)?;
        }
        let text = fragment.encode();
        let path =
            self.fragments_of(owner).join(format!("{}.part", Fingerprint::of(text.as_bytes())));
        store::replace(&path, text.as_bytes(), None).map(|()| path)
    }

    /// Removes what an earlier run of the case proposed.
    pub fn withdraw_literals(&self, owner: &str) -> io::Result<()> {
        let dir = self.fragments_of(owner);
        if !dir.exists() {
            return Ok(());
        }
        let lock = self.open_candidate_lock()?;
        lock.lock_shared()?;
        fs::remove_dir_all(dir)
    }
}

#[cfg(feature = "runner")]
impl Store {
    /// A case file's fragments share a folder, and each is named after its case's title.
    pub fn case_fragments_dir(&self, file: &str) -> PathBuf {
        self.fragments_of(file)
    }

    fn case_fragment(&self, file: &str, title: &str) -> PathBuf {
        self.fragments_of(file).join(format!("{}.part", Fingerprint::of(title.as_bytes())))
    }

    /// Returns the candidate's path.
    pub fn propose_case(&self, fragment: &Fragment) -> io::Result<PathBuf> {
        let (lock, path) =
            (self.open_candidate_lock()?, self.case_fragment(&fragment.file, &fragment.label));
        lock.lock_shared()?;
        store::replace(&path, fragment.encode().as_bytes(), None).map(|()| path)
    }

    pub fn withdraw_case(&self, file: &str, title: &str) -> io::Result<()> {
        self.remove_candidate(&self.case_fragment(file, title))
    }

    pub fn fragments_in(&self, dir: &std::path::Path) -> io::Result<Vec<PathBuf>> {
        let mut paths = entries(dir)?;
        paths.retain(|path| path.extension().is_some_and(|it| it == "part"));
        Ok(paths)
    }

    /// The path of every fragment's candidate, in order.
    #[cfg(feature = "command")]
    pub fn fragment_paths(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for owner in entries(&self.fragments_dir())? {
            paths.extend(self.fragments_in(&owner)?);
        }
        paths.sort();
        Ok(paths)
    }
}

#[cfg(feature = "runner")]
fn entries(dir: &std::path::Path) -> io::Result<Vec<PathBuf>> {
    use std::io::ErrorKind;

    match fs::read_dir(dir) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}
