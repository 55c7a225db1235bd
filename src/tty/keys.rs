//! Reads single keys from a terminal in raw mode.

use std::io;
use std::time::Duration;

/// How long [`next`] waits, and so how soon a signal is noticed.
const PATIENCE: Duration = Duration::from_millis(100);

pub enum Key {
    Char(char),
    /// Ctrl-C.
    Interrupt,
    /// Ctrl-D, or the terminal has closed.
    End,
}

/// `None` if no key that means something came in time.
///
/// crossterm's reader never returns once the terminal has closed, so this reads the bytes itself.
#[cfg(unix)]
pub fn next() -> io::Result<Option<Key>> {
    use std::fs::File;
    use std::io::Read;
    use std::os::fd::{AsFd, AsRawFd};

    use tintype_runner::process::is_readable;

    // `io::stdin` has a buffer, in which a key could wait unseen.
    let mut terminal = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (descriptor, mut byte) = (terminal.as_raw_fd(), [0]);
    if !is_readable(descriptor, PATIENCE) {
        return Ok(None);
    }
    Ok(match (terminal.read(&mut byte), byte) {
        (Ok(0) | Err(_), _) | (_, [4]) => Some(Key::End),
        (_, [3]) => Some(Key::Interrupt),
        // An arrow key sends a sequence such as `ESC [ A`, whose letter must not approve anything.
        (_, [0x1b]) => {
            while is_readable(descriptor, PATIENCE) && matches!(terminal.read(&mut byte), Ok(1)) {}
            None
        }
        (_, [byte]) => byte.is_ascii_graphic().then(|| Key::Char(byte.into())),
    })
}

#[cfg(not(unix))]
pub fn next() -> io::Result<Option<Key>> {
    use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};

    let Some(Event::Key(key)) = event::poll(PATIENCE)?.then(event::read).transpose()? else {
        return Ok(None);
    };
    Ok(match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        _ if key.kind != KeyEventKind::Press => None,
        (KeyCode::Char('c'), true) => Some(Key::Interrupt),
        (KeyCode::Char('d'), true) => Some(Key::End),
        (KeyCode::Char(char), false) => Some(Key::Char(char)),
        _ => None,
    })
}
