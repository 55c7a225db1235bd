//! Hands a [`Value`] to the crate of each format other than JSON.

#![cfg(any(feature = "yaml", feature = "toml", feature = "ron", feature = "csv"))]

use super::Value;
use crate::error::Error;

/// YAML has no bytes of its own.
#[cfg(feature = "yaml")]
fn spell_out_bytes(value: &mut Value) {
    match value {
        Value::Bytes(bytes) => *value = Value::of_bytes(bytes),
        _ => value.for_each_child(&mut spell_out_bytes),
    }
}

/// Sorts the maps, and hands the value to another crate.
fn written<E: ToString>(
    value: &mut Value,
    write: fn(&mut Value) -> Result<String, E>,
) -> Result<String, Error> {
    // Unoptimised, their frames are so large that a test's own stack holds too few levels.
    const STACK_PER_LEVEL: usize = 64 << 10;
    const SAFE_DEPTH: usize = 32;
    fn depth(value: &mut Value) -> usize {
        let mut deepest = 0;
        value.for_each_child(&mut |child| deepest = deepest.max(depth(child)));
        deepest + 1
    }
    super::order::sort_maps(value);
    let depth = depth(value);
    let mut write = || write(value).map_err(|error| Error::from(error.to_string()));
    if depth <= SAFE_DEPTH {
        return write();
    }
    std::thread::scope(|scope| {
        let writer = std::thread::Builder::new()
            .stack_size(depth * STACK_PER_LEVEL)
            .spawn_scoped(scope, write);
        writer
            .map_err(|error| Error::from(error.to_string()))?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(feature = "yaml")]
pub fn write_yaml(value: &mut Value) -> Result<String, Error> {
    /// YAML's tags cannot nest, so they could not hold an enum inside an enum.
    fn untag(value: &mut Value) {
        use super::Body;
        value.for_each_child(&mut untag);
        if let Value::Variant(name, Body::Newtype(inner) | Body::Members(inner)) = value {
            *value = Value::Fields(vec![(*name, std::mem::replace(inner, Value::Unit))]);
        }
    }
    written(value, |value| {
        untag(value);
        spell_out_bytes(value);
        yaml_serde::to_string(value)
    })
}

#[cfg(feature = "toml")]
pub fn write_toml(value: &mut Value) -> Result<String, Error> {
    written(value, |value| toml::to_string(value))
}

#[cfg(feature = "ron")]
pub fn write_ron(value: &mut Value) -> Result<String, Error> {
    written(value, |value| {
        // Its own line ending follows the platform, and its own limit on depth is lower than ours.
        let layout = ron::ser::PrettyConfig::new().new_line("\n").indentor("  ").struct_names(true);
        ron::Options::default().without_recursion_limit().to_string_pretty(value, layout)
    })
}

#[cfg(feature = "csv")]
pub fn write_csv(value: &mut Value) -> Result<String, Error> {
    written(value, |value| super::csv::write(value))
}
