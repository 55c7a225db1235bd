//! What a directory holds, and how a context's clean-up applies to that.

use std::collections::{BTreeMap, HashSet};
use std::path::{MAIN_SEPARATOR, Path};
use std::str::Utf8Chunk;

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

/// By path from the directory, with `/` between its parts. An empty directory has itself, with an empty path.
pub type Contents = BTreeMap<Vec<u8>, Item>;

/// As it is on disk, but for what the context leaves out.
pub fn read(context: &Context, root: &Path) -> Result<Contents, Error> {
    let (options, mut items) = (context.options(), Vec::new());
    options.check()?;
    let unreadable = |error| options.reportable(&format!("cannot read the directory: {error}"));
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
    Ok(Contents::from_iter(items))
}

/// A path, what is there, and whatever the caller keeps with them.
type Entry<Path, Extra> = (Path, Item, Extra);

/// After the context's clean-up, with each path as it is stored, and in order of that.
pub fn cleaned<T: Copy>(
    context: &Context,
    entries: Vec<Entry<Vec<u8>, T>>,
) -> Result<Vec<Entry<String, T>>, Error> {
    let (cleanup, mut cleaned) = (&context.options().cleanup, Vec::new());
    for (name, item, extra) in filtered(cleanup, entries) {
        cleanup.check_nothing_to_redact(item.bytes.as_deref().unwrap_or_default())?;
        let is_root = name.is_empty() && item.note == Some(Note::EmptyFolder);
        cleaned.push((if is_root { ".".to_owned() } else { names::stored(&name) }, item, extra));
    }
    cleaned.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(cleaned)
}

fn filtered<T: Copy>(
    cleanup: &Cleanup,
    mut entries: Vec<Entry<Vec<u8>, T>>,
) -> Vec<Entry<Vec<u8>, T>> {
    if cleanup.keeps_text() {
        return entries;
    }
    let filter = |(name, item, extra): &Entry<Vec<u8>, T>, numbers: &mut Numbers| {
        let mut text = |bytes: &[u8]| cleanup.rewritten_bytes(bytes, numbers).into_owned();
        let name = text(name);
        let bytes = item.bytes.as_ref().map(|it| if is_text(it) { text(it) } else { it.clone() });
        let note = match &item.note {
            Some(Note::Link { target }) => Some(Note::Link { target: text(target) }),
            note => note.clone(),
        };
        (name, Item { bytes, note }, *extra)
    };
    let numbers = &mut Numbers::default();
    let in_order_of_name = Vec::from_iter(entries.iter().map(|entry| filter(entry, numbers)));
    if numbers.is_empty() {
        return in_order_of_name;
    }
    // A name that gets a number may be random. So numbers are given out in an order that does not depend on it.
    entries.sort_by_cached_key(|entry| {
        let (name, item, _) = filter(entry, &mut Numbers::default());
        (name, item.bytes)
    });
    let numbers = &mut Numbers::default();
    entries.iter().map(|entry| filter(entry, numbers)).collect()
}

/// A log with a few stray bytes is still text, so that they let no secret through.
fn is_text(bytes: &[u8]) -> bool {
    let odd = |chunk: Utf8Chunk<'_>| chunk.invalid().len() + chunk.valid().matches('\0').count();
    !binary::is_binary(bytes) || bytes.utf8_chunks().map(odd).sum::<usize>() * 10 < bytes.len()
}

fn collision(path: &str) -> Error {
    format!("the filters give two of the directory's entries the path {path}\n`numbered` keeps different names apart.").into()
}

/// Windows has no executable bit, so there each file has the one that is `approved`.
pub fn into_tree(
    context: &Context,
    contents: Contents,
    approved: Option<&Tree>,
) -> Result<Tree, Error> {
    let (mut tree, mut index, mut length) = (Tree::default(), String::new(), 0);
    let entries =
        cleaned(context, contents.into_iter().map(|(name, item)| (name, item, ())).collect())?;
    if let Some([first, _]) = entries.array_windows().find(|[a, b]| a.0 == b.0) {
        return Err(collision(&first.0));
    }
    let mut folders = HashSet::new();
    for (path, Item { bytes, mut note }, ()) in entries {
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
