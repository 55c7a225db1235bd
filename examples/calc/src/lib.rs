//! Parses, formats and evaluates integer arithmetic.

mod format;
mod parse;
mod tape;

pub use parse::{Error, parse};
use serde::Serialize;
pub use tape::Tape;

/// A parsed expression.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Expr {
    /// A literal.
    Number(i64),
    /// A leading minus.
    Negate(Box<Expr>),
    /// An operator between two expressions.
    Binary(Box<Expr>, Operator, Box<Expr>),
}

/// `+`, `-`, `*` or `/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    const ALL: [Operator; 4] =
        [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide];

    fn symbol(self) -> char {
        match self {
            Operator::Add => '+',
            Operator::Subtract => '-',
            Operator::Multiply => '*',
            Operator::Divide => '/',
        }
    }

    fn precedence(self) -> u8 {
        match self {
            Operator::Add | Operator::Subtract => 1,
            Operator::Multiply | Operator::Divide => 2,
        }
    }
}

impl Expr {
    /// The value, or why there is none.
    pub fn evaluate(&self) -> Result<i64, &'static str> {
        let value = match self {
            Expr::Number(number) => Some(*number),
            Expr::Negate(operand) => operand.evaluate()?.checked_neg(),
            Expr::Binary(left, operator, right) => {
                match (left.evaluate()?, operator, right.evaluate()?) {
                    (left, Operator::Add, right) => left.checked_add(right),
                    (left, Operator::Subtract, right) => left.checked_sub(right),
                    (left, Operator::Multiply, right) => left.checked_mul(right),
                    (_, Operator::Divide, 0) => return Err("division by zero"),
                    (left, Operator::Divide, right) => left.checked_div(right),
                }
            }
        };
        value.ok_or("the result is too large")
    }
}

/// Each line in canonical form, or with its error pointed out.
pub fn format_source(source: &str) -> String {
    let format_line =
        |line| parse(line).map_or_else(|error| error.render(line), |expr| format!("{expr}\n"));
    source.lines().filter(|line| !line.trim().is_empty()).map(format_line).collect()
}
