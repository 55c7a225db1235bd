//! Rewriting source: each test runs once with `expect!` and once with insta's inline snapshots.

use crate::common::terminal::Terminal;
use crate::common::{Project, dependency};

const PATH: &str = "tests/a_tests.rs";

#[derive(Clone, Copy, PartialEq)]
enum Flavor {
    Expect,
    Insta,
}

impl Flavor {
    /// Spells out each `CHECK(value | literal)`.
    fn spell(self, source: &str) -> String {
        match self {
            Flavor::Expect => source
                .replace("CHECK(", "tintype::context!().assert_inline_text(")
                .replace(" | ", ", tintype::expect!(")
                .replace(" END", "))"),
            Flavor::Insta => source
                .replace("CHECK(", "insta::assert_snapshot!(")
                .replace(" | ", ", @")
                .replace(" END", ")"),
        }
    }
}

fn in_both_flavors(name: &str, source: &str, test: impl Fn(&Project, Flavor)) {
    for (flavor, suffix) in [(Flavor::Expect, "expect"), (Flavor::Insta, "insta")] {
        let project = Project::package_with(
            &format!("{name}_{suffix}"),
            &(dependency("tintype", &[]) + "insta = \"1\""),
        );
        project.write(PATH, flavor.spell(source));
        test(&project, flavor);
    }
}

const FIRST: &str = "#[test]\nfn first() {\n    CHECK(\"one\" | \"old\" END;\n}\n";
const SECOND: &str = "#[test]\nfn second() {\n    CHECK(\"two\" | \"old\" END;\n}\n";

fn approved(test: &str, value: &str) -> String {
    test.replace("\"old\"", &format!("{value:?}"))
}

#[test]
fn a_literal_is_found_after_its_code_has_moved_and_is_stale_after_it_has_changed() {
    in_both_flavors("moved_code", &format!("{FIRST}{SECOND}"), |project, flavor| {
        project.run("tintype test").exits(1).says("2 to review");
        let (first, second) = (approved(FIRST, "one"), approved(SECOND, "two"));
        let layouts: [fn(&str, &str) -> String; 3] = [
            |first, second| format!("// Inserted.\n\n\n\n{first}{second}"),
            |first, second| format!("{second}{first}"),
            |first, second| {
                format!("{first}{second}").replace("\n    ", "").replace("CHECK(", "CHECK(\n")
            },
        ];
        for layout in layouts {
            project.write(PATH, flavor.spell(&layout(FIRST, SECOND)));
            project.run("tintype snapshots approve").exits(0);
            assert_eq!(project.read(PATH), flavor.spell(&layout(&first, &second)));
            project.run("tintype snapshots undo").exits(0);
            assert_eq!(project.read(PATH), flavor.spell(&layout(FIRST, SECOND)));
        }
        let edited = approved(FIRST, "by hand");
        project.write(PATH, flavor.spell(&format!("{edited}{SECOND}")));
        project.run("tintype snapshots approve").exits(1).says("a_tests.rs#3: stale");
        assert_eq!(project.read(PATH), flavor.spell(&format!("{edited}{second}")));
    });
}

#[test]
fn an_edit_saved_while_the_prompt_is_open_survives() {
    in_both_flavors("saved_meanwhile", &format!("{FIRST}{SECOND}"), |project, flavor| {
        project.run("tintype test").exits(1);
        let mut terminal = Terminal::open(project.command("tintype snapshots review"), 100);
        terminal.wait_for("[1/2]");
        project.write(PATH, flavor.spell(&format!("// Saved.\n{FIRST}{SECOND}")));
        terminal.send("a\r").wait_for("[2/2]").send("a\r").wait_for("2 snapshots approved");
        assert_eq!(
            project.read(PATH),
            flavor.spell(&format!(
                "// Saved.\n{}{}",
                approved(FIRST, "one"),
                approved(SECOND, "two")
            ))
        );
    });
}

#[test]
fn each_literal_gets_its_own_value_and_no_other_byte_changes() {
    let source = |[a, b, c, d]: [&str; 4]| {
        format!(
            "\u{feff}macro_rules! each {{ ($($check:expr),*) => {{ $($check;)* }} }}\r\n#[test]\r\nfn case() {{\r\n\
            \t// CHECK(\"a\" | \"\" END;\r\n\t/* é😀 */ CHECK(\"a\" | {a:?} END; }} #[test] fn next() {{ CHECK(\"b\" | {b:?} END;\r\n\
            \teach!(\r\n\t\tCHECK(\"c\" | {c:?} END,\r\n\t\tCHECK(\"d\" | {d:?} END\r\n\t);\r\n}}"
        )
    };
    in_both_flavors("neighbours", &source([""; 4]), |project, flavor| {
        project.run("tintype test").exits(1).says("4 to review");
        project.run("tintype snapshots approve").exits(0);
        assert_eq!(project.read(PATH), flavor.spell(&source(["a", "b", "c", "d"])));
        project.run("tintype test").exits(0);
    });
}

#[test]
fn awkward_values_pass_after_approval_and_after_an_editor_has_been_at_them() {
    let values = [
        "a\rb",
        "\0",
        "\x1b[1m",
        "\u{202e}x",
        "\"###",
        "a\n\n  b\n\tc",
        "  a\n  b",
        "\n",
        "a\r\r\nb",
        "a \nb",
        "\\",
        "\na",
    ];
    let source: String = values
        .iter()
        .enumerate()
        .map(|(index, value)| {
            format!("#[test]\nfn case_{index}() {{\n    CHECK({value:?} | \"old\" END;\n}}\n")
        })
        .collect();
    in_both_flavors("awkward", &source, |project, flavor| {
        project.run("tintype test --approve-all").exits(0);
        project.run("cargo test").exits(0);
        // insta's own spelling has bare trailing spaces, and must be kept.
        if flavor == Flavor::Expect {
            project.write(
                PATH,
                project
                    .read(PATH)
                    .lines()
                    .map(|line| line.trim_end().to_owned() + "\n")
                    .collect::<String>(),
            );
            project.run("cargo test").exits(0);
        }
    });
}

#[test]
fn one_literal_takes_equal_values_once_and_different_ones_never() {
    let source = "fn check(value: &str) {\n    CHECK(value | \"old\" END;\n}\n\
        #[test] fn a() { check(\"new\") }\n#[test] fn b() { check(&std::env::var(\"SECOND\").unwrap()) }\n";
    in_both_flavors("shared_literal", source, |project, flavor| {
        // Without this insta refuses a literal that is reached twice.
        let source = match flavor {
            Flavor::Insta => source
                .replace("CHECK(", "insta::allow_duplicates! { CHECK(")
                .replace("END;", "END }"),
            Flavor::Expect => source.to_owned(),
        };
        project.write(PATH, flavor.spell(&source));
        for flags in ["", "--isolate"] {
            project.run_with(&[("SECOND", "other")], &format!("tintype test {flags}")).exits(1);
            project.run("tintype snapshots approve").exits(1).says("different values");
            assert_eq!(project.read(PATH), flavor.spell(&source));
        }
        project.run_with(&[("SECOND", "new")], "tintype test").exits(1);
        project.run("tintype snapshots approve").exits(0).says("Approved 1 snapshot");
        assert_eq!(project.read(PATH), flavor.spell(&approved(&source, "new")));
    });
}

#[test]
fn literals_are_decided_one_at_a_time_while_their_lines_shift() {
    let source = format!("{}{SECOND}", FIRST.replace("one", "1\\n2\\n3\\n4\\n5"));
    in_both_flavors("shifting", &source, |project, _| {
        project.run("tintype test").exits(1);
        project.run("tintype snapshots approve tests/a_tests.rs#3").exits(0);
        project.run("tintype snapshots approve").exits(0).says("Approved 1 snapshot");
        project.run("cargo test").exits(0);
    });
}

#[test]
fn a_save_during_the_run_never_sends_a_value_to_another_literal() {
    let swap = "fn swap() { std::fs::write(\"tests/a_tests.rs\", std::fs::read(\"swapped\").unwrap()).unwrap() }\n";
    let [first, second] = [FIRST, SECOND].map(|test| test.replace("() {", "() { swap();"));
    in_both_flavors("saved_during_run", &format!("{first}{second}{swap}"), |project, flavor| {
        project
            .write("swapped", flavor.spell(&format!("{second}{first}{swap}")))
            .run("tintype test -j1")
            .exits(1);
        project.run("tintype snapshots approve").exits(0);
        assert_eq!(
            project.read(PATH),
            flavor.spell(&format!("{}{}{swap}", approved(&second, "two"), approved(&first, "one")))
        );
    });
}

#[test]
fn an_imported_value_never_goes_to_the_literal_that_has_taken_its_line() {
    let source = |first: &str, second: &str| {
        format!("#[test]\nfn case() {{\n    CHECK({first} END;\n    CHECK({second} END;\n}}\n")
    };
    let (changed, unchanged) = ("\"new\" | \"old\"", "\"old\" | \"old\"");
    in_both_flavors("imported_literal", &source(changed, unchanged), |project, flavor| {
        let job = Project::bare();
        project.run(&format!("tintype --pending-dir '{}' test", job.root.display())).exits(1);
        project.write(PATH, flavor.spell(&source(unchanged, changed)));
        project.run(&format!("tintype snapshots import '{}'", job.root.display())).exits(0);
        project.run("tintype snapshots approve");
        assert!(project.read(PATH).contains(&flavor.spell(&format!("CHECK({unchanged} END"))));
    });
}
