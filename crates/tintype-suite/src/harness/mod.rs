//! The suite binary: as a command of its own, as libtest's stand-in, and as a worker.

mod catalog;
pub mod execute;
mod in_process;
mod list;
mod supervise;
mod worker;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use tintype::internal::text;

use crate::Suite;
use crate::runner::args::{Action, SuiteArgs};
use crate::runner::exit::Exit;

const USAGE: &str = "\
Usage: <suite> [run-tests | list-tests] [OPTIONS] [FILTER...]

  --pattern PREFIX     Only cases whose name, or a part of it after `::` or `/`, starts with this
  FILTER               Only cases whose name contains this; with --exact, is this
  --skip FILTER        Leave these cases out
  --ignored            Only skipped cases; --include-ignored runs them with the rest
  --partition M/N      A stable share of the cases
  --format FORMAT      pretty, minimal, tap, json or junit
  --concurrency N      How many cases run at once [default: the number of CPUs]
  --shuffle            Run in a random order, and print its seed
  --seed N             The seed of the shuffle and of properties
  --timeout TIME       Fail a case that takes longer, such as `90s`
  --retries N          Try a failed case again; a snapshot mismatch is never retried
  --fail-fast          Start no case after the first failure
  --isolate            Give each case a new process
  --nocapture          Show output as it comes; with --concurrency 1, run in this process
  --color WHEN         auto, always or never
  -v, --verbose        Print every case, and all output
  --list               List the cases as libtest does
";

/// How the binary was called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    RunTests,
    ListTests,
    /// With no verb. Cargo gives a filter to every test binary, so one that matches nothing here is no error.
    Libtest,
}

static SEED_FLAG: OnceLock<u64> = OnceLock::new();

/// `--seed`, for cases that run in this process. Workers get it as a variable.
#[cfg(feature = "property")]
pub fn seed_flag() -> Option<u64> {
    SEED_FLAG.get().copied()
}

pub fn main(mut suite: Suite<'_>, words: Vec<OsString>) -> Exit {
    let outcome = parse(words).map_err(io::Error::other).and_then(|(verb, mut args)| {
        args.shuffle_seed();
        args.seed.inspect(|seed| _ = SEED_FLAG.set(*seed));
        for entry in suite.entries.iter_mut().filter(|_| args.reformat) {
            if let Some(reformatter) = entry.source.reformatter() {
                entry.source = reformatter;
            }
        }
        let suite = &suite;
        match (args.action, &args.worker) {
            (_, Some(key)) => worker::serve(suite, key).map(|()| Exit::Done),
            (Action::Help, _) => print(USAGE).map(|()| Exit::Done),
            (Action::Bench, _) => Ok(Exit::Done),
            (Action::List, _) => list::run(suite, &args, Verb::Libtest),
            (Action::Run, _) if verb == Verb::ListTests => list::run(suite, &args, verb),
            (Action::Run, _) => supervise::run(suite, &args, verb),
        }
    });
    outcome.unwrap_or_else(|error| {
        if error.kind() == ErrorKind::BrokenPipe {
            Exit::Interrupted
        } else {
            complain(&error.to_string(), Exit::Refused)
        }
    })
}

fn parse(mut words: Vec<OsString>) -> Result<(Verb, SuiteArgs), String> {
    let verb = match words.first().and_then(|word| word.to_str()) {
        Some("run-tests") => Verb::RunTests,
        Some("list-tests") => Verb::ListTests,
        _ => Verb::Libtest,
    };
    if verb != Verb::Libtest {
        words.remove(0);
    }
    // nextest passes a case's name as it is, even one that looks like a flag.
    if std::env::var_os("NEXTEST").is_some()
        && matches!(&words[..], [first, _, third, ..] if first == "--exact" && third == "--nocapture")
    {
        let name = words.remove(1);
        words.extend(["--".into(), name]);
    }
    Ok((
        verb,
        SuiteArgs::parse(words).map_err(|error| format!("{error}; `--help` lists the options"))?,
    ))
}

/// For text that a reader may stop reading.
fn print(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn complain(message: &str, exit: Exit) -> Exit {
    let _ = writeln!(io::stderr(), "error: {}", text::printable(message));
    exit
}

/// Why a selection that holds nothing is an error here, if it is.
fn unmatched(args: &SuiteArgs, verb: Verb) -> Option<String> {
    let (cause, hint) = args
        .selection
        .unmatched()
        .filter(|_| verb != Verb::Libtest || !args.selection.patterns.is_empty())?;
    Some(hint.map_or(cause.clone(), |hint| format!("{cause}\nhint: {hint}")))
}

impl Suite<'_> {
    /// `package:name`, as the command has it.
    fn id(&self) -> String {
        format!("{}:{}", self.context.package(), self.context.suite())
    }
}
