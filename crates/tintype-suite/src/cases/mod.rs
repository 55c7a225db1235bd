//! One case for each `TITLE` in a folder of case files.

mod case;
mod judge;
mod reformat;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{panic, thread};

pub use case::{Case, Step};
use tintype::Context;
use tintype::internal::finding::Finding;
use tintype::internal::{harness, store};

use crate::case_file::pending::SUFFIX;
use crate::case_file::{CaseFile, Section, StoredCase, parse};
use crate::outcome::Failure;
use crate::runner::pool::catalog::Listed;
use crate::suite::{Source, Start};
use crate::{Outcome, Schema, Suite, tree};

impl<'a> Suite<'a> {
    /// Adds a case, named `<file>/<title>`, for each `TITLE` in the `.snap` files under `folder`. The function
    /// reads a case's inputs and sets its outputs, which are then compared with the file's.
    ///
    /// ```no_run
    /// use tintype_suite::{Input, Output, Schema, suite};
    ///
    /// fn main() -> std::process::ExitCode {
    ///     let schema = Schema::new().input("TEXT", Input::Text).output("LOUD", Output::Text);
    ///     suite!().cases("tests/loud", schema, |case| case.set("LOUD", case.text("TEXT").to_uppercase())).run()
    /// }
    /// ```
    pub fn cases<R: Outcome>(
        self,
        folder: impl Into<PathBuf>,
        schema: Schema,
        body: impl Fn(&Case<'_>) -> R + 'a,
    ) -> Suite<'a> {
        self.add_cases(folder.into(), schema, Box::new(move |case| body(case).into_result()))
    }

    pub(crate) fn add_cases(self, folder: PathBuf, schema: Schema, body: Body<'a>) -> Suite<'a> {
        let dir = harness::package_dir(&self.context).join(folder);
        self.add(Cases { folder: Rc::new(Folder { dir, schema, files: RefCell::default() }), body })
    }
}

type Body<'a> = Box<dyn Fn(&Case<'_>) -> Result<(), Failure> + 'a>;

struct Cases<'a> {
    folder: Rc<Folder>,
    body: Body<'a>,
}

struct Folder {
    dir: PathBuf,
    schema: Schema,
    /// By path without the suffix; `None` for a file that does not exist.
    files: RefCell<HashMap<String, Option<Loading>>>,
}

/// A file that cannot be used stands as one failing case, with this finding.
type Loading = Rc<Result<Loaded, Finding>>;

struct Loaded {
    id: String,
    file: CaseFile,
    /// Saves each passing case a look for its candidate.
    had_candidates: bool,
    /// An offset, and the number of its line.
    last_place: std::cell::Cell<(usize, usize)>,
}

impl Folder {
    fn stems(&self) -> Result<Vec<String>, String> {
        self.schema.check()?;
        let mut stems = Vec::from_iter(
            tree::read(&self.dir)?
                .inputs
                .iter()
                .filter_map(|path| Some(path.strip_suffix(SUFFIX)?.to_owned())),
        );
        stems.sort_unstable();
        if stems.is_empty() {
            Err(format!("the folder {} has no {SUFFIX} file", self.dir.display()))
        } else {
            Ok(stems)
        }
    }

    fn path(&self, stem: &str) -> PathBuf {
        self.dir.join([stem, SUFFIX].concat())
    }

    fn load(&self, suite: &Context, stem: &str) -> Option<Loading> {
        if let Some(known) = self.files.borrow().get(stem) {
            return known.clone();
        }
        let loading = tree::holds(&self.dir, &[stem, SUFFIX].concat())
            .then(|| Rc::new(Loaded::read(suite, &self.schema, &self.path(stem))));
        self.files.borrow_mut().insert(stem.to_owned(), loading.clone());
        loading
    }

    /// Nothing can run until the listing is done, so it uses every core.
    fn load_all(&self, suite: &Context, stems: &[String]) {
        let (schema, paths) =
            (&self.schema, Vec::from_iter(stems.iter().map(|stem| self.path(stem))));
        let share = paths.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
        thread::scope(|scope| {
            let read = |paths: &[PathBuf]| {
                Vec::from_iter(paths.iter().map(|path| Loaded::read(suite, schema, path)))
            };
            let readers =
                Vec::from_iter(paths.chunks(share).map(|paths| scope.spawn(move || read(paths))));
            let loaded = readers.into_iter().flat_map(|reader| {
                reader.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
            });
            self.files
                .borrow_mut()
                .extend(stems.iter().cloned().zip(loaded.map(|loaded| Some(Rc::new(loaded)))));
        });
    }

    /// A title may hold a slash, so any of them may be where the file's path ends.
    fn locate(&self, suite: &Context, name: &str) -> Option<(Loading, usize)> {
        let in_file = name.match_indices('/').find_map(|(slash, _)| {
            let loading = self.load(suite, &name[..slash])?;
            let index = Result::as_ref(&loading).ok()?.file.position(&name[slash + 1..])?;
            Some((loading, index))
        });
        in_file.or_else(|| {
            self.load(suite, name).filter(|loading| loading.is_err()).map(|loading| (loading, 0))
        })
    }
}

impl Loaded {
    fn read(suite: &Context, schema: &Schema, path: &Path) -> Result<Loaded, Finding> {
        let fault = |line: usize, message: String| Finding::UnreadableCases {
            location: format!("{}:{line}", harness::store(suite).show(path)),
            message,
        };
        let id = harness::store(suite).id_of(path).map_err(|cause| fault(1, cause))?;
        let bytes =
            store::read(path).and_then(|bytes| bytes.ok_or(std::io::ErrorKind::NotFound.into()));
        let bytes = bytes.map_err(|error| fault(1, format!("cannot read it: {error}")))?;
        let file = parse::file(bytes, schema).map_err(|error| fault(error.line, error.message))?;
        let had_candidates = harness::store(suite).case_parts_dir(&id).exists();
        Ok(Loaded { id, file, had_candidates, last_place: (0, 1).into() })
    }

    /// `file:line`. Cases mostly come in order, so counting goes on from the last.
    fn location(&self, section: &Section) -> String {
        let (text, offset) = (section.source.file.as_bytes(), section.source.start);
        let (from, line) =
            Some(self.last_place.get()).filter(|last| last.0 <= offset).unwrap_or((0, 1));
        let line = line + parse::line_at(&text[from..offset]) - 1;
        self.last_place.set((offset, line));
        format!("{}:{line}", self.id)
    }
}

fn listed(name: String, case: &StoredCase) -> Listed {
    Listed {
        name,
        skip: case
            .section("SKIP")
            .map(|skip| String::from_utf8_lossy(skip.text()).trim().to_owned()),
        is_settled: false,
    }
}

impl<'a> Source for Cases<'a> {
    fn list(&self, suite: &Context) -> Result<Vec<Listed>, String> {
        let (mut cases, stems) = (Vec::new(), self.folder.stems()?);
        self.folder.load_all(suite, &stems);
        for stem in stems {
            match self.folder.load(suite, &stem).as_deref() {
                Some(Ok(Loaded { file, .. })) => cases.extend(
                    file.cases()
                        .iter()
                        .map(|case| listed([&stem, "/", case.title()].concat(), case)),
                ),
                _ => cases.push(Listed::named(stem)),
            }
        }
        Ok(cases)
    }

    fn find(&self, suite: &Context, name: &str) -> Option<Listed> {
        let (loading, index) = self.folder.locate(suite, name)?;
        Some(match &*loading {
            Ok(loaded) => listed(name.to_owned(), &loaded.file.cases()[index]),
            Err(_) => Listed::named(name.to_owned()),
        })
    }

    fn run(&self, start: Start<'_>) -> Result<Option<String>, Failure> {
        let (loading, index) = self
            .folder
            .locate(start.suite, start.name)
            .ok_or_else(|| "its file has changed during the run".to_owned())?;
        let context = start.enter(None, None);
        match &*loading {
            Err(fault) => harness::report(&context, fault.clone()),
            Ok(loaded) => {
                let case = Case::new(context, &self.folder.schema, &loaded.file.cases()[index]);
                judge::run(loaded, &case, &self.body)?;
            }
        }
        Ok(None)
    }

    fn reformatter(&self) -> Option<Box<dyn Source>> {
        Some(Box::new(reformat::Reformatter(Rc::clone(&self.folder))))
    }
}
