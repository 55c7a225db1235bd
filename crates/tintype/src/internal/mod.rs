//! What the harness and the command share with the assertions. Not a stable interface.

#![allow(missing_docs)]

pub mod binary;
pub mod block;
pub mod fields;
pub mod finding;
pub mod fingerprint;
#[cfg(feature = "_runner")]
pub mod harness;
#[cfg(feature = "png")]
pub mod image;
pub mod part;
pub mod preview;
pub mod record;
pub mod root;
pub mod run;
pub mod sightings;
pub mod slug;
pub mod store;
pub mod text;
#[cfg(feature = "_runner")]
pub mod wraps;
