// Inserted after the run.
use tintype::{context, expect};

#[test]
fn approved_earlier() {
    context!().assert_text("new\n");
}

#[test]
fn pending() {
    context!().describe("A description").assert_text("new\n");
}

#[test]
fn imported() {
    context!().assert_text("new\n");
}

#[test]
fn inline() {
    context!().assert_inline_text("new\nlines", expect!("old"));
}

mod paths {
    #[test]
    fn été() {
        tintype::context!().named("CON").extension("json").assert_json(&(f64::NAN, [u128::MAX]));
    }
}
