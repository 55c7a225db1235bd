//! `expect!`, beyond what it shares with insta's inline snapshots.

use crate::common::Project;

#[test]
fn arbitrary_strings_survive_approval_rustfmt_clippy_and_a_rerun() {
    let pieces = [
        "\n", "\n", " ", "    ", "\t", "\r", "\0", "7", "\x1b", "\"", "#", "\\", "word", "é",
        "\u{202e}", "\u{a0}", "\u{200b}", "\u{2028}", "{}", "//", "*/",
    ];
    let mut random = fastrand::Rng::with_seed(15);
    let mut source = String::from(
        "use tintype::{Expect, context, expect};\nfn check(bytes: &[u8], expected: Expect) { context!().assert_inline_text(str::from_utf8(bytes).unwrap(), expected) }\n",
    );
    for index in 0..300 {
        let value: String =
            (0..random.usize(0..25)).map(|_| random.choice(pieces).unwrap()).collect();
        // Badly indented on purpose, so that rustfmt moves the call.
        source += &format!(
            "#[test] fn case_{index}() {{\n{}check(&{:?}, expect!(\"old\")) }}\n",
            ["", "\t", "         "][index % 3],
            value.as_bytes()
        );
    }
    let project = Project::package("any_string");
    project
        .write("tests/a_tests.rs", source)
        .run("tintype test --approve-all")
        .exits(0)
        .says("300 snapshots");
    project.run("cargo fmt").exits(0);
    project.run("cargo test").exits(0).says("300 passed");
    project.run("cargo clippy --tests -- -D warnings").exits(0);
}

#[test]
fn fifty_literals_from_fifty_processes_are_one_prompt_and_one_undo() {
    let source = |word: &str| -> String {
        (0..50).map(|index| format!("#[test]\nfn case_{index}() {{\n    tintype::context!().assert_inline_text(\"{index} new\", tintype::expect!(\"{index} {word}\"));\n}}\n")).collect()
    };
    let project = Project::package("fifty_literals");
    project.write("tests/a_tests.rs", source("old"));
    let check = |ran: crate::common::Ran| {
        project.answer("tintype snapshots review", "a\n").exits(0).says("50 snapshots approved");
        assert_eq!(project.read("tests/a_tests.rs"), source("new"));
        project.run("tintype snapshots undo").exits(0);
        assert_eq!(project.read("tests/a_tests.rs"), source("old"));
        project.run("tintype snapshots reject").exits(0).says("Rejected 50");
        ran
    };
    check(project.run("tintype test --isolate").exits(1));
    project.with_nextest("", |ran| check(ran.exits(100)));
}

#[test]
fn any_format_can_be_inline_and_a_fix_withdraws_the_candidate() {
    let project = Project::with_all_features("inline_formats");
    let source = |json: &str, yaml: &str| {
        format!(
            "#[test]\nfn case() {{\n    let (ctx, value) = (tintype::context!(), [std::fs::read_to_string(\"value\").unwrap()]);\n    \
            ctx.assert_inline_json(&value, tintype::expect!({json}));\n    ctx.inline(tintype::expect!({yaml})).assert_yaml(&value);\n}}\n"
        )
    };
    project
        .write("tests/a_tests.rs", source("", ""))
        .write("value", "a")
        .run("tintype test --approve-new")
        .exits(0);
    assert_eq!(
        project.read("tests/a_tests.rs"),
        source("r#\"\n        [\n          \"a\"\n        ]\n        \"#", "\"- a\"")
    );
    project
        .write("value", "b")
        .run("cargo test")
        .exits(101)
        .says("tintype snapshots approve 'tests/a_tests.rs#4'");
    project.write("value", "a").run("cargo test").exits(0);
    project.run("tintype snapshots approve").exits(0).says("Nothing to approve");
}

fn with_helper(name: &str, literal: &str, tests: &str) -> Project {
    let project = Project::package(name);
    let helper = format!(
        "fn check(text: &str) {{ tintype::context!().assert_inline_text(text, tintype::expect!({literal:?})) }}"
    );
    project.write("tests/a_tests.rs", format!("{helper}\n{tests}"));
    project
}

#[test]
fn an_approved_empty_value_is_not_a_first_one() {
    with_helper("was_silent", "", r#"#[test] fn case() { check("warning") }"#)
        .run("tintype test --approve-new")
        .exits(1)
        .omits("Approved");
}

#[test]
fn a_literal_that_suits_a_case_in_another_process_is_not_rewritten() {
    let project = with_helper(
        "suits_one",
        "a",
        r#"#[test] fn a() { check("a") } #[test] fn b() { check("b") }"#,
    );
    let before = project.tree();
    project.run("tintype test --isolate --approve-all").exits(1).says("different values");
    assert_eq!(project.tree(), before);
}

#[test]
fn a_renamed_cases_candidate_goes_with_the_next_whole_run() {
    let project = with_helper("renamed_literal", "good", r#"#[test] fn before() { check("bad") }"#);
    project.run("tintype test").exits(1);
    project.write(
        "tests/a_tests.rs",
        project.read("tests/a_tests.rs").replace("before", "after").replace("bad", "good"),
    );
    project.run("tintype test").exits(0);
    project.run("tintype snapshots approve").exits(0).says("Nothing to approve");
}
