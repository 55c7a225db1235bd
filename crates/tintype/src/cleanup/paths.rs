//! Takes a path that differs from run to run out of the text.
//!
//! All of it is `#[inline]`, so that only the crates that use it pay to compile it.

use std::fs;
use std::path::Path;

use crate::{Context, forever};

impl Context {
    /// Replaces `path` wherever it stands whole or starts a longer path: as given, with its links
    /// resolved, with forward slashes, and with its backslashes escaped as `{:?}` and JSON do.
    ///
    /// ```
    /// let ctx = tintype::context!().scrub_path("/tmp/run", "[TMP]");
    /// ctx.assert_inline_text("/tmp/run/a.txt, /tmp/running", "[TMP]/a.txt, /tmp/running");
    /// ```
    #[track_caller]
    pub fn scrub_path(&self, path: impl AsRef<Path>, with: &str) -> Context {
        self.scrub(path.as_ref().components().as_path(), with.to_owned())
    }

    #[track_caller]
    #[inline]
    fn scrub(&self, path: &Path, with: String) -> Context {
        let resolved = fs::canonicalize(path).ok();
        self.changed(Some(format!("scrub {path:?} {resolved:?} {with}")), |options| {
            if path.as_os_str().is_empty() {
                return Err("the path to scrub is empty".to_owned());
            }
            let mut spellings = Vec::new();
            for path in resolved.as_deref().into_iter().chain([path]) {
                let text = path.to_string_lossy();
                spellings.extend([
                    text.replace('\\', r"\\"),
                    text.replace('\\', "/"),
                    text.into_owned(),
                ]);
            }
            // One may hold another, as `/private/tmp` does `/tmp`.
            while let Some(longest) =
                (0..spellings.len()).max_by_key(|&index| spellings[index].len())
            {
                let (spelling, with) = (spellings.swap_remove(longest), with.clone());
                spellings.retain(|other| *other != spelling);
                options.cleanup.rewrites.push(forever::keep(move |text: &str, _: &mut _| {
                    replaced(text, &spelling, &with)
                }));
            }
            Ok(())
        })
    }
}

#[inline]
fn replaced(text: &str, path: &str, with: &str) -> Option<String> {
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
