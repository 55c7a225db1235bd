//! Describes a mismatch where the command is not there to draw it.
//!
//! This runs unoptimised inside test binaries, so it looks only at a window of lines.

use std::fmt::Write;
use std::path::PathBuf;

use super::binary::common_prefix;
#[cfg(feature = "dir")]
use super::directory::Tree;
use super::event::{Mismatch, Target};
use super::fragment::Fragment;
use super::store::{self, Store};
use super::{binary, text};

const CONTEXT: usize = 3;
const WINDOW: usize = 200;
const MAX_ROWS: usize = 40;
const MAX_COLUMNS: usize = 200;

/// Both paths, the diff and the command that approves it.
pub fn mismatch(store: &Store, mismatch: &Mismatch) -> String {
    mismatch_with(store, mismatch, &diff_of_files(store, mismatch))
}

/// For a caller that has both values at hand, and so their diff.
pub fn mismatch_with(store: &Store, mismatch: &Mismatch, diff: &str) -> String {
    let candidate = mismatch.shown_path(store);
    format!(
        "{} at {}\n  approved:  {}\n  candidate: {}\n{}{diff}To approve: {} snapshots approve {}\n",
        mismatch.headline(),
        mismatch.location,
        mismatch.id,
        store.show(&candidate),
        about(mismatch),
        invocation(store),
        text::shell_operand(&mismatch.id),
    )
}

/// The command's name, with the flag that it needs to find this store's candidates.
pub fn invocation(store: &Store) -> String {
    let flag = store
        .pending_dir()
        .map(|dir| format!(" --pending-dir {}", text::shell_word(&dir.to_string_lossy())));
    format!("tintype{}", flag.unwrap_or_default())
}

/// The diff between a snapshot's approved file and its candidate.
pub fn stored_diff(store: &Store, mismatch: &Mismatch) -> String {
    about(mismatch) + &diff_of_files(store, mismatch)
}

fn about(mismatch: &Mismatch) -> String {
    mismatch.description.lines().map(|line| format!("  about:     {line}\n")).collect()
}

fn diff_of_files(store: &Store, mismatch: &Mismatch) -> String {
    let read = |path: PathBuf| store::read(&path).ok().flatten().unwrap_or_default();
    let candidate = || read(mismatch.candidate_path(store));
    match mismatch.target {
        Target::File => diff(&read(store.approved_path(&mismatch.id)), &candidate()),
        #[cfg(feature = "dir")]
        Target::Directory => {
            let read = |path: PathBuf| Tree::read(&path).ok().flatten().unwrap_or_default();
            tree_diff(
                &read(store.approved_path(&mismatch.id)),
                &read(mismatch.candidate_path(store)),
            )
        }
        #[cfg(not(feature = "dir"))]
        Target::Directory => String::new(),
        Target::InstaFile => diff(
            without_header(&read(store.approved_path(&mismatch.id))),
            without_header(&candidate()),
        ),
        Target::Literal { .. } | Target::Case { .. } => Fragment::decode(&candidate())
            .map(|fragment| diff(fragment.old.as_bytes(), fragment.new.as_bytes()))
            .unwrap_or_default(),
    }
}

/// The files that differ, with the diffs of the first few.
#[cfg(feature = "dir")]
pub fn tree_diff(old: &Tree, new: &Tree) -> String {
    const DIFFS: usize = 3;
    let (differences, mut shown) = (old.differences(new), String::new());
    for (index, file) in differences.iter().take(MAX_ROWS).enumerate() {
        let _ = writeln!(shown, "{} {}", file.verb(), file.path);
        if index < DIFFS {
            shown += &diff(file.old.unwrap_or_default(), file.new.unwrap_or_default());
        }
    }
    if let Some(more @ 1..) = differences.len().checked_sub(MAX_ROWS) {
        let _ = writeln!(shown, "and {}", text::count(more, "more file"));
    }
    shown
}

/// What follows the second `---` line of one of insta's files.
fn without_header(file: &[u8]) -> &[u8] {
    let mut length = 0;
    let lines = file.split_inclusive(|&byte| byte == b'\n').inspect(|line| length += line.len());
    let has_header = lines.filter(|line| line.trim_ascii_end() == b"---").nth(1).is_some();
    if has_header { &file[length..] } else { file }
}

/// Names a difference that is easy to miss, when it is the only one, with its usual cause.
pub fn subtle_difference(old: &[u8], new: &[u8]) -> Option<&'static str> {
    fn without_bom(bytes: &[u8]) -> &[u8] {
        bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
    }
    fn without_final_newlines(mut bytes: &[u8]) -> &[u8] {
        while let [rest @ .., b'\n' | b'\r'] = bytes {
            bytes = rest;
        }
        bytes
    }
    let equal_but_for = |is_ignored: fn(&u8) -> bool| {
        let (old, new) = (without_bom(old).iter(), without_bom(new).iter());
        old.filter(|byte| !is_ignored(byte)).eq(new.filter(|byte| !is_ignored(byte)))
    };
    if old == new || !equal_but_for(u8::is_ascii_whitespace) {
        return None;
    }
    let trimmed = |bytes| lines(bytes).map(<[u8]>::trim_ascii_end);
    let filled = |bytes| lines(bytes).filter(|line| !line.trim_ascii().is_empty());
    Some(if without_bom(old) == without_bom(new) {
        "only a byte order mark (BOM) differs; an editor usually adds it when saving"
    } else if without_bom(old).len() != old.len() || without_bom(new).len() != new.len() {
        "only white space and perhaps a byte order mark (BOM) differ; an editor usually does that when saving"
    } else if equal_but_for(|&byte| byte == b'\r') {
        "only the line endings differ (CRLF and LF); git usually converts them, which `tintype init` prevents"
    } else if without_final_newlines(old) == without_final_newlines(new) {
        "only the final newline differs; an editor usually adds or strips it when saving"
    } else if trimmed(old).eq(trimmed(new)) {
        "only trailing white space differs; an editor usually strips it when saving"
    } else if filled(old).eq(filled(new)) {
        "only blank lines differ"
    } else {
        "only white space differs"
    })
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

/// A capped unified diff, from just before the first line that differs.
pub fn diff(old: &[u8], new: &[u8]) -> String {
    if binary::is_binary(old) || binary::is_binary(new) {
        return binary::summary(Some(old).filter(|old| !old.is_empty()), new).join("\n") + "\n";
    }
    let first_change = common_prefix(old, new);
    let mut start = first_change;
    for _ in 0..=CONTEXT {
        start = old[..start].iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
    }
    start += usize::from(start > 0);
    let (old_text, new_text) =
        (String::from_utf8_lossy(&old[start..]), String::from_utf8_lossy(&new[start..]));
    let window = |text| str::split_inclusive(text, '\n').take(WINDOW).collect::<Vec<_>>();
    let (old_lines, new_lines) = (window(&old_text), window(&new_text));
    let rows: Vec<(char, &str)> = diff::slice(&old_lines, &new_lines)
        .into_iter()
        .map(|row| match row {
            diff::Result::Left(line) => ('-', *line),
            diff::Result::Both(line, _) => (' ', *line),
            diff::Result::Right(line) => ('+', *line),
        })
        .collect();

    let mut line_number = String::from_utf8_lossy(&old[..start]).matches('\n').count() + 1;
    let column = old[..first_change].iter().rev().take_while(|&&byte| byte != b'\n').count();
    let (mut shown, mut shown_rows, mut in_hunk) = (String::new(), 0, false);
    for (index, &(sign, line)) in rows.iter().enumerate() {
        let nearby = &rows[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)];
        let is_shown = nearby.iter().any(|row| row.0 != ' ');
        if is_shown && shown_rows == MAX_ROWS {
            break;
        }
        if is_shown {
            if !in_hunk {
                let _ = writeln!(shown, "@@ line {line_number} @@");
            }
            push_row(&mut shown, sign, line, column);
            shown_rows += 1;
        }
        in_hunk = is_shown;
        line_number += usize::from(sign != '+');
    }
    if old == new {
        shown += "(the value is empty)\n";
    } else if shown_rows == 0 {
        let _ = writeln!(shown, "(bytes that are not text differ at offset {first_change})");
    } else if shown_rows == MAX_ROWS || old_lines.len().max(new_lines.len()) == WINDOW {
        shown += "(only the start of the diff is shown)\n";
    }
    #[cfg(feature = "styles")]
    {
        let lines = |sign| {
            Vec::from_iter(rows.iter().filter(|row| row.0 == sign).map(|row| row.1.as_bytes()))
        };
        let note = super::styles::changes::note([old, new], &lines('-'), &lines('+'));
        shown.extend(note.map(|note| format!("note: {note}\n")));
    }
    if let Some(difference) = subtle_difference(old, new) {
        let _ = writeln!(shown, "note: {difference}");
    }
    shown
}

/// A long line is cut around `column`, where the first change is.
fn push_row(shown: &mut String, sign: char, line: &str, column: usize) {
    let body = line.strip_suffix('\n').unwrap_or(line);
    let from = if body.len() > MAX_COLUMNS { column.saturating_sub(MAX_COLUMNS / 2) } else { 0 };
    let (from, to) = (body.floor_char_boundary(from), body.floor_char_boundary(from + MAX_COLUMNS));
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    let words = if sign == ' ' || to < body.len() {
        &body[from..to]
    } else {
        body[from..].trim_end_matches(' ')
    };
    let trailing = "·".repeat(to - from - words.len());
    let _ = writeln!(
        shown,
        "{sign}{}{}{trailing}{}",
        ellipsis(from > 0),
        text::one_line(words),
        ellipsis(to < body.len())
    );
    if sign != ' ' && body.len() == line.len() {
        *shown += "\\ no final newline\n";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subtle_differences_are_named() {
        for (actual, name) in [
            ("a", "final newline"),
            ("a \n\n", "trailing white space"),
            ("\na\n\n", "blank lines"),
            ("a\r\n\r\n", "line endings"),
            ("\u{feff}a\n\n", "byte order mark"),
        ] {
            let shown = diff(b"a\n\n", actual.as_bytes());
            assert!(shown.contains(name), "{actual:?} gave {shown}");
        }
        assert_eq!(subtle_difference(br"a\b", b"a/b"), None);
    }

    #[test]
    fn shows_the_change_with_its_context() {
        let old = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n";
        let shown = diff(old.as_bytes(), old.replace('6', "six ").as_bytes());
        assert_eq!(shown, "@@ line 3 @@\n 3\n 4\n 5\n-6\n+six·\n 7\n 8\n 9\n");
    }

    #[test]
    fn a_change_deep_in_a_long_line_is_shown() {
        let padding = "x".repeat(100_000);
        let shown = diff(
            format!("{padding}old{padding}").as_bytes(),
            format!("{padding}new{padding}").as_bytes(),
        );
        assert!(
            shown.contains("xoldx") && shown.contains("xnewx") && shown.len() < 1000,
            "{shown}"
        );
    }

    #[test]
    fn any_difference_is_shown_as_lines_or_as_bytes() {
        let mut random = fastrand::Rng::with_seed(4);
        let (mut as_lines, mut as_bytes) = (0, 0);
        for round in 0..5000 {
            let alphabet = if round % 2 == 0 { &b"ab\n\n\r "[..] } else { b"a\n\n\r \xff\xfe" };
            let mut bytes = || {
                Vec::from_iter((0..random.usize(1..12)).map(|_| *random.choice(alphabet).unwrap()))
            };
            let (old, new) = (bytes(), bytes());
            let (shown, offset) =
                (diff(&old, &new), old.iter().zip(&new).take_while(|(a, b)| a == b).count());
            let has_row = shown.lines().any(|line| line.starts_with(['-', '+']));
            if binary::is_binary(&old) || binary::is_binary(&new) {
                assert!(
                    round % 2 == 1 && shown.contains(&format!("at offset {offset}\n")),
                    "{old:?} {new:?}"
                );
                as_bytes += 1;
            } else if String::from_utf8_lossy(&old) != String::from_utf8_lossy(&new) {
                assert!(shown.starts_with("@@ line ") && has_row, "{old:?} {new:?}");
                as_lines += 1;
            } else {
                assert_eq!(
                    shown.contains(&format!("at offset {offset})")),
                    old != new,
                    "{old:?} {new:?}"
                );
            }
        }
        assert!(as_lines > 2000 && as_bytes > 500, "{as_lines} {as_bytes}");
    }
}
