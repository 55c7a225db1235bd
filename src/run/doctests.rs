//! Doctests, which only Cargo can build and run: one invocation, cut up by package.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use tintype_suite::runner::capture::Capture;
use tintype_suite::runner::exit::Exit;
use tintype_suite::runner::process::{Ending, Mode, Process, Step, Stop};
use tintype_suite::runner::result::{Cause, SuiteResult};
use tintype_suite::runner::selection::Ignored;

use super::cargo::CargoFlags;
use super::job::Job;
use super::libtest::output::{self, Transcript};
use super::libtest::{case_result, listed_name};
use super::lines::Lines;
use crate::discovery::packages::Target;
use crate::discovery::suites::{Scope, Source, Suite};
use crate::problem::Problem;

pub struct Doctests<'a> {
    pub jobs: Vec<&'a Job<'a>>,
    /// Every suite in scope: Cargo runs the doctests of all of them.
    pub all: &'a [Suite],
    pub flags: &'a CargoFlags,
    pub scope: &'a Scope,
    pub workspace_root: &'a Path,
}

/// What follows one `Doc-tests <crate>` line.
struct Part {
    crate_name: String,
    /// From edition 2024, rustdoc runs libtest once for merged doctests and once for the rest.
    runs: Vec<Transcript>,
    listed: Vec<String>,
    text: Capture,
    started: Instant,
    ended: Instant,
}

impl Doctests<'_> {
    pub fn run(&self, threads: usize) -> Result<()> {
        let (mut parts, ending) = self.invoke(&[format!("--test-threads={threads}")])?;
        let has_failed_case = parts
            .iter()
            .flat_map(|part| &part.runs)
            .any(|run| run.totals.is_some_and(|it| it.failed > 0));
        for job in &self.jobs {
            let (cause, reason) = match ending.stop {
                Some(_) => ending.cut_short(),
                None => (Cause::Test, "rustdoc did not finish".to_owned()),
            };
            let mut suite = SuiteResult::failed(&job.suite.id, cause, reason);
            if let Some(mut part) = take_part(&mut parts, job.suite) {
                let is_explained = ending.is_success()
                    || has_failed_case
                    || self.jobs.len() < self.libraries().count();
                if is_explained
                    && !part.runs.is_empty()
                    && part.runs.iter().all(|run| run.complete_totals().is_some())
                {
                    suite = SuiteResult::new(&job.suite.id);
                } else {
                    suite.output = part.text.take();
                }
                suite.duration = part.ended - part.started;
                for mut run in part.runs {
                    let mut verdicts = std::mem::take(&mut run.reported);
                    verdicts.retain(|(name, _)| admits(job, name));
                    job.run.report.advance(verdicts.len());
                    let cases = verdicts
                        .into_iter()
                        .map(|(name, outcome)| (run.take_output(&name), name, outcome));
                    job.run.report.cases(
                        &job.suite.id,
                        cases.map(|(output, name, outcome)| case_result(name, outcome, output)),
                    );
                }
            }
            job.run.report.suite(suite);
        }
        Ok(())
    }

    /// The names of each job's cases.
    pub fn list(&self) -> Result<Vec<Vec<String>>> {
        let (mut parts, _) = self.invoke(&["--list".to_owned()])?;
        let names = |job: &&Job<'_>| {
            let listed = take_part(&mut parts, job.suite).into_iter().flat_map(|part| part.listed);
            listed.filter(|name| admits(job, name)).collect()
        };
        Ok(self.jobs.iter().map(names).collect())
    }

    fn invoke(&self, args: &[String]) -> Result<(Vec<Part>, Ending)> {
        let job = self.jobs[0];
        let mut process = Process::spawn(self.command(args), Mode::Merged)
            .context("cannot run cargo")?
            .gathering();
        let (mut lines, mut parts, mut preamble) =
            (Lines::default(), Vec::<Part>::new(), Capture::default());
        let ending = loop {
            let step = process.step(&mut |bytes| {
                lines.push(bytes, &mut |line| take_line(line, &mut parts, &mut preamble));
                if job.run.args.nocapture {
                    job.run.report.echo(bytes);
                }
            })?;
            match (step, parts.last()) {
                (Step::Ended(ending), _) => break ending,
                // The limit is on tests, not on compiling what comes before them.
                (Step::Running, Some(part))
                    if part.runs.last().is_some_and(|run| run.totals.is_none()) =>
                {
                    process.enforce(job.policies.of(None).timeout, part.ended);
                }
                (Step::Running, _) => {}
            }
        };
        if parts.is_empty() && !ending.is_success() && ending.stop != Some(Stop::Interrupt) {
            bail!(Problem::new(
                Exit::BuildFailed,
                format!("the build failed\n{}", preamble.take().trim_end())
            ));
        }
        Ok((parts, ending))
    }

    fn command(&self, args: &[String]) -> Command {
        let run = self.jobs[0].run;
        let selection = &run.args.selection;
        let mut cargo =
            self.flags.command(&["test", "--doc", "--no-fail-fast", "--color=never"], self.scope);
        cargo.envs(self.jobs[0].insta_variables(false));
        cargo.args(["--config=term.quiet=false", "--"]).args(args);
        cargo.args(match selection.ignored {
            Ignored::Skip => None,
            Ignored::Only => Some("--ignored"),
            Ignored::Include => Some("--include-ignored"),
        });
        cargo.args(run.args.nocapture.then_some("--nocapture"));
        // These only save time; the verdicts are filtered exactly. rustdoc splits arguments at spaces.
        let terms =
            if selection.patterns.is_empty() { &selection.filters } else { &selection.patterns };
        let words: Option<Vec<&str>> = terms
            .iter()
            .map(|term| term.text.split_whitespace().find(|word| !word.starts_with('-')))
            .collect();
        cargo.args(words.unwrap_or_default());
        let skips = selection
            .skips
            .iter()
            .filter(|_| !selection.is_exact)
            .cloned()
            .chain(self.unselected_folders());
        cargo.args(
            skips
                .filter(|skip| !skip.contains(char::is_whitespace))
                .map(|skip| format!("--skip={skip}")),
        );
        cargo
    }

    fn libraries(&self) -> impl Iterator<Item = (&Suite, &Target)> {
        self.all.iter().filter_map(|suite| Some((suite, library(suite)?)))
    }

    /// A doctest's name starts with its file, so a package's can be skipped by its source folder.
    fn unselected_folders(&self) -> Vec<String> {
        let folder = |target: &Target| {
            let source =
                target.src_path.strip_prefix(self.workspace_root).unwrap_or(&target.src_path);
            source.with_file_name("").to_string_lossy().into_owned()
        };
        let selected: Vec<String> =
            self.jobs.iter().filter_map(|job| library(job.suite)).map(folder).collect();
        let folders = self.libraries().map(|(_, target)| folder(target));
        folders
            .filter(|folder| {
                !selected.iter().any(|kept| kept.contains(folder) || folder.starts_with(kept))
            })
            .collect()
    }
}

fn library(suite: &Suite) -> Option<&Target> {
    match &suite.source {
        Source::Doctests(target) => Some(target),
        Source::Target(..) | Source::Command(_) => None,
    }
}

/// The suite is in one partition as a whole, so only names count here.
fn admits(job: &Job<'_>, name: &str) -> bool {
    job.run.args.selection.admits_name(name)
}

fn take_part(parts: &mut Vec<Part>, suite: &Suite) -> Option<Part> {
    let crate_name = library(suite)?.name.replace('-', "_");
    Some(parts.remove(parts.iter().position(|part| part.crate_name == crate_name)?))
}

fn take_line(bytes: &[u8], parts: &mut Vec<Part>, preamble: &mut Capture) {
    let line = String::from_utf8_lossy(bytes);
    let is_between_runs =
        parts.last().and_then(|part| part.runs.last()).is_none_or(|run| run.totals.is_some());
    if let Some(name) = line.strip_prefix("   Doc-tests ").filter(|_| is_between_runs) {
        let (crate_name, now) = (name.trim().replace('-', "_"), Instant::now());
        return parts.push(Part {
            crate_name,
            runs: Vec::new(),
            listed: Vec::new(),
            text: Capture::default(),
            started: now,
            ended: now,
        });
    }
    let Some(part) = parts.last_mut() else { return preamble.push(bytes) };
    part.text.push(bytes);
    part.ended = Instant::now();
    if is_between_runs && output::announcement(line.trim_end()).is_some() {
        part.runs.push(Transcript::default());
    } else if is_between_runs {
        return part.listed.extend(listed_name(&line).map(str::to_owned));
    }
    if let Some(run) = part.runs.last_mut() {
        run.line(bytes);
    }
}
