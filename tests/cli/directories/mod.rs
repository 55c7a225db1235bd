//! Snapshots of directories.
#![cfg(unix)]

mod deciding;
mod interruptions;

use std::fs;

use crate::common::{Project, dependency};

/// Its test asserts on the folder `out`, which git ignores.
fn generator(name: &str, choices: &str) -> (Project, String) {
    let project = Project::with_all_features(name);
    project.suite(
        "tests/a_tests.rs",
        &format!(r#"#[test] fn t() {{ tintype::context!(){choices}.assert_dir("out") }}"#),
    );
    fs::create_dir(project.path("out")).unwrap();
    (project, format!(".tintype/snapshots/{name}/a_tests/t.expected.dir"))
}

fn listed(project: &Project, args: &str, id: &str) -> String {
    project.run(&format!("tintype snapshots list {args}")).exits(0).stdout.replace(id, "DIR")
}

const AWKWARD: &str = r"mkdir -p empty a/b/empty .git/hooks .tintype/state node_modules target && touch blank .git/hooks/x
    printf '*\n' > .gitignore; printf '* text eol=crlf\n' > .gitattributes; printf 'a\r\nb' > a/crlf.txt
    printf '\0\377\1 12ms' > data.bin; echo x > run.sh; chmod +x run.sh; ln -s a/b link; ln -s /nowhere a/dangling
    mkfifo pipe; echo '[package' > Cargo.toml
    for name in a.expected a.expected.new a.snap.new .a.rs.pending-snap .tintype-dir .tintype/state/records tintype.toml \
        CACHEDIR.TAG node_modules/m.js target/t.log .DS_Store aux.rs 'a:b?' 100% $(printf 'caf\351'); do echo $name > $name; done";

#[test]
fn everything_in_a_directory_survives_a_clone_and_every_change_is_noticed() {
    let (project, id) = generator("awkward_tree", r#".filter(r"\d+ms", "")"#);
    let sh = |project: &Project, script: &str| {
        project
            .write("script", format!("mkdir -p out; cd out; {script}"))
            .run("sh -e script")
            .exits(0)
    };
    project.write(
        ".gitignore",
        "/out\n/script\n*.dir\n*.log\ntarget\nnode_modules\n.*.pending-snap\n",
    );
    project.git("init -q");
    project.run("tintype init").exits(0);
    project
        .write(".gitattributes", "* text=auto\n*.txt filter=shout\n")
        .git("config filter.shout.clean 'tr a-z A-Z'");
    sh(&project, AWKWARD);
    project.run("tintype test a_tests --approve-new").exits(0).says("1 snapshot");
    assert_eq!(fs::read(project.path(&format!("{id}/data.bin"))).unwrap(), b"\0\xff\x01 12ms");
    insta::assert_snapshot!(project.read(&format!("{id}/.tintype-dir")), @"
    empty folder: a/b/empty
    link: a/dangling -> /nowhere
    empty folder: empty
    link: link -> a/b
    special file: pipe
    executable: run.sh
    ");
    assert_eq!(listed(&project, "", &id), "", "nothing in it is taken for a candidate");

    project.git("add -A");
    project.git("commit -qm first");
    let clone = Project::bare();
    clone.git(&format!(
        "clone -q -c core.autocrlf=true -c core.symlinks=false {:?} .",
        project.root
    ));
    sh(&clone, AWKWARD);
    clone.write(&format!("{id}/.DS_Store"), "").write(&format!("{id}/a/.crlf.txt.swp"), "");
    clone.run("tintype test a_tests --changed --unreferenced reject").exits(0);
    clone.run("cargo test --test a_tests").exits(0);
    clone.with_nextest("", |ran| ran.exits(0));

    for (change, back, file) in [
        ("chmod -x run.sh", "chmod +x run.sh", "changed DIR/.tintype-dir"),
        ("rmdir empty", "mkdir empty", "changed DIR/.tintype-dir"),
        ("ln -sfn a link", "ln -sfn a/b link", "changed DIR/.tintype-dir"),
        ("rm blank", "touch blank", "deleted DIR/blank"),
        ("touch .hidden", "rm .hidden", "new     DIR/.hidden"),
        ("echo > .gitignore", "echo '*' > .gitignore", "changed DIR/%.gitignore"),
    ] {
        sh(&clone, change);
        clone.run("cargo test --test a_tests").exits(101).says("To approve");
        assert_eq!(listed(&clone, "", &id), format!("{file}\n"));
        sh(&clone, back);
    }
    clone.run("tintype test a_tests --changed").exits(0);
    assert_eq!(listed(&clone, "", &id), "", "a pass withdraws the candidate");
    for file in ["node_modules/m.js", "added.snap"] {
        clone.run("tintype test a_tests --changed").exits(0);
        clone
            .write(&format!("{id}/{file}"), "edited")
            .run("tintype test a_tests --changed")
            .exits(1);
        clone.run("tintype snapshots approve").exits(0);
    }
    assert!(clone.has(&format!("{id}/a/.crlf.txt.swp")), "an approval removes only what it showed");
}

#[test]
fn clean_up_applies_to_names_texts_and_links() {
    let choices = r#".scrub_path(std::env::current_dir().unwrap(), "[ROOT]").filter("id[0-9]+", tintype::numbered("id")).within(0.1).leave_out("cache").leave_out("./log")"#;
    let (project, id) = generator("cleaned_tree", choices);
    let generate = |[first, second]: [u32; 2], number: f64| {
        fs::remove_dir_all(project.path("out")).unwrap();
        project.write(&format!("out/id{first}.txt"), format!("a, before id{second}: {number}"));
        project.write(&format!("out/id{second}.txt"), format!("b in {}", project.root.display()));
        project.write(
            "out/stray",
            [format!("a log of some length with id{first}").as_bytes(), b"\xe9\0"].concat(),
        );
        std::os::unix::fs::symlink(project.path("src"), project.path("out/link")).unwrap();
    };
    generate([1, 2], 1.0);
    project.run("tintype test --approve-all").exits(0);
    assert_eq!(project.read(&format!("{id}/[id-1].txt")), "a, before [id-2]: 1");
    assert_eq!(project.read(&format!("{id}/[id-2].txt")), "b in [ROOT]");
    assert_eq!(project.read(&format!("{id}/.tintype-dir")), "link: link -> [ROOT]/src\n");
    generate([9, 3], 1.05);
    project.write("out/cache/a", "").write("out/log", "").run("tintype test").exits(0);
    project.write("out/more/log", "").write("out/more/cache", "").run("tintype test").exits(1);
    assert_eq!(listed(&project, "", &id), "new     DIR/more/log\n");
}

#[test]
fn what_cannot_be_stored_is_refused_and_nothing_is_written() {
    let project = Project::with_all_features("refused_tree");
    let source = r#"use tintype::context;
        #[test] fn missing() { context!().assert_dir("nowhere") }
        #[test] fn own() { context!().assert_dir(".") }
        #[test] fn inline() { context!().inline("").assert_dir("two") }
        #[test] fn collision() { context!().filter("[0-9]", "N").assert_dir("two") }
        #[test] fn file_and_folder() { context!().filter("a1", "b").filter("a2", "b/c").assert_dir("two") }
        #[test] fn secret() { context!().redact(".a", 0).assert_dir("two") }
        #[test] fn not_ours() { context!().at("src").assert_dir("two") }
        #[test] fn in_the_way() { context!().at("mine").assert_dir("two") }
        #[test] fn heavy() { context!().assert_dir("heavy") }
        #[test] fn many() { context!().assert_dir("../many") }"#;
    let many = Project::bare();
    (0..=50_000).for_each(|index| fs::write(many.path(&index.to_string()), "").unwrap());
    project.suite("tests/a_tests.rs", &source.replace("../many", many.root.to_str().unwrap()));
    project.write("two/a1", "").write("two/a2", "").write("mine.new/precious", "");
    let before = project.tree();
    fs::create_dir(project.path("heavy")).unwrap();
    fs::File::create(project.path("heavy/sparse")).unwrap().set_len(1 << 40).unwrap();

    let ran = project.run("tintype test --format json").exits(1);
    for (case, cause) in [
        ("missing", "nowhere: No such file"),
        ("own", "would hold its own snapshot"),
        ("inline", "cannot be inline"),
        ("collision", "entries the path aN"),
        ("file_and_folder", "entries the path b"),
        ("secret", "needs a serde format"),
        ("not_ours", "Tintype did not write it"),
        ("in_the_way", "cannot be written"),
        ("heavy", "limit of 256 MiB"),
        ("many", "limit of 50000 files and folders"),
    ] {
        let message = ran.case(case)["messages"][0]["text"].to_string();
        assert!(message.contains(cause), "{case}: {message}");
    }
    project.remove("heavy/sparse");
    assert_eq!(project.tree(), before);
}

#[test]
fn changes_go_by_the_files_on_disk_and_by_paths_that_can_match() {
    let project =
        Project::package_with("sifted", &dependency("tintype-suite", &["dir", "filters"]));
    project.harness_suite("a_tests", r#".commands("tests/commands", "sh").clean_up(|ctx| ctx.filter("id[0-9]", numbered("id")))"#);
    let case = |path: &str| {
        format!(
            "### TITLE ###\n{path}\n### ARGS ###\n-c\necho id2 > a; echo id3 > key\n### FILE key ###\nid4\n\n### FILE same ###\nid1\n### CHANGES {path} ###\n"
        )
    };
    project.write("tests/commands/good.snap", case("./"));
    project.write("tests/commands/bad.snap", ["typo", "*", "/", "../"].map(case).concat());
    let ran = project.run("tintype test --approve-all").exits(1).says("1 passed, 4 failed");
    ran.says("`CHANGES typo` names nothing in the case's folder");
    assert!(
        project
            .read("tests/commands/good.snap")
            .ends_with("--- added a\n[id-1]\n--- changed key\n[id-2]\n")
    );
}

#[test]
fn a_command_case_records_what_its_runs_did() {
    let project = Project::harness("changing", r#".commands("tests/commands", "sh")"#);
    let cases = r"### TITLE ###
edits
### FILE kept ###
same
### FILE edited ###
old
### FILE gone ###
### RUN ###
-c
rm gone; pwd > edited; mkdir -p e sub; printf -- '--- x\nend' > sub/a; chmod +x sub/a; touch passing
### FILE by-the-case ###
### RUN ###
-c
rm passing; ln -s kept link; printf '\0\1\2' > bin
### CHANGES sub ###
### CHANGES ###
### RUN ###
-c
touch e/filled
### CHANGES ###
### CHANGES ###
";
    project.write("tests/commands/a.snap", cases).run("tintype test --approve-all").exits(0);
    insta::assert_snapshot!(project.read("tests/commands/a.snap"));
    project.run("cargo test").exits(0);
}
