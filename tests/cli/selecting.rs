//! Selectors, patterns and settings.

use crate::common::Project;

fn two_packages(first: &str, second: &str) -> Project {
    let project = Project::workspace(&[first, second]);
    let cases = "#[test] fn lets() {} #[test] fn outlet() {} mod parse { #[test] fn let_x() {} #[test] #[ignore] fn slow() {} }";
    for suite in [
        format!("{first}/tests/parser_tests"),
        format!("{first}/tests/print-tests"),
        format!("{second}/tests/parser_tests"),
    ] {
        project.suite(&format!("{suite}.rs"), cases);
    }
    project.suite(&format!("{second}/tests/other.rs"), "#[test] fn other() {}");
    project
}

#[test]
fn the_four_selector_forms_list_without_building() {
    let project = two_packages("one", "two");
    project.write("one/src/lib.rs", "does not compile");
    let list = |args: &str| {
        project.run(&format!("tintype list {args}")).exits(0).stdout.replace('\n', " ")
    };
    assert_eq!(list(""), "one:parser_tests one:print-tests two:parser_tests ");
    assert_eq!(list("one:..."), "one:parser_tests one:print-tests ");
    assert_eq!(list("one:pr two:p"), "one:print-tests two:parser_tests ");
    assert_eq!(list("par"), "one:parser_tests two:parser_tests ");
    assert_eq!(list("two:... --all-targets"), "two:@doc two:@lib two:other two:parser_tests ");
    assert_eq!(list("--exclude one"), "two:parser_tests ");
    assert_eq!(
        project.run("tintype list two:... --format json").json()[0]["source"],
        "two/tests/parser_tests.rs"
    );
    let selectors = project.run("tintype completions --tests").exits(0).stdout;
    assert_eq!(
        selectors,
        "one:...\none:parser_tests\none:print-tests\ntwo:...\ntwo:parser_tests\n"
    );

    project.write("tintype.toml", "[test]\ntargets = [\"*\"]\n");
    assert_eq!(list("two:..."), "two:other two:parser_tests ");
}

#[test]
fn patterns_and_libtest_filters_choose_cases() {
    let project = two_packages("filter_a", "filter_b");
    let verdicts = |args: &str| {
        project.run(&format!("tintype test filter_a:par --format json {args}")).exits(0).verdicts()
    };
    assert_eq!(verdicts("-- --pattern let"), "lets:passed parse::let_x:passed");
    assert_eq!(
        verdicts("--pattern out -- --pattern parse::l"),
        "outlet:passed parse::let_x:passed"
    );
    assert_eq!(verdicts("-- let --skip parse"), "lets:passed outlet:passed");
    assert_eq!(verdicts("-- --exact lets"), "lets:passed");
    assert_eq!(verdicts("-- --ignored"), "parse::slow:passed");
    assert_eq!(verdicts("-- parse"), "parse::let_x:passed parse::slow:skipped");
    project
        .run("tintype test")
        .exits(0)
        .says("3 passed\n")
        .says("9 passed, 3 skipped")
        .says("5 other test targets left out; --all-targets");
}

#[test]
fn a_typo_exits_4_with_the_nearest_names() {
    let project = two_packages("typo_a", "typo_b");
    project.run("tintype test typo_a:parsre").exits(4).says("nearest: `typo_a:parser_tests`");
    project.run("tintype list parser prnit").exits(4).says("`typo_a:print-tests`");
    project.run("tintype test typo_a").exits(4).says("`typo_a:...`");
    project.run("tintype test typo_b:oth").exits(4).says("--all-targets");
    project.run("tintype test -p typo_c").exits(4).says("`typo_a`");
    project
        .run("tintype test --pattern lets --pattern outlte")
        .exits(4)
        .says("no case matches `outlte`")
        .says("nearest: `outlet`");
    project
        .change("parser", "a", "b")
        .run("tintype snapshots approve parsre")
        .exits(4)
        .says("nearest: `parser.expected`");
}

#[test]
fn bad_input_gets_its_cause_and_exit_2() {
    Project::bare().run("tintype test").exits(2).says("no Cargo.toml");
    let project = two_packages("bad_a", "bad_b");
    project.run("tintype test -- --nonsense").exits(2).says("--nonsense");
    project.run("tintype -C nowhere list").exits(2).says("cannot enter nowhere");
    for (settings, message) in [
        ("[test]\n\ntimout = \"1s\"", "tintype.toml:3: unknown key `timout`"),
        ("[test]\ntimout = \"1s\"", "did you mean `timeout`?"),
        ("[test]\ntimeout = \"soon\"", "`soon` is not a time limit"),
        ("[test]\ntargets = [\"[\"]", "is not a glob"),
        ("[test", "tintype.toml:1"),
        ("[[test.override]]\nsuite = \"bad_c:...\"", "matches no suite"),
    ] {
        project.write("tintype.toml", settings).run("tintype test").exits(2).says(message);
    }
    project.write("tintype.toml", "\u{feff}[test]\r\n\r\ntargets = [\"other\"]");
    assert_eq!(project.run("tintype list").exits(0).stdout, "bad_b:other\n");
    project.append("bad_a/Cargo.toml", "[oops");
    project.run("tintype test").exits(2).says("bad_a/Cargo.toml");
}
