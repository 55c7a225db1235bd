//! A log, for each test run, of the values that reached each snapshot.
//!
//! Several tests may compare with one file or one literal, and they may run in different processes. If one
//! proposes a change while another matches, or proposes something else, no approval could satisfy both.
//! The log is how the command learns of that.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, process};

use super::current_run::Run;
use super::fields;
use super::fingerprint::Fingerprint;
use super::store::{self, STATE, Store};

const RUNS_KEPT: usize = 16;
const MATCHED: &str = "-";

pub struct Sighting {
    /// A file's id, or a literal's [place](super::fragment::literal_place).
    pub place: String,
    /// The value that was proposed; `None` if the approved one matched.
    pub value: Option<Fingerprint>,
    /// Tells the case from all others.
    pub case: String,
}

impl Sighting {
    pub fn decode(line: &str) -> Option<Sighting> {
        let [place, case, value] = &fields::split(line)[..] else { return None };
        let value = if value == MATCHED { None } else { Some(Fingerprint::parse(value)?) };
        Some(Sighting { place: place.to_string(), value, case: case.to_string() })
    }
}

/// Whether the runner is one that may give each test a process of its own.
pub fn may_be_isolated() -> bool {
    Run::current().is_some() || env::var_os("NEXTEST_RUN_ID").is_some()
}

/// A name that all the processes of this test run agree on.
pub fn current_run() -> &'static str {
    static NAME: OnceLock<String> = OnceLock::new();
    NAME.get_or_init(|| match (Run::current(), env::var("NEXTEST_RUN_ID")) {
        (Some(run), _) => run.name(),
        (None, Ok(id)) => super::slug::slug(&id),
        // Cargo starts one test binary after another.
        #[cfg(unix)]
        _ if env::var_os("CARGO").is_some() => std::os::unix::process::parent_id().to_string(),
        _ => process::id().to_string(),
    })
}

pub fn dir(store: &Store) -> PathBuf {
    store.candidate_root().join(STATE).join("sightings")
}

pub fn append(store: &Store, run: &str, sighting: &Sighting) -> io::Result<()> {
    let path = dir(store).join(run);
    let mut log = File::options().append(true).open(&path).or_else(|_| {
        store::create_state_dir(store.candidate_root())?;
        fs::create_dir_all(dir(store))?;
        while let logs = logs(store)
            && logs.len() >= RUNS_KEPT
        {
            store::remove(&logs[logs.len() - 1])?;
        }
        File::options().create(true).append(true).open(&path)
    })?;
    let value = sighting.value.map_or_else(|| MATCHED.to_owned(), |value| value.to_string());
    log.write_all((fields::join(&[&sighting.place, &sighting.case, &value]) + "\n").as_bytes())
}

/// Newest first.
pub fn logs(store: &Store) -> Vec<PathBuf> {
    let (mut times, mut paths) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(dir(store)).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|file| file.modified()).ok();
        // Inserting in order spares every user the compiling of a sort.
        let position = times.iter().take_while(|&&time| time > modified).count();
        times.insert(position, modified);
        paths.insert(position, entry.path());
    }
    paths
}

/// Whether another case of this run has proposed a change to this place.
pub fn is_proposed_by_another(store: &Store, place: &str, case: &str) -> bool {
    /// How much of the log has been read, and from each place in it to a case that proposed a change.
    static PROPOSED: Mutex<Option<(u64, HashMap<String, String>)>> = Mutex::new(None);
    let mut proposed = PROPOSED.lock().unwrap_or_else(PoisonError::into_inner);
    let (read, proposers) = proposed.get_or_insert_default();
    let mut news = String::new();
    if let Ok(mut log) = File::open(dir(store).join(current_run())) {
        let _ = log.seek(SeekFrom::Start(*read)).and_then(|_| log.read_to_string(&mut news));
    }
    for line in news.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        *read += line.len() as u64 + 1;
        if let Some(Sighting { place, value: Some(_), case }) = Sighting::decode(line) {
            proposers.insert(place, case);
        }
    }
    proposers.get(place).is_some_and(|proposer| proposer != case)
}
