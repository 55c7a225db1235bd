//! How one character looks, from the parameters of ECMA-48's "select graphic rendition" and back.

use std::fmt;

use self::Attribute::*;
use super::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    /// A bit for each [`Attribute`].
    attributes: u16,
    pub color: Option<Color>,
    pub background: Option<Color>,
    pub underline_color: Option<Color>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Bold,
    Dim,
    Italic,
    Underline,
    DoubleUnderline,
    CurlyUnderline,
    DottedUnderline,
    DashedUnderline,
    Strike,
    Overline,
    Blink,
    Hidden,
    Reverse,
}

/// Each with its word, and the parameter that sets it. A tag has them in this order.
const ATTRIBUTES: [(Attribute, &str, &str); 13] = [
    (Bold, "bold", "1"),
    (Dim, "dim", "2"),
    (Italic, "italic", "3"),
    (Underline, "underline", "4"),
    (DoubleUnderline, "double-underline", "4:2"),
    (CurlyUnderline, "curly-underline", "4:3"),
    (DottedUnderline, "dotted-underline", "4:4"),
    (DashedUnderline, "dashed-underline", "4:5"),
    (Strike, "strike", "9"),
    (Overline, "overline", "53"),
    (Blink, "blink", "5"),
    (Hidden, "hidden", "8"),
    (Reverse, "reverse", "7"),
];
/// In the order of their numbers in `4:1` to `4:5`.
const UNDERLINES: [Attribute; 5] =
    [Underline, DoubleUnderline, CurlyUnderline, DottedUnderline, DashedUnderline];

impl Style {
    pub const PLAIN: Style =
        Style { attributes: 0, color: None, background: None, underline_color: None };

    pub fn has(self, attribute: Attribute) -> bool {
        self.attributes & 1 << attribute as u16 != 0
    }

    pub fn set(&mut self, attribute: Attribute, is_on: bool) {
        self.attributes =
            self.attributes & !(1 << attribute as u16) | u16::from(is_on) << attribute as u16;
    }

    pub fn is_underlined(self) -> bool {
        UNDERLINES.iter().any(|&it| self.has(it))
    }

    fn set_underline(&mut self, kind: u16) {
        UNDERLINES.iter().zip(1..).for_each(|(&it, number)| self.set(it, number == kind));
    }

    /// If the bytes start with an escape that sets styles: its parameters, and its length.
    pub fn escape_at_start(bytes: &[u8]) -> Option<(&str, usize)> {
        let rest = bytes.strip_prefix(b"\x1b[")?;
        let length = rest.iter().position(|byte| !matches!(byte, b'0'..=b';'))?;
        (rest[length] == b'm').then_some((str::from_utf8(&rest[..length]).ok()?, length + 3))
    }

    /// Applies what stands between `ESC [` and `m`. Returns whether it knew every parameter.
    pub fn apply(&mut self, parameters: &str) -> bool {
        let number =
            |text: &str| if text.is_empty() { 0 } else { text.parse().unwrap_or(u16::MAX) };
        let mut parameters =
            parameters.split(';').map(|it| Vec::from_iter(it.split(':').map(number)));
        let mut knows_all = true;
        while let Some(parameter) = parameters.next() {
            match parameter[..] {
                [0] => *self = Style::PLAIN,
                [1] => self.set(Bold, true),
                [2] => self.set(Dim, true),
                [22] => [Bold, Dim].into_iter().for_each(|it| self.set(it, false)),
                [code @ (3 | 23)] => self.set(Italic, code == 3),
                [4] => self.set_underline(1),
                [4, kind @ 0..=5] => self.set_underline(kind),
                [21] => self.set_underline(2),
                [24] => self.set_underline(0),
                [code @ (5 | 6 | 25)] => self.set(Blink, code != 25),
                [code @ (7 | 27)] => self.set(Reverse, code == 7),
                [code @ (8 | 28)] => self.set(Hidden, code == 8),
                [code @ (9 | 29)] => self.set(Strike, code == 9),
                [code @ (53 | 55)] => self.set(Overline, code == 53),
                // The usual font, which some terminfo entries select with every reset.
                [10] => {}
                [code @ (30..=37 | 40..=47)] => {
                    *self.color_for(code) = Some(Color::Themed(code as u8 % 10))
                }
                [code @ (90..=97 | 100..=107)] => {
                    *self.color_for(code - 60) = Some(Color::Themed(code as u8 % 10 + 8))
                }
                [code @ (39 | 49 | 59)] => *self.color_for(code) = None,
                [code @ (38 | 48 | 58), ref details @ ..] => {
                    let color = match *details {
                        [] => color_of(&mut parameters.by_ref().map(|it| it[0])),
                        // The standard has a colour space before the channels.
                        [2, _, red, green, blue] => {
                            color_of(&mut [2, red, green, blue].into_iter())
                        }
                        _ => color_of(&mut details.iter().copied()),
                    };
                    knows_all &= color.is_some();
                    *self.color_for(code) = color.or(*self.color_for(code));
                }
                _ => knows_all = false,
            }
        }
        knows_all
    }

    fn color_for(&mut self, code: u16) -> &mut Option<Color> {
        match code / 10 {
            3 => &mut self.color,
            4 => &mut self.background,
            _ => &mut self.underline_color,
        }
    }

    /// The escape that gives this style, whatever came before.
    pub fn escape(self) -> String {
        let mut escape = String::from("\x1b[0");
        for (_, _, parameter) in ATTRIBUTES.iter().filter(|it| self.has(it.0)) {
            escape.extend([";", parameter]);
        }
        for (code, color) in
            [(";38;", self.color), (";48;", self.background), (";58;", self.underline_color)]
        {
            escape.extend(color.map(|color| code.to_owned() + &color.parameters()));
        }
        escape + "m"
    }

    /// The same for all styles in which this character looks the same.
    pub fn as_seen_on(mut self, char: char) -> Style {
        self.underline_color = self.underline_color.filter(|_| self.is_underlined());
        if self.has(Reverse) && self.color.is_some() && self.background.is_some() {
            self.set(Reverse, false);
            (self.color, self.background) = (self.background, self.color);
        }
        match char {
            '\r' => Style::PLAIN,
            _ if !char.is_whitespace() => self,
            _ if self.is_underlined() || self.has(Strike) || self.has(Overline) => {
                [Bold, Dim, Italic, Blink, Hidden].into_iter().for_each(|it| self.set(it, false));
                self
            }
            _ if !self.has(Reverse) => Style { background: self.background, ..Style::PLAIN },
            _ if self.color.is_some() => Style { background: self.color, ..Style::PLAIN },
            _ => Style { attributes: 1 << Reverse as u16, ..Style::PLAIN },
        }
    }

    /// Reads the words that it displays as.
    pub fn parse(words: &str) -> Option<Style> {
        let mut style = Style::PLAIN;
        for word in words.split(' ') {
            match (ATTRIBUTES.iter().find(|it| it.1 == word), word.split_once('-')) {
                (Some(known), _) => style.set(known.0, true),
                (None, Some(("on", color))) => style.background = Some(Color::parse(color)?),
                (None, Some(("under", color))) => {
                    style.underline_color = Some(Color::parse(color)?)
                }
                (None, _) => style.color = Some(Color::parse(word)?),
            }
        }
        Some(style)
    }
}

fn color_of(numbers: &mut dyn Iterator<Item = u16>) -> Option<Color> {
    let mut next = || u8::try_from(numbers.next()?).ok();
    match next()? {
        5 => next().map(Color::indexed),
        2 => Some(Color::Rgb([next()?, next()?, next()?])),
        _ => None,
    }
}

impl fmt::Display for Style {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words =
            Vec::from_iter(ATTRIBUTES.iter().filter(|it| self.has(it.0)).map(|it| it.1.to_owned()));
        for (start, color) in
            [("", self.color), ("on-", self.background), ("under-", self.underline_color)]
        {
            words.extend(color.map(|color| format!("{start}{color}")));
        }
        if words.is_empty() { out.write_str("plain") } else { out.write_str(&words.join(" ")) }
    }
}
