//! Snapshots of directories, each of which is stored as a folder. Its layout is stored data.
//!
//! The folder holds nothing but regular files, so that git, Windows and an archive of a CI job all keep it whole.
//! Whatever else the directory had is a line in the file [`INDEX`](crate::store::INDEX).
//!
//! | To learn | Read |
//! |---|---|
//! | What a directory holds, and how much it may | [`scan`] |
//! | How a name is stored | [`names`] |
//! | What the index says | [`index`] |
//! | The stored files in memory | [`Tree`] |
//! | How one folder replaces another | [`staging`] |

pub mod index;
pub mod names;
pub mod scan;
pub mod staging;
mod tree;

pub use tree::{Difference, Tree};

/// As a snapshot's extension: `<case>.expected.dir`.
pub const EXTENSION: &str = "dir";
