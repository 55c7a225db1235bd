//! One case for each `TITLE` in a folder of case files.

mod case;
mod folder;
mod judge;
mod reformat;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

pub use case::{Case, Step};
use tintype::{Context, harness};
use tintype_runner::pool::catalog::{InvalidSuite, Listed};

use self::case::Body;
use self::folder::{Folder, Loaded};
use crate::case_file::StoredCase;
use crate::outcome::Failure;
use crate::suite::{CaseSource, Start};
use crate::{Outcome, Schema, Suite};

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

struct Cases<'a> {
    folder: Rc<Folder>,
    body: Body<'a>,
}

fn listed(name: String, case: &StoredCase) -> Listed {
    Listed {
        name,
        skip: case
            .section("SKIP")
            .map(|skip| String::from_utf8_lossy(skip.text()).trim().to_owned()),
    }
}

impl<'a> CaseSource for Cases<'a> {
    fn list(&self, suite: &Context) -> Result<Vec<Listed>, InvalidSuite> {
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

    fn reformatter(&self) -> Option<Box<dyn CaseSource>> {
        Some(Box::new(reformat::Reformatter(Rc::clone(&self.folder))))
    }
}
