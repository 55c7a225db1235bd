//! What a directory has besides the bytes of its files, as lines of text. Paths are spelled as they are stored.
//!
//! ```text
//! empty folder: docs
//! executable: run.sh
//! link: latest -> v2
//! ```

use std::fmt::Write;

use super::Tree;
use crate::disk::INDEX;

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
    let mut text = String::new();
    for chunk in target.utf8_chunks() {
        let valid = chunk.valid().replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r");
        let _ = write!(text, "{valid}{}", chunk.invalid().escape_ascii());
    }
    text
}

/// Whether the tree's index has this file as executable.
pub fn is_executable(tree: &Tree, path: &str) -> bool {
    let index = tree.get(INDEX).unwrap_or_default();
    let line = [EXECUTABLE, path].concat();
    index.split(|&byte| byte == b'\n').any(|it| it == line.as_bytes())
}
