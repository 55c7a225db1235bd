//! A serde value held in memory, from which every format is written.

#![cfg_attr(not(feature = "json"), allow(dead_code))]

mod capture;
#[cfg(feature = "csv")]
mod csv;
pub mod formats;
pub mod json;
pub mod json_reader;
mod model;
pub mod order;
mod replay;
#[cfg(all(
    test,
    feature = "csv",
    feature = "json",
    feature = "ron",
    feature = "toml",
    feature = "yaml"
))]
mod tests;

pub use capture::capture;
pub use model::{Body, Value};
