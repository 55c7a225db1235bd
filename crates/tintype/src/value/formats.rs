//! The serde formats, and their one path from a value through its redactions to text.

#![cfg(any(
    feature = "json",
    feature = "yaml",
    feature = "toml",
    feature = "ron",
    feature = "csv"
))]

use serde_core::Serialize;

use super::{Value, capture};
use crate::Context;
use crate::cleanup::numbers::Numbers;
use crate::verify::{self, Rendered};

type Write = fn(&mut Value) -> Result<String, String>;

impl Context {
    #[track_caller]
    fn assert_value(&self, format: &str, actual: Result<Value, String>, write: Write) {
        let mut numbers = Numbers::default();
        let text = self.options().check().and(actual).and_then(|mut value| {
            self.options().cleanup.redact(&mut value, &mut numbers)?;
            let text = write(&mut value)
                .map_err(|cause| format!("{format} cannot hold this value: {cause}"))?;
            Ok(if text.ends_with('\n') { text } else { text + "\n" })
        });
        // A closure here would lose the caller's line.
        verify::report(
            self,
            match text {
                Ok(text) => verify::compare_redacted(self, Rendered::Document(&text), numbers),
                Err(cause) => Err(cause),
            },
        );
    }
}

#[cfg(feature = "json")]
mod json {
    use super::*;
    use crate::Inline;
    use crate::context::Place;
    use crate::value::json;

    impl Context {
        /// Asserts on the value as JSON: two-space indentation, sorted keys and a final newline.
        ///
        /// `NaN`, `Infinity` and `-Infinity` are written so, and 128-bit integers are exact. A key
        /// that is not a string is its compact JSON, as a string.
        #[track_caller]
        pub fn assert_json<T: Serialize + ?Sized>(&self, actual: &T) {
            self.assert_json_value(capture(actual), |value| Ok(json::pretty(value)));
        }

        /// Like [`assert_json`](Self::assert_json), on one line with no spaces.
        #[track_caller]
        pub fn assert_compact_json<T: Serialize + ?Sized>(&self, actual: &T) {
            self.assert_json_value(capture(actual), |value| Ok(json::compact(value)));
        }

        /// Short for `inline(expected).assert_json(actual)`. A plain string is compared as JSON, so
        /// its spacing and key order do not matter.
        ///
        /// ```
        /// let scores = std::collections::HashMap::from([("ada", 3), ("bo", 1)]);
        /// tintype::context!().assert_inline_json(&scores, r#"{"bo": 1, "ada": 3}"#);
        /// ```
        #[track_caller]
        pub fn assert_inline_json<T: Serialize + ?Sized>(
            &self,
            actual: &T,
            expected: impl Into<Inline>,
        ) {
            self.inline(expected).assert_json(actual);
        }

        #[track_caller]
        fn assert_json_value(&self, actual: Result<Value, String>, write: Write) {
            let Place::Inline(Inline { value: expected, source: None }) = &self.options().place
            else {
                return self.assert_value("JSON", actual, write);
            };
            match json::parse(expected).and_then(|mut expected| write(&mut expected)) {
                Ok(expected) => self.inline(expected).assert_value("JSON", actual, write),
                Err(error) => {
                    verify::report(self, Err(format!("the expected value is not JSON: {error}")))
                }
            }
        }
    }
}

/// Sorts the maps, and hands the value to another crate.
#[cfg(any(feature = "yaml", feature = "toml", feature = "ron", feature = "csv"))]
fn written<E: ToString>(
    value: &mut Value,
    write: fn(&mut Value) -> Result<String, E>,
) -> Result<String, String> {
    // Unoptimised, their frames are so large that a test's own stack holds too few levels.
    const STACK_PER_LEVEL: usize = 64 << 10;
    const SAFE_DEPTH: usize = 32;
    fn depth(value: &mut Value) -> usize {
        let mut deepest = 0;
        value.for_each_child(&mut |child| deepest = deepest.max(depth(child)));
        deepest + 1
    }
    super::order::sort_maps(value);
    let depth = depth(value);
    let mut write = || write(value).map_err(|error| error.to_string());
    if depth <= SAFE_DEPTH {
        return write();
    }
    std::thread::scope(|scope| {
        let writer = std::thread::Builder::new()
            .stack_size(depth * STACK_PER_LEVEL)
            .spawn_scoped(scope, write);
        writer
            .map_err(|error| error.to_string())?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(feature = "yaml")]
impl Context {
    /// Asserts on the value as YAML, with map keys sorted and struct fields as declared. A variant that
    /// holds data is a map with one key, as in JSON.
    ///
    /// ```
    /// tintype::context!().inline("- Ok: 1\n- Err: x").assert_yaml(&[Ok(1), Err("x")]);
    /// ```
    #[track_caller]
    pub fn assert_yaml<T: Serialize + ?Sized>(&self, actual: &T) {
        /// YAML's tags cannot nest, so they could not hold an enum inside an enum.
        fn untag(value: &mut Value) {
            use super::Body;
            value.for_each_child(&mut untag);
            if let Value::Variant(name, Body::Newtype(inner) | Body::Members(inner)) = value {
                *value = Value::Fields(vec![(*name, std::mem::replace(inner, Value::Unit))]);
            }
        }
        self.assert_value("YAML", capture(actual), |value| {
            written(value, |value| {
                untag(value);
                yaml_serde::to_string(value)
            })
        });
    }
}

#[cfg(feature = "toml")]
impl Context {
    /// Asserts on a struct or map as TOML, with map keys sorted and struct fields as declared, except
    /// that tables come last. A field that is `None` is left out.
    ///
    /// ```
    /// tintype::context!().inline("a = 1").assert_toml(&std::collections::HashMap::from([("a", 1)]));
    /// ```
    #[track_caller]
    pub fn assert_toml<T: Serialize + ?Sized>(&self, actual: &T) {
        self.assert_value("TOML", capture(actual), |value| {
            written(value, |value| toml::to_string(value))
        });
    }
}

#[cfg(feature = "ron")]
impl Context {
    /// Asserts on the value as RON, with the names of structs, map keys sorted and fields as declared.
    ///
    /// ```
    /// tintype::context!().inline("Some((1, 'a'))").assert_ron(&Some((1, 'a')));
    /// ```
    #[track_caller]
    pub fn assert_ron<T: Serialize + ?Sized>(&self, actual: &T) {
        self.assert_value("RON", capture(actual), |value| {
            written(value, |value| {
                // Its own line ending follows the platform, and its own limit on depth is lower than ours.
                let layout =
                    ron::ser::PrettyConfig::new().new_line("\n").indentor("  ").struct_names(true);
                ron::Options::default().without_recursion_limit().to_string_pretty(value, layout)
            })
        });
    }
}

#[cfg(feature = "csv")]
impl Context {
    /// Asserts on a sequence of rows as CSV; any other value is one row. Rows that are structs or maps
    /// get a header.
    ///
    /// ```
    /// tintype::context!().inline("1,a\n2,\"b,c\"").assert_csv(&[(1, "a"), (2, "b,c")]);
    /// ```
    #[track_caller]
    pub fn assert_csv<T: Serialize + ?Sized>(&self, actual: &T) {
        self.assert_value("CSV", capture(actual), |value| {
            written(value, |value| super::csv::write(value))
        });
    }
}
