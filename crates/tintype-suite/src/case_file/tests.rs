use super::schema::{Action, Input, Output, Schema};
use super::*;

fn schema() -> Schema {
    Schema::new()
        .input("IN", Input::Text)
        .input("BYTES", Input::Raw)
        .input("LIST", Input::List)
        .input("ARGS", Input::QuotedList)
        .action(Action::new("SET").args(1).body(Input::Text).output("OUT", Output::Lines))
        .action(Action::new("GO").any_args().output("STEP", Output::Raw))
        .output("OUT", Output::Text)
        .output("EXIT", Output::Integer)
}

/// `<NAME>` stands for a header.
fn spelled(text: &str) -> String {
    text.replace('<', "### ").replace('>', " ###")
}

fn parse(text: &str) -> Result<CaseFile, Error> {
    CaseFile::parse(spelled(text), &schema())
}

#[test]
fn bodies_are_read_as_the_format_says() {
    for (name, body, value) in [
        ("IN", "a\n\n", Value::from("a\n")),
        ("IN", "", "".into()),
        ("IN", "### notes ###\n <IN>\n", "### notes ###\n ### IN ###".into()),
        ("IN", "\\\"a \"\n\\\"not closed\n", "a \n\\\"not closed".into()),
        (
            "BYTES",
            "\"\\a\\b\\f\\v\\x1b\\u00a0\\U0001f600\\101\"\n",
            "\x07\x08\x0c\x0b\x1b\u{a0}😀A".into(),
        ),
        ("LIST", " \"a\" \n\nb c\n", Value::List(vec!["\"a\"".into(), "b c".into()])),
        ("ARGS", "\"\"\n\" a\\n\"\nb\n", Value::List(vec!["".into(), " a\n".into(), "b".into()])),
        ("EXIT", "-3\n", Value::Integer(-3)),
    ] {
        let file = parse(&format!("<TITLE>\none\n<{name}>\n{body} \n<TITLE>\ntwo\n")).unwrap();
        assert_eq!(file.cases()[0].section(name).unwrap().value(), &value, "{body:?}");
    }
}

#[test]
fn every_error_has_its_line_and_cause() {
    for (text, line, cause) in [
        ("", 1, "must start with `### TITLE ###`"),
        ("\nstray\n<TITLE>\na\n", 2, "must start with"),
        ("<IN>\n", 1, "must start with"),
        (
            "<TITLE>\na\n<OUTT>\n",
            3,
            "did you mean `OUT`? Declared: TITLE, DESCRIPTION, SKIP, IN, BYTES",
        ),
        ("<TITLE>\n<IN>\n", 1, "one line"),
        ("<TITLE>\na\nb\n", 1, "one line"),
        ("<TITLE>\na\n\n<TITLE>\n a\n", 4, "also on line 1"),
        ("<TITLE>\na\n<IN>\n<GO>\n<IN>\n", 5, "a second time"),
        ("<TITLE>\na\n<GO>\n<STEP>\n<IN>\n<STEP>\n", 6, "a second time"),
        ("<TITLE>\na\n<SET>\n", 3, "takes 1 argument, and has 0"),
        ("<TITLE>\na\n<IN x>\n", 3, "takes 0 arguments"),
        ("<TITLE>\na\n<GO>\nbody\n", 3, "takes no body"),
        ("<TITLE>\na\n<SET k>\n<STEP>\n", 4, "under a step of GO"),
        ("<TITLE>\na\n<EXIT>\nx\n", 3, "whole number"),
        ("<TITLE>\na\n<EXIT [raw]>\n", 3, "cannot be raw"),
        ("<TITLE>\na\n<OUT [raw]>\n\"\\400\"\n", 3, "Go-quoted"),
        ("<TITLE>\na\n<ARGS>\n\"a\" b\n", 3, "Go-quoted"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{text:?}: {error}");
    }
    assert_eq!(CaseFile::parse(b"### TITLE ###\n\xff", &schema()).unwrap_err().line, 2);
}

#[test]
fn a_schema_is_checked() {
    let output = || Schema::new().output("OUT", Output::Text);
    for (schema, cause) in [
        (Schema::new().input("IN", Input::Text), "no output"),
        (output().input("SKIP", Input::Text), "reserved"),
        (output().action(Action::new("OUT")), "twice"),
        (output().input("in", Input::Text), "does not match"),
        (output().markers("", ""), "cannot set a header apart"),
    ] {
        assert!(schema.check().unwrap_err().0.contains(cause), "{cause}");
    }
    assert_eq!(Schema::decode(&schema().encode()), Some(schema()));
}

#[test]
fn the_canonical_form_orders_sections_and_drops_what_absence_says() {
    let file = parse("\n<TITLE>\na\n<EXIT>\n0\n<OUT>\nx \n<SET  k> \n<OUT [raw]>\n<GO>\n<IN>\n<SKIP>\nlater\n<TITLE>\nb").unwrap();
    let canonical = "<TITLE>\na\n<SKIP>\nlater\n<IN>\n<SET k>\n<OUT [raw]>\n\"\"\n<GO>\n<OUT>\n\\\"x \"\n\n<TITLE>\nb\n";
    assert_eq!(file.canonical().to_string(), spelled(canonical));
}

const PIECES: [&[u8]; 20] = [
    b"\n",
    b"\n",
    b"\r",
    b" ",
    b"\t",
    b"\\",
    b"\"",
    b"\\\"",
    b"\0",
    b"\xff",
    b"a",
    b"7",
    b"### IN ###",
    b"### TITLE ###",
    b"<<OUT>>",
    b"[raw]",
    b"\\x",
    b"\xc2\xa0",
    b"\xef\xbb\xbf",
    b"\xf3\xa0\x80\x81",
];

fn bytes(random: &mut fastrand::Rng) -> Vec<u8> {
    Vec::from_iter((0..random.usize(0..7)).map(|_| random.choice(PIECES).unwrap())).concat()
}

fn arbitrary_sections(random: &mut fastrand::Rng) -> Vec<Section> {
    let text = |random: &mut fastrand::Rng, name| {
        let section = Section::new(name, Value::Text(bytes(random)));
        if random.u8(..) < 50 { section.raw() } else { section }
    };
    let items = (0..3).map(|_| String::from_utf8_lossy(&bytes(random)).into_owned()).collect();
    let mut sections =
        vec![text(random, "IN"), text(random, "BYTES"), Section::new("ARGS", Value::List(items))];
    sections.retain(|_| random.bool());
    sections.extend([
        text(random, "SET").with_args(["é"]),
        text(random, "OUT"),
        Section::new("GO", "").with_args(["1", "2"]),
        text(random, "STEP"),
    ]);
    sections
        .extend([text(random, "OUT"), Section::new("EXIT", Value::Integer(random.i64(..) % 2))]);
    sections.truncate(random.usize(0..=sections.len()));
    sections
}

#[test]
fn any_values_survive_writing_and_parsing_however_the_file_is_saved() {
    let mut random = fastrand::Rng::with_seed(17);
    for round in 0..1500 {
        let schema = if round % 2 == 0 { schema() } else { schema().markers("<<", ">>") };
        let (mut file, cases) =
            (CaseFile::new(&schema), [(); 3].map(|()| arbitrary_sections(&mut random)));
        cases
            .iter()
            .zip(["a", "b", "c"])
            .for_each(|(sections, title)| file.add(title, sections.clone()).unwrap());
        let text = file.to_string();
        for saved in [text.clone(), text.replace('\n', "\r\n"), format!("\u{feff}{text}")] {
            let read = CaseFile::parse(&saved, &schema).unwrap();
            assert_eq!(read.to_string(), saved);
            for (case, given) in read.cases().iter().zip(&cases) {
                assert!(
                    case.sections()[1..]
                        .iter()
                        .map(Section::value)
                        .eq(given.iter().map(Section::value)),
                    "{saved}"
                );
            }
            assert_eq!(CaseFile::parse(read.canonical().to_string(), &schema).unwrap(), file);
        }
    }
}

#[test]
fn the_parser_never_panics_and_what_it_accepts_is_written_back_and_can_lose_its_outputs() {
    let lines = [
        "<TITLE>\nx",
        "<TITLE>\ny",
        "<IN>",
        "<OUT>",
        "<OUT [raw]>",
        "<SET k>",
        "<GO>",
        "<EXIT>",
        "<LIST>",
        "",
        "",
        "1",
        "\"\\",
    ];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(18), 0);
    for _ in 0..20_000 {
        let mut text = spelled("<TITLE>\na\n<DESCRIPTION>").into_bytes();
        for _ in 0..random.usize(0..8) {
            text.extend(random.choice(["\n", "\n", "\r\n"]).unwrap().bytes());
            text.extend(if random.u8(..) < 30 {
                bytes(&mut random)
            } else {
                spelled(random.choice(lines).unwrap()).into_bytes()
            });
        }
        let Ok(mut file) = CaseFile::parse(&text, &schema()) else { continue };
        accepted += 1;
        assert_eq!(file.to_string().as_bytes(), text);
        file.cases = file.cases.iter().map(|case| file.with_outputs(case, &[])).collect();
        assert_eq!(
            CaseFile::parse(file.to_string(), &schema()).unwrap(),
            file,
            "{}",
            text.escape_ascii()
        );
    }
    assert!(accepted > 5000);
}
