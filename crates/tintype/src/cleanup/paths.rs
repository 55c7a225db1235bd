//! Takes a path that differs from run to run out of the text.
//!
//! All of it is `#[inline]`, so that only the crates that use it pay to compile it.

use std::path::Path;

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
pub fn replaced(text: &str, path: &str, with: &str) -> Option<String> {
    let in_name = |char: char| char.is_alphanumeric() || char == '_' || char == '-';
    let (mut result, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(path) {
        let after = &text[start + path.len()..];
        // A word before an absolute path may be a flag or the end of an escape, unless it is a folder.
        let before = &text[..start];
        let is_inside = before.ends_with(in_name)
            && (path.starts_with(in_name) || before.trim_end_matches(in_name).ends_with('/'));
        if !is_inside && !after.strip_prefix('.').unwrap_or(after).starts_with(in_name) {
            result.extend([&text[done..start], with]);
            done = start + path.len();
        }
    }
    (done > 0).then(|| result + &text[done..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_names_are_replaced() {
        let text = r#""/t/a" /t/a. /t/a.rs /t/ab /t/a/b \n/t/a"#;
        assert_eq!(super::replaced(text, "/t/a", "X").unwrap(), r#""X" X. /t/a.rs /t/ab X/b \nX"#);
        assert_eq!(super::replaced("layout", "out", "X"), None);
        assert_eq!(super::replaced("/var/t/a", "/t/a", "X"), None);
    }
}
