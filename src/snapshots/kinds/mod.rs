//! The kinds of snapshot. A new one is a module that implements [`Kind`](super::kind::Kind), and a line in
//! [`KINDS`].

mod case;
mod directory;
mod expect;
mod file;
mod insta_file;
mod insta_literal;

use super::registration::AnyKind;

/// If two kinds find a candidate for the same whole file, the one that comes first here has it.
pub const KINDS: &[&dyn AnyKind] = &[
    &directory::Directory,
    &insta_file::InstaFile,
    &insta_literal::InstaLiteral,
    &file::File,
    &expect::Expect,
    &case::Case,
];

#[cfg(test)]
mod tests;
