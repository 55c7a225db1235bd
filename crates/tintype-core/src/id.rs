//! The name of one snapshot.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// The path of an approved file from the workspace's root, and perhaps a fragment of that file.
///
/// Its text is `tests/a.expected` for a whole file, `tests/a.rs#12` for a literal, and `tests/a.snap#title`
/// for a case. A path and a title may both hold a `#`, so the text is never split to get the two back.
#[derive(Clone, Debug)]
pub struct SnapshotId {
    text: String,
    path_length: usize,
}

impl SnapshotId {
    pub fn of_file(path: impl Into<String>) -> SnapshotId {
        let text = path.into();
        SnapshotId { path_length: text.len(), text }
    }

    pub fn of_fragment(path: &str, fragment: &str) -> SnapshotId {
        SnapshotId { text: [path, "#", fragment].concat(), path_length: path.len() }
    }

    /// One file of a directory's snapshot. Its text is the file's own path.
    #[cfg(feature = "command")]
    pub fn in_directory(directory: &str, file: &str) -> SnapshotId {
        SnapshotId { text: [directory, "/", file].concat(), path_length: directory.len() }
    }

    /// The file or folder that an approval changes, with `/` between its parts.
    pub fn path(&self) -> &str {
        &self.text[..self.path_length]
    }

    pub fn fragment(&self) -> Option<&str> {
        self.text.get(self.path_length + 1..)
    }

    /// Two fields of a message: the path, and the rest of the text.
    pub fn fields(&self) -> [&str; 2] {
        [self.path(), &self.text[self.path_length..]]
    }

    pub fn from_fields(path: &str, rest: &str) -> SnapshotId {
        SnapshotId { text: [path, rest].concat(), path_length: path.len() }
    }
}

impl Deref for SnapshotId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for SnapshotId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

// Ids compare as their text does, so that a map of them can be searched with what a user has typed.
impl Borrow<str> for SnapshotId {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl PartialEq for SnapshotId {
    fn eq(&self, other: &SnapshotId) -> bool {
        self.text == other.text
    }
}

impl Eq for SnapshotId {}

impl Hash for SnapshotId {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

#[cfg(test)]
mod tests {
    use super::SnapshotId;

    #[test]
    fn a_hash_sign_in_the_path_or_the_fragment_does_not_move_the_split() {
        for id in
            [SnapshotId::of_fragment("c#/a.snap", "issue #1"), SnapshotId::of_file("c#/a.snap#1")]
        {
            let [path, rest] = id.fields();
            let read = SnapshotId::from_fields(path, rest);
            assert_eq!((read.path(), read.fragment()), (id.path(), id.fragment()));
        }
        assert_eq!(SnapshotId::of_fragment("c#/a.snap", "issue #1").fragment(), Some("issue #1"));
        assert_eq!(SnapshotId::of_file("c#/a.snap#1").fragment(), None);
    }
}
