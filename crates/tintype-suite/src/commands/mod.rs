//! The ready schema for testing a command-line program.

#[cfg(feature = "dir")]
mod changes;

use std::cell::Cell;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use tintype::harness;
use tintype_runner::process::{has_children, leave_terminal};

use crate::child::{APPEARANCE_VARIABLES, exit_code};
use crate::outcome::Failure;
use crate::temporary::TemporaryDir;
use crate::{Action, Case, Input, Output, Schema, Step, Suite};

const DIR: &str = "[DIR]";
const DIR_NAME: &str = "[DIR_NAME]";

impl<'a> Suite<'a> {
    /// Adds the cases in the `.snap` files under `folder`, each of which runs `program` in a new temporary
    /// folder. That folder is `[DIR]` in arguments, variables and outputs.
    ///
    /// | Section | Role |
    /// |---|---|
    /// | `ARGS` (quoted list), `STDIN`, `ENV` (list of `KEY=value`, or `-KEY` to unset) | Inputs |
    /// | `FILE name`, its body the contents | Step: write a file |
    /// | `RUN`, its body a quoted list of arguments | Step: run the program |
    /// | `SHOW name`, with the output `CONTENTS` | Step: record a file |
    /// | `CHANGES`, with any paths and the output `FILES` | With the feature `dir`, a step: record what the runs did to the folder |
    /// | `STDOUT`, `STDERR`, `EXIT` | Outputs of a run |
    /// | `KEYS` (list), `FRAMES` | With the feature `terminal`: input and output of an interactive run |
    ///
    /// Output is exact to its last newline. Variables that set colour and width are not inherited.
    ///
    /// A case with no `RUN` runs once, with `ARGS`, after its `FILE` steps and before its others.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     // For a program of the same package: env!("CARGO_BIN_EXE_<name>").
    ///     tintype_suite::suite!().commands("tests/commands", "git").run()
    /// }
    /// ```
    pub fn commands(self, folder: impl Into<PathBuf>, program: impl AsRef<Path>) -> Suite<'a> {
        let program = located(program.as_ref(), harness::package_dir(&self.context));
        let last_dir = Cell::new(None);
        let body = move |case: &Case<'_>| {
            let dir = TemporaryDir::after(last_dir.take())
                .map_err(|error| format!("cannot create a temporary folder: {error}"))?;
            let ran = run_case(&mut Session::new(case, &program, &dir.path));
            // A worker whose case has left a child running is killed, and would leave the folder behind.
            last_dir.set((!has_children()).then_some(dir));
            ran
        };
        self.add_cases(folder.into(), schema(), Box::new(body))
    }
}

/// Cases run in other folders, where a relative path would mean something else.
fn located(program: &Path, package_dir: &Path) -> PathBuf {
    if program.components().count() == 1 {
        return program.to_owned();
    }
    // A nextest archive is unpacked far from where its programs were built.
    let moved = || env::var_os(format!("CARGO_BIN_EXE_{}", program.file_stem()?.to_str()?));
    let path = package_dir.join(program);
    if path.exists() { path } else { moved().map_or(path, PathBuf::from) }
}

fn schema() -> Schema {
    let run = Action::new("RUN")
        .body(Input::QuotedList)
        .output("STDOUT", Output::Lines)
        .output("STDERR", Output::Lines)
        .output("EXIT", Output::Integer);
    Schema::new()
        .input("ARGS", Input::QuotedList)
        .input("STDIN", Input::Text)
        .input("ENV", Input::List)
        .input("KEYS", Input::List)
        .action(Action::new("FILE").args(1).body(Input::Text))
        .action(run)
        .action(Action::new("SHOW").args(1).output("CONTENTS", Output::Lines))
        .action(Action::new("CHANGES").any_args().output("FILES", Output::Lines))
        .output("STDOUT", Output::Lines)
        .output("STDERR", Output::Lines)
        .output("FRAMES", Output::Text)
        .output("EXIT", Output::Integer)
}

fn run_case(session: &mut Session<'_>) -> Result<(), Failure> {
    let case = session.case;
    let steps = |name: &'static str| case.steps().filter(move |step| step.name() == name);
    if steps("RUN").next().is_some() {
        if let Some(name) = ["ARGS", "KEYS"].into_iter().find(|name| case.has(name)) {
            return Err(format!("a case with `RUN` steps cannot have `{name}`").into());
        }
        return case.steps().try_for_each(|step| session.take(step));
    }
    steps("FILE").try_for_each(|step| session.take(step))?;
    session.watching(|session| {
        let set =
            |name: &str, value: &[u8]| case.set_cleaned_by(Some(&session.cleaner), name, value);
        if case.has("KEYS") { session.interact(&set) } else { session.run(case.list("ARGS"), &set) }
    })?;
    case.steps().filter(|step| step.name() != "FILE").try_for_each(|step| session.take(step))
}

/// One case in its folder.
struct Session<'a> {
    case: &'a Case<'a>,
    program: &'a Path,
    dir: &'a Path,
    /// The case's context, which first takes out the folder's path.
    cleaner: tintype::Context,
    #[cfg(feature = "dir")]
    changes: changes::Changes,
}

type Set<'a> = dyn Fn(&str, &[u8]) + 'a;

impl<'a> Session<'a> {
    fn new(case: &'a Case<'a>, program: &'a Path, dir: &'a Path) -> Session<'a> {
        Session {
            cleaner: harness::in_temporary_dir(case.context(), dir, DIR, DIR_NAME),
            #[cfg(feature = "dir")]
            changes: <_>::default(),
            case,
            program,
            dir,
        }
    }

    fn take(&mut self, step: Step<'_>) -> Result<(), Failure> {
        match step.name() {
            "RUN" => self.watching(|session| {
                session.run(step.list(), &|name, value| {
                    step.set_cleaned_by(Some(&session.cleaner), name, value)
                })
            }),
            "CHANGES" => cfg_select! {
                feature = "dir" => self.changes.take(&self.cleaner, self.dir, step.args())
                    .map(|files| step.set_cleaned_by(None, "FILES", files.as_bytes())),
                _ => Err(Failure::from("`CHANGES` needs the feature `dir` of tintype-suite".to_owned())),
            },
            _ => self.write_or_show(step, &step.args()[0]),
        }
    }

    /// If the case records what its runs do to the folder, notes what this one does.
    fn watching(&mut self, run: impl FnOnce(&Self) -> Result<(), Failure>) -> Result<(), Failure> {
        #[cfg(feature = "dir")]
        if self.case.steps().any(|step| step.name() == "CHANGES") {
            let mut changes = std::mem::take(&mut self.changes);
            return changes
                .watch(&self.cleaner, self.dir, || run(self))
                .map(|()| self.changes = changes);
        }
        run(self)
    }

    fn write_or_show(&self, step: Step<'_>, name: &str) -> Result<(), Failure> {
        if !Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(format!("`{} {name}` is outside the case's folder", step.name()).into());
        }
        let path = self.dir.join(name);
        let taken = match step.name() {
            "FILE" => fs::create_dir_all(path.parent().unwrap_or(&path))
                .and_then(|()| fs::write(&path, step.bytes())),
            _ => fs::read(&path)
                .map(|bytes| step.set_cleaned_by(Some(&self.cleaner), "CONTENTS", &bytes)),
        };
        taken.map_err(|error| format!("`{} {name}` failed: {error}", step.name()).into())
    }

    fn command(&self, args: &[String]) -> Result<Command, Failure> {
        let expanded = |text: &str| text.replace(DIR, &self.dir.to_string_lossy());
        let mut command = Command::new(self.program);
        command.args(args.iter().map(|arg| expanded(arg))).current_dir(self.dir);
        for name in APPEARANCE_VARIABLES.iter().filter(|name| env::var_os(name).is_some()) {
            command.env_remove(name);
        }
        if !self.case.has("KEYS") {
            command.env_remove("TERM");
        }
        for item in self.case.list("ENV") {
            if let Some(key) =
                item.strip_prefix('-').filter(|key| !key.is_empty() && !key.contains('='))
            {
                command.env_remove(key);
                continue;
            }
            let (key, value) = item
                .split_once('=')
                .filter(|it| !it.0.is_empty())
                .ok_or_else(|| format!("`{item}` in `ENV` is neither `KEY=value` nor `-KEY`"))?;
            command.env(key, expanded(value));
        }
        Ok(command)
    }

    fn run(&self, args: &[String], set: &Set<'_>) -> Result<(), Failure> {
        leave_terminal();
        let (mut command, input) = (self.command(args)?, self.case.bytes("STDIN"));
        command
            .stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() })
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let output = command.spawn().and_then(|mut child| {
            thread::scope(|scope| {
                // The program need not read it all.
                child.stdin.take().map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
                child.wait_with_output()
            })
        });
        let output =
            output.map_err(|error| format!("cannot run {}: {error}", self.program.display()))?;
        set("STDOUT", &output.stdout);
        set("STDERR", &output.stderr);
        set("EXIT", exit_code(output.status).to_string().as_bytes());
        Ok(())
    }

    #[cfg(feature = "terminal")]
    fn interact(&self, set: &Set<'_>) -> Result<(), Failure> {
        if self.case.has("STDIN") {
            return Err(Failure::from(
                "a case with `KEYS` reads a terminal, so it cannot have `STDIN`".to_owned(),
            ));
        }
        let terminal = crate::Terminal::new();
        #[cfg(feature = "styles")]
        let terminal =
            if harness::keeps_styles(&self.cleaner) { terminal.with_styles() } else { terminal };
        let recording = terminal
            .record(&self.command(self.case.list("ARGS"))?, self.case.list("KEYS"))
            .map_err(|error| error.to_string())?;
        set("FRAMES", recording.frames.as_bytes());
        set("EXIT", recording.exit.to_string().as_bytes());
        Ok(())
    }

    #[cfg(not(feature = "terminal"))]
    fn interact(&self, _set: &Set<'_>) -> Result<(), Failure> {
        Err(Failure::from("`KEYS` needs the feature `terminal` of tintype-suite".to_owned()))
    }
}
