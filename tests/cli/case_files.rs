//! Running and reviewing case files.

use crate::common::Project;
use crate::common::terminal::Terminal;

/// A line `<NAME>` stands for a header.
pub fn spelled(text: &str) -> String {
    let spell = |line: &str| match line.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
        Some(header) => format!("### {header} ###\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(spell).collect()
}

/// Upper-cases `IN`, and gives each `SAY` step its argument.
fn shouting(name: &str) -> Project {
    Project::harness(
        name,
        r#".cases("in", Schema::new().input("IN", Input::Text).action(Action::new("SAY").args(1).output("SAID", Output::Text))
            .output("OUT", Output::Text).output("COUNT", Output::Integer), |case| {
            case.steps().for_each(|step| step.set("SAID", &step.args()[0]));
            match case.text("IN") {
                "typo" => case.set("OUTT", 1),
                "twice" => { case.set("OUT", 1); case.set("OUT", 2) }
                "no number" => case.set("COUNT", "many"),
                "nothing" => {}
                text => case.set("OUT", text.to_uppercase()),
            }
        })"#,
    )
}

#[test]
fn three_cases_are_approved_rejected_and_ignored_while_a_fourth_is_edited() {
    let project = shouting("three_cases");
    let file = |[one, two, three]: [&str; 3], fourth: &str| {
        let text = format!(
            "\n<TITLE>\none\n<OUT>\n{one}\n<IN>\na\n<TITLE>\ntwo\n<IN>\nb\n<OUT>\n{two}\n\n<TITLE>\nthree\n<IN>\nc\n<OUT>\n{three}\n\n\n<TITLE>\nfour\n{fourth}"
        );
        format!("\u{feff}{}", spelled(&text).trim_end().replace('\n', "\r\n"))
    };
    let (fourth, edited) = ("<IN>\nd\n<OUT>\nD", "<DESCRIPTION>\nBy hand.\n<IN>\ne\n<OUT>\nE");
    project.write("in/x.snap", file(["1", "2", "3"], fourth));
    project
        .run("cargo test")
        .exits(1)
        .says("at in/x.snap:8")
        .says("candidate: in/x.snap.new")
        .says("approve 'in/x.snap#two'");
    assert_eq!(project.read("in/x.snap.new"), file(["A", "B", "C"], fourth));

    let mut terminal = Terminal::open(project.command("tintype snapshots review"), 100);
    terminal.wait_for("[1/3]");
    project.write("in/x.snap", file(["1", "2", "3"], edited));
    let before = project.tree();
    terminal.send("a\rr\ri\r").wait_for("1 snapshot approved, 1 rejected, 1 ignored");
    assert_eq!(project.read("in/x.snap"), file(["A", "2", "3"], edited));
    assert_eq!(project.read("in/x.snap.new"), file(["A", "2", "C"], edited));
    assert_eq!(project.run("tintype snapshots list").stdout, "changed in/x.snap#three\n");
    project.run("tintype snapshots undo").exits(0);
    assert_eq!(project.tree(), before);

    project.write("in/x.snap", project.read("in/x.snap").replace("\nb\r", "\nother\r"));
    project
        .run("tintype snapshots approve in/x.snap")
        .exits(1)
        .says("x.snap#two: stale")
        .says("Approved 2");
    project.run("tintype test --approve-all").exits(0);
    assert!(project.read("in/x.snap").contains("OTHER") && !project.has("in/x.snap.new"));
}

#[test]
fn outputs_go_under_their_steps_and_equal_edits_share_a_prompt() {
    let project = shouting("stepping");
    let case = |title: &str, said: &str| {
        format!(
            "<TITLE>\n{title}\n<IN>\n{title} \n<SAY 1>\n<SAID>\n{said}\n<SAY 2>\n<SAID>\n2\n<OUT>\n\\\"{} \"\n",
            title.to_uppercase()
        )
    };
    project.write(
        "in/deep/x.snap",
        spelled("<TITLE>\na/b\n<IN>\na/b \n<SAY 1>\n<SAY 2>\n\n<TITLE>\nlater\n<SKIP>\nNot yet.\n"),
    );
    let ran = project.run("tintype test --approve-all --format json").exits(0).says("Not yet.");
    assert_eq!(ran.verdicts(), "deep/x/a/b:passed deep/x/later:skipped");
    assert!(project.read("in/deep/x.snap").starts_with(&spelled(&case("a/b", "1"))));

    let both = |said: &str| spelled(&(case("p", said) + &case("q", said)));
    project.write("in/y.snap", both("old")).write("in/z.snap", both("old"));
    project.run("tintype test --approve-new").exits(1);
    project.with_nextest("", |ran| ran.exits(100).says("1 passed, 4 failed, 1 skipped"));
    project.answer("tintype snapshots review", "a\n").exits(0).says("4 snapshots approved");
    assert_eq!([project.read("in/y.snap"), project.read("in/z.snap")], [both("1"), both("1")]);
    assert_eq!(project.files_ending(".new"), [""; 0]);
}

#[test]
fn a_fix_or_a_rename_withdraws_the_candidate_and_a_stray_one_is_never_applied() {
    let project = shouting("withdrawn_case");
    let file =
        |title: &str, out: &str| spelled(&format!("<TITLE>\n{title}\n<IN>\na\n<OUT>\n{out}"));
    for (runner, title) in [("cargo test", "one"), ("tintype test", "renamed")] {
        project.write("in/x.snap", file("one", "old")).run(runner).exits(1);
        project.write("in/x.snap", file(title, "A\n\n")).run(runner).exits(0);
        assert!(!project.has("in/x.snap.new"));
        project
            .write("in/x.snap.new", file("one", "stray"))
            .run("tintype snapshots approve")
            .exits(0)
            .says("Nothing to approve");
    }
}

#[test]
fn a_malformed_file_or_a_mistaken_suite_fails_alone_with_its_line_and_rewrites_nothing() {
    let project = shouting("malformed");
    project.run("tintype test").exits(1).says("cannot read the folder");
    project.write("in/bad.snap", spelled("<TITLE>\na\n<IN>\na\n\n<TITLE>\nb\n<INN>\nb"));
    let cases = ["typo", "twice", "no number", "nothing"]
        .map(|text| format!("<TITLE>\n{text}\n<IN>\n{text}\n"))
        .concat();
    project.write(
        "in/x.snap",
        spelled(&format!("<TITLE>\nunset\n<IN>\n<COUNT>\n1\n<TITLE>\nfine\n{cases}")),
    );
    let before = project.tree();
    let ran = project.run("tintype test --approve-all --format json").exits(1);
    for (name, location, cause) in [
        ("bad", "in/bad.snap:8", "`INN` is not declared as a section; did you mean `IN`?"),
        ("x/unset", "in/x.snap:4", "never sets `COUNT`"),
        ("x/nothing", "in/x.snap:20", "sets no output"),
        ("x/typo", "tests/a_tests.rs:5", "did you mean `OUT`? Declared: OUT, COUNT"),
        ("x/twice", "tests/a_tests.rs:6", "set twice"),
        ("x/no number", "tests/a_tests.rs:7", "declared as an integer"),
    ] {
        let message = &ran.case(name)["messages"][0];
        assert!(
            message["location"] == location && message["text"].as_str().unwrap().contains(cause),
            "{message}"
        );
    }
    assert_eq!(ran.case("x/fine")["status"], "passed");
    assert_eq!(project.tree(), before);
}

#[test]
fn reformatting_is_one_candidate_for_each_file() {
    let project = shouting("reformatted");
    let (messy, tidy) = (
        spelled("<TITLE>\na\n<OUT>\nA\n<IN>\na\n<TITLE>\nb\n<OUT>"),
        spelled("<TITLE>\na\n<IN>\na\n<OUT>\nA\n\n<TITLE>\nb"),
    );
    project.write("in/messy.snap", &messy).write("in/tidy.snap", &tidy);
    for runner in [format!("{} run-tests", project.binary("a_tests")), "tintype test --".to_owned()]
    {
        assert_eq!(
            project.run(&format!("{runner} --reformat --format json")).exits(1).verdicts(),
            "messy:snapshot tidy:passed"
        );
        project.run("tintype test").exits(0);
        project.run("tintype snapshots approve").exits(0).says("Approved 1");
        assert_eq!(project.read("in/messy.snap"), tidy);
        project.write("in/messy.snap", &messy);
    }
}

#[test]
fn cases_from_another_machine_are_imported() {
    let (project, job) = (shouting("imported_cases"), Project::bare());
    project.write("in/x.snap", spelled("<TITLE>\na\n<IN>\na"));
    project.run(&format!("tintype --pending-dir '{}' test", job.root.display())).exits(1);
    assert!(job.has("in/x.snap.new") && !project.has("in/x.snap.new"));
    project
        .run(&format!("tintype snapshots import '{}'", job.root.display()))
        .exits(0)
        .says("Imported 1");
    project.run("tintype snapshots approve").exits(0);
    project.run("tintype test").exits(0);
}
