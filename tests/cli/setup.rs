//! `init` and shell completion.

use crate::common::Project;

#[test]
fn init_covers_the_tests_already_there_and_is_safe_to_repeat() {
    let project = Project::package("adopted");
    project.suite("tests/integration.rs", "").write(".gitignore", "/target\r\n*.snap.new");
    project.run("tintype init").exits(0);
    assert_eq!(
        project.read(".gitignore"),
        "/target\r\n*.snap.new\r\n*.new\r\n*.expected.new.*\r\n*.snap.new.*\r\n*.pending-snap\r\n.tintype-*.tmp\r\n!*.expected.dir/\r\n"
    );
    assert!(project.read(".gitattributes").contains("*.expected -text\n"));
    assert_eq!(
        project.run("tintype list").stdout,
        "adopted:@doc\nadopted:@lib\nadopted:integration\n"
    );
    let before = project.tree();
    project.run("tintype init").exits(0).says("Already set up");
    assert_eq!(project.tree(), before);
}

#[cfg(unix)]
#[test]
#[ignore = "needs zsh and fish; .ci/run installs them"]
fn tab_completes_suites_flags_and_candidates_in_three_shells() {
    let project = Project::workspace(&["shell"]);
    project.suite("shell/tests/parser_tests.rs", "").change("my dir/golden", "old", "new");
    for (shell, setup) in [
        ("bash --norc", "source <(tintype completions bash)"),
        ("zsh -f", "autoload -U compinit; compinit -u -D; source <(tintype completions zsh)"),
        (
            "zsh -f",
            &format!(
                "fpath=({}/completions $fpath); autoload -U compinit; compinit -u -D",
                crate::common::CHECKOUT
            ),
        ),
        ("fish --no-config --private", "tintype completions fish | source"),
    ] {
        let mut command = project.command(shell);
        command.env("XDG_DATA_HOME", project.path("home")).env("HISTFILE", project.path("history"));
        let mut terminal = crate::common::terminal::Terminal::open(command, 200);
        terminal.send(&format!("{setup}; echo rea''dy\r")).wait_for("ready");
        terminal.send("tintype list shell:pa\t").wait_for("tintype list shell:parser_tests");
        terminal.send("--all-t\t").wait_for("--all-targets");
        terminal
            .send("\x15tintype snapshots appr\t")
            .wait_for("snapshots approve")
            .send("my\t")
            .wait_for("golden.expected");
        terminal.send("--dry-run\r").wait_for("Would approve 1");
    }
}

#[test]
fn new_writes_working_suites_and_keeps_the_manifests_formatting() {
    let project = Project::workspace(&["scaffolded"]);
    let manifest =
        "\u{feff}# Mine.\r\n[package]\r\nname    = 'scaffolded'  # aligned\r\nedition = '2024'\r\n";
    project.write("scaffolded/Cargo.toml", manifest);
    project.run("tintype new scaffolded:plain_tests").exits(0);
    project
        .run("tintype new scaffolded:files_tests --fixtures")
        .exits(0)
        .says("scaffolded/tests/files/hello.txt");
    project.write("scaffolded/src/main.rs", "fn main() { println!(\"1.0\") }");
    project.run("tintype new scaffolded:text_tests --cases").exits(0);
    project.run("tintype new scaffolded:cli_tests --commands").exits(0);
    let written = project.read("scaffolded/Cargo.toml");
    assert!(
        written.starts_with(manifest)
            && written.matches('\n').count() == written.matches("\r\n").count(),
        "{written:?}"
    );
    project.run("tintype test --approve-all").exits(0).says("4 snapshots");
    assert!(project.read("scaffolded/tests/cli/hello.snap").ends_with("### STDOUT ###\n1.0\n"));

    let before = project.tree();
    project.run("tintype new scaffolded:plain_tests").exits(2).says("already has");
    project.run("tintype new scaffolded:../x_tests").exits(2).says("cannot name a suite");
    project.run("tintype new scafolded:x_tests").exits(4).says("`scaffolded`");
    assert_eq!(project.tree(), before);
}
