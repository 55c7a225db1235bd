//! A test's source file, read once however many of its literals do not match.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io};

use tintype_core::fingerprint::Fingerprint;

use crate::leak;

pub struct SourceFile {
    name: &'static str,
    pub text: String,
    line_starts: Vec<usize>,
    pub fingerprint: Fingerprint,
    /// It has not been saved since the compiler read it.
    pub is_as_compiled: bool,
}

impl SourceFile {
    /// `name` is what `file!()` gives.
    pub fn of(name: &'static str, path: &Path) -> io::Result<&'static SourceFile> {
        static READ: Mutex<Vec<&SourceFile>> = Mutex::new(Vec::new());
        let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = read.iter().find(|known| known.name == name) {
            return Ok(known);
        }
        let (text, mut line_starts) = (fs::read_to_string(path)?, vec![0]);
        for line in text.split_inclusive('\n') {
            line_starts.push(line_starts[line_starts.len() - 1] + line.len());
        }
        // The compiler lists its inputs in a `.d` file right after reading them, long before it links.
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        let compiled = env::current_exe()
            .ok()
            .and_then(|binary| modified(&binary.with_extension("d")).or_else(|| modified(&binary)));
        let is_as_compiled = modified(path).is_some_and(|saved| Some(saved) <= compiled);
        let source = leak::keep(SourceFile {
            name,
            fingerprint: Fingerprint::of(text.as_bytes()),
            text,
            line_starts,
            is_as_compiled,
        });
        read.push(source);
        Ok(source)
    }

    /// The line's number, and the column too for all but the line's first literal.
    pub fn label(&self, line: u32, column: u32) -> String {
        let from_line =
            self.line_starts.get(line as usize - 1).map_or("", |&start| &self.text[start..]);
        let before: String = from_line.chars().take(column as usize - 1).collect();
        // The macro may have been imported under another name.
        let call = from_line[before.len()..].split('!').next().unwrap_or_default();
        let name = call.rsplit(':').next().unwrap_or_default().trim();
        if before.contains("expect!") || before.contains(&format!("{name}!")) {
            format!("{line}:{column}")
        } else {
            line.to_string()
        }
    }
}
