//! One colour.

use std::fmt;

const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// One of the sixteen that a terminal's theme chooses. The second eight are the bright ones.
    Themed(u8),
    Rgb([u8; 3]),
}

impl Color {
    /// One of xterm's 256. Past the first sixteen, each is a fixed colour, and the same as that given by its channels.
    pub fn indexed(index: u8) -> Color {
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        match index {
            0..16 => Color::Themed(index),
            16..232 => Color::Rgb([36, 6, 1].map(|place| level((index - 16) / place % 6))),
            232.. => Color::Rgb([8 + 10 * (index - 232); 3]),
        }
    }

    pub fn parse(word: &str) -> Option<Color> {
        if let Some(hex) = word.strip_prefix('#').filter(|hex| hex.len() == 6) {
            let [_, rgb @ ..] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
            return Some(Color::Rgb(rgb));
        }
        let (name, first) = word.strip_prefix("bright-").map_or((word, 0), |name| (name, 8));
        Some(Color::Themed(first + NAMES.iter().position(|it| *it == name)? as u8))
    }

    /// What follows the 38, 48 or 58 of an escape. More terminals know an index than channels.
    pub fn parameters(self) -> String {
        match (self, (0..=u8::MAX).find(|&index| Color::indexed(index) == self)) {
            (Color::Themed(index), _) | (_, Some(index)) => format!("5;{index}"),
            (Color::Rgb([red, green, blue]), None) => format!("2;{red};{green};{blue}"),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Color::Themed(index @ 0..8) => out.write_str(NAMES[usize::from(index)]),
            Color::Themed(index) => write!(out, "bright-{}", NAMES[usize::from(index % 8)]),
            Color::Rgb([red, green, blue]) => write!(out, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}
