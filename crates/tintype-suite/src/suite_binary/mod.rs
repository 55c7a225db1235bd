//! The suite binary: as a command of its own, as libtest's stand-in, and as a worker.

mod catalog;
pub mod execute;
mod in_process;
mod invocation;
mod list;
mod supervise;
mod worker;

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::process::ExitCode;
use std::sync::OnceLock;

use tintype_runner::args::Action;
use tintype_runner::exit::Exit;
use tintype_runner::report::Format;

use self::invocation::{Verb, complain, parse, print};
use crate::Suite;

const USAGE: &str = "\
Usage: <suite> [run-tests | list-tests] [OPTIONS] [FILTER...]

  --pattern PREFIX     Only cases whose name, or a part of it after `::` or `/`, starts with this
  FILTER               Only cases whose name contains this; with --exact, is this
  --skip FILTER        Leave these cases out
  --ignored            Only skipped cases; --include-ignored runs them with the rest
  --partition M/N      A stable share of the cases
  --format FORMAT      One of {FORMATS}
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

static SEED_FLAG: OnceLock<u64> = OnceLock::new();

/// `--seed`, for cases that run in this process. Workers get it as a variable.
#[cfg(feature = "property")]
pub fn seed_flag() -> Option<u64> {
    SEED_FLAG.get().copied()
}

impl Suite<'_> {
    /// Does what the command line asks, and gives the code that `main` must return.
    #[must_use = "`main` must return this, or a failing suite would pass"]
    pub fn run(self) -> ExitCode {
        main(self, env::args_os().skip(1).collect()).into()
    }
}

fn main(mut suite: Suite<'_>, words: Vec<OsString>) -> Exit {
    let outcome = parse(words)
        .map_err(|error| io::Error::other(format!("{error}; `--help` lists the options")))
        .and_then(|(verb, mut args)| {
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
                (Action::Help, _) => print(&USAGE.replace("{FORMATS}", &Format::NAMES.join(", ")))
                    .map(|()| Exit::Done),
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
