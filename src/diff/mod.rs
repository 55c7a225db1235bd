//! Word-level diffs and their drawing. Nothing here does I/O.

mod align;
mod compare;
pub mod excerpt;
pub mod html;
mod likeness;
mod matching;
pub mod patch;
mod picture;
mod pieces;
mod row;
pub mod text;
pub mod tokens;
mod words;

pub use compare::Diff;
pub use row::{Line, Row, Span, SpanKind};

#[cfg(test)]
mod tests;
