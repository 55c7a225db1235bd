//! One header with its body, and the syntax of both.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::quote::{quoted, unquoted};
use super::schema::{Form, Meaning, Role, Schema, is_name};

const RAW_MARK: &str = "[raw]";
/// The last line of a [`Form::Lines`] body whose value does not end in a newline.
const NO_FINAL_NEWLINE: &str = "\\ no final newline";

/// A header and its body.
#[derive(Clone, Debug)]
pub struct Section {
    pub(crate) name: String,
    pub(crate) args: Vec<String>,
    /// Text is decoded when it is first wanted: listing a suite never wants it.
    pub(crate) value: OnceLock<Value>,
    /// Its header has `[raw]`.
    pub(crate) is_marked: bool,
    pub(crate) role: Role,
    pub(crate) form: Form,
    pub(crate) rank: usize,
    pub(crate) step: Option<usize>,
    pub(crate) source: SourceSpan,
}

/// A section's lines as the file has them.
#[derive(Clone, Debug, Default)]
pub struct SourceSpan {
    pub file: Arc<String>,
    pub start: usize,
    pub body_start: usize,
    pub end: usize,
}

impl SourceSpan {
    pub fn text(&self) -> &str {
        &self.file[self.start..self.end]
    }

    fn body(&self) -> &str {
        &self.file[self.body_start..self.end]
    }
}

impl From<String> for SourceSpan {
    fn from(text: String) -> SourceSpan {
        SourceSpan {
            start: 0,
            body_start: text.find('\n').map_or(0, |end| end + 1),
            end: text.len(),
            file: Arc::new(text),
        }
    }
}

/// What a section holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Text or a raw string. Escapes can make it any bytes.
    Text(Vec<u8>),
    /// The items of a list.
    List(Vec<String>),
    /// A whole number.
    Integer(i64),
}

/// Why a body does not have its section's form. The message follows the section's name.
pub enum InvalidBody {
    NotEmpty,
    NotQuoted,
    NotInteger,
    ItemNotQuoted(String),
}

impl fmt::Display for InvalidBody {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InvalidBody::NotEmpty => formatter.write_str("takes no body"),
            InvalidBody::NotQuoted => {
                formatter.write_str("is raw, so its body must be one Go-quoted string")
            }
            InvalidBody::NotInteger => formatter.write_str("must be one whole number"),
            InvalidBody::ItemNotQuoted(item) => {
                write!(formatter, "has the item {item}, which is not a Go-quoted string of UTF-8")
            }
        }
    }
}

impl Form {
    fn read_text(self, body: &str) -> Vec<u8> {
        if self != Form::Lines {
            return joined_lines(body);
        }
        // Blank lines at the end are layout. Those of the value are quoted.
        let body = body.trim_end_matches(['\n', '\r']);
        match body.strip_suffix(NO_FINAL_NEWLINE).filter(|rest| rest.ends_with('\n')) {
            Some(rest) => joined_lines(rest),
            None if body.is_empty() => Vec::new(),
            None => [joined_lines(body), vec![b'\n']].concat(),
        }
    }

    /// `body` is whole lines with their endings.
    pub fn read(self, body: &str) -> Result<Value, InvalidBody> {
        let items = || body.lines().map(str::trim).filter(|item| !item.is_empty());
        Ok(match self {
            Form::Text | Form::Lines => Value::Text(self.read_text(body)),
            Form::Empty | Form::Raw if body.trim().is_empty() => Value::Text(Vec::new()),
            Form::Empty => return Err(InvalidBody::NotEmpty),
            Form::Raw => Value::Text(unquoted(body.trim()).ok_or(InvalidBody::NotQuoted)?),
            Form::List => Value::List(items().map(str::to_owned).collect()),
            Form::QuotedList => Value::List(items().map(read_item).collect::<Result<_, _>>()?),
            Form::Integer if body.trim().is_empty() => Value::Integer(0),
            Form::Integer => {
                Value::Integer(body.trim().parse().map_err(|_| InvalidBody::NotInteger)?)
            }
        })
    }
}

/// The value of a body that has nothing to decode.
fn plain_text(body: &str) -> Option<&[u8]> {
    // Searching bytes runs in the optimised standard library even in a debug build.
    let bytes = body.as_bytes();
    (!bytes.contains(&b'\\') && !bytes.contains(&b'\r'))
        .then(|| &bytes[..bytes.len().saturating_sub(1)])
}

fn joined_lines(body: &str) -> Vec<u8> {
    let lines = body.lines().map(|line| {
        line.strip_prefix('\\')
            .and_then(unquoted)
            .map_or(Cow::Borrowed(line.as_bytes()), Cow::Owned)
    });
    Vec::from_iter(lines).join(&b'\n')
}

fn read_item(item: &str) -> Result<String, InvalidBody> {
    if !item.starts_with('"') {
        return Ok(item.to_owned());
    }
    unquoted(item)
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .ok_or_else(|| InvalidBody::ItemNotQuoted(item.to_owned()))
}

impl<T: AsRef<str>> From<T> for Value {
    fn from(text: T) -> Value {
        Value::Text(text.as_ref().into())
    }
}

pub struct Header<'a> {
    pub name: &'a str,
    pub args: Vec<String>,
    pub is_marked: bool,
}

impl<'a> Header<'a> {
    /// Space after it is forgiven: the writer never leaves any, and a header taken for content would swallow a case.
    pub fn parse(line: &'a str, schema: &Schema) -> Option<Header<'a>> {
        let inside = line
            .trim_ascii_end()
            .strip_prefix(schema.prefix.as_str())?
            .strip_suffix(schema.suffix.as_str())?;
        if is_name(inside) {
            return Some(Header { name: inside, args: Vec::new(), is_marked: false });
        }
        let mut words = inside.split_whitespace();
        let name = words.next().filter(|name| is_name(name))?;
        let mut args = Vec::from_iter(words.map(str::to_owned));
        Some(Header { name, is_marked: args.pop_if(|last| last == RAW_MARK).is_some(), args })
    }
}

impl Section {
    /// One to [add](super::CaseFile::add) to a file.
    pub fn new(name: &str, value: impl Into<Value>) -> Section {
        Section {
            name: name.to_owned(),
            args: Vec::new(),
            value: value.into().into(),
            is_marked: false,
            role: Role::Input,
            form: Form::Text,
            rank: 0,
            step: None,
            source: SourceSpan::default(),
        }
    }

    /// With these arguments in its header.
    pub fn with_args(self, args: impl IntoIterator<Item = impl Into<String>>) -> Section {
        Section { args: args.into_iter().map(Into::into).collect(), ..self }
    }

    /// With `[raw]` in its header.
    pub fn raw(self) -> Section {
        Section { is_marked: true, ..self }
    }

    /// The first word of its header.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The other words of its header, without `[raw]`.
    pub fn args(&self) -> &[String] {
        &self.args
    }

    /// Its body, with any quoting undone.
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| Value::Text(self.form.read_text(self.source.body())))
    }

    /// The index of the step that it is, or that it is an output of.
    pub fn step(&self) -> Option<usize> {
        self.step
    }

    pub(crate) fn meaning(
        self,
        Meaning { role, form, rank, .. }: Meaning,
        step: Option<usize>,
    ) -> Section {
        Section { role, form: if self.is_marked { Form::Raw } else { form }, rank, step, ..self }
    }

    pub(crate) fn shares_slot(&self, other: &Section) -> bool {
        self.step == other.step && self.name == other.name
    }

    /// The bytes of its text that count.
    pub(crate) fn text(&self) -> &[u8] {
        let is_undecoded = self.value.get().is_none() && self.form == Form::Text;
        let plain = if is_undecoded { plain_text(self.source.body()) } else { None };
        let mut bytes = plain.unwrap_or_else(|| {
            if let Value::Text(bytes) = self.value() { &bytes[..] } else { &[] }
        });
        while let (Role::Output, Form::Text, [rest @ .., b'\n']) = (self.role, self.form, bytes) {
            bytes = rest;
        }
        bytes
    }

    /// It is an output that says no more than its absence would.
    pub(crate) fn is_redundant(&self) -> bool {
        self.role == Role::Output
            && !self.is_marked
            && self.text().is_empty()
            && matches!(self.value(), Value::Text(_) | Value::Integer(0))
    }

    /// Its lines as the writer spells them, ending in LF.
    pub(crate) fn spelled(&self, schema: &Schema) -> String {
        let words = [&self.name]
            .into_iter()
            .chain(&self.args)
            .map(String::as_str)
            .chain(self.is_marked.then_some(RAW_MARK));
        let mut lines =
            vec![format!("{}{}{}", schema.prefix, Vec::from_iter(words).join(" "), schema.suffix)];
        let is_fragile = |line: &str| {
            line.ends_with([' ', '\t'])
                || line.contains(|char: char| char.is_control() && char != '\t')
                || Header::parse(line, schema).is_some()
        };
        let spell = |line: &[u8]| match str::from_utf8(line) {
            Ok(NO_FINAL_NEWLINE) if self.form == Form::Lines => format!("\\{}", quoted(line)),
            Ok(line) if !is_fragile(line) && !line.starts_with("\\\"") => line.to_owned(),
            _ => format!("\\{}", quoted(line)),
        };
        match self.value() {
            Value::Text(bytes) if self.form == Form::Raw => lines.push(quoted(bytes)),
            Value::Text(bytes) if bytes.is_empty() => {}
            Value::Text(bytes) if self.form == Form::Lines => {
                let ended = bytes.strip_suffix(b"\n");
                lines.extend(ended.unwrap_or(bytes).split(|&byte| byte == b'\n').map(spell));
                lines.extend(ended.is_none().then(|| NO_FINAL_NEWLINE.to_owned()));
                for blank in lines.iter_mut().rev().take_while(|line| line.is_empty()) {
                    *blank = "\\\"\"".to_owned();
                }
            }
            Value::Text(bytes) => lines.extend(bytes.split(|&byte| byte == b'\n').map(spell)),
            Value::List(items) => lines.extend(items.iter().map(|item| {
                let needs_quotes = item.is_empty()
                    || item.trim() != item
                    || item.starts_with('"')
                    || is_fragile(item);
                match self.form {
                    Form::QuotedList if needs_quotes => quoted(item.as_bytes()),
                    // A plain list has no escapes, but its items are trimmed.
                    _ if Header::parse(item, schema).is_some() => format!(" {item}"),
                    _ => item.clone(),
                }
            })),
            Value::Integer(number) => lines.push(number.to_string()),
        }
        lines.join("\n") + "\n"
    }
}

/// Where it stands and how it was spelled make no difference.
impl PartialEq for Section {
    fn eq(&self, other: &Section) -> bool {
        let has_equal_value = match (self.value(), other.value()) {
            (Value::Text(_), Value::Text(_)) => self.text() == other.text(),
            (own, other) => own == other,
        };
        has_equal_value
            && (&self.name, &self.args, self.step, self.is_marked)
                == (&other.name, &other.args, other.step, other.is_marked)
    }
}
