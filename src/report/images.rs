//! What a reviewer is shown of a changed image.

use std::path::PathBuf;

use tintype_core::fingerprint::Fingerprint;
use tintype_core::image::{self, Image, Tolerance};
use tintype_core::store::{self, STATE, Store};
use tintype_core::text::count;

use crate::snapshots::Change;

const MAP_COLUMNS: usize = 48;
const MAP_ROWS: usize = 12;

pub struct Images {
    pub remarks: Vec<String>,
    /// Where the pixels differ, in characters.
    pub map: Vec<String>,
    /// A PNG; there is none for a first image.
    pub difference: Option<Vec<u8>>,
}

pub fn differences_dir(store: &Store) -> PathBuf {
    store.candidate_root().join(STATE).join("differences")
}

impl Images {
    /// `None` unless what there is of both sides is a valid PNG.
    pub fn of(change: &Change) -> Option<Images> {
        let decode = |bytes: &[u8]| image::is_png(bytes).then(|| Image::decode(bytes).ok())?;
        let size = |image: &Image, bytes: &[u8]| {
            format!("{}×{}, {}", image.width, image.height, count(bytes.len(), "byte"))
        };
        let new = decode(&change.new)?;
        let Some(old_bytes) = &change.old else {
            return Some(Images {
                remarks: vec![format!("image: {}", size(&new, &change.new))],
                map: Vec::new(),
                difference: None,
            });
        };
        let old = decode(old_bytes)?;
        // Approval takes every changed pixel, so the test's tolerance hides none here.
        let measured = Tolerance::exact().measure(&old, &new);
        Some(Images {
            remarks: vec![
                format!("image: {} before; {} now", size(&old, old_bytes), size(&new, &change.new)),
                format!("in all, {measured}"),
            ],
            map: if measured.pixels > 0 { map(&old, &new) } else { Vec::new() },
            difference: image::difference_png(&old, &new).ok(),
        })
    }

    /// The rest is still worth showing if it cannot be saved.
    pub fn save_difference(&self, store: &Store) -> Option<PathBuf> {
        let bytes = self.difference.as_ref()?;
        let path = differences_dir(store).join(format!("{}.png", Fingerprint::of(bytes).short()));
        store::create_state_dir(store.candidate_root())
            .and_then(|_| store::replace(&path, bytes, None))
            .ok()
            .map(|()| path)
    }
}

fn map(old: &Image, new: &Image) -> Vec<String> {
    // A character is about twice as tall as it is wide.
    let cell = new.width.div_ceil(MAP_COLUMNS).max(new.height.div_ceil(2 * MAP_ROWS));
    let mut rows = vec![vec!['·'; new.width.div_ceil(cell)]; new.height.div_ceil(2 * cell)];
    old.differences(new).for_each(|(x, y)| rows[y / (2 * cell)][x / cell] = '█');
    rows.into_iter().map(String::from_iter).collect()
}
