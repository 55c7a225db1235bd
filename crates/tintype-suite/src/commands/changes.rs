//! What the runs of a command case have done to its folder, for the step `CHANGES`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use tintype::Context;
use tintype::harness::{self, Item};
use tintype_core::binary::is_binary;
use tintype_core::directory::index::{self, Note};
use tintype_core::directory::names;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::text::count;
use tintype_core::verbatim;

use crate::outcome::Failure;

const HEADER: &str = "--- ";

/// By path: what was there before the first run that changed it, and after the last.
#[derive(Default)]
pub struct Changes(BTreeMap<Vec<u8>, [Option<Item>; 2]>);

impl Changes {
    /// Notes what `run` does to the folder.
    pub fn watch(
        &mut self,
        context: &Context,
        dir: &Path,
        run: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let contents = || harness::read_contents(context, dir).map_err(|error| error.to_string());
        let mut before = contents()?;
        run()?;
        let after = contents()?;
        // A folder that was empty has not gone by being filled.
        let has_filled = |folder: &[u8]| {
            let start = [folder, b"/"].concat();
            after.range(start.clone()..).next().is_some_and(|it| it.0.starts_with(&start))
        };
        before.retain(|path, item| item.note != Some(Note::EmptyFolder) || !has_filled(path));
        for (path, new) in after {
            let old = before.remove(&path);
            self.note(path, old, Some(new));
        }
        before.into_iter().for_each(|(path, old)| self.note(path, Some(old), None));
        Ok(())
    }

    fn note(&mut self, path: Vec<u8>, old: Option<Item>, new: Option<Item>) {
        if old != new && !path.is_empty() {
            self.0.entry(path).or_insert([old, None])[1] = new;
        }
    }

    /// Describes and forgets those under these paths; with none, all.
    pub fn take(
        &mut self,
        context: &Context,
        dir: &Path,
        paths: &[String],
    ) -> Result<String, Failure> {
        let mut starts = Vec::new();
        for path in paths {
            let parts = Vec::from_iter(path.split('/').filter(|part| !["", "."].contains(part)));
            let start = parts.join("/").into_bytes();
            let is_known = dir.join(path).symlink_metadata().is_ok()
                || self.0.keys().any(|it| is_under(it, &start));
            // Such a step could never fail.
            if !is_known || path.starts_with('/') || parts.contains(&"..") {
                return Err(format!("`CHANGES {path}` names nothing in the case's folder").into());
            }
            starts.push(start);
        }
        let is_wanted =
            |path: &[u8]| starts.is_empty() || starts.iter().any(|start| is_under(path, start));
        let entry = |(path, [old, new]): (Vec<u8>, [Option<Item>; 2])| match (old, new) {
            (old, new) if old == new => None,
            (None, Some(new)) => Some((path, new, "added")),
            (Some(_), Some(new)) => Some((path, new, "changed")),
            (_, None) => Some((path, Item { bytes: None, note: None }, "removed")),
        };
        let entries = self.0.extract_if(.., |path, _| is_wanted(path)).filter_map(entry).collect();
        let mut text = String::new();
        for (path, item, verb) in
            harness::cleaned_contents(context, entries).map_err(|error| error.to_string())?
        {
            describe(&mut text, &format!("{verb} {}", names::without_marks(&path)), &item);
        }
        Ok(text)
    }
}

fn is_under(path: &[u8], start: &[u8]) -> bool {
    start.is_empty() || matches!(path.strip_prefix(start), Some([] | [b'/', ..]))
}

fn describe(out: &mut String, title: &str, Item { bytes, note }: &Item) {
    let mut remarks = Vec::from_iter(note.as_ref().map(|note| match note {
        Note::EmptyFolder => "empty folder".to_owned(),
        Note::Executable => "executable".to_owned(),
        Note::Link { target } => format!("link to {}", index::spelled(target)),
        Note::Special => "special file".to_owned(),
    }));
    let bytes = bytes.as_deref().unwrap_or_default();
    let text = str::from_utf8(bytes).ok().filter(|_| !is_binary(bytes)).unwrap_or_else(|| {
        remarks.push(format!(
            "binary, {}, hash {}",
            count(bytes.len(), "byte"),
            Fingerprint::of(bytes)
        ));
        ""
    });
    remarks.extend(verbatim::lacks_final_newline(text).then(|| "no final newline".to_owned()));
    // No stored path has a colon, so it ends the path.
    let _ = writeln!(
        out,
        "{HEADER}{title}{}{}",
        if remarks.is_empty() { "" } else { ": " },
        remarks.join(", ")
    );
    verbatim::push_body(out, text, HEADER);
}
