//! Word-level diffs, their grouping and their drawing. Nothing here does I/O.

mod align;
mod compare;
pub mod edits;
pub mod excerpt;
pub mod group;
pub mod html;
mod pieces;
mod row;
pub mod text;
mod words;

pub use compare::Diff;
pub use row::{Line, Row, Span};

#[cfg(test)]
mod tests;
