//! How differences are drawn.

use crate::common::Project;

fn diff(old: impl AsRef<[u8]>, new: impl AsRef<[u8]>, flags: &str) -> String {
    let shown = Project::bare()
        .change("x", old, new)
        .run(&format!("tintype snapshots diff {flags}"))
        .exits(0)
        .stdout;
    shown.split_inclusive('\n').skip(4).collect()
}

#[test]
fn changed_words_are_highlighted() {
    let shown = diff("let x = 10;\n", "let x = 11;\n", "--color always");
    assert!(
        shown.contains("\x1b[31mlet x = \x1b[0m\x1b[7;31m10\x1b[0m")
            && shown.contains("\x1b[7;32m11\x1b[0m"),
        "{shown:?}"
    );
}

#[test]
fn what_cannot_be_seen_is_made_visible_and_named() {
    let old = "trailing\nno tab\nlf\nbom\nnul\nzerowidth\nbidi\nno break\nesc\nbytes\nend\n";
    let new = "trailing \nno\ttab\nlf\r\n\u{feff}bom\nnul\0\nzero\u{200b}width\n\u{202e}bidi\nno\u{a0}break\n\x1b[2Jesc\nbytes\nend";
    insta::assert_snapshot!(diff(old, new, ""));
    insta::assert_snapshot!(diff(b"a\xfe\n", b"a\xff\n", ""), @r"
    1  │-a\xfe
      1│+a\xff
    note: the change involves bytes that are not UTF-8
    ");
}

#[test]
fn binary_snapshots_show_their_sizes_and_first_differing_bytes() {
    insta::assert_snapshot!(diff(b"\x89\0ab", b"\x89\0aBC", ""), @"
    binary: 4 bytes before, 5 now; first difference at offset 3
    - 62
    + 42 43
    ");
}

#[test]
fn huge_changes_are_capped_and_the_candidate_stays_whole() {
    let text = |word: &str| {
        (0..200_000).map(|line| format!("{word} {}\n", line * word.len())).collect::<String>()
    };
    let shown = diff(text("old"), text("unrelated"), "");
    assert!(shown.len() < 100_000 && shown.contains("more changed lines not shown"));

    let line = |word: &str| format!("{0}{word} {0}", "padding ".repeat(1_300_000));
    let shown = diff(line("old"), line("new"), "");
    assert!(
        shown.len() < 1000
            && shown.contains("padding old padding")
            && shown.contains("padding new padding"),
        "{shown}"
    );
    assert!(diff("a".repeat(20 << 20), "b".repeat(20 << 20), "").len() < 10_000);
}
