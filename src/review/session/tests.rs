//! Whole reviews, of changes that are only in memory.

use tintype_core::id::SnapshotId;
use tintype_runner::report::style::Style;

use super::*;
use crate::diff::text::Canvas;

struct Scripted<'a> {
    replies: std::str::SplitWhitespace<'a>,
    screen: String,
}

impl Reviewer for Scripted<'_> {
    fn reply_to(&mut self, question: &str) -> Result<Option<String>> {
        self.screen.extend([question, "\n"]);
        Ok(self.replies.next().map(str::to_owned))
    }

    fn print(&mut self, text: &str) -> Result<()> {
        self.screen += text;
        Ok(())
    }

    fn error(&mut self, message: &str) {
        self.screen.extend(["error: ", message, "\n"]);
    }

    fn columns(&self) -> Option<usize> {
        None
    }

    fn page(&mut self, text: &str) -> Result<()> {
        self.print(&format!("pager: {text}"))
    }

    fn open_difftool(&mut self, change: &Change) -> Result<()> {
        anyhow::bail!("no tool for {}", change.id)
    }
}

/// Notes each decision, such as `Approve a b`.
struct Log<'a>(&'a [Change], Vec<String>);

impl Decider for Log<'_> {
    fn decide(&mut self, decision: Decision, changes: &[usize]) -> Result<Outcome> {
        let done = Vec::from_iter(changes.iter().map(|&index| self.0[index].id.to_string()));
        let mark = Some(Mark(self.1.len() as u64));
        self.1.push(format!("{decision:?} {}", done.join(" ")));
        Ok(Outcome { done, skipped: Vec::new(), mark })
    }

    fn take_back(&mut self, Mark(length): Mark) -> Result<()> {
        self.1.truncate(length as usize);
        Ok(())
    }
}

/// `a`, `b` and `c` share an edit, and `d` has another. Returns the screen.
#[track_caller]
fn check(replies: &str, decisions: &[&str], last_line: &str) -> String {
    let change = |(id, new): (&str, &str)| {
        Change::new(SnapshotId::of_file(id), Some("x y\n".into()), new.into())
    };
    let changes = [("a", "X y\n"), ("b", "X y\n"), ("c", "X y\n"), ("d", "x Y\n")].map(change);
    let canvas =
        Canvas { style: Style { is_colored: false }, columns: None, is_side_by_side: false };
    let mut reviewer = Scripted { replies: replies.split_whitespace(), screen: String::new() };
    let mut log = Log(&changes, Vec::new());
    let tally =
        review(&changes, true, Presenter { canvas, image_store: None }, &mut reviewer, &mut log)
            .unwrap();
    assert_eq!(
        (log.1, tally.to_string()),
        (decisions.iter().map(|it| it.to_string()).collect(), last_line.to_owned())
    );
    reviewer.screen
}

#[test]
fn one_answer_decides_a_whole_group() {
    let screen =
        check("a r", &["Approve a b c", "Reject d"], "3 snapshots approved, 1 rejected, 0 ignored");
    assert!(screen.contains("[1/2] [a]pprove all 3") && screen.contains("+X y"), "{screen}");
}

#[test]
fn a_split_asks_about_each_member() {
    check(
        "s a i r a",
        &["Approve a", "Reject c", "Approve d"],
        "2 snapshots approved, 1 rejected, 1 ignored",
    );
}

#[test]
fn undo_takes_back_one_answer_at_a_time() {
    check("a u r a", &["Reject a b c", "Approve d"], "1 snapshot approved, 3 rejected, 0 ignored");
    check("s a u u i q", &[], "0 snapshots approved, 0 rejected, 3 ignored, 1 not reviewed");
}

#[test]
fn nothing_but_an_answer_decides_anything() {
    let screen =
        check("u yes ? f d v", &[], "0 snapshots approved, 0 rejected, 0 ignored, 4 not reviewed");
    for text in
        ["cannot undo", "`yes` is not an answer", "leave it for later", "pager: ", "no tool for a"]
    {
        assert!(screen.contains(text), "{text} in {screen}");
    }
}
