//! Approval of a directory that is killed.

use std::time::Instant;
use std::{fs, thread};

use crate::common::Project;

const FILES: usize = 200;

fn pending() -> Project {
    let project = Project::bare();
    for (folder, word) in [("a.expected.dir", "old"), ("a.expected.new.dir", "new")] {
        project.write(&format!("{folder}/.tintype-dir"), "");
        (0..FILES)
            .for_each(|index| _ = project.write(&format!("{folder}/{}/{index}", index % 7), word));
    }
    project
}

/// The one word that all of its files hold.
#[track_caller]
fn state(project: &Project) -> String {
    let mut words = Vec::from_iter(
        (0..FILES).map(|index| project.read(&format!("a.expected.dir/{}/{index}", index % 7))),
    );
    words.dedup();
    assert_eq!(words.len(), 1, "it is torn");
    words.remove(0)
}

#[test]
fn a_killed_approval_leaves_it_wholly_old_or_wholly_new() {
    let (project, mut random) = (pending(), fastrand::Rng::with_seed(16));
    let started = Instant::now();
    project.run("tintype snapshots approve a.expected.dir").exits(0);
    let (mut delay, mut caught_midway) = (started.elapsed() / 2, 0);
    project.run("tintype snapshots undo").exits(0);
    let before = project.tree();
    for _ in 0..40 {
        let mut approve = project.spawn("tintype snapshots approve a.expected.dir");
        thread::sleep(delay.mul_f64(0.6 + 0.8 * random.f64()));
        approve.kill().and_then(|()| approve.wait()).unwrap();
        caught_midway += fs::read_dir(project.path(".tintype/state/replacing")).unwrap().count();
        project.run("tintype snapshots list").exits(0);
        // The moments gather around the swap, however fast the machine is.
        delay = delay.mul_f64(if state(&project) == "old" { 1.15 } else { 0.85 });
        project.run("tintype snapshots undo").exits(0);
        assert!(project.tree() == before);
    }
    assert!(caught_midway > 0);
}

/// No signal can be aimed at so short a moment, so this sets up what it leaves.
#[test]
fn any_command_finishes_an_approval_that_was_killed_between_its_two_renames() {
    let project = pending();
    project.write(".tintype/state/replacing/.tintype-1-0.tmp", "a.expected.dir");
    project.run("sh -c 'mkdir .tintype-1-0.tmp; mv a.expected.dir .tintype-1-0.tmp/old; cp -R a.expected.new.dir .tintype-1-0.tmp/new'").exits(0);
    project.write("a.expected.dir/mine", "made since");
    project.run("tintype snapshots list").exits(2).says("cannot finish replacing a.expected.dir");
    project.remove("a.expected.dir/mine");
    project.run("tintype snapshots list").exits(0).says("identical a.expected.dir");
    assert_eq!(state(&project), "new");
    assert!(!project.has(".tintype-1-0.tmp"));
}
