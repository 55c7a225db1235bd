//! The question that a review asks, and its answers.

use anyhow::Result;
use tintype_core::text::one_line;
use tintype_runner::report::style::{Ink, Style};

use crate::snapshots::Change;

/// The person at the prompt, and their screen.
pub trait Reviewer {
    /// Shows the question and gives the reply, in lower case. `None` at the end of input.
    fn reply_to(&mut self, question: &str) -> Result<Option<String>>;
    fn print(&mut self, text: &str) -> Result<()>;
    fn error(&mut self, message: &str);
    /// The screen's width now, if it has one.
    fn columns(&self) -> Option<usize>;
    fn page(&mut self, text: &str) -> Result<()>;
    fn open_difftool(&mut self, change: &Change) -> Result<()>;
}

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
    /// Which prompt this is, from 1, and how many there are.
    pub number: usize,
    pub total: usize,
    /// How many snapshots the answer applies to.
    pub snapshots: usize,
}

impl Prompt {
    /// Asks until the reply is an answer.
    pub fn ask(&self, reviewer: &mut dyn Reviewer, style: Style) -> Result<Answer> {
        let answers = match self.snapshots {
            1 => "[a]pprove, [r]eject, [i]gnore".to_owned(),
            count => format!("[a]pprove all {count}, [r]eject all, [i]gnore, [s]plit"),
        };
        let question = style.paint(
            Ink::Strong,
            format!("[{}/{}] {answers}, [q]uit, [?] >", self.number, self.total),
        );
        while let Some(reply) = reviewer.reply_to(&question)? {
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
                    reviewer.print(&ANSWERS.iter().map(line).collect::<String>())?;
                }
                _ => reviewer
                    .print(&format!("`{}` is not an answer; ? lists them.\n", one_line(&reply)))?,
            }
        }
        Ok(Answer::Quit)
    }
}
