//! Each kind, from the files that a test leaves to the edits that a decision would make.

use std::fs;

use tempfile::TempDir;
use tintype_core::fingerprint::Fingerprint;
use tintype_core::fragment::{Fragment, Place};
use tintype_core::record::{Origin, Record};
use tintype_core::store::{self, Store};

use crate::snapshots::step::{Decision, Plan, Role};
use crate::snapshots::{Candidates, Inventory, plan_decision, plan_import};

struct Tree {
    _dir: TempDir,
    store: Store,
}

impl Tree {
    fn with(files: &[(&str, &str)]) -> Tree {
        let dir = tempfile::tempdir().unwrap();
        let tree = Tree { store: Store::new(dir.path().to_owned(), None), _dir: dir };
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    fn write(&self, path: &str, text: &str) {
        store::replace(&self.store.root().join(path), text.as_bytes(), None).unwrap();
    }

    fn candidates(&self) -> Candidates {
        Inventory::search(&self.store).unwrap().read()
    }

    /// Each change as `status id old new`.
    fn changes(&self) -> Vec<String> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let candidates = self.candidates();
        let changes = candidates.changes().iter();
        changes
            .map(|it| {
                format!(
                    "{} {} {:?} {:?}",
                    it.status.label(),
                    it.id,
                    text(it.old_bytes()),
                    text(&it.new)
                )
            })
            .collect()
    }

    /// What deciding all the candidates would do.
    fn plan(&self, decision: Decision, candidates: &Candidates) -> Vec<String> {
        self.describe(&plan_decision(&self.store, decision, &Vec::from_iter(candidates.iter())))
    }

    fn describe(&self, plan: &Plan<'_>) -> Vec<String> {
        let edits = plan.steps.iter().flat_map(|step| &step.edits).map(|edit| {
            match (edit.role, &edit.after) {
                (Role::Approved, Some(bytes)) => {
                    format!("{}: {}", self.store.show(&edit.path), String::from_utf8_lossy(bytes))
                }
                (Role::Approved, None) => format!("{} goes", self.store.show(&edit.path)),
                (Role::Candidate, Some(_)) => "candidate written".to_owned(),
                (Role::Candidate, None) => "candidate goes".to_owned(),
            }
        });
        edits.chain(plan.skipped.iter().map(|it| format!("{} {}", it.id, it.reason))).collect()
    }

    fn propose_literal(&self, line: u32, old: &str, new: &str) {
        let text = fs::read_to_string(self.store.root().join("a.rs")).unwrap();
        let column =
            text.lines().nth(line as usize - 1).unwrap().find("expect!").unwrap() as u32 + 1;
        let place = Place::Literal {
            line,
            column,
            source: Fingerprint::of(text.as_bytes()),
            is_as_compiled: true,
        };
        self.store
            .propose_literal(
                new,
                &fragment("a.rs", &line.to_string(), place, [old, new]),
                Some(text.as_bytes()),
            )
            .unwrap();
    }
}

fn origin() -> Origin {
    Origin::from_fields(&["package", "suite", "case", "a.rs:1", ""].map(Into::into)).unwrap()
}

fn fragment(file: &str, label: &str, place: Place, [old, new]: [&str; 2]) -> Fragment {
    Fragment {
        file: file.into(),
        label: label.into(),
        place,
        origin: origin(),
        old: old.into(),
        new: new.into(),
    }
}

fn insta_entry(line: u32, old: &str, new: &str) -> String {
    let snapshot = |text| serde_json::json!({ "module_name": "a", "metadata": { "expression": "x" }, "snapshot": text });
    serde_json::json!({ "run_id": "1", "line": line, "old": snapshot(old), "new": snapshot(new) })
        .to_string()
        + "\n"
}

#[test]
fn a_file_is_replaced_by_its_candidate_unless_it_has_changed() {
    let tree = Tree::with(&[("out.txt", "old")]);
    let [base, candidate] = [b"old", b"new"].map(|bytes| Fingerprint::of(bytes));
    tree.store
        .propose(
            &Record { id: "out.txt".into(), base: Some(base), candidate, origin: origin() },
            &|path| store::replace(path, b"new", None),
        )
        .unwrap();
    assert_eq!(tree.changes(), [r#"changed out.txt "old" "new""#]);
    let shown = tree.candidates();
    assert_eq!(tree.plan(Decision::Approve, &shown), ["out.txt: new", "candidate goes"]);
    assert_eq!(tree.plan(Decision::Reject, &shown), ["candidate goes"]);

    tree.write("out.txt", "edited");
    assert_eq!(
        tree.plan(Decision::Approve, &shown),
        ["out.txt stale: the approved file changed after it was shown"]
    );
    assert_eq!(tree.changes(), [r#"stale out.txt "edited" "new""#]);
}

#[test]
fn an_insta_file_shows_only_its_value_and_another_tools_file_is_left_alone() {
    let tree = Tree::with(&[
        ("a.snap", "---\nsource: a.rs\n---\nold\n"),
        ("a.snap.new", "---\nsource: a.rs\nassertion_line: 3\n---\nnew\n"),
        ("jest.snap.new", "exports[`a`] = 1"),
    ]);
    assert_eq!(tree.changes(), [r#"changed a.snap "old\n" "new\n""#]);
    assert_eq!(
        tree.plan(Decision::Approve, &tree.candidates()),
        ["a.snap: ---\nsource: a.rs\n---\nnew\n", "candidate goes"]
    );
}

#[test]
fn an_expect_literal_is_found_after_it_has_moved_and_conflicts_with_a_rival() {
    let tree = Tree::with(&[("a.rs", "fn case() { check(expect!(\"old\")) }\n")]);
    tree.propose_literal(1, "old", "new");
    tree.write("a.rs", "// Moved.\nfn case() { check(expect!(\"old\")) }\n");
    assert_eq!(
        tree.plan(Decision::Approve, &tree.candidates()),
        ["a.rs: // Moved.\nfn case() { check(expect!(\"new\")) }\n", "candidate goes"]
    );

    tree.propose_literal(2, "old", "rival");
    assert!(
        matches!(&tree.changes()[..], [only] if only.starts_with("conflict a.rs#")),
        "{:?}",
        tree.changes()
    );
}

#[test]
fn literals_of_both_kinds_in_one_file_are_rewritten_in_one_edit() {
    let tree = Tree::with(&[(
        "a.rs",
        "fn one() { check(expect!(\"1\")) }\nfn two() { assert_snapshot!(x, @\"2\") }\n",
    )]);
    tree.write(".a.rs.pending-snap", &insta_entry(2, "2", "two"));
    tree.propose_literal(1, "1", "one");
    assert_eq!(tree.changes(), [r#"changed a.rs#1 "1" "one""#, r#"changed a.rs#2 "2" "two""#]);
    let rewritten =
        "a.rs: fn one() { check(expect!(\"one\")) }\nfn two() { assert_snapshot!(x, @\"two\") }\n";
    assert_eq!(
        tree.plan(Decision::Approve, &tree.candidates()),
        [rewritten, "candidate goes", "candidate goes"]
    );
}

#[test]
fn instas_other_entries_follow_their_literals_when_another_kind_adds_lines() {
    let assertions = "    assert_snapshot!(x, @\"\");\n".repeat(2);
    let tree = Tree::with(&[(
        "a.rs",
        &format!("fn one() {{ check(expect!(\"1\")) }}\nfn two() {{\n{assertions}}}\n"),
    )]);
    tree.write(
        ".a.rs.pending-snap",
        &(insta_entry(3, "", "first") + &insta_entry(4, "", "second")),
    );
    tree.propose_literal(1, "1", "two\nlines");
    let shown = tree.candidates();
    let plan = plan_decision(&tree.store, Decision::Approve, &[shown.get(0), shown.get(1)]);
    let written =
        plan.steps[0].edits.iter().filter_map(|edit| str::from_utf8(edit.after.as_ref()?).ok());
    let [source, list] = Vec::from_iter(written)[..] else { panic!("{:?}", tree.describe(&plan)) };
    let line = source.lines().position(|line| line.contains("@\"\")")).unwrap() + 1;
    assert!(line > 4 && list.contains(&format!("\"line\":{line},")), "{source}{list}");
}

#[test]
fn rejecting_a_damaged_binary_insta_candidate_removes_its_data_too() {
    let header = "---\nsource: a.rs\nextension: png\nsnapshot_kind: binary\n---\n";
    let tree = Tree::with(&[
        ("a.snap.new", header),
        ("a.snap.new.png", "data"),
        (".tintype/state/records", "junk"),
    ]);
    assert_eq!(tree.changes(), [r#"damaged a.snap "" "data""#]);
    assert_eq!(tree.plan(Decision::Reject, &tree.candidates()), ["candidate goes"; 2]);
}

#[test]
fn a_case_changes_only_its_own_outputs_and_its_view_is_no_candidate() {
    let case = |title: &str, out: &str| format!("### TITLE ###\n{title}\n### OUT ###\n{out}\n");
    let tree = Tree::with(&[
        ("a.snap", &(case("#1", "old") + "\n" + &case("other", "kept"))),
        ("a.snap.new", "a view"),
    ]);
    let place = Place::Case { schema: "### \t ###\toutput OUT text".into() };
    tree.store
        .propose_case(&fragment("a.snap", "#1", place, [&case("#1", "old"), &case("#1", "new")]))
        .unwrap();
    assert_eq!(
        tree.changes(),
        [r####"changed a.snap##1 "### OUT ###\nold\n" "### OUT ###\nnew\n""####]
    );
    let shown = tree.candidates();
    let approved = format!("a.snap: {}\n{}", case("#1", "new"), case("other", "kept"));
    assert_eq!(
        tree.plan(Decision::Approve, &shown),
        [&*approved, "candidate goes", "candidate goes"]
    );

    tree.write("a.snap", &case("#1", "edited"));
    assert_eq!(
        tree.plan(Decision::Approve, &shown).last().unwrap(),
        "a.snap##1 stale: its case changed after it was shown"
    );
}

#[test]
fn importing_writes_candidates_and_no_approved_file() {
    let tree = Tree::with(&[
        ("a.rs", "fn two() { assert_snapshot!(x, @\"2\") }\n"),
        (".tintype/state/.gitignore", "*"),
    ]);
    let job = Tree::with(&[
        ("a.expected.new", "new"),
        ("b.snap.new", "---\nsource: a.rs\n---\nnew\n"),
        (".a.rs.pending-snap", &insta_entry(1, "2", "two")),
    ]);
    let job_store = Store::new(tree.store.root().to_owned(), Some(job.store.root().to_owned()));
    let offered = Inventory::search(&job_store).unwrap().read();
    assert_eq!(
        tree.describe(&plan_import(&tree.store, &Vec::from_iter(offered.iter()))),
        ["candidate written"; 3]
    );
}
