//! `tintype snapshots report`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;
use tintype_core::text::count;
use tintype_runner::exit::Exit;

use super::source::{Changes, Source};
use crate::commands::app::App;
use crate::report::markdown::Comment;
use crate::report::page::Page;
use crate::snapshots::files;
use crate::snapshots::{Change, Reach};

/// Write the changes as one self-contained HTML page, or as a comment for a pull request
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The file to write; `-` for standard output, which is the default with `--format`
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, required_unless_present = "format")]
    output: Option<PathBuf>,
    /// The kind of report [default: html]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A page with every place of every rule
    Html,
    /// At most 65,536 characters, with a list of what did not fit
    Markdown,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let found = args.source.find(app, Reach::File)?;
    let (changes, note) = (found.changes(), found.note());
    let (invocation, noun, flags) = match &found.changes {
        Changes::Pending(_) => (Some(&*app.invocation), "candidate", String::new()),
        Changes::Committed { flags, .. } => (None, "change", format!(" {flags}")),
    };
    let report = match args.format.unwrap_or(Format::Html) {
        Format::Html => {
            let queries =
                Vec::from_iter(args.source.queries.queries.iter().map(ToString::to_string));
            Page { changes, invocation, queries: &queries, note }.render()
        }
        // The comment is read on other machines, where this one's flags mean nothing.
        Format::Markdown => {
            Comment { changes, note, full_review: &format!("tintype snapshots review{flags}") }
                .render()
        }
    };
    let Some(output) = args.output.filter(|path| path.as_os_str() != "-") else {
        return app.console.print(&report).map(|()| Exit::Done);
    };
    let write = || files::write(&std::path::absolute(&output)?, report.as_bytes(), None);
    write().with_context(|| format!("cannot write {}", output.display()))?;
    app.console.status(&format!(
        "Wrote {} to {}.",
        count(changes.chunk_by(Change::is_decided_with).count(), noun),
        output.display()
    ));
    Ok(Exit::Done)
}
