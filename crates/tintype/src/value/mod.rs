//! A serde value held in memory, from which every format is written.

mod capture;
pub mod json;
mod json_reader;

pub use capture::capture;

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

fn too_deep() -> String {
    format!("the value is nested more than {MAX_DEPTH} deep")
}
