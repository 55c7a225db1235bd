//! `sprout NAME KIND`, or `sprout NAME` for a menu of the kinds.

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use crossterm::event::{self, KeyCode};
use crossterm::terminal;
use sprout::KINDS;

fn main() -> io::Result<ExitCode> {
    let args = Vec::from_iter(env::args().skip(1));
    let (name, kind) = match &args[..] {
        [name] => (name, ask_for_kind()?),
        [name, kind] if KINDS.contains(&&**kind) => (name, &**kind),
        _ => {
            return writeln!(io::stderr(), "usage: sprout NAME [script | library]")
                .map(|()| ExitCode::FAILURE);
        }
    };
    sprout::generate(name.as_ref(), kind)?;
    write!(io::stdout(), "{}", sprout::summary(name, kind)).map(|()| ExitCode::SUCCESS)
}

fn ask_for_kind() -> io::Result<&'static str> {
    terminal::enable_raw_mode()?;
    let chosen = run_menu();
    terminal::disable_raw_mode().and(chosen)
}

/// Only a highlight shows the selection.
fn run_menu() -> io::Result<&'static str> {
    let (mut out, mut selected) = (io::stdout(), 0);
    loop {
        write!(out, "\rKind:")?;
        for (index, kind) in KINDS.iter().enumerate() {
            write!(out, " \x1b[{}m{kind}\x1b[0m", if index == selected { 7 } else { 0 })?;
        }
        out.flush()?;
        match event::read()?.as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Tab) => selected = (selected + 1) % KINDS.len(),
            Some(KeyCode::Enter) => return write!(out, "\r\n").map(|()| KINDS[selected]),
            _ => {}
        }
    }
}
