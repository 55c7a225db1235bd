//! Keeps the style of each cell of a screen.
//!
//! The emulator knows only some styles: not struck text, for one. So it is never shown the program's own escapes for
//! them. Each style gets a number here, and the emulator carries that about as the colour of the text.

use std::collections::HashMap;

use tintype_core::styles::{Line, Style};

#[derive(Default)]
pub struct Palette {
    styles: Vec<Style>,
    numbers: HashMap<Style, u32>,
    /// The start of an escape whose end has not been read yet.
    unfinished: Vec<u8>,
}

impl Palette {
    pub fn process(&mut self, parser: &mut vt100::Parser<impl vt100::Callbacks>, output: &[u8]) {
        let bytes = [&std::mem::take(&mut self.unfinished), output].concat();
        let mut rest = &bytes[..];
        while let Some(start) = rest.iter().position(|&byte| byte == 0x1b) {
            parser.process(&rest[..start]);
            rest = &rest[start..];
            if let Some((parameters, length)) = Style::escape_at_start(rest) {
                let mut style = self.style_of(parser.screen().fgcolor());
                style.apply(parameters);
                let [_, red, green, blue] = self.number_of(style).to_be_bytes();
                parser.process(format!("\x1b[38;2;{red};{green};{blue}m").as_bytes());
                rest = &rest[length..];
            } else if rest[1..].iter().all(|byte| matches!(byte, b'[' | b'0'..=b';')) {
                self.unfinished = rest.to_vec();
                return;
            } else {
                parser.process(&rest[..1]);
                rest = &rest[1..];
            }
        }
        parser.process(rest);
    }

    fn number_of(&mut self, style: Style) -> u32 {
        *self.numbers.entry(style).or_insert_with(|| {
            self.styles.push(style);
            self.styles.len() as u32 - 1
        })
    }

    fn style_of(&self, color: vt100::Color) -> Style {
        let vt100::Color::Rgb(red, green, blue) = color else { return Style::PLAIN };
        self.styles
            .get(u32::from_be_bytes([0, red, green, blue]) as usize)
            .copied()
            .unwrap_or_default()
    }

    /// The screen with escapes. It leaves out blank space at the ends of rows, and blank rows at the end, that has no
    /// style and is past the cursor.
    pub fn frame(&self, screen: &vt100::Screen) -> String {
        let mut lines =
            Vec::from_iter((0..screen.size().0.get()).map(|row| self.line(screen, row)));
        while lines.pop_if(|line| *line == Line::default()).is_some() {}
        let mut frame = String::new();
        for line in lines {
            line.push_escapes(&mut frame);
            frame.push('\n');
        }
        frame
    }

    fn line(&self, screen: &vt100::Screen, row: u16) -> Line {
        let (mut line, columns) = (Line::default(), screen.size().1.get());
        // After a character in the last column, the emulator has the cursor past it.
        let (cursor_row, cursor_column) = screen.cursor_position();
        let cursor =
            (cursor_row == row && !screen.hide_cursor()).then_some(cursor_column.min(columns - 1));
        for (column, cell) in
            (0..columns).filter_map(|column| Some((column, screen.cell(row, column)?)))
        {
            if cursor == Some(column) {
                line.cursor =
                    Some(line.cells.len().saturating_sub(cell.is_wide_continuation().into()));
            }
            let style = self.style_of(cell.fgcolor());
            if cell.has_contents() {
                line.cells.extend(cell.contents().chars().map(|char| (char, style)));
            } else if !cell.is_wide_continuation() {
                // Erasing fills with the background alone.
                let mut erased = Style::PLAIN;
                erased.background = style.background;
                line.cells.push((' ', erased));
            }
        }
        let mut line = line.canonical();
        let end = line
            .cells
            .iter()
            .rposition(|&cell| cell != (' ', Style::PLAIN))
            .map_or(0, |last| last + 1);
        line.cells.truncate(end.max(line.cursor.unwrap_or(0)));
        line
    }
}
