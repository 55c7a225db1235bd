//! Text and frames that keep their colours.
#![cfg(unix)]

use crate::common::terminal::Terminal;
use crate::common::{Project, dependency};

#[test]
fn escapes_become_tags_which_filters_see_through() {
    let project = Project::with_all_features("tagged");
    let source = r#"#[test] fn t() {
        let ctx = tintype::context!().keep_styles().filter(r"token=\w+", "[secret]");
        ctx.assert_text(value("text"));
        ctx.named("output").assert_output(&sh("cat text").output().unwrap());
    }"#;
    project.suite("tests/a_tests.rs", source);
    project.write(
        "text",
        "\x1b[1;31merror\x1b[0m: \x1b[34mtoken\x1b[0m=\x1b[1mhunter2\x1b[22m \x1b[4mend\n\x1b[m",
    );
    project.run("tintype test --approve-all").exits(0);
    let (stored, line) = (
        ".tintype/snapshots/tagged/a_tests/t",
        "⟦bold red⟧error⟦/⟧: ⟦blue⟧[secret]⟦/⟧ ⟦underline⟧end⟦/⟧\n",
    );
    assert_eq!(project.read(&format!("{stored}.expected")), line);
    assert_eq!(
        project.read(&format!("{stored}.output.expected")),
        format!("exit: 0\n--- stdout\n{line}--- stderr\n")
    );

    let respelled = "\x1b[38;5;1m\x1b[1merror\x1b[m: \x1b[34mtoken=other \x1b[0;4mend\x1b[24m\n";
    project.write("text", respelled).run("cargo test").exits(0);
    project
        .write("text", "token=hun\x1b[43m\x1b[Kte\x1b[73mr2")
        .run("tintype test")
        .exits(1)
        .says("[secret]")
        .omits("r2");
    project.write("text", respelled.replace("5;1m", "5;3m"));
    let note = "note: only styles differ: `error` was bold red and is bold yellow";
    project.run("cargo test").exits(101).says(note);
    project.run("tintype test").exits(1).says(note);
    project.run("tintype snapshots report --format markdown").says(&note["note: ".len()..]);
}

#[test]
fn frames_keep_styles_and_the_cursor_only_when_asked() {
    let project = Project::package_with(
        "highlighted",
        &dependency("tintype-suite", &["filters", "styles", "terminal"]),
    );
    let calls = r#".commands("tests/plain", "sh").commands("tests/styled", "sh").clean_up(|ctx| ctx.keep_styles().filter("s{90}", "[secret]"))"#;
    project.harness_suite("a_tests", calls);
    let script = r"printf '\033[7mone\033[m \033[9;58;5;1mtwo\033[m 日本\n\033[44m\033[K\033[m\n\033[32m%s\n\033[1m%s\033[m ok\n\n\033[3C' $PWD $(printf s%.0s $(seq 90)); read x; printf '\033[?25l\033[2J\033[H\033[3'; sleep 0.1; printf '1mdone'";
    let case = format!("### TITLE ###\nt\n### ARGS ###\n-c\n{script}\n### KEYS ###\nenter\n");
    project.write("tests/plain/p.snap", &case).write("tests/styled/s.snap", &case);
    project.run("tintype test --approve-all").exits(0);
    assert!(!project.read("tests/plain/p.snap").contains('⟦'));
    insta::assert_snapshot!(project.read("tests/styled/s.snap").strip_prefix(&case).unwrap(), @"
    ### FRAMES ###
    --- frame 0 (initial) ---
    ⟦reverse⟧one⟦/⟧ ⟦strike⟧two⟦/⟧ 日本
    ⟦on-blue⟧                                                                                ⟦/⟧
    ⟦green⟧[DIR]⟦/⟧
    ⟦bold green⟧[secret]⟦/⟧ ok

       ⟦cursor⟧
    --- frame 1 (enter) ---
    ⟦red⟧done⟦/⟧
    ");
    project.run("cargo test").exits(0);
}

#[test]
fn the_prompt_and_the_page_draw_styles_and_still_show_hidden_text() {
    let project = Project::bare();
    project.change(
        "menu",
        "⟦reverse⟧one⟦/⟧\ntwo\n",
        "one\n⟦bold #102030 on-red⟧two⟦/⟧\n⟦hidden⟧<b>\x1b[2J⟦/⟧\n",
    );
    let mut terminal = Terminal::open(project.command("tintype snapshots review"), 100);
    terminal.wait_for("[a]pprove");
    let (screen, text) = (terminal.screen(), terminal.text());
    assert!(
        text.contains("+⟦hidden⟧<b>␛[2J⟦/⟧") && text.contains("`one` was reverse and is plain"),
        "{text}"
    );
    let cell_below = |title: &str, rows: usize| {
        let row = text.lines().position(|line| line.contains(title)).unwrap() + rows;
        screen.cell(row as u16, 3).unwrap().clone()
    };
    assert!(cell_below("╭─ Before", 1).inverse() && !cell_below("╭─ Now", 1).inverse());
    let two = cell_below("╭─ Now", 2);
    assert_eq!(
        (two.contents(), two.bold(), two.fgcolor(), two.bgcolor()),
        ("t", true, vt100::Color::Rgb(16, 32, 48), vt100::Color::Idx(1))
    );

    project.run("tintype snapshots diff").omits("╭─").omits("\x1b");
    project.run("tintype snapshots report -o page.html").exits(0);
    let page = project.read("page.html");
    assert!(
        page.contains(
            r#"<span style="color:#102030;background:#e5484d;font-weight:bold">two</span>"#
        )
    );
    assert!(page.contains("&lt;b&gt;␛[2J</span>") && !page.contains('\x1b'));
}
