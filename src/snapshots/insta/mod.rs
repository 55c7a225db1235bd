//! The files that insta writes.

pub mod pending_list;
pub mod snap_file;
