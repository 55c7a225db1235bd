//! Takes a path that differs from run to run out of the text.
//!
//! All of it is `#[inline]`, so that only the crates that use it pay to compile it.

use std::path::Path;

use super::draft::Replacements;

/// The ways in which a program may print the path. The longest comes first, since one may hold another, as
/// `/private/tmp` does `/tmp`.
#[inline]
pub fn spellings(path: &Path, resolved: Option<&Path>) -> Vec<String> {
    let mut spellings = Vec::<String>::new();
    for path in resolved.into_iter().chain([path]) {
        let text = path.to_string_lossy();
        for spelling in [text.replace('\\', r"\\"), text.replace('\\', "/"), text.into_owned()] {
            if !spellings.contains(&spelling) {
                let position = spellings.partition_point(|known| known.len() > spelling.len());
                spellings.insert(position, spelling);
            }
        }
    }
    spellings
}

#[inline]
pub fn replacements(text: &str, path: &str, with: &str) -> Replacements {
    let in_name = |char: char| char.is_alphanumeric() || char == '_' || char == '-';
    let mut replacements = Replacements::new();
    for (start, _) in text.match_indices(path) {
        let after = &text[start + path.len()..];
        // A word before an absolute path may be a flag or the end of an escape, unless it is a folder.
        let before = &text[..start];
        let is_inside = before.ends_with(in_name)
            && (path.starts_with(in_name) || before.trim_end_matches(in_name).ends_with('/'));
        if !is_inside && !after.strip_prefix('.').unwrap_or(after).starts_with(in_name) {
            replacements.push((start..start + path.len(), with.to_owned()));
        }
    }
    replacements
}

#[cfg(test)]
mod tests {
    use crate::cleanup::draft::Draft;

    fn replaced(text: &str, path: &str) -> String {
        let mut draft = Draft::plain(text);
        draft.replace(&super::replacements(text, path, "X"));
        draft.finish().into_owned()
    }

    #[test]
    fn only_whole_names_are_replaced() {
        let text = r#""/t/a" /t/a. /t/a.rs /t/ab /t/a/b \n/t/a"#;
        assert_eq!(replaced(text, "/t/a"), r#""X" X. /t/a.rs /t/ab X/b \nX"#);
        assert_eq!(replaced("layout", "out"), "layout");
        assert_eq!(replaced("/var/t/a", "/t/a"), "/var/t/a");
    }
}
