//! Approval that is killed, runs out of space, or meets damaged state.

use std::collections::BTreeMap;
use std::time::Instant;
use std::{fs, thread};

use crate::approving::with_candidate;
use crate::common::Project;

type Tree = BTreeMap<String, Vec<u8>>;

/// Changed and new snapshots, and some of insta's, which take a write and not only a rename.
fn many_changes() -> Project {
    let project = Project::bare();
    for index in 0..60 {
        let (name, text) = (format!("{}/{index}", index % 4), |word: &str| {
            format!("{word} {index}\n").repeat(300)
        });
        let snap = |word| format!("---\nsource: a.rs\n---\n{}", text(word));
        match index % 3 {
            0 => project.change(&name, text("old"), text("new")),
            1 => project.write(&format!("{name}.expected.new"), text("new")),
            _ => project
                .write(&format!("{name}.snap"), snap("old"))
                .write(&format!("{name}.snap.new"), snap("new")),
        };
    }
    project
}

/// Returns how many snapshots are new.
#[track_caller]
fn assert_each_is_whole(before: &Tree, now: &Tree) -> usize {
    let is_new = |(pending, new): (&String, &Vec<u8>)| {
        let path = pending.strip_suffix(".new")?;
        let is_new = now.get(path) == Some(new);
        assert!(
            is_new || (now.get(path) == before.get(path) && now.get(pending) == Some(new)),
            "{path} is torn"
        );
        is_new.then_some(())
    };
    before.iter().filter_map(is_new).count()
}

#[test]
fn approval_killed_at_any_moment_leaves_whole_snapshots_and_can_be_undone() {
    let project = many_changes();
    let (before, mut random) = (project.tree(), fastrand::Rng::with_seed(12));
    let started = Instant::now();
    project.run("tintype snapshots approve").exits(0);
    let mut delay = started.elapsed() / 2;
    project.run("tintype snapshots undo").exits(0);
    let mut caught_midway = 0;
    for _ in 0..200 {
        let mut approve = project.spawn("tintype snapshots approve");
        thread::sleep(delay.mul_f64(0.6 + 0.8 * random.f64()));
        approve.kill().and_then(|()| approve.wait()).unwrap();
        // The moments gather around the writes, however fast the machine is.
        match assert_each_is_whole(&before, &project.tree()) {
            0 => delay = delay.mul_f64(1.1),
            60 => delay = delay.mul_f64(0.9),
            _ => caught_midway += 1,
        }
        project.run("tintype snapshots undo").exits(0);
        assert!(project.tree() == before);
    }
    assert!(caught_midway > 0);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "mounts a small file system, which needs user namespaces"]
fn approval_on_a_full_disk_leaves_whole_snapshots_and_can_be_undone() {
    let (source, outer) = (many_changes(), Project::bare());
    outer.write(
        "fill.sh",
        format!(
            "mkdir disk; mount -t tmpfs -o size=2m tmpfs disk || exit
            for free in $(seq 0 12 600); do
                cd disk; rm -rf ./* .tintype; cp -r {}/. .
                head -c $(( ($(df -k --output=avail . | tail -1) - free) * 1024 )) /dev/zero > filler
                tintype snapshots approve; echo exit $?; rm filler; cp -r . ../after-$free
                tintype snapshots undo || exit; cp -r . ../undone-$free; cd ..
            done",
            source.root.display()
        ),
    );
    outer
        .run("unshare -rm sh fill.sh")
        .exits(0)
        .says("No space left")
        .says("exit 2")
        .says("exit 0");
    let (before, copies) = (source.tree(), outer.tree());
    let copy = |prefix: String| -> Tree {
        let files = copies.iter().filter_map(|(path, bytes)| {
            Some((path.strip_prefix(&prefix)?.to_owned(), bytes.clone()))
        });
        files.filter(|(path, _)| !path.starts_with(".tintype/")).collect()
    };
    for free in (0..=600).step_by(12) {
        assert_each_is_whole(&before, &copy(format!("after-{free}/")));
        assert!(copy(format!("undone-{free}/")) == before, "{free}");
    }
}

#[cfg(unix)]
#[test]
fn a_journal_that_cannot_be_written_stops_the_approval_before_any_change() {
    let project = many_changes();
    let before = project.tree();
    let mut shell = project.command("sh -c");
    shell.arg("trap '' XFSZ; ulimit -f 64; tintype snapshots approve");
    crate::common::Ran::of(shell, "").exits(2).says("nothing was changed");
    project.run("tintype snapshots undo").exits(0).says("Nothing to undo");
    assert!(project.tree() == before);
}

#[test]
fn a_damaged_part_of_the_journal_is_named_and_kept_and_the_rest_is_undone() {
    let project = Project::bare();
    project.change("a", "first old", "new").change("b", "second old", "new");
    project.run("tintype snapshots approve").exits(0);
    let path = ".tintype/state/journal/00000001.undo";
    let mut bytes = fs::read(project.path(path)).unwrap();
    let at = bytes.windows(5).position(|window| window == b"first").unwrap();
    bytes[at] ^= 1;
    project
        .write(path, &bytes)
        .run("tintype snapshots undo")
        .exits(1)
        .says(path)
        .says("kept as")
        .says("Restored 1");
    assert_eq!([project.read("a.expected"), project.read("b.expected")], ["new", "second old"]);
    project.run("tintype snapshots undo").exits(0).says("Nothing to undo");
}

#[test]
fn a_damaged_record_or_pending_file_is_named_and_the_rest_go_on() {
    let project = with_candidate("damaged_state");
    let records = project.read(".tintype/state/records");
    project.write(".tintype/state/records", &records[..records.trim_end().len() - 4]);
    project.change("fine", "old", "new").write("src/.lib.rs.pending-snap", "{\"run_id\": \n");
    project.write(".tintype/state/parts/0/0.part", "v1\tliteral");
    project.write("x.snap", "---\nsource: a.rs\n---\nold\n").write("x.snap.new", "---\nsour");
    let ran = project.run("tintype snapshots approve").exits(1).says("Approved 1 snapshot");
    ran.says("records:2: this record is damaged")
        .says("golden.txt: damaged")
        .says(".lib.rs.pending-snap:1")
        .says("0.part is damaged")
        .says("x.snap: damaged");
    assert_eq!(
        [project.read("golden.txt"), project.read("golden.txt.new"), project.read("fine.expected")],
        ["old\n", "new\n", "new"]
    );
}
