//! No selector may panic, in parsing or in matching.
//!
//! Contexts live as long as the process, so run it in rounds of `-- -runs=500000`.
#![no_main]

use tintype_suite::tintype::harness;
use tintype_suite::{Found, context, numbered, sorted};

libfuzzer_sys::fuzz_target!(|selector: &str| {
    // A selector that is refused is no finding of the fuzzer's.
    harness::collect_with(drop);
    let value =
        serde_json::json!({ "a": [1, { "a": [], "b": "x" }, [2.5, null]], "b": { "": true } });
    context!()
        .redact_optional(selector, |found: &Found| [found.path().to_owned(), found.to_string()])
        .redact_optional(selector, sorted())
        .redact_optional(selector, numbered("n"))
        .assert_inline_json(&value, "null");
});
