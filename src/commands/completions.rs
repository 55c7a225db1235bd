//! `tintype completions`, and the answers that its scripts ask for.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use clap_complete::CompletionCandidate;
use clap_complete::env::{CompleteEnv, Elvish, EnvCompleter, Fish, Powershell, Shells, Zsh};
use tintype_core::text::{is_invisible, one_line};
use tintype_runner::exit::Exit;

use super::app::App;
use crate::discovery::cargo::Cargo;
use crate::discovery::packages::Metadata;
use crate::discovery::scope::Scope;
use crate::discovery::workspace::Workspace;
use crate::snapshots::Inventory;

/// A script sets this when it calls back for completions.
const VARIABLE: &str = "TINTYPE_COMPLETE";
const SHELLS: Shells<'static> = Shells(&[&Bash, &Zsh, &Fish, &Powershell, &Elvish]);

/// Print a script that completes commands, flags, suites and candidates
///
/// For bash, add `source <(tintype completions bash)` to ~/.bashrc; for zsh, the same with `zsh` to
/// ~/.zshrc; for fish, save the script as ~/.config/fish/completions/tintype.fish.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// The shell to write the script for
    shell: Option<Shell>,
    /// Print the suite selectors instead, one a line
    #[arg(long)]
    tests: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
    Elvish,
}

pub(super) fn run(app: &App, args: Args) -> Result<Exit> {
    app.console.print(&match args.shell {
        Some(shell) => script(shell)?,
        None => selectors()?.iter().map(|selector| format!("{}\n", one_line(selector))).collect(),
    })?;
    Ok(Exit::Done)
}

pub fn script(shell: Shell) -> Result<String> {
    let completer: &dyn EnvCompleter = match shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
        Shell::Powershell => &Powershell,
        Shell::Elvish => &Elvish,
    };
    let mut script = Vec::new();
    completer.write_registration(VARIABLE, "tintype", "tintype", "tintype", &mut script)?;
    if let Shell::Zsh = shell {
        // Loaded from $fpath, the file is itself the completion function, and is called at once.
        script.extend(b"if [[ $funcstack[1] == _tintype ]]; then _clap_dynamic_completer_tintype \"$@\"; fi\n");
    }
    Ok(String::from_utf8(script)?.trim_start().to_owned())
}

/// Answers and exits, if a completion script started this process.
pub fn answer_shell(command: fn() -> clap::Command) {
    CompleteEnv::with_factory(command).var(VARIABLE).shells(SHELLS).complete();
}

fn selectors() -> Result<Vec<String>> {
    let workspace = Workspace::of_cargo(None, None)?;
    let suites = Scope::whole_workspace()
        .select(&Metadata::read(&Cargo::default())?, &workspace.settings)?
        .selected;
    let packages = suites.chunk_by(|a, b| a.package == b.package);
    Ok(packages
        .flat_map(|suites| {
            [format!("{}:...", suites[0].package)]
                .into_iter()
                .chain(suites.iter().map(|it| it.id.to_string()))
        })
        .collect())
}

pub fn suites(typed: &OsStr) -> Vec<CompletionCandidate> {
    let selectors = selectors().unwrap_or_default();
    let with_package = offer(selectors.iter().map(String::as_str), typed);
    if !with_package.is_empty() {
        return with_package;
    }
    offer(
        selectors
            .iter()
            .filter_map(|selector| Some(selector.split_once(':')?.1))
            .collect::<BTreeSet<_>>(),
        typed,
    )
}

pub fn candidates(typed: &OsStr) -> Vec<CompletionCandidate> {
    let ids = || {
        anyhow::Ok(
            Inventory::search(&Workspace::nearest(None)?.store)?
                .ids()
                .map(ToString::to_string)
                .collect::<Vec<_>>(),
        )
    };
    offer(ids().unwrap_or_default().iter().map(String::as_str), typed)
}

fn offer<'a>(words: impl IntoIterator<Item = &'a str>, typed: &OsStr) -> Vec<CompletionCandidate> {
    let typed = typed.to_string_lossy();
    words
        .into_iter()
        .filter(|word| word.starts_with(&*typed) && !word.contains(is_invisible))
        .map(CompletionCandidate::new)
        .collect()
}

/// Bash breaks words at colons, which clap's own script does not allow for.
struct Bash;

impl EnvCompleter for Bash {
    fn name(&self) -> &'static str {
        "bash"
    }

    fn is(&self, name: &str) -> bool {
        name == "bash"
    }

    fn write_registration(
        &self,
        variable: &str,
        _name: &str,
        _bin: &str,
        _completer: &str,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        out.write_all(include_str!("completions.bash").replace("VARIABLE", variable).as_bytes())
    }

    /// The one argument is the line up to the cursor.
    fn write_complete(
        &self,
        command: &mut clap::Command,
        args: Vec<OsString>,
        dir: Option<&Path>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        // The extra letter makes a word of the place after a final space, and is then taken off.
        let line = format!("{}x", args[0].to_string_lossy());
        let mut words = shlex::split(&line).unwrap_or_default();
        let Some(last) = words.last_mut().and_then(String::pop).map(|_| words.len() - 1) else {
            return Ok(());
        };
        let kept = words[last].rfind([':', '=']).map_or(0, |at| at + 1);
        for offer in clap_complete::engine::complete(
            command,
            words.into_iter().map(Into::into).collect(),
            last,
            dir,
        )? {
            writeln!(
                out,
                "{}",
                offer.get_value().to_string_lossy().get(kept..).unwrap_or_default()
            )?;
        }
        Ok(())
    }
}
