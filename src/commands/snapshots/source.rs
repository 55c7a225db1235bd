//! Where the commands that show changes get them from: the pending candidates, or git.

use anyhow::Result;
use glob::Pattern;
use tintype_core::store::Store;
use tintype_core::text::{count, shell_word};

use super::queries::Queries;
use crate::commands::app::App;
use crate::committed::{self, Naming};
use crate::discovery::settings::{self, Settings};
use crate::discovery::workspace::Workspace;
use crate::git::Repository;
use crate::report::text::Presenter;
use crate::snapshots::{Candidates, Change, Reach, query};

#[derive(clap::Args)]
pub struct Source {
    #[command(flatten)]
    pub queries: Queries,
    /// Show what has changed since the merge base with this revision, in place of the candidates
    #[arg(long, value_name = "REV", help_heading = "Committed changes")]
    base: Option<String>,
    /// Compare this revision, and not the working tree
    #[arg(long, value_name = "REV", requires = "base", help_heading = "Committed changes")]
    head: Option<String>,
    /// Take these files for snapshots too
    #[arg(
        long = "glob",
        value_name = "GLOB",
        requires = "base",
        help_heading = "Committed changes"
    )]
    globs: Vec<Pattern>,
}

pub struct Found {
    pub workspace: Workspace,
    pub changes: Changes,
}

pub enum Changes {
    Pending(Candidates),
    Committed {
        changes: Vec<Change>,
        /// A sentence about the changes that are only counted.
        note: Option<String>,
        /// The flags that name exactly these changes.
        flags: String,
    },
}

impl Source {
    pub fn is_committed(&self) -> bool {
        self.base.is_some()
    }

    pub fn find(&self, app: &App, reach: Reach) -> Result<Found> {
        let workspace = app.nearest_workspace()?;
        let changes = match &self.base {
            Some(base) => self.committed(base, &workspace)?,
            None => Changes::Pending(self.queries.find(app, &workspace, reach)?),
        };
        Ok(Found { workspace, changes })
    }

    fn committed(&self, base: &str, workspace: &Workspace) -> Result<Changes> {
        let repository = Repository::around(&std::env::current_dir()?)?;
        let range = repository.range(base, self.head.as_deref())?;
        let head = range.head.as_deref().filter(|_| !repository.has_checkout);
        let stored = head.and_then(|head| repository.file_in(head, settings::FILE_NAME));
        let stored =
            stored.map(|text| Settings::parse(&String::from_utf8_lossy(&text))).transpose()?;
        let root = Store::new(repository.top.clone(), None)
            .id_of(&workspace.root().join(settings::FILE_NAME))
            .unwrap_or_default();
        let folder = root
            .strip_suffix(settings::FILE_NAME)
            .filter(|it| stored.is_none() && !it.starts_with("../"))
            .unwrap_or_default();
        let globs = stored
            .as_ref()
            .unwrap_or(&workspace.settings)
            .review
            .files
            .iter()
            .map(|glob| (folder, &glob.0));
        let naming =
            Naming { globs: globs.chain(self.globs.iter().map(|glob| ("", glob))).collect() };

        let mut found = committed::compare(&repository, &range, &naming)?;
        let top = Store::new(repository.top.clone(), None);
        let mut is_selected =
            query::select(&self.queries.queries, &found.changes, &top)?.into_iter();
        found.changes.retain(|_| is_selected.next() == Some(true));

        let mut words = vec!["--base".to_owned(), range.merge_base[..12].to_owned()];
        words.extend(
            range.head.iter().flat_map(|head| ["--head".to_owned(), head[..12].to_owned()]),
        );
        words.extend(self.globs.iter().map(|glob| shell_word(&format!("--glob={glob}"))));
        let note = (found.cosmetic > 0 && self.queries.queries.is_empty()).then(|| {
            format!(
                "Not shown: {} in which only a header or the spelling of a literal changed.",
                count(found.cosmetic, "snapshot")
            )
        });
        Ok(Changes::Committed { changes: found.changes, note, flags: words.join(" ") })
    }
}

impl Found {
    pub fn changes(&self) -> &[Change] {
        match &self.changes {
            Changes::Pending(candidates) => candidates.changes(),
            Changes::Committed { changes, .. } => changes,
        }
    }

    pub fn note(&self) -> Option<&str> {
        if let Changes::Committed { note, .. } = &self.changes { note.as_deref() } else { None }
    }

    /// One for committed changes saves no image, since it must not write in the repository.
    pub fn presenter(&self, app: &App) -> Presenter<'_> {
        let store = matches!(self.changes, Changes::Pending(_)).then_some(&self.workspace.store);
        Presenter::new(self.workspace.settings.review.view, store, app.console)
    }

    /// What follows the changes: the note, and a word if there were none. In JSON, the note goes to standard error.
    pub fn finish(&self, app: &App, is_json: bool) -> Result<()> {
        match self.note() {
            Some(note) if is_json => app.console.status(note),
            Some(note) => app.console.print(&format!("{note}\n"))?,
            None => {}
        }
        if self.changes().is_empty() {
            app.console.status(if let Changes::Pending(_) = self.changes {
                "Nothing is pending."
            } else {
                "No snapshot changed."
            });
        }
        Ok(())
    }
}
