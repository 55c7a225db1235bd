//! Checks against real data from public projects, in the folder that `TINTYPE_CORPUS` names.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::common::Project;

fn corpus(part: &str) -> PathBuf {
    Path::new(&env::var_os("TINTYPE_CORPUS").expect("TINTYPE_CORPUS names the corpus")).join(part)
}

fn unpacked(archive: &Path) -> Project {
    let project = Project::bare();
    project.run(&format!("tar -xf '{}'", archive.display())).exits(0);
    project
}

#[test]
#[ignore = "needs TINTYPE_CORPUS"]
fn real_changes_are_approved_in_few_prompts_and_undone() {
    let (mut snapshots, mut prompts) = (0, 0);
    let paths = fs::read_dir(corpus("review")).unwrap().map(|entry| entry.unwrap().path());
    for archive in paths.filter(|path| path.extension().is_some_and(|it| it == "xz")) {
        let project = unpacked(&archive);
        let before = project.tree();
        let candidates = before.iter().filter_map(|(path, bytes)| {
            Some((path.strip_suffix(".new")?.to_owned(), bytes.clone()))
        });
        let expected: std::collections::BTreeMap<_, _> = candidates.collect();
        let review =
            project.answer("tintype snapshots review", &"a\n".repeat(expected.len())).exits(0);
        assert!(project.tree() == expected, "{}", archive.display());
        project.run("tintype snapshots undo").exits(0);
        assert!(project.tree() == before, "{}", archive.display());
        snapshots += expected.len();
        prompts += review.stdout.matches("[a]pprove").count();
    }
    assert_eq!(snapshots, 2110);
    assert!(prompts <= 75, "{prompts} prompts");
}
