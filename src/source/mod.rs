//! Finds snapshot literals in Rust source, and replaces one without changing any other byte.

mod scan;
pub mod spelling;
mod tokens;

use std::ops::{Range, RangeInclusive};

pub use tokens::{hides_call_of_expect, macro_called_at, words};

/// A Rust file and its snapshot literals, in order.
pub struct Source<'a> {
    pub text: &'a str,
    pub literals: Vec<Literal>,
    /// The other names under which it calls `expect!`.
    pub aliases: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// `expect!("...")`.
    Expect,
    /// `assert_snapshot!(value, @"...")`.
    Insta,
}

#[derive(Debug)]
pub struct Literal {
    pub flavor: Flavor,
    /// Empty for `expect!()`.
    pub range: Range<usize>,
    /// The string as the compiler reads it.
    pub value: String,
    /// The lines of the macro call, and the column from 1 where it starts.
    pub lines: RangeInclusive<u32>,
    pub column: u32,
    /// That of the call's first line.
    pub indentation: String,
    /// What comes before the literal in the call, without white space.
    pub arguments: String,
    pub modules: Vec<String>,
    pub function: Option<String>,
    pub anchor: Anchor,
}

/// Identifies a literal by the code around it. Moving that code, reformatting it, and changing its
/// comments or snapshot literals keep the anchor; any other edit of it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    item: u64,
    /// How many literals of the item come before this one.
    pub ordinal: usize,
    /// Among items with the same code, as under two `cfg`s: which this is, and how many there are.
    twin: (usize, usize),
}

impl<'a> Source<'a> {
    pub fn parse(bytes: &'a [u8], aliases: &[String]) -> Result<Source<'a>, String> {
        let text = str::from_utf8(bytes).map_err(|_| "the source file is not UTF-8")?;
        Ok(Source {
            text,
            aliases: aliases.to_vec(),
            literals: scan::literals(text, aliases)
                .ok_or("the source file has unbalanced quotes or brackets")?,
        })
    }

    /// The literal with this anchor, if it still has this value.
    pub fn find(&self, anchor: Anchor, value: &str) -> Option<&Literal> {
        self.literals.iter().find(|literal| literal.anchor == anchor && literal.value == value)
    }

    /// The text with each literal replaced by a spelling of its new value.
    pub fn rewritten(&self, mut changes: Vec<(&Literal, &str)>) -> String {
        changes.sort_by_key(|(literal, _)| literal.range.start);
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for (literal, value) in changes {
            let spelling = match literal.flavor {
                Flavor::Expect => spelling::for_expect(value, &literal.indentation),
                Flavor::Insta => spelling::for_insta(value, &literal.indentation),
            };
            let line_end = self.text[literal.range.end..]
                .find('\n')
                .map(|at| literal.range.end + at)
                .or_else(|| self.text.rfind('\n'));
            let is_crlf = line_end.is_some_and(|end| self.text[..end].ends_with('\r'));
            text += &self.text[done..literal.range.start];
            text += &if is_crlf { spelling.replace('\n', "\r\n") } else { spelling };
            done = literal.range.end;
        }
        text + &self.text[done..]
    }
}

/// A literal is identified only if nothing else fits.
pub fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

#[cfg(test)]
mod tests;
