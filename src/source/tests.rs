use tintype_core::block;

use super::*;

/// Gives each literal of `before` its index as its value.
#[track_caller]
fn check(before: &str, after: &str) {
    let source = RustFile::parse(before.as_bytes(), &[]).unwrap();
    let values: Vec<String> = (0..source.literals.len()).map(|index| index.to_string()).collect();
    assert_eq!(
        source.rewritten(source.literals.iter().zip(values.iter().map(String::as_str)).collect()),
        after
    );
}

#[test]
fn only_real_literals_change() {
    check(
        "\u{feff}fn f() { /* expect!(\"c\") */ g(\"é😀 expect!()\", expect!(), ::a::expect![r#\"x\"#,]); v![m!(1, @\"y\")] } // expect!()",
        "\u{feff}fn f() { /* expect!(\"c\") */ g(\"é😀 expect!()\", expect!(\"0\"), ::a::expect![\"1\",]); v![m!(1, @\"2\")] } // expect!()",
    );
    check(
        "const T: &[E] = &[expect!(), expect!()];",
        "const T: &[E] = &[expect!(\"0\"), expect!(\"1\")];",
    );
}

#[test]
fn a_call_is_placed_as_the_compiler_places_it() {
    let source = RustFile::parse(
        "mod m {\n\tfn f() { T { é: a::b::expect!(\n), x: ::c::expect!() } }\n}".as_bytes(),
        &[],
    )
    .unwrap();
    let places: Vec<_> = source
        .literals
        .iter()
        .map(|it| (it.lines.clone(), it.column, &*it.indentation, it.function.as_deref()))
        .collect();
    assert_eq!(places, [(2..=3, 18, "\t", Some("f")), (3..=3, 7, "", Some("f"))]);
}

#[test]
fn an_anchor_survives_layout_but_not_a_change_of_meaning() {
    let anchor = |text: &str| {
        RustFile::parse(text.as_bytes(), &[])
            .unwrap()
            .literals
            .into_iter()
            .find(|it| it.value == "x")
            .unwrap()
            .anchor
    };
    let original = anchor("fn a() { c(|| 1, expect!(), expect!(\"x\")) } fn b() {}");
    assert_eq!(
        anchor(
            "fn b() { 2 }\n/// Doc.\nfn a() {\n// Note.\nc(|| { 1 }, expect!(\"new\"), expect!(\n\"x\",\n),\n); }"
        ),
        original
    );
    for changed in [
        "fn b() { c(|| 1, expect!(), expect!(\"x\")) }",
        "fn a() { c((|| 1, expect!()), expect!(\"x\")) }",
        "fn a() { c(|| 2, expect!(), expect!(\"x\")) }",
        "fn a() { c(|| 1, expect!(\"x\"), expect!()) }",
        "mod m { fn a() { c(|| 1, expect!(), expect!(\"x\")) } }",
    ] {
        assert_ne!(anchor(changed), original, "{changed}");
    }
}

#[test]
fn any_value_reads_back_even_after_an_editor_strips_trailing_spaces() {
    let pieces = [
        "\n", "\n", " ", "\t", "\r", "\0", "1", "\x1b", "\"", "#", "\\", "a", "é", "\u{202e}",
        "\u{a0}", "\u{200b}", "    ",
    ];
    let mut random = fastrand::Rng::with_seed(10);
    for _ in 0..5000 {
        let value: String =
            (0..random.usize(0..10)).map(|_| random.choice(pieces).unwrap()).collect();
        let (indentation, newline) =
            (random.choice(["", "  ", "\t"]).unwrap(), random.choice(["\n", "\r\n"]).unwrap());
        let (head, tail) =
            (format!("fn é() {{{newline}{indentation}expect!("), format!("){newline}}}{newline}"));
        let before = format!("{head}\"old\"{tail}");
        let source = RustFile::parse(before.as_bytes(), &[]).unwrap();
        let after = source.rewritten(vec![(&source.literals[0], &value)]);
        assert!(
            after.starts_with(&head)
                && after.ends_with(&tail)
                && after.matches('\n').count() == after.matches(newline).count()
        );
        let stripped: String =
            after.lines().map(|line| line.trim_end().to_owned() + newline).collect();
        assert_eq!(
            block::value_of(&RustFile::parse(stripped.as_bytes(), &[]).unwrap().literals[0].value),
            value,
            "{after}"
        );
    }
}
