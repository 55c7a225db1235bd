//! From names to snapshot paths that every file system accepts. These paths are stored data.

use super::fingerprint::Fingerprint;

pub const STORE: &str = ".tintype/snapshots";
const MAX_PART: usize = 80;
pub(crate) const KEPT_OF_LONG_PART: usize = 24;
/// Windows allows 260 characters. This leaves 80 for the checkout's folder and a candidate's suffix.
const MAX_PATH: usize = 180;

pub fn package_folder(package: &str) -> String {
    format!("{STORE}/{}", folder(package))
}

pub fn suite_folder(package: &str, suite: &str) -> String {
    format!("{}/{}", package_folder(package), folder(suite))
}

fn folder(name: &str) -> String {
    if name.is_ascii() && name.len() <= 40 && !is_reserved(&name.to_ascii_lowercase()) {
        name.to_owned()
    } else {
        hashed(&slug(name), name)
    }
}

/// The id of a case's snapshot in the store.
pub fn in_store(suite_folder: &str, case: &str, name: Option<&str>) -> String {
    let mut id = case_stem(suite_folder, case);
    if let Some(name) = name {
        let mut slugged = part(name);
        if id.len() + slugged.len() + "..expected".len() > MAX_PATH {
            slugged = hashed(&slug(name), name);
        }
        id.push('.');
        id += &slugged;
    }
    id + ".expected"
}

/// What the ids of all of a case's snapshots in the store start with, up to their first dot.
pub fn case_stem(suite_folder: &str, case: &str) -> String {
    const ROOM_FOR_NAME: usize = KEPT_OF_LONG_PART + ".-01234567.expected".len();
    let mut stem = String::with_capacity(MAX_PATH);
    stem += suite_folder;
    let mut last = case;
    for name in case.split("::") {
        stem.push('/');
        stem += &part(name);
        last = name;
    }
    if stem.len() + ROOM_FOR_NAME > MAX_PATH {
        return format!("{suite_folder}/{}", hashed(&slug(last), case));
    }
    stem
}

/// The id of a named snapshot that goes with the unnamed one at `unnamed`.
pub fn beside(unnamed: &str, name: Option<&str>) -> String {
    let Some(name) = name else { return unnamed.to_owned() };
    format!("{}.{}.expected", unnamed.strip_suffix(".expected").unwrap_or(unnamed), part(name))
}

/// One folder or file name.
fn part(name: &str) -> String {
    let slug = slug(name);
    if slug.is_empty() || slug.len() > MAX_PART || !name.is_ascii() || is_reserved(&slug) {
        return hashed(&slug, name);
    }
    slug
}

pub fn slug(name: &str) -> String {
    let mut slug = String::with_capacity(name.len());
    for &byte in name.as_bytes() {
        match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'_' => slug.push(byte as char),
            b'A'..=b'Z' => slug.push(byte.to_ascii_lowercase() as char),
            _ if slug.ends_with('-') => {}
            _ => slug.push('-'),
        }
    }
    slug
}

pub(crate) fn hashed(slug: &str, name: &str) -> String {
    let kept = slug[..slug.len().min(KEPT_OF_LONG_PART)].trim_end_matches('-');
    let hash = Fingerprint::of(name.as_bytes()).short();
    if kept.is_empty() { hash } else { format!("{kept}-{hash}") }
}

/// What is left of the name in a part that ends in a hash.
#[cfg(feature = "command")]
pub fn without_hash(part: &str) -> Option<&str> {
    let (start, hash) = part.rsplit_once('-').unwrap_or(("", part));
    (hash.len() == 8 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(start)
}

/// Windows reserves these device names, with any extension.
pub(crate) fn is_reserved(slug: &str) -> bool {
    matches!(
        slug.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(case: &str, name: Option<&str>, expected: &str) {
        assert_eq!(in_store("s", case, name), expected);
    }

    #[test]
    fn plain_names_stay_readable() {
        check("parser::Reads_a_let", None, "s/parser/reads_a_let.expected");
        check(
            "formats an  empty file!",
            Some("The Tree"),
            "s/formats-an-empty-file-.the-tree.expected",
        );
        check("x.", None, "s/x-.expected");
        check("../x", None, "s/-x.expected");
    }

    #[test]
    fn awkward_names_get_a_stable_hash() {
        check("CON", None, "s/con-55fd91b6.expected");
        check("été", None, "s/-t-ec4a491a.expected");
        check("", None, "s/ef46db37.expected");
        check(&"long".repeat(75), None, "s/longlonglonglonglonglong-1b321a5c.expected");
    }

    #[test]
    fn any_name_gives_a_short_portable_path_inside_the_store() {
        let mut random = fastrand::Rng::with_seed(2);
        let long = "n".repeat(39);
        let pieces = ["::", "..", "/", "\\", "CON", "nul", "é", " ", ".", "a", "\0", ":", &long];
        let mut name =
            || (0..random.usize(0..14)).map(|_| random.choice(pieces).unwrap()).collect::<String>();
        for _ in 0..5000 {
            let id = in_store(&suite_folder(&long, &long), &name(), Some(&name()));
            assert!(id.len() <= MAX_PATH, "{id}");
            for part in id.split('/').skip(2) {
                let stem = part.split('.').next().unwrap();
                assert!(!stem.is_empty() && !is_reserved(stem), "{id}");
                assert!(
                    part.bytes()
                        .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.')),
                    "{id}"
                );
            }
        }
    }
}
