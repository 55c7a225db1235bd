//! The formatter's output.

use calc::format_source;
use tintype::context;

#[test]
fn spaces_operators() {
    context!().assert_with(format_source, "1+2*3\n  4 /2\n- 5--6\n");
}

#[test]
fn keeps_only_needed_parentheses() {
    context!().assert_with(
        format_source,
        "((1 + 2)) * 3\n1 + (2 * 3)\n1 - (2 - 3)\n(1 - 2) - 3\n-(4 / 2)\n",
    );
}

#[test]
fn formats_nothing_as_nothing() {
    context!().assert_inline_text(format_source("\n"), "");
}
