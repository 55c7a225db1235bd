//! Trees as JSON and `Debug` snapshots, and errors as text.

use calc::{format_source, parse};
use tintype::context;

#[test]
fn multiplication_binds_tighter() {
    context!().assert_json(&parse("1 + 2 * 3").unwrap());
}

#[test]
fn subtraction_goes_left_to_right() {
    let (ctx, tree) = (context!(), parse("9 - 4 - 2").unwrap());
    ctx.named("tree").assert_debug(&tree);
    ctx.assert_inline_json(&tree.evaluate(), r#"{"Ok": 3}"#);
}

mod errors {
    use super::*;

    #[test]
    fn missing_operand() {
        context!().assert_text(format_source("1 + * 2"));
    }

    #[test]
    fn missing_operator() {
        context!().assert_text(format_source("(1 + 2) 3"));
    }

    #[test]
    fn unclosed_parenthesis() {
        context!().assert_text(format_source("2 * (3 + 4"));
    }
}
