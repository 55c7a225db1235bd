//! A folder of case files, each of which is read once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{panic, thread};

use tintype::{Context, harness};
use tintype_core::event::AssertionEvent;
use tintype_core::store;
use tintype_runner::pool::catalog::InvalidSuite;

use crate::case_file::pending::SUFFIX;
use crate::case_file::{CaseFile, Section, parse};
use crate::{Schema, tree};

pub struct Folder {
    pub dir: PathBuf,
    pub schema: Schema,
    /// By path without the suffix; `None` for a file that does not exist.
    pub files: RefCell<HashMap<String, Option<Loading>>>,
}

/// A file that cannot be used stands as one failing case, with this event.
pub type Loading = Rc<Result<Loaded, AssertionEvent>>;

pub struct Loaded {
    pub id: String,
    pub file: CaseFile,
    /// Whether any of its cases had a candidate when it was read. If not, a passing case has none to remove.
    pub had_candidates: bool,
    /// An offset, and the number of its line.
    last_place: std::cell::Cell<(usize, usize)>,
}

impl Folder {
    pub fn stems(&self) -> Result<Vec<String>, InvalidSuite> {
        self.schema.check()?;
        let mut stems = Vec::from_iter(
            tree::inputs(&self.dir)?
                .iter()
                .filter_map(|path| Some(path.strip_suffix(SUFFIX)?.to_owned())),
        );
        stems.sort_unstable();
        if stems.is_empty() {
            Err(InvalidSuite(format!("the folder {} has no {SUFFIX} file", self.dir.display())))
        } else {
            Ok(stems)
        }
    }

    pub fn path(&self, stem: &str) -> PathBuf {
        self.dir.join([stem, SUFFIX].concat())
    }

    pub fn load(&self, suite: &Context, stem: &str) -> Option<Loading> {
        if let Some(known) = self.files.borrow().get(stem) {
            return known.clone();
        }
        let loading = tree::holds(&self.dir, &[stem, SUFFIX].concat())
            .then(|| Rc::new(Loaded::read(suite, &self.schema, &self.path(stem))));
        self.files.borrow_mut().insert(stem.to_owned(), loading.clone());
        loading
    }

    /// Nothing can run until the listing is done, so it uses every core.
    pub fn load_all(&self, suite: &Context, stems: &[String]) {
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
    pub fn locate(&self, suite: &Context, name: &str) -> Option<(Loading, usize)> {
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
    pub fn read(suite: &Context, schema: &Schema, path: &Path) -> Result<Loaded, AssertionEvent> {
        let fault = |line: usize, message: String| AssertionEvent::UnreadableCases {
            location: format!("{}:{line}", harness::store(suite).show(path)),
            message,
        };
        let id = harness::store(suite).id_of(path).map_err(|error| fault(1, error.to_string()))?;
        let bytes =
            store::read(path).and_then(|bytes| bytes.ok_or(std::io::ErrorKind::NotFound.into()));
        let bytes = bytes.map_err(|error| fault(1, format!("cannot read it: {error}")))?;
        let file = parse::file(bytes, schema).map_err(|error| fault(error.line, error.message))?;
        let had_candidates = harness::store(suite).case_fragments_dir(&id).exists();
        Ok(Loaded { id, file, had_candidates, last_place: (0, 1).into() })
    }

    /// `file:line`. Cases mostly come in order, so counting goes on from the last.
    pub fn location(&self, section: &Section) -> String {
        let (text, offset) = (section.source.file.as_bytes(), section.source.start);
        let (from, line) =
            Some(self.last_place.get()).filter(|last| last.0 <= offset).unwrap_or((0, 1));
        let line = line + parse::line_at(&text[from..offset]) - 1;
        self.last_place.set((offset, line));
        format!("{}:{line}", self.id)
    }
}
