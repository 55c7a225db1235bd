//! Questions, answered with a line or a single key.

use std::io::{self, BufRead, IsTerminal};

use anyhow::Result;
use crossterm::terminal;
use tintype::internal::text::one_line;
use tintype_suite::runner::interrupt;
use tintype_suite::runner::report::style::Ink;

use super::Console;
use super::keys::{self, Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Approve,
    Reject,
    Ignore,
    Quit,
    Undo,
    Split,
    Full,
    View,
    Difftool,
}

/// Each answer's word, whose first letter will do, and its help.
const ANSWERS: [(Answer, &str, &str); 9] = [
    (Answer::Approve, "approve", "make this the approved snapshot"),
    (Answer::Reject, "reject", "delete the candidate and keep the approved snapshot"),
    (Answer::Ignore, "ignore", "leave it for later"),
    (Answer::Quit, "quit", "stop here; the answers so far stand"),
    (Answer::Undo, "undo", "take back the last answer"),
    (Answer::Split, "split", "ask about each snapshot of this group"),
    (Answer::Full, "full", "show the whole diff in the pager"),
    (Answer::View, "view", "switch between unified and side by side"),
    (Answer::Difftool, "difftool", "open the external diff tool"),
];

pub struct Prompt {
    pub console: Console,
    pub is_single_key: bool,
    pub counter: String,
    /// How many the answer applies to.
    pub snapshots: usize,
}

impl Prompt {
    pub fn ask(&self) -> Result<Answer> {
        let style = self.console.style;
        let answers = match self.snapshots {
            1 => "[a]pprove, [r]eject, [i]gnore".to_owned(),
            count => format!("[a]pprove all {count}, [r]eject all, [i]gnore, [s]plit"),
        };
        let question = format!("[{}] {answers}, [q]uit, [?] >", self.counter);
        loop {
            let Some(reply) =
                read_reply(self.console, &style.paint(Ink::Strong, &question), self.is_single_key)?
            else {
                return Ok(Answer::Quit);
            };
            if let Some((answer, ..)) =
                ANSWERS.iter().find(|(_, word, _)| reply == *word || reply == word[..1])
            {
                return Ok(*answer);
            }
            match reply.as_str() {
                "" => {}
                "?" | "h" | "help" => {
                    let line = |(_, word, help): &(Answer, &str, &str)| {
                        format!("  {}  {word:<9} {help}\n", style.paint(Ink::Strong, &word[..1]))
                    };
                    self.console.print(&ANSWERS.iter().map(line).collect::<String>())?;
                }
                _ => self
                    .console
                    .print(&format!("`{}` is not an answer; ? lists them.\n", one_line(&reply)))?,
            }
        }
    }
}

/// Anything but yes is no.
pub fn confirm(console: Console, question: &str) -> Result<bool> {
    Ok(read_reply(console, &format!("{question} [y/N]"), false)?
        .is_some_and(|reply| reply == "y" || reply == "yes"))
}

/// In lower case; `None` at the end of input.
fn read_reply(console: Console, question: &str, is_single_key: bool) -> Result<Option<String>> {
    let is_terminal = io::stdin().is_terminal();
    if is_single_key && is_terminal {
        let key = read_key(&|| console.print(&format!("{question} ")))?;
        console.print(&format!("{}\n", one_line(key.as_deref().unwrap_or_default())))?;
        return Ok(key);
    }
    console.print(&format!("{question} "))?;
    let mut line = Vec::new();
    let is_at_end = io::stdin().lock().read_until(b'\n', &mut line)? == 0;
    // PowerShell starts what it pipes with a byte order mark.
    let reply = String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_lowercase();
    if !is_terminal || is_at_end {
        console.print(&format!("{}\n", one_line(&reply)))?;
    }
    Ok((!is_at_end).then_some(reply))
}

/// `ask` runs once the terminal is raw, so that no key typed after the question is echoed.
fn read_key(ask: &dyn Fn() -> Result<()>) -> Result<Option<String>> {
    let _deferral = interrupt::defer();
    let _raw_mode = RawMode::enable()?;
    ask()?;
    while !interrupt::is_requested() {
        match keys::next()? {
            Some(Key::Interrupt) => interrupt::request(),
            Some(Key::End) => break,
            Some(Key::Char(char)) => return Ok(Some(char.to_lowercase().collect())),
            None => {}
        }
    }
    Ok(None)
}

/// Restores the terminal however the wait for a key ends.
struct RawMode(());

impl RawMode {
    fn enable() -> io::Result<RawMode> {
        terminal::enable_raw_mode().map(RawMode)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}
