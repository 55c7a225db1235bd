//! Reads and compacts the file of candidate records.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};

use tintype_core::fields;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::record::Record;
use tintype_core::store::{self, Store};

#[derive(Default)]
pub struct Records {
    /// Oldest first.
    by_id: HashMap<String, Vec<Record>>,
    /// Each line that cannot be read, with its number.
    pub damaged: Vec<(usize, String)>,
    lines: usize,
}

impl Records {
    pub fn read(store: &Store) -> io::Result<Records> {
        let bytes = match fs::read(store.records_path()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Records::default()),
            read => read?,
        };
        let mut records = Records::default();
        for (index, line) in
            String::from_utf8_lossy(&bytes).lines().enumerate().filter(|(_, line)| !line.is_empty())
        {
            records.lines += 1;
            match Record::decode(line) {
                Some(record) => records.by_id.entry(record.id.clone()).or_default().push(record),
                None => records.damaged.push((index + 1, line.to_owned())),
            }
        }
        Ok(records)
    }

    /// The ids of all records, including any that can still be read from a damaged line.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let damaged = self.damaged.iter().filter_map(|(_, line)| line.split('\t').nth(1));
        self.by_id.keys().map(String::as_str).chain(damaged)
    }

    pub fn latest(&self, id: &str) -> Option<&Record> {
        self.by_id.get(id)?.last()
    }

    /// The record of the candidate that has these bytes.
    pub fn of(&self, id: &str, candidate: Fingerprint) -> Option<&Record> {
        self.by_id.get(id)?.iter().rfind(|record| record.candidate == candidate)
    }

    /// Whether a damaged line may have been this candidate's record: it has the id, or is too short to have any.
    pub fn may_have_lost(&self, id: &str) -> bool {
        self.damaged.iter().any(|(_, line)| line.contains(id) || line.split('\t').count() < 3)
    }
}

/// Drops what the state folder holds for candidates that are gone or replaced, and damaged records.
pub fn compact(store: &Store) -> io::Result<()> {
    let (imports, copies) = (store.imports_path(), store.source_copies_dir());
    if ![&store.records_path(), &imports, &store.fragments_dir()].iter().any(|path| path.exists()) {
        return Ok(());
    }
    let lock = store.open_candidate_lock()?;
    lock.lock()?;
    if store.fragment_paths()?.is_empty() {
        [store.fragments_dir(), copies]
            .iter()
            .filter(|dir| dir.exists())
            .try_for_each(fs::remove_dir_all)?;
    }
    let is_pending =
        |line: &str| fields::split(line).get(1).is_some_and(|id| store.candidate_path(id).exists());
    if fs::read_to_string(&imports).is_ok_and(|lines| !lines.lines().any(is_pending)) {
        fs::remove_file(imports)?;
    }
    compact_records(store)
}

fn compact_records(store: &Store) -> io::Result<()> {
    let records = Records::read(store)?;
    let mut kept = Vec::new();
    for (id, history) in &records.by_id {
        let path = store.candidate_path(id);
        let live = match &history[..] {
            [.., last] if history.iter().all(|record| record.candidate == last.candidate) => {
                path.exists().then_some(last)
            }
            _ => store::read_whole(&path)
                .ok()
                .flatten()
                .and_then(|bytes| records.of(id, Fingerprint::of(&bytes))),
        };
        kept.extend(live.map(Record::encode));
    }
    match kept.len() {
        0 => store::remove(&store.records_path()),
        count if count == records.lines => Ok(()),
        _ => store::replace(&store.records_path(), (kept.join("\n") + "\n").as_bytes(), None),
    }
}
