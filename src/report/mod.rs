//! A set of changes as text, JSON or a page. Nothing here knows where a change came from, or how it is applied.

mod content;
pub mod groups;
pub mod images;
pub mod list;
pub mod page;
pub mod text;

#[cfg(test)]
mod tests;
