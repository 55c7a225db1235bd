//! Gives each case of a finished libtest run its verdict.
//!
//! Tests' output can garble or forge the progress lines. The list of failures and the totals come after all
//! tests have ended, so they decide.

use std::collections::HashMap;
use std::io;

use tintype_runner::selection::Ignored;

use super::output::{Outcome, Transcript};

/// Lists the cases that ran. With `Some(Ignored::Only)`, it lists those that are marked as ignored.
pub type Lister<'a> = dyn Fn(Option<Ignored>) -> io::Result<Vec<String>> + 'a;

/// Every one of `runs` must have [complete totals](Transcript::complete_totals). Names need not be unique.
pub fn of(runs: &[Transcript], list: &Lister<'_>) -> io::Result<Vec<(String, Outcome)>> {
    if runs.iter().all(Transcript::is_regular) {
        return Ok(runs.iter().flat_map(|run| run.reported.clone()).collect());
    }
    let totals = || runs.iter().filter_map(Transcript::complete_totals);
    let mut verdicts = Vec::from_iter(list(None)?.into_iter().map(|name| (name, Outcome::Passed)));
    if verdicts.len() != totals().map(|it| it.passed + it.failed + it.ignored).sum::<usize>() {
        return Err(io::Error::other("it ran other cases than it lists"));
    }
    let claimed: HashMap<&str, &Outcome> = runs
        .iter()
        .flat_map(|run| &run.reported)
        .map(|(name, outcome)| (&**name, outcome))
        .collect();

    let failed_runs = runs.iter().filter(|run| run.totals.is_some_and(|totals| totals.failed > 0));
    let mut failures = counted(failed_runs.flat_map(|run| &run.failures));
    // Of two namesakes, the one whose progress line admits to it has failed.
    for must_be_claimed in [true, false] {
        for (name, outcome) in verdicts.iter_mut().filter(|it| it.1 == Outcome::Passed) {
            let is_claimed = claimed.get(&**name) == Some(&&Outcome::Failed);
            if (is_claimed || !must_be_claimed)
                && (take(&mut failures, name) || take(&mut failures, without_kind(name)))
            {
                *outcome = Outcome::Failed;
            }
        }
    }
    if failures.values().any(|&left| left > 0) {
        return Err(io::Error::other("its list of failures names cases that it does not have"));
    }

    let mut ignored_left: usize = totals().map(|totals| totals.ignored).sum();
    let marked = if ignored_left > 0 { list(Some(Ignored::Only))? } else { Vec::new() };
    let mut marked = counted(&marked);
    // A libtest-mimic case may also decide to be ignored while it runs.
    for must_be_marked in [true, false] {
        for (name, outcome) in verdicts.iter_mut().filter(|it| it.1 == Outcome::Passed) {
            let claim =
                claimed.get(&**name).copied().filter(|it| matches!(it, Outcome::Ignored(_)));
            if ignored_left > 0
                && if must_be_marked { take(&mut marked, name) } else { claim.is_some() }
            {
                *outcome = claim.cloned().unwrap_or(Outcome::Ignored(None));
                ignored_left -= 1;
            }
        }
    }
    Ok(verdicts)
}

/// libtest-mimic lists a case as `[kind] name`, but leaves the kind out of its failures.
pub fn without_kind(name: &str) -> &str {
    name.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(name, |(_, name)| name)
}

fn counted<'a>(names: impl IntoIterator<Item = &'a String>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    names.into_iter().for_each(|name| *counts.entry(name.as_str()).or_default() += 1);
    counts
}

/// Uses up one occurrence of the name, if any is left.
fn take(counts: &mut HashMap<&str, usize>, name: &str) -> bool {
    counts.get_mut(name).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
}
