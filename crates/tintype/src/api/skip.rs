//! Skipping a case once it has started.

use tintype_core::event::AssertionEvent;

use crate::{Context, failure, verify};

/// What a test that calls [`Context::skip`] may return: `()`, or a `Result` of it.
pub trait Skippable {
    #[doc(hidden)]
    fn skipped() -> Self;
}

impl Skippable for () {
    fn skipped() {}
}

impl<E> Skippable for Result<(), E> {
    fn skipped() -> Self {
        Ok(())
    }
}

impl Context {
    /// Reports the case as skipped, with this reason, and keeps its snapshots. Return what it gives.
    ///
    /// ```no_run
    /// # fn migrates() -> std::io::Result<()> {
    /// let ctx = tintype::context!();
    /// let Ok(url) = std::env::var("DATABASE_URL") else {
    ///     return ctx.skip("no database");
    /// };
    /// # Ok(()) }
    /// ```
    ///
    /// A case that has failed by then stays failed. Under `cargo test` and nextest a `#[test]` passes, since libtest
    /// cannot skip one that has started.
    #[track_caller]
    pub fn skip<R: Skippable>(&self, reason: impl AsRef<str>) -> R {
        self.report_skip(reason.as_ref());
        R::skipped()
    }

    #[track_caller]
    #[inline]
    fn report_skip(&self, reason: &str) {
        if self.case_name().is_none() {
            let advice = "there is no case to skip here\nCall `context!()` in the test function, and `skip` on that. A doctest can only return early.";
            return verify::report(self, Err(advice.into()));
        }
        #[cfg(feature = "_harness")]
        crate::collector::HAS_SKIPPED.store(true, std::sync::atomic::Ordering::Relaxed);
        let reason = self.options().reportable(reason);
        failure::report(self, AssertionEvent::Skipped { reason });
    }
}
