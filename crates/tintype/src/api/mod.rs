//! The methods of [`Context`](crate::Context) that clean a value up and assert on it.

mod assertions;
mod clean_up;
#[cfg(feature = "dir")]
mod directory;
mod formats;
mod output;
#[cfg(feature = "png")]
mod png;
pub mod skip;
