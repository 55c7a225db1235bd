//! The files of a stored directory, in memory.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::{fs, panic, thread};

use super::names;
use super::scan::{self, Kind};
use crate::disk::{self, INDEX};

/// Whatever the project tells git to ignore or convert, every file must come back from a clone as it was.
const GIT_FILES: [(&str, &str); 2] = [
    (".gitignore", "!*\n.DS_Store\nThumbs.db\n.*.sw?\n"),
    (".gitattributes", "* -text -filter -ident -working-tree-encoding\n"),
];

const FILES_PER_THREAD: usize = 256;

/// By stored path. The index is among them unless it is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree(pub BTreeMap<String, Vec<u8>>);

/// A file that two trees do not have alike. `None` is no file.
pub struct Difference<'a> {
    pub path: &'a str,
    pub old: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
}

impl Tree {
    /// `None` if nothing is there. A folder with anything that Tintype would not have stored is an error, since
    /// replacing it would lose that.
    pub fn read(folder: &Path) -> io::Result<Option<Tree>> {
        let index = match fs::read_dir(folder).map(|mut entries| entries.next().is_some()) {
            Ok(false) => return Ok(None),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            listed => listed.and_then(|_| disk::read(&folder.join(INDEX)))?,
        };
        let index = index.ok_or_else(|| {
            invalid(format!(
                "it has no {INDEX}, so Tintype did not write it; move it away to start anew"
            ))
        })?;
        let mut tree = Tree::default();
        for entry in scan::entries(folder, &|path| path == INDEX.as_bytes() || is_aside(path))? {
            let path = str::from_utf8(&entry.name).ok();
            match (path.filter(|path| !path.split('/').any(names::is_reserved)), &entry.kind) {
                (_, Kind::EmptyFolder) => {}
                (Some(path), Kind::File { length, .. }) => {
                    tree.0.insert(path.to_owned(), entry.read(*length)?);
                }
                _ => {
                    let name = String::from_utf8_lossy(&entry.name);
                    return Err(invalid(format!(
                        "Tintype did not write its {name}; move that away"
                    )));
                }
            }
        }
        tree.set_index(index);
        Ok(Some(tree))
    }

    pub fn read_packed(folder: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(Tree::read(folder)?.as_ref().map(Tree::pack))
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.0.get(path).map(Vec::as_slice)
    }

    pub fn set_index(&mut self, index: Vec<u8>) {
        if !index.is_empty() {
            self.0.insert(INDEX.to_owned(), index);
        }
    }

    /// Creates the folder.
    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(folder)?;
        for (name, text) in GIT_FILES.into_iter().chain([(INDEX, "")]) {
            fs::write(folder.join(name), text)?;
        }
        // Creating the files is most of the time that a mismatch takes.
        let files = Vec::from_iter(&self.0);
        let threads = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            let shares = files.chunks(files.len().div_ceil(threads).max(FILES_PER_THREAD));
            let writers =
                Vec::from_iter(shares.map(|share| scope.spawn(|| write_files(folder, share))));
            writers
                .into_iter()
                .try_for_each(|it| it.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
        })
    }

    /// Copies the files that are in a stored folder but no part of its tree, which a review does not show.
    pub(super) fn carry_over(old_folder: &Path, new_folder: &Path) -> io::Result<()> {
        for entry in scan::entries(old_folder, &|path| path == INDEX.as_bytes())? {
            if let (Kind::File { .. }, Ok(path)) =
                (&entry.kind, entry.path.strip_prefix(old_folder))
                && is_aside(&entry.name)
            {
                let path = new_folder.join(path);
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::copy(&entry.path, path)?;
            }
        }
        Ok(())
    }

    /// In order of path.
    pub fn differences<'a>(&'a self, new: &'a Tree) -> Vec<Difference<'a>> {
        let added = new.0.keys().filter(|path| !self.0.contains_key(*path));
        let all = self.0.keys().chain(added).map(|path| Difference {
            path,
            old: self.get(path),
            new: new.get(path),
        });
        let mut differences = Vec::from_iter(all.filter(|it| it.old != it.new));
        differences.sort_unstable_by_key(|it| it.path);
        differences
    }

    /// The tree as one value, for fingerprints and the undo journal: each path, length and content, with a NUL after
    /// each of the first two.
    pub fn pack(&self) -> Vec<u8> {
        let mut packed = Vec::new();
        for (path, bytes) in &self.0 {
            packed.extend_from_slice(format!("{path}\0{}\0", bytes.len()).as_bytes());
            packed.extend_from_slice(bytes);
        }
        packed
    }

    #[cfg(feature = "command")]
    pub fn unpack(mut packed: &[u8]) -> Option<Tree> {
        let mut tree = Tree::default();
        while !packed.is_empty() {
            let mut parts = packed.splitn(3, |&byte| byte == 0);
            let mut text = || str::from_utf8(parts.next()?).ok();
            let (path, length) = (text()?, text()?.parse().ok()?);
            let (bytes, rest) = parts.next()?.split_at_checked(length)?;
            tree.0.insert(path.to_owned(), bytes.to_vec());
            packed = rest;
        }
        Some(tree)
    }
}

impl Difference<'_> {
    pub fn verb(&self) -> &'static str {
        match (self.old, self.new) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        }
    }
}

fn write_files(folder: &Path, files: &[(&String, &Vec<u8>)]) -> io::Result<()> {
    let mut made = "";
    for (path, bytes) in files {
        if let Some((parent, _)) = path.rsplit_once('/').filter(|it| it.0 != made) {
            fs::create_dir_all(folder.join(parent))?;
            made = parent;
        }
        fs::write(folder.join(path), bytes)?;
    }
    Ok(())
}

/// Whether a stored folder may have this file without it being part of the tree.
fn is_aside(path: &[u8]) -> bool {
    GIT_FILES.iter().any(|(name, _)| path == name.as_bytes())
        || path.rsplit(|&byte| byte == b'/').next().is_some_and(names::is_litter)
}

fn invalid(reason: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason)
}

#[cfg(all(test, feature = "command"))]
mod tests {
    use super::Tree;

    #[test]
    fn any_tree_comes_back_from_its_packed_form() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..2000 {
            let mut file = |index| {
                let bytes = (0..random.usize(0..12)).map(|_| *random.choice(b"\x0012a").unwrap());
                let bytes = Vec::from_iter(bytes);
                (format!("{}/{index}", bytes.len()), bytes)
            };
            let tree = Tree((0..4).map(&mut file).collect());
            assert_eq!(Tree::unpack(&tree.pack()), Some(tree));
        }
    }
}
