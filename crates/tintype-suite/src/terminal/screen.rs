//! What a terminal shows after a program's output, as text.

use std::fmt::Write;
use std::mem;
use std::num::NonZeroU16;

use tintype::harness::{self, WrappedLine};

#[cfg(feature = "styles")]
use super::palette::Palette;

/// How many rows of a wrapped line may scroll off the screen, and still be seen by filters.
const SCROLLBACK: usize = 256;

pub struct Screen {
    parser: vt100::Parser<Replies>,
    #[cfg(feature = "styles")]
    palette: Option<Palette>,
}

impl Screen {
    /// `None` if it would have no cells.
    pub fn new(columns: u16, rows: u16) -> Option<Screen> {
        let (rows, columns) = (NonZeroU16::new(rows)?, NonZeroU16::new(columns)?);
        Some(Screen {
            parser: vt100::Parser::new_with_callbacks(
                rows,
                columns,
                SCROLLBACK,
                Replies::default(),
            ),
            #[cfg(feature = "styles")]
            palette: None,
        })
    }

    #[cfg(feature = "styles")]
    pub fn keeping_styles(self, keeps_them: bool) -> Screen {
        Screen { palette: keeps_them.then(Palette::default), ..self }
    }

    /// Returns the terminal's answers to any questions in the output.
    pub fn take_in(&mut self, output: &[u8]) -> String {
        #[cfg(feature = "styles")]
        let output = self.palette.as_mut().map_or(output, |palette| {
            palette.process(&mut self.parser, output);
            &[]
        });
        self.parser.process(output);
        mem::take(&mut self.parser.callbacks_mut().0)
    }

    pub fn has_application_cursor_keys(&self) -> bool {
        self.parser.screen().application_cursor()
    }

    pub fn frame(&self) -> String {
        #[cfg(feature = "styles")]
        if let Some(palette) = &self.palette {
            note_wrapped_lines(self.parser.screen());
            return palette.frame(self.parser.screen());
        }
        self.text()
    }

    /// Without blank space at the ends of rows, or blank rows at the end.
    pub fn text(&self) -> String {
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
