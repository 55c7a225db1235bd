//! The paths of a snapshot's variants, such as `greets.@linux.expected`. These paths are stored data.
//!
//! No slug has an `@`, so a variant is never taken for a snapshot's name.

use super::slug;

const MARK: &str = ".@";

/// What the variant of this name adds to a path.
#[inline]
pub fn suffix(name: &str) -> String {
    // `1.85` may be `1-85`, but `c++` must not be `c#`.
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-. ".contains(&byte);
    match name.len() <= slug::KEPT_OF_LONG_PART && !name.is_empty() && name.bytes().all(is_plain) {
        true => [MARK, &slug::slug(name)].concat(),
        false => [MARK, &slug::hashed(&slug::slug(name), name)].concat(),
    }
}

/// The id with `suffixes` before its `.expected`, or else before its extension.
pub fn insert(id: &str, suffixes: &str) -> String {
    let (folder, name) = split(id);
    let end = name.rfind(".expected").or(name.rfind('.').filter(|&dot| dot > 0));
    let (stem, rest) = name.split_at(end.unwrap_or(name.len()));
    [folder, stem, suffixes, rest].concat()
}

/// What [`insert`] has added to this id, if it is a variant's.
#[cfg(feature = "runner")]
pub fn suffixes_of(id: &str) -> Option<&str> {
    let name = split(id).1;
    let last = name.rfind(MARK)? + MARK.len();
    Some(&name[name.find(MARK)?..name[last..].find('.').map_or(name.len(), |dot| last + dot)])
}

/// The id without its variants.
#[cfg(feature = "runner")]
pub fn base_of(id: &str) -> String {
    let (folder, name) = split(id);
    [folder, &name.replacen(suffixes_of(id).unwrap_or_default(), "", 1)].concat()
}

fn split(id: &str) -> (&str, &str) {
    id.split_at(id.rfind('/').map_or(0, |slash| slash + 1))
}

#[cfg(all(test, feature = "runner"))]
mod tests {
    use super::*;

    #[test]
    fn a_variant_goes_before_what_tells_the_files_type() {
        let suffixes = suffix("Linux") + &suffix("1.85");
        for (id, expected) in [
            ("s/a.tree.expected.json", "s/a.tree.@linux.@1-85.expected.json"),
            ("a.b/out.txt", "a.b/out.@linux.@1-85.txt"),
            ("a.@b/.profile", "a.@b/.profile.@linux.@1-85"),
        ] {
            assert_eq!(insert(id, &suffixes), expected);
            assert_eq!((&*base_of(expected), suffixes_of(id)), (id, None));
        }
        assert_ne!(suffix("c++"), suffix("c#"));
    }
}
