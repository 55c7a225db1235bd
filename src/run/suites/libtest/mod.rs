//! Runs a binary that speaks libtest's protocol: its cases together where possible, alone where needed.

mod alone;
pub mod output;
mod suite;
mod together;
pub mod verdicts;

pub use suite::{Libtest, case_result, listed_cases};
