//! Reads and compacts the file of candidate records.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};

use tintype::internal::fingerprint::Fingerprint;
use tintype::internal::record::Record;
use tintype::internal::store::{self, Store};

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

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.by_id.keys().map(String::as_str)
    }

    pub fn latest(&self, id: &str) -> Option<&Record> {
        self.by_id.get(id)?.last()
    }

    /// The record of the candidate that has these bytes.
    pub fn of(&self, id: &str, candidate: Fingerprint) -> Option<&Record> {
        self.by_id.get(id)?.iter().rfind(|record| record.candidate == candidate)
    }

    /// Whether a damaged line may have been this candidate's: it names it, or names nobody.
    pub fn may_have_lost(&self, id: &str) -> bool {
        self.damaged.iter().any(|(_, line)| line.contains(id) || line.split('\t').count() < 3)
    }
}

/// Drops the records of candidates that are gone or replaced, and the damaged lines.
pub fn compact(store: &Store) -> io::Result<()> {
    if !store.records_path().exists() {
        return Ok(());
    }
    let lock = store.open_candidate_lock()?;
    lock.lock()?;
    let records = Records::read(store)?;
    let mut kept = Vec::new();
    for (id, history) in &records.by_id {
        let path = store.candidate_path(id);
        let live = match &history[..] {
            [.., last] if history.iter().all(|record| record.candidate == last.candidate) => {
                path.exists().then_some(last)
            }
            _ => store::read(&path)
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
