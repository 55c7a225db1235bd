//! `--reformat`: each case file as one case, whose snapshot is the file itself.

use std::rc::Rc;

use tintype::{Context, harness};
use tintype_runner::pool::catalog::{InvalidSuite, Listed};

use super::folder::Folder;
use crate::case_file::pending;
use crate::outcome::Failure;
use crate::suite::{CaseSource, Start};

pub struct Reformatter(pub(super) Rc<Folder>);

impl CaseSource for Reformatter {
    fn list(&self, _suite: &Context) -> Result<Vec<Listed>, InvalidSuite> {
        Ok(self.0.stems()?.into_iter().map(Listed::named).collect())
    }

    fn find(&self, suite: &Context, name: &str) -> Option<Listed> {
        self.0.load(suite, name).map(|_| Listed::named(name.to_owned()))
    }

    fn run(&self, start: Start<'_>) -> Result<Option<String>, Failure> {
        let loading =
            self.0.load(start.suite, start.name).ok_or_else(|| "its file is gone".to_owned())?;
        // Filters are for outputs, and must not touch what was written by hand.
        let context = Start { prepare: None, ..start }.enter(None, None);
        match &*loading {
            Err(fault) => harness::report(&context, fault.clone()),
            // Both kinds of candidate would be `<file>.snap.new`.
            Ok(loaded)
                if pending::proposals(harness::store(&context), &loaded.id)
                    .is_ok_and(|all| !all.is_empty()) =>
            {
                return Err(
                    format!("review the cases of {} before reformatting it", loaded.id).into()
                );
            }
            Ok(loaded) => {
                let canonical = loaded.file.canonical().to_string();
                let means_the_same = crate::case_file::CaseFile::parse(&canonical, &self.0.schema)
                    .is_ok_and(|read| read == loaded.file);
                if !means_the_same {
                    return Err(format!("in canonical order, an output of a case in {} would be read as its last step's", loaded.id).into());
                }
                context
                    .at(self.0.path(start.name))
                    .describe("The canonical form of this case file")
                    .assert_text(canonical);
            }
        }
        Ok(None)
    }
}
