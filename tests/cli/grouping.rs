//! One prompt for each distinct edit, and never one for an edit that it does not show.

use crate::common::{Project, Ran};

fn prompts(ran: &Ran) -> usize {
    ran.stdout.matches("[a]pprove").count()
}

fn group_of(project: &Project, id: &str) -> String {
    let lines = project.run("tintype snapshots list --groups --format json").exits(0).json();
    lines.iter().find(|line| line["id"] == id).unwrap()["group"].as_str().unwrap().to_owned()
}

#[test]
fn the_one_snapshot_with_a_further_edit_gets_its_own_prompt() {
    let project = Project::bare();
    for index in 0..200 {
        let assignment = if index == 77 { "x= 1" } else { "x = 1" };
        project.change(
            &index.to_string(),
            format!("case {index} \nx = 1\n"),
            format!("case {index}\n{assignment}\n"),
        );
    }
    let ran = project.answer("tintype snapshots review", "a\ni\n").exits(0);
    assert_eq!(prompts(&ran), 2);
    ran.says("[a]pprove all 199").says("199 snapshots approved, 0 rejected, 1 ignored");
    assert_eq!(project.files_ending(".new"), ["77.expected.new"]);
}

#[test]
fn an_edit_that_was_approved_is_not_asked_about_again_but_one_that_was_rejected_is() {
    let project = Project::bare();
    for (name, count, new) in [("x", 5, "A b c\n"), ("y", 3, "A B c\n"), ("z", 2, "a B C\n")] {
        for index in 0..count {
            project.change(&format!("{name}{index}"), "a b c\n", new);
        }
    }
    // `y` shows the edits of `a` and `b`, and stands for `x` too. `z` has that of `b`, and one of its own.
    let ran = project.answer("tintype snapshots review", "r\ni\n").exits(0);
    assert_eq!(prompts(&ran), 2);
    ran.says("0 snapshots approved, 8 rejected, 2 ignored");
    project.run("tintype snapshots undo").exits(0);

    // `w` has the edit of `a` too. Once that is approved, `z` shows all that is new in it.
    let filler = "-\n".repeat(8);
    project.change("w", format!("a\n{filler}c\n"), format!("A\n{filler}C\n"));
    let prompts_after = |first: &str| {
        let ran =
            project.answer("tintype snapshots review", &format!("{first}\ni\ni\ni\n")).exits(0);
        project.run("tintype snapshots undo").exits(0);
        prompts(&ran)
    };
    assert_eq!((prompts_after("a"), prompts_after("r")), (2, 3));
    assert_eq!(
        prompts(&project.answer("tintype snapshots review --no-group", &"i\n".repeat(11))),
        11
    );
}

#[test]
fn different_numbers_are_different_edits_and_new_snapshots_group_only_when_identical() {
    let project = Project::bare();
    project.change("a", "n = 1\n", "n = 2\n").change("b", "n = 1\n", "n = 3\n");
    for (name, text) in [("c", "one\ntwo\n"), ("d", "one\ntwo\n"), ("e", "one\n")] {
        project.write(&format!("{name}.expected.new"), text);
    }
    let groups =
        ["a", "b", "c", "d", "e"].map(|name| group_of(&project, &format!("{name}.expected")));
    assert_eq!(groups[2], groups[3]);
    assert_eq!(std::collections::HashSet::from(groups).len(), 4);
}

#[test]
fn a_change_of_sign_is_a_change_of_number() {
    let project = Project::bare();
    project
        .change("a", "run verbose now\n", "run -verbose now\n")
        .change("b", "x = 5;\n", "x = -5;\n")
        .change("c", "x = 6;\n", "x = -6;\n");
    assert_eq!(prompts(&project.answer("tintype snapshots review", "a\na\na\n")), 3);
}

#[test]
fn an_edit_that_few_of_a_group_have_is_counted_and_sampled_first() {
    let project = Project::bare();
    for index in 0..20 {
        let second = if index < 15 { "kept" } else { "rare" };
        project.change(
            &index.to_string(),
            format!("{index} old\nkept\n"),
            format!("{index} new\n{second}\n"),
        );
    }
    project
        .answer("tintype snapshots review", "q\n")
        .says("20 snapshots: 5 with all these edits")
        .says("rarest first:\n  5× ");
}

#[test]
fn a_group_is_decided_by_its_id_which_outlasts_other_decisions() {
    let project = Project::bare();
    for index in 0..6 {
        let word = if index < 4 { "most" } else { "some" };
        project.change(&index.to_string(), format!("{index} old\n"), format!("{index} {word}\n"));
    }
    let (before, most, some) =
        (project.tree(), group_of(&project, "0.expected"), group_of(&project, "5.expected"));
    insta::assert_snapshot!(project.run("tintype snapshots diff --groups").exits(0).stdout);
    project.run(&format!("tintype snapshots approve --group {}", &most[1..])).exits(4).says(&most);
    project.run(&format!("tintype snapshots approve --group {most}")).exits(0).says("Approved 4");
    project.run(&format!("tintype snapshots reject --group {some}")).exits(0).says("Rejected 2");
    assert_eq!([project.read("3.expected"), project.read("4.expected")], ["3 most\n", "4 old\n"]);
    (0..2).for_each(|_| _ = project.run("tintype snapshots undo").exits(0));
    assert_eq!(project.tree(), before);
}

const WORDS: [&str; 10] = ["let", "x", "=", "1", "27", "(a, b)", "Node {", "},", "span: 3..9", "é"];

type LineChange = fn(&str) -> String;

const SHARED_CHANGES: [LineChange; 5] = [
    |line| line.replace("Node", "Tree"),
    |line| format!("{line} "),
    |line| line.replace("27", "28"),
    |line| if line.ends_with('{') { format!("{line}\n    id: None,") } else { line.to_owned() },
    |line| line.replace("span: ", ""),
];

/// Changes a digit, drops a line or moves a space.
fn plant(random: &mut fastrand::Rng, text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let index = random.usize(..lines.len());
    let places = |line: &str, is_wanted: fn(char) -> bool| -> Vec<usize> {
        line.match_indices(is_wanted).map(|it| it.0).collect()
    };
    let line = &mut lines[index];
    match (
        random.usize(..3),
        random.choice(places(line, |it| it.is_ascii_digit())),
        random.choice(places(line, |it| it == ' ')),
    ) {
        (0, Some(digit), _) => line.replace_range(digit..=digit, "5"),
        (1, _, Some(space)) => {
            line.remove(space);
            line.insert(random.choice(places(line, |_| true)).unwrap(), ' ');
        }
        _ => drop(lines.remove(index)),
    }
    lines.join("\n") + "\n"
}

#[test]
fn approving_a_group_never_approves_an_edit_planted_in_one_of_its_snapshots() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut kept_apart = 0;
    for _ in 0..150 {
        let (project, change) = (Project::bare(), random.choice(SHARED_CHANGES).unwrap());
        let (count, mut is_planted) = (random.usize(2..12), false);
        let victim = random.usize(..count);
        for index in 0..count {
            let mut lines: Vec<String> = (0..random.usize(1..40))
                .map(|_| {
                    Vec::from_iter((0..random.usize(1..5)).map(|_| random.choice(WORDS).unwrap()))
                        .join(" ")
                })
                .collect();
            lines.push("span: 27 Node {".to_owned());
            let changed: String = lines.iter().map(|line| change(line) + "\n").collect();
            let (old, new) = (
                lines.join("\n") + "\n",
                if index == victim { plant(&mut random, &changed) } else { changed.clone() },
            );
            // Taking the shared change back in one place leaves no edit to show.
            is_planted |= !new
                .lines()
                .all(|line| old.lines().chain(changed.lines()).any(|known| known == line))
                || new.lines().count()
                    < changed.lines().filter(|line| !line.contains("id: None")).count();
            project.change(&index.to_string(), old, new);
        }
        let ran = project.answer("tintype snapshots review", "a\n").exits(0);
        let first_prompt = ran.stdout.split("[a]pprove").next().unwrap();
        if is_planted && !first_prompt.contains(&format!("approved: {victim}.expected")) {
            assert!(project.has(&format!("{victim}.expected.new")), "{victim} in\n{ran}");
            kept_apart += 1;
        }
    }
    assert!(kept_apart > 80, "{kept_apart}");
}

#[test]
fn an_edit_beyond_what_a_prompt_can_show_is_in_no_group() {
    let project = Project::bare();
    let text = |word: &str| (0..900).map(|line| format!("{word}{line}\n")).collect::<String>();
    project.change("a", text("old"), text("new")).change("b", text("old"), text("new"));
    project
        .answer("tintype snapshots review", "a\n")
        .exits(0)
        .says("not shown")
        .says("1 snapshot approved");
}
