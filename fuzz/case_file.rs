//! Whatever parses must be written back byte for byte, and keep its meaning in canonical form.
#![no_main]

use tintype_suite::case_file::CaseFile;
use tintype_suite::{Action, Input, Output, Schema};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Short names and markers, so that the fuzzer finds them.
    let schema = Schema::new()
        .markers("<", ">")
        .input("T", Input::Text)
        .input("R", Input::Raw)
        .input("L", Input::List)
        .input("Q", Input::QuotedList)
        .action(Action::new("A").any_args().body(Input::Text).output("S", Output::Text))
        .action(Action::new("B").args(1))
        .output("O", Output::Text)
        .output("N", Output::Integer);
    let text = [b"<TITLE>\nfirst\n<DESCRIPTION>\n", bytes].concat();
    if let Ok(file) = CaseFile::parse(&text, &schema) {
        assert_eq!(file.to_string().as_bytes(), text);
        assert_eq!(CaseFile::parse(file.canonical().to_string(), &schema).unwrap(), file);
    }
});
