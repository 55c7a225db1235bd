//! A suite's arguments: Tintype's own and libtest's.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;

pub use lexopt::Error as UsageError;
use lexopt::prelude::*;

use super::policy::{self, Policy};
use super::report::Format;
use super::selection::{Ignored, Selection};

/// Seeds properties, unless `--seed` does.
pub const SEED_VARIABLE: &str = "TINTYPE_SEED";

#[derive(Debug, Default)]
pub struct SuiteArgs {
    pub action: Action,
    pub selection: Selection,
    pub format: Option<Format>,
    pub shuffle: bool,
    pub seed: Option<u64>,
    pub concurrency: Option<NonZeroUsize>,
    pub policy: Policy,
    pub nocapture: bool,
    pub isolate: bool,
    pub reformat: bool,
    pub fail_fast: bool,
    /// `None` leaves it to the terminal and `NO_COLOR`.
    pub color: Option<bool>,
    pub verbose: bool,
    /// The key to the channel, in a worker process.
    pub worker: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Run,
    /// libtest's `--list`.
    List,
    /// `cargo bench` passes `--bench`, and cases are not benchmarks.
    Bench,
    Help,
}

impl SuiteArgs {
    pub fn parse(args: impl IntoIterator<Item = OsString>) -> Result<SuiteArgs, UsageError> {
        let mut parsed = SuiteArgs::default();
        parsed.read(&mut lexopt::Parser::from_args(args))?;
        Ok(parsed)
    }

    fn read(&mut self, parser: &mut lexopt::Parser) -> Result<(), lexopt::Error> {
        while let Some(arg) = parser.next()? {
            match arg {
                Value(filter) => self.selection.filters.push(filter.string()?.into()),
                Long("pattern") => self.selection.patterns.push(parser.value()?.string()?.into()),
                Long("skip") => self.selection.skips.push(parser.value()?.string()?),
                Long("exact") => self.selection.is_exact = true,
                Long("ignored") => self.selection.ignored = Ignored::Only,
                Long("include-ignored") => self.selection.ignored = Ignored::Include,
                Long("partition") => self.selection.partition = Some(parser.value()?.parse()?),
                Long("format") => self.format = Some(parser.value()?.parse()?),
                Short('q') | Long("quiet") => self.format = self.format.or(Some(Format::Minimal)),
                Short('v') | Long("verbose" | "show-output") => self.verbose = true,
                Long("shuffle") => self.shuffle = true,
                Long("seed") => self.seed = Some(parser.value()?.parse()?),
                Long("shuffle-seed") => {
                    (self.shuffle, self.seed) = (true, Some(parser.value()?.parse()?))
                }
                Short('j') | Long("concurrency" | "test-threads") => {
                    self.concurrency = Some(parser.value()?.parse()?)
                }
                Long("timeout") => {
                    self.policy.timeout = Some(parser.value()?.parse_with(policy::parse_timeout)?)
                }
                Long("retries") => self.policy.retries = Some(parser.value()?.parse()?),
                Long("nocapture" | "no-capture") => self.nocapture = true,
                Long("reformat") => self.reformat = true,
                Long("isolate") => self.isolate = true,
                Long("fail-fast") => self.fail_fast = true,
                Long("color") => self.color = parser.value()?.parse_with(parse_color)?,
                Long("worker") => self.worker = Some(parser.value()?.string()?),
                Long("list") => self.action = Action::List,
                Long("bench") if self.action == Action::Run => self.action = Action::Bench,
                Short('h') | Long("help") => self.action = Action::Help,
                // Editors and other runners pass these to every test binary.
                Long(
                    "test"
                    | "bench"
                    | "report-time"
                    | "exclude-should-panic"
                    | "force-run-in-process",
                ) => {}
                Short('Z') => drop(parser.value()?),
                _ => return Err(arg.unexpected()),
            }
        }
        Ok(())
    }

    /// How many cases may run at once, when no `-j` says.
    pub fn jobs(&self) -> usize {
        let from_variable = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok();
        let jobs = self
            .concurrency
            .or_else(from_variable)
            .or_else(|| std::thread::available_parallelism().ok());
        jobs.map_or(1, NonZeroUsize::get)
    }

    /// The seed of the shuffle, if there is one. The first call picks it when none was given.
    pub fn shuffle_seed(&mut self) -> Option<u64> {
        self.shuffle.then(|| *self.seed.get_or_insert_with(random_seed))
    }
}

/// The words without the options that libtest lacks, for a harness that is not Tintype's.
#[cfg(feature = "command")]
pub fn without_own_options(words: &[OsString]) -> Vec<OsString> {
    const VALUED: [&str; 7] = [
        "--pattern",
        "--partition",
        "--format",
        "--seed",
        "--concurrency",
        "--timeout",
        "--retries",
    ];
    const SWITCHES: [&str; 4] = ["--shuffle", "--reformat", "--isolate", "--fail-fast"];
    let (mut words, mut kept) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        if VALUED.contains(&&*text) {
            words.next();
        } else if !SWITCHES.contains(&&*text)
            && !text.split_once('=').is_some_and(|it| VALUED.contains(&it.0))
        {
            kept.push(word.clone());
        }
    }
    kept
}

/// Short enough to retype, and exact as a JSON number.
pub fn random_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}

fn parse_color(text: &str) -> Result<Option<bool>, &'static str> {
    match text {
        "auto" => Ok(None),
        "always" => Ok(Some(true)),
        "never" => Ok(Some(false)),
        _ => Err("expected auto, always or never"),
    }
}
