//! What a suite's function sees of a case: its inputs and steps, and never its expected outputs.

use std::cell::RefCell;
use std::fmt::Display;

use tintype::{Context, harness};

use crate::Schema;
use crate::case_file::schema::{self, Declared, Form, Meaning, RESERVED, Role};
use crate::case_file::{Section, StoredCase, Value};
use crate::outcome::Failure;

/// A case of a case file, as [`Suite::cases`](crate::Suite::cases) hands it to its function.
///
/// A method that is given a name which the schema does not declare fails the case at once, and lists the names
/// that it does.
pub struct Case<'a> {
    pub(super) context: Context,
    pub(super) schema: &'a Schema,
    pub(super) stored: &'a StoredCase,
    pub(super) outputs: RefCell<Vec<Section>>,
}

/// One occurrence of an action.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    case: &'a Case<'a>,
    section: &'a Section,
}

impl<'a> Case<'a> {
    pub(super) fn new(context: Context, schema: &'a Schema, stored: &'a StoredCase) -> Case<'a> {
        Case { context, schema, stored, outputs: RefCell::default() }
    }

    /// The body of its `TITLE`.
    pub fn title(&self) -> &'a str {
        self.stored.title()
    }

    /// For its identity, and for snapshots that do not fit in the file, such as images.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Whether it has this input. An empty one differs from an absent one only here.
    #[track_caller]
    pub fn has(&self, input: &str) -> bool {
        self.input(input, &[Form::Text, Form::Raw, Form::List, Form::QuotedList]).is_some()
    }

    /// A text or raw input; empty if it is absent.
    #[track_caller]
    pub fn text(&self, input: &str) -> &'a str {
        utf8(input, self.bytes(input))
    }

    /// Like [`text`](Self::text), for an input whose escapes make it something other than UTF-8.
    #[track_caller]
    pub fn bytes(&self, input: &str) -> &'a [u8] {
        self.input(input, &[Form::Text, Form::Raw]).map_or(&[], Section::text)
    }

    /// The items of a list input; none if it is absent.
    #[track_caller]
    pub fn list(&self, input: &str) -> &'a [String] {
        self.input(input, &[Form::List, Form::QuotedList]).map_or(&[], items)
    }

    /// Its steps, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.stored.steps().map(|section| Step { case: self, section })
    }

    /// Sets an output of the case, once. One that is never set asserts nothing.
    #[track_caller]
    pub fn set(&self, output: &str, value: impl Display) {
        self.set_bytes(output, value.to_string().as_bytes());
    }

    /// Like [`set`](Self::set), for bytes that need not be UTF-8.
    #[track_caller]
    pub fn set_bytes(&self, output: &str, value: &[u8]) {
        self.set_cleaned_by(Some(&self.context), output, value);
    }

    /// With `None`, the value has been cleaned up already.
    #[track_caller]
    pub(crate) fn set_cleaned_by(&self, cleaner: Option<&Context>, output: &str, value: &[u8]) {
        let last_action =
            self.stored.steps().last().and_then(|step| self.schema.find_action(&step.name));
        if let Some(action) =
            last_action.filter(|action| schema::find(&action.outputs, output).is_some())
        {
            panic!(
                "`{output}` would stand under this case's last `{}` step and be read as that step's; set it there",
                action.name
            );
        }
        self.record(cleaner, None, &self.schema.outputs, output, value);
    }

    #[track_caller]
    fn input(&self, name: &str, forms: &[Form]) -> Option<&'a Section> {
        let (_, form) = declared(&self.schema.inputs[RESERVED.len()..], name, "an input");
        assert!(
            forms.contains(&form),
            "`{name}` is declared as {}; `text` reads text, and `list` reads lists",
            form.word()
        );
        self.stored.section(name)
    }

    #[track_caller]
    fn record(
        &self,
        cleaner: Option<&Context>,
        step: Option<usize>,
        outputs: &[Declared],
        name: &str,
        bytes: &[u8],
    ) {
        let (rank, form) = declared(
            outputs,
            name,
            if step.is_some() { "an output of this step" } else { "an output of the case" },
        );
        let value = if form == Form::Integer {
            let Some(number) = str::from_utf8(bytes).ok().and_then(|text| text.parse().ok()) else {
                panic!(
                    "`{name}` is declared as an integer, and was set to `{}`",
                    bytes.escape_ascii()
                )
            };
            Value::Integer(number)
        } else {
            Value::Text(
                cleaner.map_or_else(|| bytes.to_vec(), |context| harness::cleaned(context, bytes)),
            )
        };
        let is_in_slot = |section: &Section| section.step == step && section.name == name;
        assert!(
            !self.outputs.borrow().iter().any(is_in_slot),
            "`{name}` is set twice, which would lose its first value"
        );
        let is_marked =
            self.stored.outputs().any(|section| section.is_marked && is_in_slot(section));
        let meaning = Meaning { role: Role::Output, form, rank, is_of_step: step.is_some() };
        self.outputs
            .borrow_mut()
            .push(Section { is_marked, ..Section::new(name, value) }.meaning(meaning, step));
    }
}

impl<'a> Step<'a> {
    /// The name of its action.
    pub fn name(&self) -> &'a str {
        &self.section.name
    }

    /// The words after the name in its header.
    pub fn args(&self) -> &'a [String] {
        &self.section.args
    }

    /// Its body, if that is text or raw.
    #[track_caller]
    pub fn text(&self) -> &'a str {
        utf8(self.name(), self.bytes())
    }

    /// Like [`text`](Self::text), for a body that need not be UTF-8.
    #[track_caller]
    pub fn bytes(&self) -> &'a [u8] {
        assert!(
            matches!(self.section.form, Form::Text | Form::Raw),
            "the body of `{}` is not declared as text",
            self.name()
        );
        self.section.text()
    }

    /// Its body, if that is a list.
    #[track_caller]
    pub fn list(&self) -> &'a [String] {
        assert!(
            matches!(self.section.value(), Value::List(_)),
            "the body of `{}` is not declared as a list",
            self.name()
        );
        items(self.section)
    }

    /// Sets an output of this step, once.
    #[track_caller]
    pub fn set(&self, output: &str, value: impl Display) {
        self.set_bytes(output, value.to_string().as_bytes());
    }

    /// Like [`set`](Self::set), for bytes that need not be UTF-8.
    #[track_caller]
    pub fn set_bytes(&self, output: &str, value: &[u8]) {
        self.set_cleaned_by(Some(&self.case.context), output, value);
    }

    #[track_caller]
    pub(crate) fn set_cleaned_by(&self, cleaner: Option<&Context>, output: &str, value: &[u8]) {
        let outputs =
            self.case.schema.find_action(self.name()).map_or(&[][..], |action| &action.outputs);
        self.case.record(cleaner, self.section.step, outputs, output, value);
    }
}

#[track_caller]
fn declared(among: &[Declared], name: &str, what: &str) -> (usize, Form) {
    match schema::find(among, name) {
        Some(found) => found,
        None => panic!(
            "{}",
            schema::undeclared(name, what, &Vec::from_iter(among.iter().map(|it| &*it.name)))
        ),
    }
}

#[track_caller]
fn utf8<'a>(name: &str, bytes: &'a [u8]) -> &'a str {
    match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => panic!("`{name}` is not UTF-8 ({error}); `bytes` reads any value"),
    }
}

fn items(section: &Section) -> &[String] {
    if let Value::List(items) = section.value() { items } else { &[] }
}

pub type Body<'a> = Box<dyn Fn(&Case<'_>) -> Result<(), Failure> + 'a>;
