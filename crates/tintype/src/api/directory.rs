//! The assertion on a directory.

use std::path::Path;
use std::{fs, panic, thread};

use tintype_core::directory::staging::Staging;
use tintype_core::directory::{self, Tree};
use tintype_core::event::Target;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::store::{self, INDEX};
use tintype_core::{binary, preview};

use crate::cleanup::LeftOut;
use crate::error::Error;
use crate::slot::{Proposal, Slot};
use crate::{Context, contents, verify};

impl Context {
    /// Asserts that the folder `<case>.expected.dir` holds all that the directory at `actual` does: every file, with
    /// its executable bit, and every link and empty folder. Links are not followed.
    ///
    /// Filters apply to paths, to the targets of links, and to each file that is not binary.
    ///
    /// ```no_run
    /// # fn generate(_: &std::path::Path) {}
    /// # let out = std::env::temp_dir().join("out");
    /// generate(&out);
    /// tintype::context!().scrub_path(&out, "[OUT]").assert_dir(&out);
    /// ```
    #[track_caller]
    pub fn assert_dir(&self, actual: impl AsRef<Path>) {
        verify::report(self, self.extension(directory::EXTENSION).compare_dir(actual.as_ref()));
    }

    /// Leaves a file or a folder out of a directory's snapshot. A name alone is left out at any depth, and a path with a
    /// `/` starts at the directory.
    ///
    /// ```no_run
    /// tintype::context!().leave_out(".git").leave_out("docs/build").assert_dir("out");
    /// ```
    #[track_caller]
    pub fn leave_out(&self, path: &str) -> Context {
        let path = path.trim_suffix('/');
        let left_out = match path.contains('/') {
            true => LeftOut::Path(path.trim_prefix("./").trim_prefix('/').to_owned()),
            false => LeftOut::Name(path.to_owned()),
        };
        self.changed(Some(format!("leave out {path}")), |options| {
            options.cleanup.left_out.push(left_out);
            Ok(())
        })
    }

    #[track_caller]
    fn compare_dir(&self, root: &Path) -> Result<(), Error> {
        self.options().check()?;
        if self.inline_value().is_some() {
            return Err("a directory cannot be inline".into());
        }
        let slot = Slot::of(self)?;
        let approved_path = self.suite_location().store.approved_path(&slot.id);
        if holds(root, &approved_path) {
            return Err(format!("the directory would hold its own snapshot, {}", slot.id).into());
        }
        let (approved, entries) = thread::scope(|scope| {
            let approved = scope.spawn(|| Tree::read(&approved_path));
            let entries = contents::read(self, root);
            (approved.join().unwrap_or_else(|panic| panic::resume_unwind(panic)), entries)
        });
        let approved = approved.map_err(|error| slot.unreadable(error))?;
        let mut actual = contents::into_tree(self, entries?, approved.as_ref())?;
        if !slot.claim(&|| Fingerprint::of(&actual.pack()))? {
            return Ok(());
        }
        if let Some(approved) = &approved {
            self.keep_accepted(approved, &mut actual);
            if *approved == actual {
                return slot.pass();
            }
        }
        slot.propose(Proposal {
            target: Target::Directory,
            base: approved.as_ref().map(|tree| Fingerprint::of(&tree.pack())),
            candidate: Fingerprint::of(&actual.pack()),
            remark: String::new(),
            write: &|path| {
                let is_there = || Tree::read(path).is_ok_and(|tree| tree.as_ref() == Some(&actual));
                if is_there() {
                    store::touch(path);
                    return Ok(());
                }
                // Another case may be proposing the same for a path that they share.
                Staging::beside(path)
                    .replace(Some(&actual))
                    .or_else(|error| if is_there() { Ok(()) } else { Err(error) })
            },
            diff: &|| preview::tree_diff(approved.as_ref().unwrap_or(&Tree::default()), &actual),
        })
    }

    /// A text that a custom comparison accepts keeps its approved bytes.
    fn keep_accepted(&self, approved: &Tree, actual: &mut Tree) {
        let cleanup = &self.options().cleanup;
        for (path, new) in actual.0.iter_mut().filter(|_| cleanup.comparison.is_some()) {
            if let Some(old) =
                approved.get(path).filter(|old| path != INDEX && !binary::is_binary(old))
                && cleanup.accepts(old, new)
            {
                *new = old.to_vec();
            }
        }
    }
}

/// `path` need not exist.
fn holds(directory: &Path, path: &Path) -> bool {
    let nearest = path.ancestors().find_map(|path| fs::canonicalize(path).ok());
    nearest
        .zip(fs::canonicalize(directory).ok())
        .is_some_and(|(path, directory)| path.starts_with(directory))
}
