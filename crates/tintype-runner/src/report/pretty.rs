//! The default format: failures as they happen, then the mismatches and the totals.

use std::fmt::Write;

use tintype_core::text::{self, count, without_colors};

use super::details;
use super::reporter::{Options, Reporter};
use super::style::{Ink, Style};
use super::summary::{Conclusion, Summary, Unreferenced};
use crate::result::{CaseResult, Cause, Counts, Status, SuiteResult};

const FAILURES_IN_FULL: usize = 20;
const FAILURES_BY_NAME: usize = 50;
const SKIPS_BY_NAME: usize = 10;
const FIRST_LINES: usize = 30;
const LAST_LINES: usize = 50;
const MAX_LINE_BYTES: usize = 1000;
const UNREFERENCED_BY_NAME: usize = 5;

pub struct Pretty {
    options: Options,
    failures: usize,
    skips: usize,
}

impl Pretty {
    pub fn new(options: Options) -> Pretty {
        Pretty { options, failures: 0, skips: 0 }
    }

    fn failure(&mut self, out: &mut String, suite: &str, case: &CaseResult) {
        self.failures += 1;
        if self.options.is_verbose || self.failures <= FAILURES_IN_FULL {
            push_case(out, suite, case, self.options.style, self.options.is_verbose);
            out.push('\n');
        } else if self.failures <= FAILURES_BY_NAME {
            push_brief(out, suite, case, self.options.style);
        }
    }
}

impl Reporter for Pretty {
    fn case(&mut self, out: &mut String, suite: &str, case: &CaseResult) {
        match case.status {
            // Mismatches wait for the end, where equal edits are shown once.
            Status::Failed(Cause::Snapshot) => {}
            Status::Failed(_) | Status::Flaky => self.failure(out, suite, case),
            _ if self.options.is_verbose => push_case(out, suite, case, self.options.style, true),
            // Unlike `#[ignore]`, this may come as a surprise.
            Status::Skipped if case.has_skipped_itself => {
                self.skips += 1;
                if self.skips <= SKIPS_BY_NAME {
                    push_brief(out, suite, case, self.options.style);
                }
            }
            Status::Passed | Status::Skipped => {}
        }
    }

    fn suite(&mut self, out: &mut String, suite: &SuiteResult, _verdict: Status) {
        match suite.as_case() {
            // The totals say how many there are.
            _ if suite.is_unchanged && !self.options.is_verbose => {}
            Some(case) if case.status == Status::Skipped => {
                push_brief(out, &suite.name, &case, self.options.style)
            }
            Some(case) => self.case(out, &suite.name, &case),
            None => {}
        }
    }

    fn finish(&mut self, out: &mut String, summary: &Summary, conclusion: &Conclusion) {
        if self.failures > FAILURES_IN_FULL && !self.options.is_verbose {
            let _ = writeln!(
                out,
                "\n{} shown in full; -v shows all {}.\n",
                count(FAILURES_IN_FULL, "failure"),
                self.failures
            );
        }
        if let Some(more @ 1..) = self.skips.checked_sub(SKIPS_BY_NAME) {
            let _ = writeln!(out, "And {}; -v names them.", count(more, "more skipped case"));
        }
        *out += &conclusion.diffs;
        push_totals(out, summary, conclusion, self.options.style);
    }
}

fn push_title(out: &mut String, suite: &str, case: &CaseResult, style: Style) {
    let (ink, word) = match case.status {
        Status::Passed => (Ink::Good, "PASS"),
        Status::Flaky => (Ink::Warning, "FLAKY"),
        Status::Skipped => (Ink::Warning, "SKIP"),
        Status::Failed(_) => (Ink::Bad, "FAIL"),
    };
    let name = style.paint(Ink::Strong, clipped(&case.name));
    let _ = write!(out, "{} {} {name}", style.paint(ink, word), text::one_line(suite));
    if case.attempts > 1 {
        let _ = write!(out, " ({} attempts)", case.attempts);
    }
}

/// The case on one line.
pub fn push_brief(out: &mut String, suite: &str, case: &CaseResult, style: Style) {
    push_title(out, suite, case, style);
    let _ = match details::headline(case) {
        "" => writeln!(out),
        headline => writeln!(out, ": {}", clipped(headline)),
    };
}

/// The case with its messages and output, but not its mismatches.
pub fn push_case(out: &mut String, suite: &str, case: &CaseResult, style: Style, is_whole: bool) {
    push_title(out, suite, case, style);
    if let Some(duration) = case.duration {
        *out += &style.paint(Ink::Faint, format_args!(" [{:.3} s]", duration.as_secs_f64()));
    }
    out.push('\n');
    for message in &case.messages {
        if let Some(location) = &message.location {
            let _ = writeln!(out, "  at {}", text::one_line(location));
        }
        push_block(out, "  ", &message.text, is_whole);
    }
    // Other control codes are shown as stand-ins, but a colour on every word would bury the text.
    if !case.output.trim().is_empty() {
        push_block(
            out,
            &style.paint(Ink::Faint, "  | "),
            without_colors(&case.output).trim_matches('\n'),
            is_whole,
        );
    }
}

fn push_block(out: &mut String, margin: &str, block: &str, is_whole: bool) {
    let lines: Vec<&str> = block.lines().collect();
    let hidden = if is_whole { 0..0 } else { FIRST_LINES..lines.len().saturating_sub(LAST_LINES) };
    for (index, line) in lines.iter().enumerate() {
        // The count of dropped bytes would otherwise always be among the hidden lines.
        if !hidden.contains(&index) || line.ends_with("bytes of output dropped]") {
            let line =
                if is_whole { text::printable(line).into_owned() } else { clipped_with_tabs(line) };
            let _ = writeln!(out, "{margin}{line}");
        } else if index == hidden.start {
            let _ =
                writeln!(out, "{margin}[{} not shown; -v shows them]", count(hidden.len(), "line"));
        }
    }
}

fn clipped(name: &str) -> String {
    text::one_line(&clipped_with_tabs(name)).into_owned()
}

fn clipped_with_tabs(line: &str) -> String {
    let end = line.floor_char_boundary(MAX_LINE_BYTES);
    format!("{}{}", text::printable(&line[..end]), if end < line.len() { "…" } else { "" })
}

pub fn push_totals(out: &mut String, summary: &Summary, conclusion: &Conclusion, style: Style) {
    let label = |text: &str| style.paint(Ink::Strong, format_args!("{:<12}", format!("{text}:")));
    let _ = writeln!(out, "{}{}", label("Suites"), counts(summary.suites, style));
    let _ = writeln!(
        out,
        "{}{} in {:.2} s",
        label("Cases"),
        counts(summary.cases, style),
        summary.duration.as_secs_f64()
    );
    if conclusion.candidates > 0 {
        let _ = writeln!(out, "{}{} to review", label("Candidates"), conclusion.candidates);
    }
    if summary.approved > 0 {
        let _ = writeln!(out, "{}{}", label("Approved"), count(summary.approved, "snapshot"));
    }
    if let Some(seed) = summary.seed {
        let _ = writeln!(out, "{}--shuffle --seed {seed}", label("Order"));
    }
    if summary.is_interrupted {
        let _ =
            writeln!(out, "{}", style.paint(Ink::Bad, "Interrupted before the end of the run."));
    } else if summary.is_unfinished {
        let _ =
            writeln!(out, "{}", style.paint(Ink::Bad, "Stopped early; other cases did not run."));
    }
    push_unreferenced(out, &conclusion.unreferenced, style);
    for note in &conclusion.notes {
        let _ = writeln!(out, "{}", text::printable(note));
    }
    for (purpose, command) in &conclusion.commands {
        let _ = writeln!(out, "{}{command}", label(purpose));
    }
}

pub fn push_unreferenced(out: &mut String, unreferenced: &Unreferenced, style: Style) {
    let classes = [
        (&unreferenced.orphaned, "orphaned snapshot", "whose case or suite is gone"),
        (&unreferenced.unused, "unused snapshot", "whose case passed without it here"),
    ];
    for (ids, noun, meaning) in classes.into_iter().filter(|class| !class.0.is_empty()) {
        let _ = writeln!(out, "{}, {meaning}:", style.paint(Ink::Warning, count(ids.len(), noun)));
        for id in ids.iter().take(UNREFERENCED_BY_NAME) {
            let _ = writeln!(out, "  {}", text::one_line(id));
        }
        if let Some(more @ 1..) = ids.len().checked_sub(UNREFERENCED_BY_NAME) {
            let _ = writeln!(out, "  and {more} more");
        }
    }
}

fn counts(counts: Counts, style: Style) -> String {
    let mut parts = vec![style.paint(Ink::Good, format_args!("{} passed", counts.passed))];
    let others = [
        (counts.flaky, "flaky", Ink::Warning),
        (counts.failed, "failed", Ink::Bad),
        (counts.skipped, "skipped", Ink::Warning),
    ];
    parts.extend(
        others
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(number, word, ink)| style.paint(*ink, format_args!("{number} {word}"))),
    );
    parts.join(", ")
}
