use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::{compact, parse, pretty};
use crate::value::{Value, capture};

#[track_caller]
fn check(value: impl Serialize, expected: &str) {
    assert_eq!(compact(&capture(&value).unwrap()), expected);
}

#[derive(Serialize)]
enum Shape {
    Dot,
    Circle(f32),
    Line(i8, i8),
    Box { wide: bool, tall: Option<u8> },
}

#[test]
fn keys_and_fields_are_sorted_at_every_depth() {
    let value = HashMap::from([("z", vec![]), ("a", vec![Shape::Box { wide: true, tall: None }])]);
    let expected = "{\n  \"a\": [\n    {\n      \"Box\": {\n        \"tall\": null,\n        \"wide\": true\n      }\n    }\n  ],\n  \"z\": []\n}";
    assert_eq!(pretty(&capture(&value).unwrap()), expected);
}

#[test]
fn variants_are_tagged_as_serde_does() {
    check(
        [Shape::Dot, Shape::Circle(0.1), Shape::Line(-1, 2)],
        r#"["Dot",{"Circle":0.1},{"Line":[-1,2]}]"#,
    );
}

#[test]
fn no_number_is_lost() {
    check(
        [None, Some(f64::NAN), Some(f64::INFINITY), Some(f64::NEG_INFINITY)],
        "[null,NaN,Infinity,-Infinity]",
    );
    check(
        (u128::MAX, i128::MIN),
        "[340282366920938463463374607431768211455,-170141183460469231731687303715884105728]",
    );
    check([1.0, -0.0, 1e21, 1e-7], "[1.0,-0.0,1e21,1e-7]");
}

#[test]
fn a_key_that_is_not_a_string_is_its_compact_json() {
    check(BTreeMap::from([((1, "a"), 0)]), r#"{"[1,\"a\"]":0}"#);
    check(BTreeMap::from([(10, 0), (2, 0)]), r#"{"10":0,"2":0}"#);
}

#[test]
fn nesting_is_limited() {
    #[derive(Serialize)]
    struct Nest(Vec<Nest>);
    let nest = |depth| (1..depth).fold(Nest(vec![]), |inner, _| Nest(vec![inner]));
    assert_eq!(compact(&capture(&nest(512)).unwrap()).len(), 1024);
    assert!(capture(&nest(513)).unwrap_err().to_string().contains("more than 512 deep"));
    assert!(parse(&"[".repeat(100_000)).unwrap_err().to_string().contains("more than 512 deep"));
}

#[test]
fn a_syntax_error_has_its_place() {
    assert_eq!(parse("{\n \"a\" 1}").unwrap_err().to_string(), "expected `:` at line 2, column 6");
    assert_eq!(parse("[1,]").unwrap_err().to_string(), "expected a value at line 1, column 4");
}

fn arbitrary(random: &mut fastrand::Rng, depth: usize) -> Value {
    let text = |random: &mut fastrand::Rng| {
        Value::String(
            (0..random.usize(0..5))
                .map(|_| random.choice(['"', '\\', '\n', '\0', 'u', '😀']).unwrap())
                .collect(),
        )
    };
    match random.usize(0..if depth == 0 { 4 } else { 6 }) {
        0 => Value::Signed(random.i128(..)),
        1 => Value::F64(f64::from_bits(random.u64(..))),
        2 => Value::Bool(random.bool()),
        3 => text(random),
        4 => {
            Value::Sequence((0..random.usize(0..4)).map(|_| arbitrary(random, depth - 1)).collect())
        }
        _ => Value::Map(
            (0..random.usize(0..4)).map(|_| (text(random), arbitrary(random, depth - 1))).collect(),
        ),
    }
}

#[test]
fn what_is_written_reads_back_and_no_part_of_it_panics() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..2000 {
        let value = arbitrary(&mut random, 3);
        let text = pretty(&value);
        assert_eq!(compact(&parse(&text).unwrap()), compact(&value));
        let _ = parse(&text[..text.floor_char_boundary(random.usize(0..text.len()))]);
    }
}
