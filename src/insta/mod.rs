//! What Tintype knows of insta: its pending files, and how to run tests that use it.

pub mod file;
pub mod inline;
pub mod running;
mod summaries;
