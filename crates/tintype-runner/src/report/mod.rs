//! Gathers the verdicts of a run, and writes them in the chosen formats.

mod collector;
mod details;
mod format;
mod json;
mod junit;
mod minimal;
mod pretty;
mod progress;
mod reporter;
pub mod style;
mod summary;
mod tap;

pub use collector::Report;
pub use format::{Format, UnknownFormat};
pub use pretty::push_case;
pub use reporter::Options;
pub use summary::{Conclusion, Summary, Unreferenced};
