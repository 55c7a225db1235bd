//! How `tintype test` addresses one test process, and how that process answers.
//!
//! The variable names the process it is meant for. Whatever that process starts inherits it and
//! ignores it, so a nested `cargo test` behaves as it would on its own.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::event::AssertionEvent;
use super::fields;
use super::store::Store;

pub const VARIABLE: &str = "TINTYPE_RUN";
const VERSION: &str = "v1";

#[derive(Debug)]
pub struct Run {
    pub store: Store,
    /// `tintype test` started this process. If not, a test has started its own binary again, and its assertions
    /// panic.
    pub is_direct: bool,
    log_path: PathBuf,
    log: OnceLock<io::Result<File>>,
}

impl Run {
    /// The value of [`VARIABLE`] for `binary`. `parent` is unknown behind a target runner.
    #[cfg(feature = "command")]
    pub fn address(binary: &Path, parent: Option<u32>, store: &Store, log: &Path) -> String {
        fields::join(&[
            VERSION,
            &binary.to_string_lossy(),
            &parent.map(|pid| pid.to_string()).unwrap_or_default(),
            &store.root().to_string_lossy(),
            &store.pending_dir().map(Path::to_string_lossy).unwrap_or_default(),
            &log.to_string_lossy(),
        ])
    }

    /// The run that started this binary, if one did.
    pub fn current() -> Option<&'static Run> {
        static CURRENT: OnceLock<Option<Run>> = OnceLock::new();
        CURRENT.get_or_init(Run::from_env).as_ref()
    }

    fn from_env() -> Option<Run> {
        let address = env::var(VARIABLE).ok()?;
        let fields = fields::split(&address);
        let [version, binary, parent, root, pending, log] = &fields[..] else { return None };
        if version != VERSION || !is_me(Path::new(&**binary)) {
            return None;
        }
        let pending = (!pending.is_empty()).then(|| PathBuf::from(&**pending));
        let store = Store::new(PathBuf::from(&**root), pending);
        Some(Run {
            store,
            is_direct: is_my_parent(parent),
            log_path: PathBuf::from(&**log),
            log: OnceLock::new(),
        })
    }

    /// The logs of all the run's processes are in one folder, which is named after it.
    pub fn name(&self) -> String {
        let folder = self.log_path.parent().and_then(Path::file_name);
        folder.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Written at once and in one piece, so that neither a crash nor another thread can lose it.
    pub fn log(&self, case: &str, event: &AssertionEvent) -> io::Result<()> {
        let log =
            self.log.get_or_init(|| File::options().create(true).append(true).open(&self.log_path));
        let mut log = log.as_ref().map_err(io::Error::kind)?;
        log.write_all((event.encode(case) + "\n").as_bytes())
    }
}

fn is_me(binary: &Path) -> bool {
    let Ok(me) = env::current_exe() else { return false };
    me == binary
        || matches!((fs::canonicalize(me), fs::canonicalize(binary)), (Ok(a), Ok(b)) if a == b)
}

#[cfg(unix)]
fn is_my_parent(pid: &str) -> bool {
    pid.is_empty() || pid.parse() == Ok(std::os::unix::process::parent_id())
}

#[cfg(not(unix))]
fn is_my_parent(_pid: &str) -> bool {
    true
}
