//! Lists the input files under a folder.

use std::path::Path;
use std::{fs, io};

use tintype_core::store;
use tintype_runner::pool::catalog::InvalidSuite;

/// Deeper than this, the folder holds a loop of symbolic links.
const MAX_DEPTH: usize = 32;

/// Their paths within the folder, with `/` between the parts, in no order.
pub fn inputs(folder: &Path) -> Result<Vec<String>, InvalidSuite> {
    let mut inputs = Vec::new();
    collect(folder, "", 0, &mut inputs).map_err(|error| {
        InvalidSuite(format!("cannot read the folder {}: {error}", folder.display()))
    })?;
    Ok(inputs)
}

fn collect(dir: &Path, prefix: &str, depth: usize, inputs: &mut Vec<String>) -> io::Result<()> {
    if depth > MAX_DEPTH {
        return Err(io::Error::other(format!("{prefix} is more than {MAX_DEPTH} folders deep")));
    }
    // A test may keep a directory's snapshot under any name.
    if depth > 0 && store::is_directory_snapshot(dir) {
        return Ok(());
    }
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let name = entry.file_name().into_string();
        let name = name.map_err(|name| {
            io::Error::other(format!("the name {prefix}{} is not valid Unicode", name.display()))
        })?;
        if let [.., b'.', b'e', b'x', b'p', b'e', b'c', b't', b'e', b'd'] = name.as_bytes() {
            continue;
        }
        if !is_input(name.as_bytes()) {
            continue;
        }
        let kind = entry.file_type()?;
        if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
            collect(&entry.path(), &format!("{prefix}{name}/"), depth + 1, inputs)?;
        } else {
            inputs.push(if depth == 0 { name } else { format!("{prefix}{name}") });
        }
    }
    Ok(())
}

/// Whether [`inputs`] would list this path.
pub fn holds(folder: &Path, path: &str) -> bool {
    path.split('/').all(|name| is_input(name.as_bytes()))
        && fs::symlink_metadata(folder.join(path)).is_ok()
        && !folder.join(path).is_dir()
}

/// Not a dot-file, an editor's leftover, a snapshot or a candidate.
fn is_input(name: &[u8]) -> bool {
    if let [] | [b'.', ..] | [.., b'~'] | [b'#', .., b'#'] | b"Thumbs.db" = name {
        return false;
    }
    // Slice patterns, because this runs unoptimised on every file.
    let mut rest = name;
    if let [.., b'.', b'b', b'a', b'k']
    | [.., b'.', b'o', b'r', b'i', b'g']
    | [.., b'.', b'r', b'e', b'j']
    | [.., b'.', b's', b'w', b'p'] = name
    {
        return false;
    }
    while let [_, tail @ ..] = rest {
        if let [b'.', b'e', b'x', b'p', b'e', b'c', b't', b'e', b'd', after @ ..]
        | [b'.', b's', b'n', b'a', b'p', b'.', b'n', b'e', b'w', after @ ..] = rest
            && let [] | [b'.', ..] = after
        {
            return false;
        }
        rest = tail;
    }
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_inputs_are_inputs() {
        let names = "a.js expected a.expectedly.js a.new .hidden a.js~ #a# a.bak a.js.orig a.expected a.expected.new a.expected.png a.snap.new";
        let inputs: Vec<_> =
            names.split(' ').filter(|name| super::is_input(name.as_bytes())).collect();
        assert_eq!(inputs, ["a.js", "expected", "a.expectedly.js", "a.new"]);
    }
}
