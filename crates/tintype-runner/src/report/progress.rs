//! The one line that shows a run moving, on a terminal's standard error.

use std::io::{self, Write};
use std::time::{Duration, Instant};

const REDRAW: Duration = Duration::from_millis(80);
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Default)]
pub struct Progress {
    is_enabled: bool,
    /// When the line now on the screen was drawn.
    drawn: Option<Instant>,
    suites: usize,
    ended_suites: usize,
    ended_cases: usize,
    failures: usize,
}

impl Progress {
    pub fn new(is_enabled: bool) -> Progress {
        Progress { is_enabled, suites: 1, ..Progress::default() }
    }

    pub fn expect_suites(&mut self, count: usize) {
        self.suites = count;
        self.advance(0);
    }

    pub fn end_suite(&mut self) {
        self.ended_suites += 1;
    }

    pub fn note_failure(&mut self) {
        self.failures += 1;
    }

    pub fn advance(&mut self, ended_cases: usize) {
        self.ended_cases += ended_cases;
        if !self.is_enabled || self.drawn.is_some_and(|drawn| drawn.elapsed() < REDRAW) {
            return;
        }
        let Progress { suites, ended_suites, ended_cases, failures, .. } = *self;
        let failures = if failures > 0 { format!(", {failures} failed") } else { String::new() };
        let line = format!(
            "{ERASE_LINE}Running: {ended_suites}/{suites} suites, {ended_cases} cases{failures}"
        );
        let _ = io::stderr().write_all(line.as_bytes());
        self.drawn = Some(Instant::now());
    }

    pub fn clear(&mut self) {
        if self.drawn.take().is_some() {
            let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
        }
    }

    pub fn end(&mut self) {
        self.clear();
        self.is_enabled = false;
    }
}
