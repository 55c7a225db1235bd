//! What Tintype's assertions, harness and command share: the files that tests write, and the messages that
//! tests send to their runner.
//!
//! This crate is not a stable interface. Write tests with `tintype` or `tintype-suite`.
//!
//! | To learn | Read |
//! |---|---|
//! | How a snapshot is named | [`id`], [`slug`], [`variant`] |
//! | Where approved files and candidates are | [`store`] |
//! | What is stored about a candidate | [`record`], [`fragment`], [`sightings`] |
//! | What an assertion tells its runner, and how | [`event`], [`current_run`] |
//! | How a directory is stored, and how colours are | `directory` and `styles`, each behind a feature |
//! | How a test shows a mismatch without the command | [`preview`], [`binary`], [`text`] |

#![allow(missing_docs)]

pub mod binary;
pub mod block;
pub mod current_run;
#[cfg(feature = "dir")]
pub mod directory;
mod disk;
pub mod event;
pub mod fields;
pub mod fingerprint;
pub mod fragment;
pub mod id;
#[cfg(feature = "png")]
pub mod image;
pub mod preview;
pub mod record;
pub mod sightings;
pub mod slug;
pub mod store;
#[cfg(feature = "styles")]
pub mod styles;
pub mod text;
pub mod variant;
pub mod verbatim;
