//! Reads an expression by precedence climbing.

use crate::{Expr, Operator};

/// What was expected, and at which byte.
#[derive(Debug, PartialEq, Eq)]
pub struct Error {
    expected: &'static str,
    offset: usize,
}

impl Error {
    /// The message, then the source with a caret under the place.
    pub fn render(&self, source: &str) -> String {
        let indent = " ".repeat(source[..self.offset].chars().count());
        format!("error: expected {}\n  {source}\n  {indent}^\n", self.expected)
    }
}

/// Parses one whole expression.
pub fn parse(source: &str) -> Result<Expr, Error> {
    let mut parser = Parser { source, rest: source.trim_start() };
    let expr = parser.expression(0)?;
    if parser.rest.is_empty() { Ok(expr) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
}

impl Parser<'_> {
    fn expression(&mut self, outer_precedence: u8) -> Result<Expr, Error> {
        let mut left = self.operand()?;
        while let Some(operator) = Operator::ALL
            .into_iter()
            .find(|it| it.precedence() > outer_precedence && self.eat(it.symbol()))
        {
            left = Expr::Binary(
                Box::new(left),
                operator,
                Box::new(self.expression(operator.precedence())?),
            );
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr, Error> {
        if self.eat('-') {
            return Ok(Expr::Negate(Box::new(self.operand()?)));
        }
        if self.eat('(') {
            let inner = self.expression(0)?;
            return if self.eat(')') { Ok(inner) } else { Err(self.expected("`)`")) };
        }
        let rest = self.rest.trim_start_matches(|char: char| char.is_ascii_digit());
        let number = self.rest[..self.rest.len() - rest.len()]
            .parse()
            .map_err(|_| self.expected("a number"))?;
        self.rest = rest.trim_start();
        Ok(Expr::Number(number))
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expected(&self, expected: &'static str) -> Error {
        Error { expected, offset: self.source.len() - self.rest.len() }
    }
}
