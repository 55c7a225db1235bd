//! Snapshots and their candidates: finding them, reading each as a [`Change`], and planning what a decision does.
//!
//! Everything that differs from one kind of snapshot to the next is in [`kinds`].

mod candidates;
mod change;
mod disputes;
pub mod files;
pub mod folders;
mod fragments;
pub mod insta;
mod inventory;
mod kind;
mod kinds;
mod literal;
pub mod orphans;
pub mod ports;
pub mod query;
pub mod records;
mod registration;
mod search;
pub mod step;
mod whole_file;

pub use candidates::{AnyCandidate, Candidates, decidable, plan_decision, plan_import};
pub use change::{Basis, Change, Context, Obstacle, Status, partly_among};
pub use disputes::Disputes;
pub use fragments::imported_dir;
pub use inventory::{Inventory, Reach};
