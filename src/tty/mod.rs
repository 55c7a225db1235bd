//! The terminal: messages, colour, questions and paging.

mod console;
pub mod external;
mod keys;
pub mod prompt;

pub use console::Console;
