//! serde's data model, held in memory.

use crate::error::Error;

pub const MAX_DEPTH: usize = 512;

/// serde's data model, with the names that some formats print.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unit,
    None,
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    F32(f32),
    F64(f64),
    /// A JSON number that none of the above would print with the same digits.
    Number(String),
    /// JSON text that is not spelled as compact JSON would be, and the value that it stands for.
    RawJson(String, Box<Value>),
    Bytes(Vec<u8>),
    Char(char),
    String(String),
    Some(Box<Value>),
    Sequence(Vec<Value>),
    Tuple(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Fields(Vec<(&'static str, Value)>),
    /// A struct, with its name.
    Struct(&'static str, Body),
    /// An enum's variant, with the variant's name.
    Variant(&'static str, Body),
}

/// What a struct or a variant holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Empty,
    Newtype(Box<Value>),
    /// A [`Value::Tuple`] or [`Value::Fields`].
    Members(Box<Value>),
}

impl Value {
    /// Bytes as the sequence of numbers that most formats write for them.
    pub fn of_bytes(bytes: &[u8]) -> Value {
        Value::Sequence(bytes.iter().map(|&byte| Value::Unsigned(byte.into())).collect())
    }

    /// What is inside any `Some`, newtype or named struct.
    pub fn unwrapped_mut(&mut self) -> &mut Value {
        match self {
            Value::Some(inner) | Value::Struct(_, Body::Newtype(inner) | Body::Members(inner)) => {
                inner.unwrapped_mut()
            }
            _ => self,
        }
    }

    /// The unwrapped value, about to be changed. So raw JSON and bytes give up their spelling.
    pub fn plain_mut(&mut self) -> &mut Value {
        let value = self.unwrapped_mut();
        match value {
            Value::RawJson(_, parsed) => *value = std::mem::replace(parsed, Value::Unit),
            Value::Bytes(bytes) => *value = Value::of_bytes(bytes),
            _ => {}
        }
        value
    }

    pub fn plain(&self) -> &Value {
        match self {
            Value::Some(inner) | Value::Struct(_, Body::Newtype(inner) | Body::Members(inner)) => {
                inner.plain()
            }
            _ => self,
        }
    }

    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Value::Signed(number) => Some(number),
            Value::Unsigned(number) => number.try_into().ok(),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Value::Signed(number) => Some(number as f64),
            Value::Unsigned(number) => Some(number as f64),
            Value::F32(number) => Some(number.into()),
            Value::F64(number) => Some(number),
            Value::Number(ref digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// A map's keys are among its children.
    pub fn for_each_child(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        match self {
            Value::Some(inner)
            | Value::Struct(_, Body::Newtype(inner) | Body::Members(inner))
            | Value::Variant(_, Body::Newtype(inner) | Body::Members(inner)) => visit(inner),
            Value::Sequence(items) | Value::Tuple(items) => items.iter_mut().for_each(visit),
            Value::Map(entries) => {
                entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(visit)
            }
            Value::Fields(fields) => fields.iter_mut().for_each(|(_, value)| visit(value)),
            _ => {}
        }
    }
}

pub fn too_deep() -> Error {
    Error::from(format!("the value is nested more than {MAX_DEPTH} deep"))
}
