//! What a directory holds, after a context's clean-up.

use std::collections::{BTreeMap, HashSet};
use std::path::{MAIN_SEPARATOR, Path};

use tintype_core::binary;
use tintype_core::directory::index::{self, Note};
use tintype_core::directory::scan::{self, Kind};
use tintype_core::directory::{Tree, names};

use crate::Context;
use crate::cleanup::Cleanup;
use crate::cleanup::numbers::Numbers;
use crate::error::Error;

/// One file, link or empty folder.
#[derive(PartialEq, Eq)]
pub struct Item {
    /// Only a file has any.
    pub bytes: Option<Vec<u8>>,
    /// What there is to say of it besides.
    pub note: Option<Note>,
}

/// By stored path.
pub type Contents = BTreeMap<String, Item>;

pub fn read(context: &Context, root: &Path) -> Result<Contents, Error> {
    let (options, mut contents) = (context.options(), Contents::new());
    let unreadable = |error| options.reportable(&format!("cannot read the directory: {error}"));
    let mut items = Vec::new();
    for entry in
        scan::entries(root, &|path| options.cleanup.leaves_out(path)).map_err(unreadable)?
    {
        let (bytes, note) = match &entry.kind {
            Kind::File { length, is_executable } => (
                Some(entry.read(*length).map_err(unreadable)?),
                is_executable.then_some(Note::Executable),
            ),
            Kind::EmptyFolder => (None, Some(Note::EmptyFolder)),
            Kind::Link { target } => {
                let portable = |&byte: &u8| if byte == MAIN_SEPARATOR as u8 { b'/' } else { byte };
                let target = target.as_os_str().as_encoded_bytes().iter().map(portable).collect();
                (None, Some(Note::Link { target }))
            }
            Kind::Special => (None, Some(Note::Special)),
        };
        items.push((entry.name, Item { bytes, note }));
    }
    for (name, item) in cleaned(&options.cleanup, items) {
        options.cleanup.check_nothing_to_redact(item.bytes.as_deref().unwrap_or_default())?;
        let is_root = name.is_empty() && item.note == Some(Note::EmptyFolder);
        let path = if is_root { ".".to_owned() } else { names::stored(&name) };
        if contents.contains_key(&path) {
            return Err(collision(&path));
        }
        contents.insert(path, item);
    }
    Ok(contents)
}

fn cleaned(cleanup: &Cleanup, items: Vec<(Vec<u8>, Item)>) -> Vec<(Vec<u8>, Item)> {
    if cleanup.keeps_text() {
        return items;
    }
    let clean = |(name, item): &(Vec<u8>, Item), numbers: &mut Numbers| {
        let mut text = |bytes: &[u8]| cleanup.rewritten_bytes(bytes, numbers).into_owned();
        let name = text(name);
        let bytes =
            item.bytes.as_ref().map(|it| if binary::is_binary(it) { it.clone() } else { text(it) });
        let note = match &item.note {
            Some(Note::Link { target }) => Some(Note::Link { target: text(target) }),
            note => note.clone(),
        };
        (name, Item { bytes, note })
    };
    let numbers = &mut Numbers::default();
    let in_order_of_name = Vec::from_iter(items.iter().map(|item| clean(item, numbers)));
    if numbers.is_empty() {
        return in_order_of_name;
    }
    // A name that gets a number may be random. So numbers are given out in an order that does not depend on it.
    let mut items = items;
    items.sort_by_cached_key(|item| {
        let (name, item) = clean(item, &mut Numbers::default());
        (name, item.bytes)
    });
    let numbers = &mut Numbers::default();
    items.iter().map(|item| clean(item, numbers)).collect()
}

fn collision(path: &str) -> Error {
    format!("the filters give two of the directory's entries the path {path}\n`numbered` keeps different names apart.").into()
}

/// Windows has no executable bit, so there each file has the one that is `approved`.
pub fn into_tree(contents: Contents, approved: Option<&Tree>) -> Result<Tree, Error> {
    let (mut tree, mut index, mut length) = (Tree::default(), String::new(), 0);
    let mut folders = HashSet::new();
    for (path, Item { bytes, mut note }) in contents {
        if cfg!(windows)
            && bytes.is_some()
            && approved.is_some_and(|tree| index::is_executable(tree, &path))
        {
            note = Some(Note::Executable);
        }
        index.extend(note.map(|note| index::line(&path, &note)));
        let Some(bytes) = bytes else { continue };
        // A file sorts before those that would be inside it.
        for (end, _) in path.rmatch_indices('/') {
            if !folders.insert(path[..end].to_owned()) {
                break;
            } else if tree.get(&path[..end]).is_some() {
                return Err(collision(&path[..end]));
            }
        }
        length += bytes.len() as u64;
        tree.0.insert(path, bytes);
    }
    scan::check_limits(tree.0.len() + folders.len(), length)
        .map_err(|error| format!("cannot store the directory: after its filters, {error}"))?;
    tree.set_index(index.into_bytes());
    Ok(tree)
}
