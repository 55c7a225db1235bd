use super::{Line, Marks, changes};

fn tags(escaped: &str) -> String {
    let (text, marks) = Marks::take_from(&escaped.replace('␛', "\x1b"));
    marks.write(&text, Line::push_tags).replace('\x1b', "␛")
}

#[track_caller]
fn check(spellings: &[&str], expected: &str) {
    spellings.iter().for_each(|escaped| assert_eq!(tags(escaped), expected, "{escaped}"));
}

#[test]
fn escapes_that_look_the_same_are_written_the_same() {
    check(
        &[
            "␛[1;31ma b␛[0m c",
            "␛[38;5;1m␛[01m␛[Ka␛[m ␛[31;1;4;24mb ␛(B␛[22;39mc",
            "␛[1;38:5:1ma b␛[32m␛[0;10m c",
        ],
        "⟦bold red⟧a b⟦/⟧ c",
    );
    check(
        &["␛[91ma\nb␛[0m\n", "␛[38;5;9ma␛[0m\n␛[91mb\n␛[0m"],
        "⟦bright-red⟧a⟦/⟧\n⟦bright-red⟧b⟦/⟧\n",
    );
    check(
        &["␛[38;5;196ma", "␛[38;2;255;0;0ma", "␛[38:2::255:0:0ma", "␛[38:2:255:0:0ma"],
        "⟦#ff0000⟧a⟦/⟧",
    );
    check(&["␛[7;31;44m a ", "␛[41m ␛[34ma␛[39;1m "], "⟦blue on-red⟧ a ⟦/⟧");
    check(&["␛[4:3;58;5;1ma", "␛[4;4:3;58:5:1ma"], "⟦curly-underline under-red⟧a⟦/⟧");
    check(&["␛[41ma\r␛[0m\n", "␛[41ma␛[0m\r\n"], "⟦on-red⟧a⟦/⟧\r\n");
}

#[test]
fn whatever_else_a_terminal_would_act_on_stays() {
    check(&["␛[2J␛[73;1ma␛[38;9m⟦"], "␛[2J␛[73;1m⟦bold⟧a␛[38;9m⟦⟦⟦/⟧");
    for overwriting in ["long\r␛[Ka\n", "a\x08␛[K", "␛[2Aa\nb␛[K", "␛(0q␛(Bq"] {
        check(&[overwriting], overwriting);
    }
    check(&["a\r\nb␛[K"], "a\r\nb");
    check(&["␛[44ma␛[K"], "⟦on-blue⟧a␛[K⟦/⟧");
}

#[test]
fn any_text_keeps_how_it_looks_through_tags_and_escapes() {
    let codes = [
        "0",
        "1",
        "2",
        "4",
        "7",
        "9",
        "22",
        "27",
        "31",
        "39",
        "44",
        "38;5;200",
        "48;2;1;2;3",
        "58;5;2",
    ];
    let pieces = ["a", " ", " ", "⟦", "⟧", "/", "é", "\t", "⟦red⟧"];
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..5000 {
        let (mut escaped, mut style, mut seen) = (String::new(), super::Style::PLAIN, Vec::new());
        for _ in 0..random.usize(0..10) {
            let (code, piece) = (random.choice(codes).unwrap(), random.choice(pieces).unwrap());
            assert!(style.apply(code));
            escaped += &format!("\x1b[{code}m{piece}");
            seen.extend(piece.chars().map(|char| (char, style.as_seen_on(char))));
        }
        let line = Line::from_tags(&tags(&escaped)).unwrap();
        assert_eq!(Vec::from_iter(line.cells.iter().map(|it| (it.0, it.1.as_seen_on(it.0)))), seen);
        let mut again = String::new();
        line.push_escapes(&mut again);
        assert_eq!(tags(&again), tags(&escaped));
    }
}

#[test]
fn a_replacement_has_the_style_of_its_start() {
    let (_, mut marks) = Marks::take_from("a \x1b[1m12\x1b[31mms\x1b[32m b\x1b[34mc");
    marks.follow(&[(0..1, String::new()), (2..6, "[time]".into()), (8..9, "cc".into())]);
    assert_eq!(
        marks.write(" [time] bcc", Line::push_tags),
        " ⟦bold⟧[time]⟦/⟧ ⟦bold green⟧b⟦bold blue⟧cc⟦/⟧"
    );
}

#[test]
fn a_change_of_style_is_named() {
    let note = |old: &str, new: &str| {
        let lines = |text| Vec::from_iter(str::lines(text).map(str::as_bytes));
        changes::note([old.as_bytes(), new.as_bytes()], &lines(old), &lines(new))
            .unwrap_or_default()
    };
    assert_eq!(
        note("⟦reverse⟧one  ⟦/⟧\ntwo⟦cursor⟧", "one\n⟦red⟧⟦cursor⟧two⟦/⟧"),
        "only styles differ: `one` was reverse and is plain; `two` was plain and is red; the cursor has moved"
    );
    assert_eq!(
        note("⟦red⟧a⟦/⟧\nb", "a\nc"),
        "some lines differ only in style: `a` was red and is plain"
    );
    assert!(
        note("⟦red⟧a⟦/⟧\n\nb", "a\nb").starts_with("some")
            && note("⟦red⟧a⟦/⟧\nb", "a\nb ").starts_with("some")
    );
    assert_eq!(note("⟦red⟧a⟦/⟧", "⟦blue⟧b⟦/⟧"), "");
}
