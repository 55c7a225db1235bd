//! The indented block in which `expect!` holds a value of several lines.

/// The value that a literal stands for. In a block, the line breaks next to the two quotes and the
/// closing quote's indentation on every line are layout. Any other literal is its own value.
pub fn value_of(literal: &str) -> String {
    let block = literal.strip_prefix('\n').and_then(|rest| rest.rsplit_once('\n'));
    let Some((body, indentation)) =
        block.filter(|(_, last)| last.bytes().all(|byte| byte == b' ' || byte == b'\t'))
    else {
        return literal.to_owned();
    };
    let unindented = body.split('\n').map(|line| {
        // An empty line need not be indented.
        &line[line.bytes().zip(indentation.bytes()).take_while(|(a, b)| a == b).count()..]
    });
    unindented.collect::<Vec<_>>().join("\n")
}
