//! What the suite binary and the `tintype` command both run tests with. Not a stable interface.

#![allow(missing_docs)]

pub mod args;
pub mod budget;
pub mod capture;
pub mod exit;
pub mod interrupt;
pub mod nearest;
pub mod policy;
pub mod pool;
pub mod process;
pub mod report;
pub mod result;
pub mod selection;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic elsewhere is reported where it happened; it is no reason to lose what is known.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
