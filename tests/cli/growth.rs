//! Memory grows no faster than the job.
#![cfg(target_os = "linux")]

use crate::common::Project;

#[test]
fn asserting_in_a_loop_keeps_no_values_in_memory() {
    let project = Project::with_all_features("looping");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() {
            let megabytes = || value("/proc/self/statm").split(' ').nth(1).unwrap().parse::<u64>().unwrap() / 256;
            let before = megabytes();
            for round in 0..4_000 {
                let text = format!("{}{round}", "x".repeat(20_000));
                tintype::context!().assert_inline_text(&text, &text);
                tintype::context!().describe(&text).inline(&text).within(0.0).assert_text(&text);
            }
            for _ in 0..40_000 {
                tintype::context!().filter("a", "b").redact(".", 1).redact(".", |_: &tintype::Found| 1).assert_inline_json(&0, "1");
            }
            assert!(megabytes() < before + 16, "{before} MB became {}", megabytes());
        }"#,
    );
    project.run("tintype test").exits(0);
}

#[test]
fn a_huge_snapshot_of_short_lines_is_shown_in_little_memory() {
    let project = Project::bare();
    let lines = "1\n".repeat(5_000_000);
    project.change(
        "big",
        format!("a\n{lines}middle\n{lines}"),
        format!("first\na\n{lines}centre\n{lines}"),
    );
    let ran = project.run("sh -c 'ulimit -d 400000; exec tintype snapshots diff'").exits(0);
    ran.says("1│+first").says("5000002        │-middle").says("5000003│+centre");
}

#[test]
fn a_long_review_keeps_no_copy_of_itself_for_each_answer() {
    let project = Project::bare();
    (0..6000).for_each(|index| {
        _ = project.change(&index.to_string(), "kind: old", format!("kind: n{index}"))
    });
    project
        .answer(
            "sh -c 'ulimit -d 100000; RAYON_NUM_THREADS=2 exec tintype snapshots review'",
            &"i\n".repeat(6000),
        )
        .exits(0)
        .says("6000 ignored");
}

#[test]
fn under_nextest_a_case_file_with_many_candidates_gets_its_view_only_once() {
    let project = Project::harness(
        "many_cases",
        r#".cases("in", Schema::new().output("OUT", Output::Text), |case| case.set("OUT", "new"))"#,
    );
    project.write(
        "in/a.snap",
        String::from_iter((0..40).map(|index| format!("### TITLE ###\n{index}\n"))),
    );
    project.with_nextest("", |ran| {
        assert!(!project.has("in/a.snap.new"));
        assert_eq!(project.run("tintype snapshots list").stdout.lines().count(), 40);
        assert_eq!(project.read("in/a.snap.new").matches("\nnew\n").count(), 40);
        ran
    });
}
