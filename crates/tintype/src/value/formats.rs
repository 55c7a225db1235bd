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
use crate::cleanup::numbers::Numbers;
use crate::verify::{self, Rendered};
use crate::{Context, Inline};

type Write = fn(&mut Value) -> Result<String, String>;

impl Context {
    #[cfg(any(feature = "yaml", feature = "toml", feature = "ron", feature = "csv"))]
    #[track_caller]
    fn assert_value(&self, format: &str, actual: Result<Value, String>, write: Write) {
        self.assert_rendered(self.render(format, actual, write), None);
    }

    /// The text, and the numbers that the redactions gave out.
    fn render(
        &self,
        format: &str,
        actual: Result<Value, String>,
        write: Write,
    ) -> Result<(String, Numbers), String> {
        let (options, mut numbers) = (self.options(), Numbers::default());
        options.check()?;
        // A value's own error may quote it.
        let mut value =
            actual.map_err(|cause| options.cleanup.rewritten(&cause, &mut numbers).into_owned())?;
        options.cleanup.redact(&mut value, &mut numbers)?;
        let text = write(&mut value)
            .map_err(|cause| format!("{format} cannot hold this value: {cause}"))?;
        Ok((if text.ends_with('\n') { text } else { text + "\n" }, numbers))
    }

    #[track_caller]
    fn assert_rendered(&self, rendered: Result<(String, Numbers), String>, inline: Option<Inline>) {
        // A closure here would lose the caller's line.
        let outcome = match rendered {
            Ok((text, numbers)) => {
                verify::compare(self, inline, Rendered::Document(&text), Some(numbers))
            }
            Err(cause) => Err(cause),
        };
        verify::report(self, outcome);
    }
}

#[cfg(feature = "json")]
mod json {
    use super::*;
    use crate::value::json;

    impl Context {
        /// Asserts on the value as JSON: two-space indentation, sorted keys and a final newline.
        ///
        /// `NaN`, `Infinity` and `-Infinity` are written so, and 128-bit integers are exact. A key
        /// that is not a string is its compact JSON, as a string.
        #[track_caller]
        pub fn assert_json<T: Serialize + ?Sized>(&self, actual: &T) {
            self.assert_json_value(capture(actual), None, |value| Ok(json::pretty(value)));
        }

        /// Like [`assert_json`](Self::assert_json), on one line with no spaces.
        #[track_caller]
        pub fn assert_compact_json<T: Serialize + ?Sized>(&self, actual: &T) {
            self.assert_json_value(capture(actual), None, |value| Ok(json::compact(value)));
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
            self.assert_json_value(capture(actual), Some(expected.into()), |value| {
                Ok(json::pretty(value))
            });
        }

        #[track_caller]
        fn assert_json_value(
            &self,
            mut actual: Result<Value, String>,
            inline: Option<Inline>,
            write: Write,
        ) {
            fn forget_spelling(value: &mut Value) {
                value.plain_mut().for_each_child(&mut forget_spelling);
            }
            let mut inline = inline.or_else(|| self.inline_value());
            if let (Some(Inline { source: None, .. }), Ok(actual)) = (&inline, &mut actual) {
                forget_spelling(actual);
            }
            let mut rendered = self.render("JSON", actual, write);
            if let (Some(Inline { value: expected, source: None }), Ok((actual, _))) =
                (&mut inline, &rendered)
            {
                // `1.50` in the expected text stands for the float 1.5, unless the value has kept just those digits.
                let [exact, rounded] =
                    [json::parse, json::parse_rounding].map(|parse| write(&mut parse(expected)?));
                match exact.into_iter().find(|exact| exact == actual.trim_end()).map_or(rounded, Ok)
                {
                    Ok(text) => *expected = text,
                    Err(error) => {
                        rendered = Err(format!("the expected value is not JSON: {error}"))
                    }
                }
            }
            self.assert_rendered(rendered, inline);
        }
    }
}

/// YAML has no bytes of its own.
#[cfg(feature = "yaml")]
fn spell_out_bytes(value: &mut Value) {
    match value {
        Value::Bytes(bytes) => *value = Value::of_bytes(bytes),
        _ => value.for_each_child(&mut spell_out_bytes),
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
        self.assert_value("YAML", capture(actual), write_yaml);
    }
}

#[cfg(feature = "yaml")]
pub(super) fn write_yaml(value: &mut Value) -> Result<String, String> {
    /// YAML's tags cannot nest, so they could not hold an enum inside an enum.
    fn untag(value: &mut Value) {
        use super::Body;
        value.for_each_child(&mut untag);
        if let Value::Variant(name, Body::Newtype(inner) | Body::Members(inner)) = value {
            *value = Value::Fields(vec![(*name, std::mem::replace(inner, Value::Unit))]);
        }
    }
    written(value, |value| {
        untag(value);
        spell_out_bytes(value);
        yaml_serde::to_string(value)
    })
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
        self.assert_value("TOML", capture(actual), write_toml);
    }
}

#[cfg(feature = "toml")]
pub(super) fn write_toml(value: &mut Value) -> Result<String, String> {
    written(value, |value| toml::to_string(value))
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
        self.assert_value("RON", capture(actual), write_ron);
    }
}

#[cfg(feature = "ron")]
pub(super) fn write_ron(value: &mut Value) -> Result<String, String> {
    written(value, |value| {
        // Its own line ending follows the platform, and its own limit on depth is lower than ours.
        let layout = ron::ser::PrettyConfig::new().new_line("\n").indentor("  ").struct_names(true);
        ron::Options::default().without_recursion_limit().to_string_pretty(value, layout)
    })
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
        self.assert_value("CSV", capture(actual), write_csv);
    }
}

#[cfg(feature = "csv")]
pub(super) fn write_csv(value: &mut Value) -> Result<String, String> {
    written(value, |value| super::csv::write(value))
}
