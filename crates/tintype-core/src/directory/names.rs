//! The names under which a directory's files are stored. Two different names are never stored alike.
//!
//! Most stay as they are. A byte that some system forbids becomes `%XX`, and a name that means something to git, to
//! Windows or to Tintype gets a `%` in front.

use std::fmt::Write;

use crate::fingerprint::Fingerprint;
use crate::slug;

/// The most bytes that file systems allow in a name. Escapes can make one longer, which then ends in a hash.
const MAX_NAME: usize = 255;
const KEPT_OF_LONG_NAME: usize = 200;

/// `path` has `/` between its parts.
pub fn stored(path: &[u8]) -> String {
    let mut stored = String::with_capacity(path.len());
    for name in path.split(|&byte| byte == b'/') {
        if !stored.is_empty() {
            stored.push('/');
        }
        let start = stored.len();
        for chunk in name.utf8_chunks() {
            for char in chunk.valid().chars() {
                match char {
                    '\0'..='\x1f'
                    | '\x7f'
                    | '%'
                    | '"'
                    | '*'
                    | ':'
                    | '<'
                    | '>'
                    | '?'
                    | '\\'
                    | '|' => push_escape(&mut stored, char as u8),
                    _ => stored.push(char),
                }
            }
            chunk.invalid().iter().for_each(|&byte| push_escape(&mut stored, byte));
        }
        // Windows drops these from the end of a name. It also keeps `..` from leaving the folder.
        if let Some(&last @ (b'.' | b' ')) = name.last() {
            stored.pop();
            push_escape(&mut stored, last);
        }
        if is_reserved(&stored[start..]) {
            stored.insert(start, '%');
        }
        if stored.len() - start > MAX_NAME {
            stored.truncate(stored.floor_char_boundary(start + KEPT_OF_LONG_NAME));
            let _ = write!(stored, "%~{}", Fingerprint::of(name));
        }
    }
    stored
}

/// A stored path without the `%` in front of reserved names, for where it names no real file.
#[cfg(feature = "runner")]
pub fn without_marks(stored: &str) -> String {
    let names = stored
        .split('/')
        .map(|name| name.strip_prefix('%').filter(|it| is_reserved(it)).unwrap_or(name));
    Vec::from_iter(names).join("/")
}

fn push_escape(stored: &mut String, byte: u8) {
    let _ = write!(stored, "%{byte:02X}");
}

/// Whether [`stored`] never gives this name.
pub fn is_reserved(name: &str) -> bool {
    // This runs unoptimised on every name, and few start as a reserved one does.
    if !matches!(
        name.as_bytes(),
        [] | [b'.' | b'a' | b'c' | b'g' | b'l' | b'n' | b'p' | b'A'..=b'Z', ..]
    ) {
        return false;
    }
    let lower = name.to_ascii_lowercase();
    matches!(
        &*lower,
        "" | ".git"
            | "git~1"
            | ".gitattributes"
            | ".gitignore"
            | ".gitmodules"
            | ".hg"
            | ".jj"
            | ".svn"
    ) || lower.starts_with(".tintype-")
        || is_litter(name.as_bytes())
        || slug::is_reserved(lower.split_once('.').map_or(&lower, |it| it.0))
}

/// Whether browsing a folder may leave a file of this name in it. Vim's swap files end in `.swp`, `.swo` and so on.
pub fn is_litter(name: &[u8]) -> bool {
    matches!(name, b".DS_Store" | b"Thumbs.db" | [b'.', .., b'.', b's', b'w', _])
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::{is_reserved, stored};

    #[test]
    fn only_awkward_names_change() {
        for (path, expected) in [
            (&b".github/caf\xc3\xa9 au lait.expected.new"[..], ".github/café au lait.expected.new"),
            (b".git/.GitIgnore", "%.git/%.GitIgnore"),
            (b"../aux.rs", ".%2E/%aux.rs"),
            (b"a:b\n100%\xff", "a%3Ab%0A100%25%FF"),
        ] {
            assert_eq!(stored(path), expected);
        }
        assert!(stored(&[b':'; 100]).len() <= 255 && stored(&[b':'; 100]) != stored(&[b':'; 101]));
    }

    #[test]
    fn any_two_paths_are_stored_apart_and_inside_the_folder() {
        let pieces: [&[u8]; 12] =
            [b"%", b"25", b"2E", b".", b" ", b"/", b"git", b"con", b"\xff", b"FF", b"\\", b".swp"];
        let (mut random, mut seen) = (fastrand::Rng::with_seed(16), HashMap::new());
        for _ in 0..50_000 {
            let parts = (0..random.usize(0..6)).map(|_| random.choice(pieces).unwrap());
            let path = Vec::from_iter(parts).concat();
            let name = stored(&path);
            assert!(name.split('/').all(|it| !is_reserved(it) && !it.ends_with('.')), "{name}");
            assert_eq!(*seen.entry(name).or_insert(path.clone()), path);
        }
    }
}
