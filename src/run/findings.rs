//! The file in which one test process logs what its assertions found.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tintype::internal::fields;
use tintype::internal::finding::Finding;

/// By the name of the case; those from a thread that has none are under the empty name.
pub type Findings = HashMap<String, Vec<Finding>>;

pub struct Log(PathBuf);

impl Log {
    /// The process creates the file with its first finding.
    pub fn in_dir(scratch: &Path) -> Log {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Log(scratch.join(format!("{}.log", SERIAL.fetch_add(1, Relaxed))))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// An unreadable line might have been a mismatch, so it is an error.
    pub fn collect(self) -> io::Result<Findings> {
        let text = match fs::read_to_string(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Findings::new()),
            read => read?,
        };
        fs::remove_file(&self.0)?;
        let mut findings = Findings::new();
        for line in text.lines() {
            let fields = fields::split(line);
            let finding = Finding::decode(&fields[1..]).ok_or_else(|| {
                io::Error::other("an assertion's report is unreadable; the disk may be full, or the `tintype` library newer than this command")
            })?;
            findings.entry(fields[0].to_string()).or_default().push(finding);
        }
        Ok(findings)
    }
}
