//! Colour, for the few roles that output has.

use std::env;
use std::fmt::Display;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub is_colored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Good,
    Bad,
    Warning,
    Strong,
    Faint,
    Removed,
    Added,
    RemovedWord,
    AddedWord,
}

impl Style {
    /// `choice` is the `--color` flag, which beats `NO_COLOR`.
    pub fn choose(choice: Option<bool>, is_terminal: bool) -> Style {
        let is_declined = || {
            env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
                || env::var_os("TERM").is_some_and(|term| term == "dumb")
        };
        Style { is_colored: choice.unwrap_or_else(|| is_terminal && !is_declined()) }
    }

    pub fn paint(self, ink: Ink, text: impl Display) -> String {
        let code = match ink {
            Ink::Good => "1;32",
            Ink::Bad => "1;31",
            Ink::Warning => "1;33",
            Ink::Strong => "1",
            Ink::Faint => "2",
            Ink::Removed => "31",
            Ink::Added => "32",
            Ink::RemovedWord => "7;31",
            Ink::AddedWord => "7;32",
        };
        if self.is_colored { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_string() }
    }
}
