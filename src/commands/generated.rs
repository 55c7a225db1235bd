//! Keeps `completions/` and `man/` in step with the command line.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use clap::CommandFactory;

use super::Cli;
use super::completions::{Shell, script};

const REFRESH: &str = "TINTYPE_REGENERATE";

fn add_pages(command: &clap::Command, files: &mut BTreeMap<String, String>) {
    let page = clap_mangen::Man::new(command.clone())
        .title(command.get_display_name().unwrap_or(command.get_name()).to_uppercase())
        .date("2027-01-04")
        .source(format!("Tintype {}", env!("CARGO_PKG_VERSION")));
    let mut roff = Vec::new();
    page.render(&mut roff).unwrap();
    files.insert(format!("man/{}", page.get_filename()), tidied(&String::from_utf8(roff).unwrap()));
    command.get_subcommands().for_each(|subcommand| add_pages(subcommand, files));
}

/// Without what `mandoc -T lint` objects to: breaks next to blank lines, trailing spaces and long lines.
fn tidied(roff: &str) -> String {
    let mut page = String::new();
    for line in roff.replace(".br\n\n.br\n", "\n").lines().map(str::trim_end) {
        let mut length = 0;
        for (index, word) in line.split(' ').enumerate() {
            // A line that starts with a dot or an apostrophe would be a request.
            let breaks = length + word.len() > 76
                && !line.starts_with('.')
                && word.starts_with(|char| !matches!(char, '.' | '\''));
            page += if index == 0 {
                ""
            } else if breaks {
                "\n"
            } else {
                " "
            };
            length = word.len() + if breaks { 0 } else { length + 1 };
            page += word;
        }
        page.push('\n');
    }
    page
}

#[test]
fn committed_completions_and_man_pages_are_fresh() {
    let scripts = [
        ("tintype.bash", Shell::Bash),
        ("_tintype", Shell::Zsh),
        ("tintype.fish", Shell::Fish),
        ("tintype.ps1", Shell::Powershell),
        ("tintype.elv", Shell::Elvish),
    ];
    let mut wanted: BTreeMap<_, _> = scripts
        .into_iter()
        .map(|(name, shell)| (format!("completions/{name}"), script(shell).unwrap()))
        .collect();
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    add_pages(&command, &mut wanted);

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut committed = BTreeMap::new();
    for dir in ["completions", "man"] {
        if env::var_os(REFRESH).is_some() {
            let _ = fs::remove_dir_all(root.join(dir));
            fs::create_dir(root.join(dir)).unwrap();
            wanted
                .iter()
                .filter(|(path, _)| path.starts_with(dir))
                .for_each(|(path, text)| fs::write(root.join(path), text).unwrap());
        }
        for entry in fs::read_dir(root.join(dir)).unwrap().map(Result::unwrap) {
            committed.insert(
                format!("{dir}/{}", entry.file_name().display()),
                fs::read_to_string(entry.path()).unwrap(),
            );
        }
    }
    let stale: Vec<_> = wanted
        .keys()
        .chain(committed.keys())
        .filter(|path| wanted.get(*path) != committed.get(*path))
        .collect();
    assert!(
        stale.is_empty(),
        "{stale:?} are stale; refresh them with `{REFRESH}=1 cargo test --bin tintype generated`"
    );
}
