//! Runs a program in a pseudo-terminal, and records its screen after each key.

mod activity;
mod keys;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod watch;

use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, mem};

use portable_pty::{Child, CommandBuilder, PtySize};
use tintype::harness::{self, WrappedLine};
use tintype_core::text::count;

use self::activity::Activity;
use self::keys::UnknownKey;
use self::watch::Watch;
use crate::child::APPEARANCE_VARIABLES;

/// How many rows of a wrapped line may scroll off the screen, and still be seen by filters.
const SCROLLBACK: usize = 256;

/// How long a program may neither wait for a key nor exit.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long a program that seems to wait after the last key has to exit after all.
const LAST_CHANCE: Duration = Duration::from_secs(1);

/// A pseudo-terminal of fixed size, 80 by 24 unless told otherwise.
///
/// On Linux a frame is taken once every thread of the program and its children is asleep, and one of them waits
/// for the terminal, so frames are the same on a loaded machine. Elsewhere it is taken after half a second of silence.
///
/// ```no_run
/// use tintype_suite::{Input, Output, Schema, Terminal, suite};
///
/// fn main() -> std::process::ExitCode {
///     let schema = Schema::new().input("KEYS", Input::List).output("FRAMES", Output::Text);
///     let picker = std::process::Command::new("picker");
///     suite!()
///         .cases("tests/picker", schema, |case| {
///             Terminal::new().size(40, 10).record(&picker, case.list("KEYS")).map(|it| case.set("FRAMES", it.frames))
///         })
///         .run()
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Terminal {
    columns: u16,
    rows: u16,
}

/// A program's run in a [`Terminal`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// The screen under `--- frame 0 (initial) ---`, and again after each key.
    pub frames: String,
    /// Its exit code, or minus the number of the signal that ended it.
    pub exit: i32,
}

/// Why there is no [`Recording`], with the last screen if there was one.
pub struct TerminalError(String);

impl Default for Terminal {
    fn default() -> Terminal {
        Terminal { columns: 80, rows: 24 }
    }
}

impl Terminal {
    /// One of 80 columns and 24 rows.
    pub fn new() -> Terminal {
        Terminal::default()
    }

    /// One of another size.
    pub fn size(self, columns: u16, rows: u16) -> Terminal {
        Terminal { columns, rows }
    }

    /// Starts the command's program with its arguments, variables and folder, and presses the keys.
    ///
    /// Each item is a key's name (`enter`, `tab`, `space`, `backspace`, `delete`, `esc`, `up`, `down`, `left`, `right`,
    /// `home`, `end`, `page-up`, `page-down`, `shift-tab`, `f1` to `f12`, `ctrl-c`, `alt-x`) or a Go-quoted string,
    /// which is typed a character at a time. It is an error if the program exits before the last key, or waits after it.
    pub fn record(
        self,
        command: &Command,
        keys: &[impl AsRef<str>],
    ) -> Result<Recording, TerminalError> {
        let keys = keys::parse(keys.iter().map(AsRef::as_ref))
            .map_err(|UnknownKey(message)| TerminalError(message))?;
        let program = command.get_program().display();
        let mut session = Session::start(self, command).map_err(|error| {
            TerminalError(format!("cannot run {program} in a terminal: {error}"))
        })?;
        session.play(&keys).map_err(|error| {
            TerminalError(format!("{error}; its last screen:\n{}", session.screen()))
        })
    }
}

struct Session {
    child: Box<dyn Child>,
    keyboard: Box<dyn Write + Send>,
    parser: vt100::Parser<Replies>,
    watch: Watch,
}

impl Session {
    fn start(
        Terminal { columns, rows }: Terminal,
        command: &Command,
    ) -> Result<Session, Box<dyn std::error::Error>> {
        let parser = vt100::Parser::new_with_callbacks(
            NonZeroU16::try_from(rows)?,
            NonZeroU16::try_from(columns)?,
            SCROLLBACK,
            Replies::default(),
        );
        let pair = portable_pty::native_pty_system().openpty(PtySize {
            rows,
            cols: columns,
            ..PtySize::default()
        })?;
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(env::current_dir()?.join(command.get_current_dir().unwrap_or(".".as_ref())));
        builder.env("TERM", "xterm-256color");
        APPEARANCE_VARIABLES.iter().for_each(|name| builder.env_remove(name));
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => builder.env(name, value),
                None => builder.env_remove(name),
            }
        }
        let (keyboard, watch) = (pair.master.take_writer()?, Watch::open(pair.master)?);
        Ok(Session { child: pair.slave.spawn_command(builder)?, keyboard, parser, watch })
    }

    fn play(&mut self, keys: &[keys::Key]) -> io::Result<Recording> {
        let mut exit = self.settle(Duration::ZERO)?;
        let mut frames = format!("--- frame 0 (initial) ---\n{}", self.screen());
        for (index, key) in keys.iter().enumerate() {
            if exit.is_some() {
                return Err(io::Error::other(format!(
                    "the program exited with {} left",
                    count(keys.len() - index, "key")
                )));
            }
            self.send(&key.bytes(self.parser.screen().application_cursor()))?;
            exit = self.settle(key.pause())?;
            if index + 1 == keys.len() && exit.is_none() {
                exit = self.settle(LAST_CHANCE)?;
            }
            let _ =
                write!(frames, "--- frame {} ({}) ---\n{}", index + 1, key.label, self.screen());
        }
        Ok(Recording {
            frames,
            exit: exit.ok_or_else(|| {
                io::Error::other("the program is still waiting after the last key")
            })?,
        })
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.keyboard.write_all(bytes).and_then(|()| self.keyboard.flush())
    }

    /// Reads until the program has exited, which gives its code, or has waited for at least `pause`.
    fn settle(&mut self, pause: Duration) -> io::Result<Option<i32>> {
        let (started, mut last_output) = (Instant::now(), Instant::now());
        while started.elapsed() < PATIENCE {
            // Looked at before reading, so that all that the program had written by then is read.
            let (exit, activity) = (self.exit()?, self.watch.activity(self.child.process_id()));
            let output = self.watch.read(exit.is_some())?;
            if !output.is_empty() {
                self.parser.process(&output);
                let replies = mem::take(&mut self.parser.callbacks_mut().0);
                self.send(replies.as_bytes())?;
                last_output = Instant::now();
            } else if exit.is_some()
                || matches!(activity, Activity::Waiting(silence) if last_output.elapsed() >= silence && started.elapsed() >= pause)
            {
                return Ok(exit);
            } else {
                std::thread::sleep(Duration::from_micros(500));
            }
        }
        Err(io::Error::other(format!(
            "for {} s the program has neither waited for a key nor exited",
            PATIENCE.as_secs()
        )))
    }

    fn exit(&mut self) -> io::Result<Option<i32>> {
        // Only the standard library's type tells which signal it was.
        match self.child.downcast_mut::<std::process::Child>() {
            Some(child) => Ok(child.try_wait()?.map(crate::child::exit_code)),
            None => Ok(self.child.try_wait()?.map(|status| status.exit_code() as i32)),
        }
    }

    /// Without blank space at the ends of rows, or blank rows at the end.
    fn screen(&self) -> String {
        let screen = self.parser.screen();
        note_wrapped_lines(screen);
        let rows = String::from_iter(
            screen.rows(0, screen.size().1.get()).map(|row| format!("{}\n", row.trim_end())),
        );
        rows.trim_end().lines().flat_map(|row| [row, "\n"]).collect()
    }
}

/// Lets filters match a secret that the edge of the screen has cut in two.
fn note_wrapped_lines(screen: &vt100::Screen) {
    let columns = screen.size().1.get();
    let (mut hidden, mut earlier) = (String::new(), screen.clone());
    for rows_back in 1..=screen.scrollback_len() {
        earlier.set_scrollback(rows_back);
        if !earlier.row_wrapped(0) {
            break;
        }
        hidden.insert_str(0, &earlier.rows(0, columns).next().unwrap_or_default());
    }
    let mut line = WrappedLine { hidden, rows: Vec::new() };
    for (row, index) in screen.rows(0, columns).zip(0..) {
        line.rows.push(row);
        if !screen.row_wrapped(index) {
            let ended =
                mem::replace(&mut line, WrappedLine { hidden: String::new(), rows: Vec::new() });
            if ended.rows.len() > 1 || !ended.hidden.is_empty() {
                harness::note_wrapped_line(ended);
            }
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Ok(None) = self.exit() {
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

/// Answers the questions that line editors ask a terminal, and would otherwise wait on.
#[derive(Default)]
struct Replies(String);

impl vt100::Callbacks for Replies {
    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        first: Option<u8>,
        _: Option<u8>,
        parameters: &[&[u16]],
        action: char,
    ) {
        let (row, column) = screen.cursor_position();
        match (first, parameters, action) {
            (None, [[6]], 'n') => _ = write!(self.0, "\x1b[{};{}R", row + 1, column + 1),
            (None, [] | [[0]], 'c') => self.0 += "\x1b[?1;2c",
            _ => {}
        }
    }
}

impl fmt::Display for TerminalError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A case's error is shown in this form, and a screen must keep its lines.
impl fmt::Debug for TerminalError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for TerminalError {}
