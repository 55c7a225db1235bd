//! Values that a format's own serializer tells apart must not be stored alike.

use std::collections::HashMap;

use fastrand::Rng;
use serde::ser::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::formats::{write_csv, write_ron, write_toml, write_yaml};
use super::{Body, Value, capture, json};
use crate::error::Error;

/// Any serde value. Few names and leaves are used, so that near misses are common.
#[derive(Debug)]
enum Any {
    /// It has no children.
    Leaf(Value),
    /// serde_json hands over its numbers of any precision in the same way.
    Raw(Box<RawValue>),
    Some(Box<Any>),
    Newtype(Box<Any>),
    Sequence(Vec<Any>),
    Pair(Box<(Any, Any)>),
    Map(Box<(Any, Any)>),
    Struct(Box<Point>),
    Variant(Box<Shape>),
}

#[derive(Debug, serde::Serialize)]
struct Point {
    a: Any,
}

#[derive(Debug, serde::Serialize)]
enum Shape {
    #[serde(rename = "a")]
    Unit,
    #[serde(rename = "a")]
    Newtype(Any),
    #[serde(rename = "a")]
    Tuple(Any, Any),
    #[serde(rename = "a")]
    Struct { a: Any },
}

impl Serialize for Any {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Any::Leaf(value) => value.serialize(out),
            Any::Raw(raw) => raw.serialize(out),
            Any::Some(inner) => out.serialize_some(inner),
            Any::Newtype(inner) => out.serialize_newtype_struct("N", inner),
            Any::Sequence(items) => items.serialize(out),
            Any::Pair(pair) => pair.serialize(out),
            Any::Map(entry) => out.collect_map([(&entry.0, &entry.1)]),
            Any::Struct(point) => point.serialize(out),
            Any::Variant(shape) => shape.serialize(out),
        }
    }
}

fn leaf(random: &mut Rng) -> Any {
    let texts = [
        "", "a", "1", "1.0", "1e21", "null", "true", "NaN", "\"a\"", "a\n", "a\n\n", " ", "[1]",
        "a,a", "\r", "\0",
    ];
    let numbers = [
        "1",
        "1.0",
        "1.00",
        "-0",
        "0",
        "1e21",
        "1E21",
        "1e999",
        "0.1",
        "0.10000000000000000001",
        "777777777777777777777777777777777777777771",
        "777777777777777777777777777777777777777772",
    ];
    let floats = [0.0, -0.0, 1.0, 0.1, 0.10000000149011612, 1e21, 1e-7, f64::NAN, f64::INFINITY];
    Any::Leaf(match random.u8(0..14) {
        0 => Value::Unit,
        1 => Value::None,
        2 => Value::Bool(true),
        3 => Value::Signed(random.choice([0, 1, -1, i128::MIN]).unwrap()),
        4 => Value::Unsigned(random.choice([1, 97, u128::MAX, u128::MAX - 1]).unwrap()),
        5 => Value::F64(random.choice(floats).unwrap()),
        6 => Value::F32(random.choice(floats).unwrap() as f32),
        7 => Value::Char(random.choice(['a', '1', '\n']).unwrap()),
        8 => Value::Bytes(random.choice([&b""[..], b"a", b"\x01"]).unwrap().to_vec()),
        9 => Value::Struct("U", Body::Empty),
        10 => {
            return Any::Raw(
                RawValue::from_string(random.choice(numbers).unwrap().to_owned()).unwrap(),
            );
        }
        11 => {
            let raw = random
                .choice(["[1]", "[ 1]", "[\n  1\n]", "\"a\"", "\"\\u0061\"", "1e999", "2e999"])
                .unwrap();
            return Any::Raw(RawValue::from_string(raw.to_owned()).unwrap());
        }
        _ => Value::String(random.choice(texts).unwrap().to_owned()),
    })
}

fn any(random: &mut Rng, depth: usize) -> Any {
    let kind = if depth == 0 { u8::MAX } else { random.u8(0..14) };
    let mut inner = || any(random, depth - 1);
    match kind {
        0 => Any::Some(Box::new(inner())),
        1 => Any::Newtype(Box::new(inner())),
        2 => Any::Sequence(Vec::new()),
        3 => Any::Sequence(vec![inner()]),
        4 => Any::Sequence(vec![inner(), inner()]),
        5 => Any::Pair(Box::new((inner(), inner()))),
        6 => Any::Map(Box::new((inner(), inner()))),
        7 => Any::Struct(Box::new(Point { a: inner() })),
        8 => Any::Variant(Box::new(Shape::Unit)),
        9 => Any::Variant(Box::new(Shape::Newtype(inner()))),
        10 => Any::Variant(Box::new(Shape::Tuple(inner(), inner()))),
        11 => Any::Variant(Box::new(Shape::Struct { a: inner() })),
        _ => leaf(random),
    }
}

/// A value that either side refuses is left out. Maps have one entry, so the order of keys plays no part.
#[track_caller]
fn check(ours: fn(&mut Value) -> Result<String, Error>, own: impl Fn(&Any) -> Option<String>) {
    let (mut random, mut seen) = (Rng::with_seed(21), HashMap::<String, (String, Any)>::new());
    for round in 0..40_000 {
        let value = any(&mut random, round % 4);
        let stored = capture(&value).and_then(|mut value| ours(&mut value)).ok();
        let Some((mut stored, own)) = stored.zip(own(&value)) else { continue };
        stored.extend((!stored.ends_with('\n')).then_some('\n'));
        match seen.get(&stored) {
            Some((other, its_value)) => {
                assert_eq!(*other, own, "{its_value:?} and {value:?} are both {stored:?}")
            }
            None => drop(seen.insert(stored, (own, value))),
        }
    }
    assert!(seen.len() > 300, "only {} values were stored", seen.len());
}

/// serde_json's private wrapper means nothing to another format's serializer.
fn without_raw_json(value: &Any) -> Option<&Any> {
    Some(value).filter(|value| !format!("{value:?}").contains("Raw("))
}

#[test]
fn json_tells_apart_what_serde_json_does() {
    // Its versions differ on the sign of an exponent, which is the same number either way.
    let own = |value: &Any| Some(serde_json::to_string(value).ok()?.replace("e+", "e"));
    check(|value| Ok(json::pretty(value)), own);
    check(|value| Ok(json::compact(value)), own);
}

#[test]
fn yaml_tells_apart_what_yaml_serde_does_with_variants_as_maps() {
    check(write_yaml, |value| {
        let mut text = Vec::new();
        // In that mode it widens an `f32` in some places only.
        without_raw_json(value).filter(|value| !format!("{value:?}").contains("F32("))?;
        yaml_serde::with::singleton_map_recursive::serialize(
            value,
            &mut yaml_serde::Serializer::new(&mut text),
        )
        .ok()?;
        // In that mode it spells a character in two ways, depending on where it is.
        Some(format!("{:?}", yaml_serde::from_slice::<yaml_serde::Value>(&text).ok()?))
    });
}

#[test]
fn toml_tells_apart_what_the_toml_crate_does() {
    check(write_toml, |value| toml::to_string(without_raw_json(value)?).ok());
}

#[test]
fn ron_tells_apart_what_the_ron_crate_does() {
    check(write_ron, |value| ron::to_string(without_raw_json(value)?).ok());
}

#[test]
fn csv_tells_apart_what_the_csv_crate_does() {
    check(write_csv, |value| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let Any::Sequence(rows) = without_raw_json(value)? else { return None };
        // It leaves out the header of a struct inside a wrapper, and Tintype keeps that header.
        rows.first().filter(|row| !matches!(row, Any::Some(_) | Any::Newtype(_)))?;
        rows.iter().try_for_each(|row| writer.serialize(row)).ok()?;
        String::from_utf8(writer.into_inner().ok()?).ok()
    });
}
