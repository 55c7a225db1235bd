//! One case for each file in a folder.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use tintype::{Context, harness};
use tintype_core::store::PathError;
use tintype_core::variant;
use tintype_runner::pool::catalog::{InvalidSuite, Listed};

use crate::outcome::Failure;
use crate::suite::{CaseSource, Start};
use crate::{Outcome, Suite, tree};

/// A folder of input files. Each is a case, named by its path within the folder, and its snapshot is
/// beside it: `x.expected` for `x.js`.
///
/// The files are found when the suite runs, so adding one needs no rebuild. Snapshots, candidates,
/// dot-files and editors' leftovers are not fixtures. A folder that is missing, or has no fixture,
/// fails the suite.
///
/// ```
/// let fixtures = tintype_suite::Fixtures::new("tests/fixtures").glob("*.js").glob("*.ts").keep_extension();
/// ```
#[must_use]
pub struct Fixtures<'a> {
    folder: PathBuf,
    prefix: String,
    globs: Vec<String>,
    filter: Option<OfPath<'a, bool>>,
    snapshot: SnapshotPath<'a>,
}

enum SnapshotPath<'a> {
    Stem,
    WholeName,
    Custom(OfPath<'a, PathBuf>),
}

type OfPath<'a, T> = Box<dyn Fn(&Path) -> T + 'a>;

/// One input file.
#[derive(Debug)]
pub struct Fixture {
    name: String,
    path: PathBuf,
}

impl<'a> Fixtures<'a> {
    /// `folder` is relative to the package's folder.
    pub fn new(folder: impl Into<PathBuf>) -> Fixtures<'a> {
        Fixtures {
            folder: folder.into(),
            prefix: String::new(),
            globs: Vec::new(),
            filter: None,
            snapshot: SnapshotPath::Stem,
        }
    }

    /// Takes only the files that match this, or any other glob given. One without a `/`, such as
    /// `*.js`, is matched against the file's name at any depth.
    pub fn glob(mut self, glob: impl Into<String>) -> Fixtures<'a> {
        self.globs.push(glob.into());
        self
    }

    /// Takes only the files for whose full path `keep` is true.
    pub fn filter(self, keep: impl Fn(&Path) -> bool + 'a) -> Fixtures<'a> {
        Fixtures { filter: Some(Box::new(keep)), ..self }
    }

    /// Names each case `<prefix>/<path>`, which keeps apart the cases of two folders.
    pub fn prefix(self, prefix: impl Into<String>) -> Fixtures<'a> {
        Fixtures { prefix: prefix.into() + "/", ..self }
    }

    /// Keeps the snapshot of `x.js` in `x.js.expected`, for folders that also have an `x.ts`.
    pub fn keep_extension(self) -> Fixtures<'a> {
        Fixtures { snapshot: SnapshotPath::WholeName, ..self }
    }

    /// Keeps each snapshot where `locate` says, given the fixture's full path. Such snapshots are never
    /// reported as unreferenced.
    pub fn snapshot_path(self, locate: impl Fn(&Path) -> PathBuf + 'a) -> Fixtures<'a> {
        Fixtures { snapshot: SnapshotPath::Custom(Box::new(locate)), ..self }
    }
}

impl Fixture {
    /// The path within the folder, with `/` between its parts.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The full path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's bytes. If it cannot be read, this case fails.
    #[track_caller]
    pub fn bytes(&self) -> Vec<u8> {
        match fs::read(&self.path) {
            Ok(bytes) => bytes,
            Err(error) => panic!("cannot read the fixture {}: {error}", self.name),
        }
    }

    /// The file's text, exactly as saved. If it is not UTF-8, this case fails.
    #[track_caller]
    pub fn text(&self) -> String {
        match String::from_utf8(self.bytes()) {
            Ok(text) => text,
            Err(error) => {
                panic!("the fixture {} is not UTF-8 ({error}); `bytes()` reads any file", self.name)
            }
        }
    }
}

impl<'a> Suite<'a> {
    /// Adds a case for each fixture.
    pub fn fixtures<R: Outcome>(
        self,
        fixtures: Fixtures<'a>,
        body: impl Fn(&Context, &Fixture) -> R + 'a,
    ) -> Suite<'a> {
        let body = Box::new(move |context: &Context, fixture: &Fixture| {
            body(context, fixture).into_result()
        });
        self.add(FixtureCases { fixtures, body, place: OnceCell::new() })
    }
}

type Body<'a> = Box<dyn Fn(&Context, &Fixture) -> Result<(), Failure> + 'a>;

struct FixtureCases<'a> {
    fixtures: Fixtures<'a>,
    body: Body<'a>,
    place: OnceCell<Result<Place, InvalidSuite>>,
}

struct Place {
    folder: PathBuf,
    /// What the ids of its files start with.
    id_prefix: String,
    globs: Vec<Pattern>,
}

impl FixtureCases<'_> {
    fn place(&self, suite: &Context) -> Result<&Place, InvalidSuite> {
        let place = self.place.get_or_init(|| {
            let folder = harness::package_dir(suite).join(&self.fixtures.folder);
            let id = harness::store(suite).id_of(&folder)?;
            let parse = |glob: &String| {
                Pattern::new(glob)
                    .map_err(|error| InvalidSuite(format!("`{glob}` is not a glob: {}", error.msg)))
            };
            let globs = self.fixtures.globs.iter().map(parse).collect::<Result<_, _>>()?;
            Ok(Place {
                folder,
                id_prefix: if id.is_empty() || id.ends_with('/') { id } else { id + "/" },
                globs,
            })
        });
        place.as_ref().map_err(InvalidSuite::clone)
    }

    fn takes(&self, place: &Place, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let matches = |glob: &Pattern| match glob.as_str().contains('/') {
            true => glob.matches_with(path, options),
            false => glob.matches(path.rsplit('/').next().unwrap_or(path)),
        };
        // Case files and insta's snapshots are fixtures only for those who ask for them.
        let is_wanted = if place.globs.is_empty() {
            !path.ends_with(".snap")
        } else {
            place.globs.iter().any(matches)
        };
        is_wanted && self.fixtures.filter.as_ref().is_none_or(|keep| keep(&place.folder.join(path)))
    }

    fn snapshot_id(&self, suite: &Context, place: &Place, path: &str) -> Result<String, PathError> {
        let stem = match &self.fixtures.snapshot {
            SnapshotPath::Custom(locate) => {
                return harness::store(suite)
                    .id_of(&harness::package_dir(suite).join(locate(&place.folder.join(path))));
            }
            SnapshotPath::WholeName => path,
            SnapshotPath::Stem => without_extension(path),
        };
        Ok([&place.id_prefix, stem, ".expected"].concat())
    }
}

impl CaseSource for FixtureCases<'_> {
    fn list(&self, suite: &Context) -> Result<Vec<Listed>, InvalidSuite> {
        let place = self.place(suite)?;
        let mut paths = tree::inputs(&place.folder)?;
        paths.retain(|path| self.takes(place, path));
        // Only the function knows what its snapshots are called.
        if let SnapshotPath::Custom(_) = self.fixtures.snapshot {
            paths.sort_unstable();
            let ids: HashSet<String> = paths
                .iter()
                .map(|path| self.snapshot_id(suite, place, path))
                .collect::<Result<_, _>>()?;
            paths.retain(|path| {
                let path = path.trim_suffix(".new");
                let is_snapshot = |path: &str| ids.contains(&[&place.id_prefix, path].concat());
                !is_snapshot(path) && !is_snapshot(&variant::base_of(path))
            });
        }
        if paths.is_empty() {
            let narrowed = if place.globs.is_empty() && self.fixtures.filter.is_none() {
                ""
            } else {
                " that its glob and filter take"
            };
            return Err(InvalidSuite(format!(
                "the folder {} has no fixture{narrowed}",
                place.folder.display()
            )));
        }
        let prefix = &self.fixtures.prefix;
        Ok(paths
            .into_iter()
            .map(|path| Listed {
                name: if prefix.is_empty() { path } else { format!("{prefix}{path}") },
                skip: None,
            })
            .collect())
    }

    fn find(&self, suite: &Context, name: &str) -> Option<Listed> {
        let (place, path) = (self.place(suite).ok()?, name.strip_prefix(&self.fixtures.prefix)?);
        (tree::holds(&place.folder, path) && self.takes(place, path))
            .then(|| Listed::named(name.to_owned()))
    }

    fn run(&self, start: Start<'_>) -> Result<Option<String>, Failure> {
        let (place, path) = (
            self.place(start.suite).map_err(|error| error.0)?,
            &start.name[self.fixtures.prefix.len()..],
        );
        let fixture = Fixture { name: path.to_owned(), path: place.folder.join(path) };
        let id = self.snapshot_id(start.suite, place, path).map_err(|error| error.to_string())?;
        let context = start.enter(Some(fixture.path.clone()), Some(id));
        (self.body)(&context, &fixture).map(|()| None)
    }

    fn fixture_folder(&self, suite: &Context) -> Option<String> {
        // Nothing would say whose a snapshot is, once a function has chosen its path.
        let is_beside = !matches!(self.fixtures.snapshot, SnapshotPath::Custom(_));
        self.place(suite).ok().filter(|_| is_beside).map(|place| place.id_prefix.clone())
    }
}

/// A slice pattern, because this runs unoptimised for every fixture.
fn without_extension(path: &str) -> &str {
    let mut stem = path.as_bytes();
    while let [rest @ .., last] = stem
        && *last != b'/'
    {
        if *last == b'.' {
            return &path[..rest.len()];
        }
        stem = rest;
    }
    path
}
