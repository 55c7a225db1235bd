//! Holds the text that contexts refer to: inline values, names, paths and descriptions.
//!
//! A context is `Copy`, so nothing tells when its text is no longer needed. To keep a loop of assertions from
//! filling memory, text past the first few megabytes goes to a temporary file that has no name.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};
use std::{env, process};

const MAX_IN_MEMORY: usize = 4 << 20;

#[derive(Clone, Copy)]
pub struct Spooled {
    is_in_file: bool,
    start: u64,
    length: usize,
}

struct Spool {
    memory: Vec<u8>,
    file: Option<File>,
}

static SPOOL: Mutex<Spool> = Mutex::new(Spool { memory: Vec::new(), file: None });

impl Spooled {
    pub const EMPTY: Spooled = Spooled { is_in_file: false, start: 0, length: 0 };

    pub fn new(text: &str) -> Spooled {
        let mut spool = SPOOL.lock().unwrap_or_else(PoisonError::into_inner);
        if spool.memory.len() + text.len() > MAX_IN_MEMORY
            && let Ok(start) = spool.write_to_file(text)
        {
            return Spooled { is_in_file: true, start, length: text.len() };
        }
        let start = spool.memory.len() as u64;
        spool.memory.extend_from_slice(text.as_bytes());
        Spooled { is_in_file: false, start, length: text.len() }
    }

    pub fn text(self) -> String {
        let (spool, mut bytes) =
            (SPOOL.lock().unwrap_or_else(PoisonError::into_inner), vec![0; self.length]);
        match spool.file.as_ref().filter(|_| self.is_in_file) {
            Some(mut file) => file
                .seek(SeekFrom::Start(self.start))
                .and_then(|_| file.read_exact(&mut bytes))
                .expect("a temporary file of Tintype's cannot be read back"),
            None => bytes.copy_from_slice(&spool.memory[self.start as usize..][..self.length]),
        }
        String::from_utf8(bytes).expect("only whole strings are spooled")
    }
}

impl Spool {
    /// Returns where the text starts.
    fn write_to_file(&mut self, text: &str) -> io::Result<u64> {
        let file = match &mut self.file {
            Some(file) => file,
            none => {
                let name =
                    format!("tintype-{}-{:x}", process::id(), RandomState::new().hash_one(()));
                let path = env::temp_dir().join(name);
                let file = File::create_new(&path)?;
                fs::remove_file(path)?;
                none.insert(file)
            }
        };
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(text.as_bytes()).map(|()| start)
    }
}
