//! Why an assertion fails without leaving anything to review.

use std::fmt;

use tintype_core::store::PathError;

/// It is only ever shown to the test's author, so it holds the message for them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Error {
        Error(message.to_owned())
    }
}

impl From<PathError> for Error {
    fn from(error: PathError) -> Error {
        Error(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
