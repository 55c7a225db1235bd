//! One test that compares a directory of 5,000 files.

use anyhow::Result;

use crate::measure::{Comparison, race};
use crate::workload::{Bench, Project, Style, local_crate};

const FILES: usize = 5000;
const EDITED: &str = "p0/out/module_0/file_0.rs";
const SNAPBOX: &str = r#"snapbox = { version = "=1.2.2", features = ["dir"] }"#;

fn project<'a>(
    bench: &'a Bench,
    name: &str,
    dependency: &str,
    assertion: &str,
) -> Result<Project<'a>> {
    let project = bench.one_test(&format!("directory-{name}"), dependency, assertion)?;
    write_tree(&project, "out").map(|()| project)
}

/// Each file has 40 lines.
fn write_tree(project: &Project<'_>, folder: &str) -> Result<()> {
    (0..FILES).try_for_each(|file| {
        let line = |line| format!("pub const ITEM_{line}: usize = {};\n", file * line);
        project.write(
            &format!("p0/{folder}/module_{}/file_{file}.rs", file % 100),
            String::from_iter((0..40).map(line)),
        )
    })
}

pub fn comparing(bench: &Bench) -> Result<Vec<Comparison>> {
    let ours = project(
        bench,
        "tintype",
        &local_crate("tintype", &["dir"]),
        r#"tintype::context!().assert_dir("out")"#,
    )?;
    ours.record(Style::Tintype)?;
    let peer = |name, profile: &str| {
        let peer =
            project(bench, name, SNAPBOX, r#"snapbox::assert_subset_eq("expected", "out")"#)?;
        peer.write(".cargo/config.toml", profile)?;
        write_tree(&peer, "expected")?;
        peer.run("cargo", &["test"]).map(|()| peer)
    };
    let plain = peer("snapbox", "")?;
    let best = peer("snapbox-optimised", "[profile.dev.package.\"*\"]\nopt-level = 3\n")?;

    let mut comparisons = Vec::new();
    let without_candidate = || ours.run("tintype", &["snapshots", "reject"]);
    for (workload, exit) in
        [("A directory of 5,000 files", 0), ("The same, with one file changed", 101)]
    {
        let [mut a, mut b, mut c] =
            [&ours, &plain, &best].map(|it| it.contender("cargo", &["test"]).exiting(exit));
        a = a.after(&without_candidate);
        let [time, plain_time, best_time] = race(11, [&mut a, &mut b, &mut c])?;
        comparisons.extend([
            Comparison::speed(workload, time, ("snapbox as it comes", plain_time), 1.0),
            Comparison::speed(workload, time, ("snapbox optimised", best_time), 1.0),
        ]);
        [&ours, &plain, &best].iter().try_for_each(|it| it.write(EDITED, "changed\n"))?;
    }
    Ok(comparisons)
}
