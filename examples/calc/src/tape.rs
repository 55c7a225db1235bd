//! A running calculation.

use crate::parse;

/// The results so far.
#[derive(Debug, Default)]
pub struct Tape {
    results: Vec<i64>,
}

impl Tape {
    /// Evaluates a line. One that starts with `+`, `*` or `/` goes on from the last result.
    pub fn enter(&mut self, line: &str) -> Result<i64, String> {
        let line = match self.results.last() {
            Some(last) if line.starts_with(['+', '*', '/']) => format!("{last} {line}"),
            _ => line.to_owned(),
        };
        let result = parse(&line)
            .map_err(|error| error.render(&line))?
            .evaluate()
            .map_err(|cause| format!("error: {cause}\n"))?;
        self.results.push(result);
        Ok(result)
    }

    /// Forgets the last result.
    pub fn undo(&mut self) {
        self.results.pop();
    }

    /// Oldest first.
    pub fn results(&self) -> &[i64] {
        &self.results
    }
}
