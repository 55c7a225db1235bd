//! What a case may return.

use std::fmt::Debug;

/// What a case may return: `()`, or a `Result` whose error fails it.
pub trait Outcome {
    #[doc(hidden)]
    fn into_result(self) -> Result<(), Failure>;
}

#[doc(hidden)]
pub struct Failure {
    pub message: String,
    /// A property asked for another example, with `prop_assume!`.
    pub is_discard: bool,
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure { message, is_discard: false }
    }
}

impl Outcome for () {
    fn into_result(self) -> Result<(), Failure> {
        Ok(())
    }
}

impl<E: Debug + 'static> Outcome for Result<(), E> {
    fn into_result(self) -> Result<(), Failure> {
        let Err(error) = self else { return Ok(()) };
        #[cfg(feature = "property")]
        if let Some(error) = (&error as &dyn std::any::Any).downcast_ref() {
            use proptest::test_runner::TestCaseError::{Fail, Reject};
            let (Fail(reason) | Reject(reason)) = error;
            return Err(Failure {
                message: reason.to_string(),
                is_discard: matches!(error, Reject(_)),
            });
        }
        Err(format!("Error: {error:?}").into())
    }
}

/// Lets `!` be named on stable Rust. A closure that ends in `panic!` or `loop` returns it.
#[doc(hidden)]
pub trait Function {
    type Output;
}

impl<T> Function for fn() -> T {
    type Output = T;
}

impl Outcome for <fn() -> ! as Function>::Output {
    fn into_result(self) -> Result<(), Failure> {
        self
    }
}
