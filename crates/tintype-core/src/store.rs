//! Where approved files, candidates and their records are, and the only writes that tests make.
//!
//! Here an `id` is that of a whole file: its path from the root, with `/` between the parts.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fmt};

pub use super::disk::*;
use super::fields;
use super::fingerprint::Fingerprint;
use super::record::Record;

pub const ROOT_VARIABLE: &str = "TINTYPE_WORKSPACE_ROOT";
pub const PENDING_VARIABLE: &str = "TINTYPE_PENDING_DIR";
pub const STATE: &str = ".tintype/state";
/// Stands for `..` in a pending folder, which must hold all of its candidates.
const UP: &str = "@up/";

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    pending: Option<PathBuf>,
    keeps_candidates: bool,
}

/// Why a path cannot be written as an id.
#[derive(Debug)]
pub enum PathError {
    NotUnicode(PathBuf),
    OnAnotherDrive(PathBuf),
}

impl fmt::Display for PathError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            PathError::NotUnicode(path) => {
                write!(formatter, "{} is not valid Unicode", path.display())
            }
            PathError::OnAnotherDrive(path) => {
                write!(formatter, "{} is on another drive than the workspace", path.display())
            }
        }
    }
}

impl std::error::Error for PathError {}

impl Store {
    pub fn new(root: PathBuf, pending: Option<PathBuf>) -> Store {
        Store { root, pending, keeps_candidates: true }
    }

    /// For `--check`: candidates go to a folder that is deleted when the run ends.
    pub fn discarding(root: PathBuf, temporary_dir: PathBuf) -> Store {
        Store { root, pending: Some(temporary_dir), keeps_candidates: false }
    }

    pub fn keeps_candidates(&self) -> bool {
        self.keeps_candidates
    }

    /// A relative pending folder starts at the root, since each package's tests run somewhere else.
    pub fn from_env(find_root: impl FnOnce() -> PathBuf) -> Store {
        let root = root_override().unwrap_or_else(find_root);
        let pending = env::var_os(PENDING_VARIABLE).filter(|dir| !dir.is_empty());
        let pending = pending.map(|dir| normalize(&root.join(dir)));
        Store::new(root, pending)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn pending_dir(&self) -> Option<&Path> {
        self.pending.as_deref()
    }

    /// The folder under which candidates and their records are.
    pub fn candidate_root(&self) -> &Path {
        self.pending_dir().unwrap_or(&self.root)
    }

    pub fn approved_path(&self, id: &str) -> PathBuf {
        self.root.join(id)
    }

    pub fn candidate_path(&self, id: &str) -> PathBuf {
        match &self.pending {
            Some(pending) => pending.join(candidate_name(id).replace("../", UP)),
            None => self.root.join(candidate_name(id)),
        }
    }

    pub fn records_path(&self) -> PathBuf {
        self.candidate_root().join(STATE).join("records")
    }

    pub fn id_of(&self, path: &Path) -> Result<String, PathError> {
        let path = normalize(path);
        let mut id = String::new();
        for base in self.root.ancestors() {
            if let Ok(below) = path.strip_prefix(base) {
                let below = below.to_str().ok_or_else(|| PathError::NotUnicode(path.clone()))?;
                return Ok(id + &below.replace(path::MAIN_SEPARATOR, "/"));
            }
            id += "../";
        }
        Err(PathError::OnAnotherDrive(path))
    }

    /// A path as people should see it: from the root when it is inside.
    pub fn show(&self, path: &Path) -> String {
        let shown = path.strip_prefix(&self.root).unwrap_or(path);
        shown.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
    }

    /// The file that tests lock as shared while they change a candidate, and that the command locks
    /// for itself while it applies decisions. Tests under other runners hold no workspace lock.
    pub fn open_candidate_lock(&self) -> io::Result<File> {
        let path = self.candidate_root().join(STATE).join("candidates.lock");
        let open = || File::options().write(true).create(true).truncate(false).open(&path);
        open().or_else(|_| create_state_dir(self.candidate_root()).and_then(|_| open()))
    }

    /// The record goes first, so that no interruption leaves the candidate without one.
    pub fn propose(
        &self,
        record: &Record,
        write: &dyn Fn(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        let lock = self.open_candidate_lock()?;
        lock.lock_shared()?;
        self.append_records(&record.encode())?;
        write(&self.candidate_path(&record.id))
    }

    pub fn append_records(&self, lines: &str) -> io::Result<()> {
        // The first newline ends any line that a full disk cut short.
        let mut records = File::options().create(true).append(true).open(self.records_path())?;
        records.write_all(format!("\n{lines}\n").as_bytes())
    }

    /// The list of candidates that came from other machines, each on an [`import_line`].
    pub fn imports_path(&self) -> PathBuf {
        self.candidate_root().join(STATE).join("imported")
    }

    fn is_imported(&self, id: &str, candidate: &Path) -> bool {
        // A test process has one store, and thousands of its snapshots may ask.
        static IMPORTS: OnceLock<HashSet<String>> = OnceLock::new();
        let imports = IMPORTS.get_or_init(|| {
            let text = fs::read_to_string(self.imports_path()).unwrap_or_default();
            text.split_inclusive('\n').map(str::to_owned).collect()
        });
        !imports.is_empty()
            && matches!(read_whole(candidate), Ok(Some(bytes)) if imports.contains(&import_line(id, &bytes)))
    }

    /// Removes the candidate of a snapshot that matches again, unless it speaks for another machine.
    pub fn withdraw(&self, id: &str) -> io::Result<()> {
        let path = self.candidate_path(id);
        if !path.exists() || self.is_imported(id, &path) {
            Ok(())
        } else {
            self.remove_candidate(&path)
        }
    }

    pub(super) fn remove_candidate(&self, path: &Path) -> io::Result<()> {
        if !path.exists() {
            return Ok(());
        }
        let lock = self.open_candidate_lock()?;
        lock.lock_shared()?;
        #[cfg(feature = "dir")]
        if is_directory_snapshot(path) {
            return super::directory::staging::Staging::beside(path).replace(None);
        }
        remove(path)
    }
}

pub fn import_line(id: &str, candidate: &[u8]) -> String {
    fields::join(&[&Fingerprint::of(candidate).to_string(), id]) + "\n"
}

fn root_override() -> Option<PathBuf> {
    Some(normalize(&path::absolute(env::var_os(ROOT_VARIABLE)?).ok()?))
}

/// Creates the state folder under `base`, hidden from git.
pub fn create_state_dir(base: &Path) -> io::Result<PathBuf> {
    let state = base.join(STATE);
    let ignore_file = state.join(".gitignore");
    if !ignore_file.exists() {
        fs::create_dir_all(&state)?;
        fs::write(ignore_file, "*\n")?;
    }
    Ok(state)
}

/// `x.expected.png` keeps its extension last, so that viewers open the candidate too.
fn candidate_name(id: &str) -> String {
    match id.rsplit_once(".expected.") {
        Some((stem, extension)) if is_extension(extension) => {
            format!("{stem}.expected.new.{extension}")
        }
        _ => format!("{id}.new"),
    }
}

/// The id that a file in the candidate root is the candidate for, going by its name alone.
#[cfg(feature = "command")]
pub fn id_for_candidate(path: &str) -> Option<String> {
    let (stem, rest) = path.rsplit_once(".expected.new")?;
    let is_candidate = rest.is_empty() || rest.strip_prefix('.').is_some_and(is_extension);
    is_candidate.then(|| format!("{}.expected{rest}", stem.replace(UP, "../")))
}

/// Leaves out what editors and patch tools append to the files they back up.
pub fn is_extension(text: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.split('.').all(|word| {
        is_word(word)
            && !matches!(word, "new" | "expected" | "bak" | "orig" | "rej" | "swp" | "swo" | "tmp")
    })
}

/// Like [`read`], but a directory's snapshot gives its packed tree.
pub fn read_whole(path: &Path) -> io::Result<Option<Vec<u8>>> {
    #[cfg(feature = "dir")]
    if is_directory_snapshot(path) {
        return super::directory::Tree::read_packed(path);
    }
    read(path)
}
