//! Case files that run a program, with and without a terminal.
#![cfg(unix)]

use crate::case_files::spelled;
use crate::common::Project;
use crate::common::terminal::Terminal;

fn shell_cases(name: &str, cases: &str) -> Project {
    let project = Project::harness(
        name,
        r#".commands("in", "bash").clean_up(|ctx| ctx.scrub_path("/secret", "[SECRET]"))"#,
    );
    project.write("in/x.snap", spelled(cases));
    project
}

#[test]
fn a_command_case_records_streams_status_and_files() {
    let project = shell_cases(
        "shell_cases",
        r#"<TITLE>
once
<ARGS>
-c
cat - a/in > out; echo $WHERE $PWD /secret/key; printf '\xff\r\n' >&2; exit 3
<STDIN>
piped

<ENV>
WHERE=[DIR]/home
<SHOW out>
<FILE a/in>
written

<TITLE>
steps
<RUN>
-c
echo first > log; ls
<SHOW log>
<RUN>
-c
kill -9 $$"#,
    );
    project.run("tintype test --approve-all").exits(0);
    insta::assert_snapshot!(project.read("in/x.snap"));
    project.run("cargo test").exits(0);
}

#[test]
fn a_command_case_that_cannot_run_says_why() {
    let cases = [
        ("<ARGS>\n<RUN>", "cannot have `ARGS`"),
        ("<FILE ../x>", "outside the case's folder"),
        ("<SHOW missing>", "`SHOW missing` failed"),
        ("<ENV>\nNO_VALUE", "neither `KEY=value` nor `-KEY`"),
        ("<KEYS>\nentr", "nearest: `enter`"),
        (
            "<ARGS>\n-c\nread -p 'Name? '\n<KEYS>\n\"x\"",
            "still waiting after the last key; its last screen:\nName? x",
        ),
        ("<ARGS>\n-c\necho gone\n<KEYS>\nenter", "exited with 1 key left; its last screen:\ngone"),
    ];
    let text: String = cases
        .iter()
        .enumerate()
        .map(|(index, case)| format!("<TITLE>\n{index}\n{}\n", case.0))
        .collect();
    let ran = shell_cases("unrunnable", &text).run("tintype test --format json").exits(1);
    for (index, (_, cause)) in cases.iter().enumerate() {
        let message =
            ran.case(&format!("x/{index}"))["messages"][0]["text"].as_str().unwrap().to_owned();
        assert!(message.starts_with("in/x.snap:") && message.contains(cause), "{message}");
    }
}

#[test]
fn without_keys_there_is_no_terminal_to_wait_on() {
    let project = shell_cases("no_terminal", "<TITLE>\nasks\n<ARGS>\n-c\nread < /dev/tty");
    Terminal::open(project.command("tintype test"), 120)
        .wait_for("/dev/tty: No such device")
        .wait_for("1 to review");
}

#[cfg(target_os = "linux")]
#[test]
fn a_frame_waits_for_a_slow_program_and_a_cursor_query_is_answered() {
    let script = r#"$(sleep 0.7); printf 'ab\e[6n'; read -rs -d R at; echo " ${at#*[}"; read -rsn3; sleep 0.7; echo "${REPLY#*[}""#;
    let project = shell_cases(
        "slow_frames",
        &format!("<TITLE>\nslow\n<ARGS>\n-c\nstty -echo; {script}\n<KEYS>\nup"),
    );
    project.run("tintype test --approve-all").exits(0);
    let frames = "--- frame 0 (initial) ---\nab 1;3\n--- frame 1 (up) ---\nab 1;3\nA\n";
    assert_eq!(project.read("in/x.snap").split_once("### FRAMES ###\n").unwrap().1, frames);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "keeps every core busy; .ci/run runs it"]
fn the_review_prompt_gives_the_same_frames_in_a_hundred_runs_on_a_busy_machine() {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::Relaxed;
    use std::thread;

    use crate::common::{CHECKOUT, dependency};

    let project = Project::package_with(
        "busy_frames",
        &dependency("tintype-suite", &["property", "terminal"]),
    );
    project.harness_suite("a_tests", r#".commands("in", "tintype")"#);
    let cases = std::fs::read(format!("{CHECKOUT}/tests/prompts/review.snap")).unwrap();
    (0..100).for_each(|run| _ = project.write(&format!("in/{run}.snap"), &cases));
    let (binary, is_done) = (project.binary("a_tests"), AtomicBool::new(false));
    let ran = thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let ran = project.run(&binary);
        is_done.store(true, Relaxed);
        ran
    });
    ran.exits(0).says("200 passed");
}

#[test]
fn the_folder_leaves_no_trace_when_it_wraps_or_only_its_name_is_shown() {
    let script = "printf '%65s' ''; echo $PWD/x; basename $PWD; echo $PWD.bak";
    let project = shell_cases(
        "no_trace",
        &format!("<TITLE>\nx\n<DESCRIPTION>\nodd\r\r \n<ARGS>\n-c\n{script}\n<KEYS>"),
    );
    project.write("in/x.snap", project.read("in/x.snap").replace("\r \n", "\r\n"));
    project.run("tintype test --approve-all").exits(0);
    project.run("tintype test").exits(0);
    assert!(project.read("in/x.snap").contains(" [DIR]/x\n[DIR_NAME]\n"));
}

#[test]
fn the_first_output_of_a_case_is_not_new_since_its_silence_may_have_been_approved() {
    let project = shell_cases("was_quiet", "<TITLE>\nquiet\n<ARGS>\n-c\nprintf \"$NOISE\"");
    project
        .run_with(&[("NOISE", "warning")], "tintype test --approve-new")
        .exits(1)
        .omits("Approved");
}

#[test]
fn each_case_starts_in_an_empty_folder_and_none_is_left() {
    let cases = ["touch left", "ls -A", "sleep 600 >/dev/null 2>&1 &", "ls -A"].iter().enumerate();
    let project = shell_cases(
        "fresh_folders",
        &String::from_iter(
            cases.map(|(index, script)| format!("<TITLE>\n{index}\n<ARGS>\n-c\n{script}\n")),
        ),
    );
    let temporary = Project::bare();
    project.run_with(&[("TMPDIR", temporary.root.to_str().unwrap())], "tintype test -j1").exits(0);
    assert_eq!(std::fs::read_dir(&temporary.root).unwrap().count(), 0);
}

#[test]
fn a_commands_output_is_exact_to_its_last_newline() {
    let project = shell_cases("endings", "<TITLE>\nx\n<ARGS>\n-c\nprintf \"$TEXT\"");
    let spellings = [
        ("a\\n", "a\n"),
        ("a", "a\n\\ no final newline\n"),
        ("a\\n\\n", "a\n\\\"\"\n"),
        ("\\n", "\\\"\"\n"),
    ];
    for (text, stored) in spellings {
        project.run_with(&[("TEXT", text)], "tintype test").exits(1);
        project.run_with(&[("TEXT", text)], "tintype test --approve-all").exits(0);
        let file = project.read("in/x.snap");
        assert_eq!(file.split_once("### STDOUT ###\n").unwrap().1.trim_end(), stored.trim_end());
    }
}

#[test]
fn a_command_inherits_no_colour_or_width_and_can_lose_any_variable() {
    let case = "<TITLE>\nx\n<ENV>\n-UNWANTED\nNO_COLOR=set\n<ARGS>\n-c\necho ${CLICOLOR_FORCE-no} ${UNWANTED-no} $NO_COLOR $KEPT\n<STDOUT>\nno no set kept";
    let variables = [("CLICOLOR_FORCE", "1"), ("UNWANTED", "1"), ("KEPT", "kept")];
    shell_cases("plain_env", case).run_with(&variables, "tintype test").exits(0);
}
