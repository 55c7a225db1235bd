//! The doors through which `tintype-suite` starts cases and hears their findings.

use std::path::{Path, PathBuf};
use std::thread;

use super::finding::Finding;
use super::store::Store;
use crate::case::Case;
pub use crate::failure::fail_at_exit;
use crate::{Context, claims, failure};

/// From now on, assertions in this process hand their findings to `collect` and do not panic.
pub fn collect_with(collect: fn(Finding)) {
    let _ = failure::COLLECTOR.set(collect);
}

pub fn store(suite: &Context) -> &'static Store {
    &suite.home().store
}

pub fn package_dir(suite: &Context) -> &'static Path {
    &suite.home().package_dir
}

/// A case of the suite whose context is `suite`. `snapshot` is the id of its unnamed snapshot.
pub fn enter_case(
    suite: &Context,
    name: String,
    index: Option<usize>,
    fixture: Option<PathBuf>,
    snapshot: Option<String>,
) -> Context {
    claims::forget_all();
    let (site, thread) = (suite.case().site, thread::current().id());
    Context::of(Case { site, name: Some(name), index, fixture, snapshot, thread }.enter())
}
