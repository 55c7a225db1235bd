//! The snapshots that differ between two commits, or between a commit and the working tree, whichever tool wrote them.

mod formats;
mod literals;
mod matcher;
mod pairing;
mod snapshot;

use anyhow::Result;
use rayon::prelude::*;

pub use self::formats::{Naming, case_file, in_directory};
use self::snapshot::{Contents, Pair};
use crate::git::{ChangedFile, Range, Repository, Version};
use crate::snapshots::{Basis, Change, Status};

pub struct Committed {
    /// In order of path.
    pub changes: Vec<Change>,
    /// How many changed only in a header, or in the spelling of a literal.
    pub cosmetic: usize,
}

pub fn compare(repository: &Repository, range: &Range, naming: &Naming<'_>) -> Result<Committed> {
    let mut files = repository.changed_files(range)?;
    for side in files.iter_mut().flat_map(|file| [&mut file.old, &mut file.new]) {
        side.take_if(|version| !naming.may_hold_snapshots(&shown_path(version)));
    }
    files.retain(|file| file.old.is_some() || file.new.is_some());
    let contents = repository.contents(&files)?;
    let split = |(file, [old, new]): (&ChangedFile, [Option<Vec<u8>>; 2])| {
        let side = |version: &Option<Version>, bytes| version.as_ref().map(shown_path).zip(bytes);
        formats::split([side(&file.old, old), side(&file.new, new)], naming)
    };
    let files: Vec<[Contents; 2]> = files.par_iter().zip(contents).map(split).collect();

    let (mut changes, mut cosmetic) = (Vec::new(), 0);
    for Pair { old, new, is_renamed } in pairing::pair(files) {
        match (old, new) {
            (Some(old), Some(new)) if old.value == new.value && !is_renamed => {
                cosmetic += usize::from(old.spelling != new.spelling)
            }
            (old, Some(new)) => {
                let (renamed_from, old) = old.map(|old| (old.id.to_string(), old.value)).unzip();
                let mut change = Change {
                    basis: Basis::Committed,
                    location: new.location,
                    ..Change::new(new.id, old, new.value)
                };
                change.renamed_from = renamed_from.filter(|_| is_renamed);
                if change.status == Status::Identical {
                    change.status = Status::Renamed;
                }
                changes.push((new.position, change));
            }
            (Some(old), None) => {
                let change = Change::new(old.id, Some(old.value), Vec::new());
                changes.push((
                    old.position,
                    Change {
                        status: Status::Deleted,
                        basis: Basis::Committed,
                        location: old.location,
                        ..change
                    },
                ));
            }
            (None, None) => {}
        }
    }
    changes.sort_by(|(a, first), (b, second)| (first.id.path(), a).cmp(&(second.id.path(), b)));
    Ok(Committed { changes: changes.into_iter().map(|it| it.1).collect(), cosmetic })
}

/// Bytes that are not UTF-8 are spelled out, so that two such paths stay two.
fn shown_path(version: &Version) -> String {
    version
        .path
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

#[cfg(test)]
mod tests;
