//! Runs a program in a pseudo-terminal, and records its screen after each key.

mod activity;
mod keys;
#[cfg(feature = "styles")]
mod palette;
mod screen;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod watch;

use std::env;
use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, PtySize};
use tintype_core::text::count;

use self::activity::Activity;
use self::keys::UnknownKey;
use self::screen::Screen;
use self::watch::Watch;
use crate::child::APPEARANCE_VARIABLES;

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
    #[cfg(feature = "styles")]
    has_styles: bool,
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
        Terminal {
            columns: 80,
            rows: 24,
            #[cfg(feature = "styles")]
            has_styles: false,
        }
    }
}

impl Terminal {
    /// One of 80 columns and 24 rows.
    pub fn new() -> Terminal {
        Terminal::default()
    }

    /// One of another size.
    pub fn size(mut self, columns: u16, rows: u16) -> Terminal {
        (self.columns, self.rows) = (columns, rows);
        self
    }

    /// One whose frames have the escapes for each cell's style and for the cursor. A context with
    /// [`keep_styles`](tintype::Context::keep_styles) writes those as tags.
    #[cfg(feature = "styles")]
    pub fn with_styles(self) -> Terminal {
        Terminal { has_styles: true, ..self }
    }

    /// The screen after this output, for an interface that a test draws into a buffer.
    ///
    /// ```
    /// let screen = tintype_suite::Terminal::new().screen_after("loading\r\x1b[2Kdone").unwrap();
    /// assert_eq!(screen, "done\n");
    /// ```
    pub fn screen_after(self, output: impl AsRef<[u8]>) -> Result<String, TerminalError> {
        let mut screen = self.blank_screen()?;
        screen.take_in(output.as_ref());
        Ok(screen.frame())
    }

    fn blank_screen(self) -> Result<Screen, TerminalError> {
        let screen = Screen::new(self.columns, self.rows);
        #[cfg(feature = "styles")]
        let screen = screen.map(|screen| screen.keeping_styles(self.has_styles));
        screen.ok_or_else(|| {
            TerminalError("a terminal needs at least one row and one column".to_owned())
        })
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
            TerminalError(format!("{error}; its last screen:\n{}", session.screen.text()))
        })
    }
}

struct Session {
    child: Box<dyn Child>,
    keyboard: Box<dyn Write + Send>,
    screen: Screen,
    watch: Watch,
}

impl Session {
    fn start(terminal: Terminal, command: &Command) -> Result<Session, Box<dyn std::error::Error>> {
        let screen = terminal.blank_screen()?;
        let pair = portable_pty::native_pty_system().openpty(PtySize {
            rows: terminal.rows,
            cols: terminal.columns,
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
        Ok(Session { child: pair.slave.spawn_command(builder)?, keyboard, screen, watch })
    }

    fn play(&mut self, keys: &[keys::Key]) -> io::Result<Recording> {
        let mut exit = self.settle(Duration::ZERO)?;
        let mut frames = format!("--- frame 0 (initial) ---\n{}", self.screen.frame());
        for (index, key) in keys.iter().enumerate() {
            if exit.is_some() {
                return Err(io::Error::other(format!(
                    "the program exited with {} left",
                    count(keys.len() - index, "key")
                )));
            }
            self.send(&key.bytes(self.screen.has_application_cursor_keys()))?;
            exit = self.settle(key.pause())?;
            if index + 1 == keys.len() && exit.is_none() {
                exit = self.settle(LAST_CHANCE)?;
            }
            let _ = write!(
                frames,
                "--- frame {} ({}) ---\n{}",
                index + 1,
                key.label,
                self.screen.frame()
            );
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
                let replies = self.screen.take_in(&output);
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
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Ok(None) = self.exit() {
            let _ = self.child.kill().and_then(|()| self.child.wait());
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
