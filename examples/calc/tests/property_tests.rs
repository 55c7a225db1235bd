//! What must hold for any input.

use calc::{Expr, Operator, format_source, parse};
use tintype_suite::proptest::prelude::*;
use tintype_suite::suite;

fn expressions() -> impl Strategy<Value = Expr> {
    let operators = prop::sample::select(
        &[Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide][..],
    );
    (0..100_i64).prop_map(Expr::Number).prop_recursive(4, 32, 2, move |inner| {
        prop_oneof![
            inner.clone().prop_map(|operand| Expr::Negate(Box::new(operand))),
            (inner.clone(), operators.clone(), inner).prop_map(|(left, operator, right)| {
                Expr::Binary(Box::new(left), operator, Box::new(right))
            }),
        ]
    })
}

fn main() -> std::process::ExitCode {
    suite!()
        .property("a formatted expression parses back", expressions(), |expr| {
            assert_eq!(parse(&expr.to_string()), Ok(expr))
        })
        .property("any line gets an answer", "[-+*/()0-9é]{1,12}", |line| {
            assert!(format_source(&line).ends_with('\n'))
        })
        .run()
}
