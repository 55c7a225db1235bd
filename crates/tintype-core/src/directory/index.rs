//! What a directory has besides the bytes of its files, as lines of text. Paths are spelled as they are stored.
//!
//! ```text
//! empty folder: docs
//! executable: run.sh
//! link: latest -> v2
//! ```

use super::Tree;
use crate::disk::INDEX;
use crate::verbatim;

const EXECUTABLE: &str = "executable: ";

#[derive(Clone, PartialEq, Eq)]
pub enum Note {
    EmptyFolder,
    Executable,
    Link { target: Vec<u8> },
    Special,
}

/// The line for the entry that is stored as `path`.
pub fn line(path: &str, note: &Note) -> String {
    match note {
        Note::EmptyFolder => format!("empty folder: {path}\n"),
        Note::Executable => format!("{EXECUTABLE}{path}\n"),
        Note::Link { target } => format!("link: {path} -> {}\n", spelled(target)),
        Note::Special => format!("special file: {path}\n"),
    }
}

/// A link's target on one line.
pub fn spelled(target: &[u8]) -> String {
    verbatim::escaped(target).replace('\n', r"\n").replace('\r', r"\r")
}

/// Whether the tree's index has this file as executable.
pub fn is_executable(tree: &Tree, path: &str) -> bool {
    let index = tree.get(INDEX).unwrap_or_default();
    let line = [EXECUTABLE, path].concat();
    index.split(|&byte| byte == b'\n').any(|it| it == line.as_bytes())
}
