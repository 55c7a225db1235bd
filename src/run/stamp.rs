//! Tells that a file has changed, without reading it.

use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tintype_core::store::MAX_SNAPSHOT_BYTES;
use xxhash_rust::xxh3::Xxh3;

/// The coarsest clock of any common file system, FAT's.
const CLOCK_RESOLUTION: Duration = Duration::from_secs(2);

/// Without Unix's change time, an edit that keeps the modification time shows only in the contents. Files of up to this
/// many bytes are read for that.
const WORTH_READING: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    pub modified: SystemTime,
    /// Unix's change time, which no program can set back. Elsewhere it is the modification time.
    pub changed: SystemTime,
}

impl Stamp {
    pub fn of_path(path: &Path) -> Option<Stamp> {
        fs::metadata(path).ok().as_ref().map(Stamp::of)
    }

    pub fn of(metadata: &Metadata) -> Stamp {
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        let stamp = Stamp { size: metadata.len(), inode: 0, modified, changed: modified };
        #[cfg(unix)]
        let stamp = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().try_into().unwrap_or_default();
            let nanoseconds = metadata.ctime_nsec().try_into().unwrap_or_default();
            let changed = SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds);
            Stamp { inode: metadata.ino(), changed, ..stamp }
        };
        stamp
    }

    /// Whether any further edit must change the stamp. A file that was saved a moment ago may be saved again
    /// before the clock has moved.
    pub fn is_reliable(&self) -> bool {
        (cfg!(unix) || self.size > WORTH_READING)
            && self.changed.elapsed().is_ok_and(|age| age > CLOCK_RESOLUTION)
    }
}

/// For where a stamp is not enough. A file that cannot be read counts as empty.
pub fn hash_of_contents(path: &Path) -> u64 {
    let mut hasher = Xxh3::new();
    // Reading a disk image that has just been written would hold the run up, and writing one outlasts a tick.
    if let Some(stamp) = Stamp::of_path(path).filter(|stamp| stamp.size > MAX_SNAPSHOT_BYTES) {
        stamp.hash(&mut hasher);
        return hasher.digest();
    }
    let _ = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher));
    hasher.digest()
}
