//! Writes an expression with single spaces, and only the parentheses that it needs.

use std::fmt::{self, Display, Formatter};

use crate::Expr;

const TIGHTEST: u8 = 3;

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write(self, 0, out)
    }
}

fn write(expr: &Expr, outer_precedence: u8, out: &mut Formatter<'_>) -> fmt::Result {
    match expr {
        Expr::Number(number) => write!(out, "{number}"),
        Expr::Negate(operand) => {
            out.write_str("-")?;
            write(operand, TIGHTEST, out)
        }
        Expr::Binary(_, operator, _) if operator.precedence() < outer_precedence => {
            write!(out, "({expr})")
        }
        Expr::Binary(left, operator, right) => {
            write(left, operator.precedence(), out)?;
            write!(out, " {} ", operator.symbol())?;
            write(right, operator.precedence() + 1, out)
        }
    }
}
