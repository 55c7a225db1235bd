//! Which sections a suite's case files may have.

use std::collections::HashSet;

use tintype_core::fields;
use tintype_runner::nearest;
use tintype_runner::pool::catalog::InvalidSuite;

pub const RESERVED: [&str; 3] = ["TITLE", "DESCRIPTION", "SKIP"];

/// The sections of a suite's case files. Names are in capitals, digits and underscores.
///
/// ```
/// use tintype_suite::{Action, Input, Output, Schema};
///
/// let schema = Schema::new()
///     .input("CONFIG", Input::Text)
///     .action(Action::new("SET").args(1).body(Input::Text))
///     .action(Action::new("GET").args(1).output("VALUE", Output::Text))
///     .output("SIZE", Output::Integer);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Schema {
    pub(crate) prefix: String,
    pub(crate) suffix: String,
    /// The reserved sections, then the inputs.
    pub(crate) inputs: Vec<Declared>,
    pub(crate) actions: Vec<Action>,
    pub(crate) outputs: Vec<Declared>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Declared {
    pub name: String,
    pub form: Form,
}

/// How the body of an input or a step is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Its lines, joined by newlines.
    Text,
    /// One trimmed item for each line that is not blank.
    List,
    /// Like a list, but an item may be a Go-quoted string.
    QuotedList,
    /// One Go-quoted string.
    Raw,
}

/// How an output is stored and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// As lines; newlines at the end do not count.
    Text,
    /// As lines, of which every byte counts. One final newline is the plain form, and anything else is
    /// spelled out.
    Lines,
    /// As a whole number.
    Integer,
    /// As one Go-quoted string, of which every byte counts.
    Raw,
}

/// A section that a case may have any number of times, in order. Each is a step.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Action {
    pub(crate) name: String,
    /// `None` is any number.
    pub(crate) args: Option<usize>,
    pub(crate) form: Form,
    pub(crate) outputs: Vec<Declared>,
}

impl From<Input> for Form {
    fn from(input: Input) -> Form {
        match input {
            Input::Text => Form::Text,
            Input::List => Form::List,
            Input::QuotedList => Form::QuotedList,
            Input::Raw => Form::Raw,
        }
    }
}

impl From<Output> for Form {
    fn from(output: Output) -> Form {
        match output {
            Output::Text => Form::Text,
            Output::Lines => Form::Lines,
            Output::Integer => Form::Integer,
            Output::Raw => Form::Raw,
        }
    }
}

impl Declared {
    fn new(name: &str, form: impl Into<Form>) -> Declared {
        Declared { name: name.to_owned(), form: form.into() }
    }
}

impl Action {
    /// With no arguments, no body and no outputs.
    pub fn new(name: &str) -> Action {
        Action { name: name.to_owned(), args: Some(0), form: Form::Empty, outputs: Vec::new() }
    }

    /// Its header has exactly this many arguments, as `### SET key ###` has one.
    pub fn args(self, count: usize) -> Action {
        Action { args: Some(count), ..self }
    }

    /// Its header has any number of arguments.
    pub fn any_args(self) -> Action {
        Action { args: None, ..self }
    }

    /// It has a body.
    pub fn body(self, kind: Input) -> Action {
        Action { form: kind.into(), ..self }
    }

    /// Each of its steps may set this output, which stands under the step. Other actions and the case as a
    /// whole may have an output of the same name.
    pub fn output(mut self, name: &str, kind: Output) -> Action {
        self.outputs.push(Declared::new(name, kind));
        self
    }
}

impl Default for Schema {
    fn default() -> Schema {
        let inputs = RESERVED.map(|name| Declared::new(name, Form::Text)).into();
        Schema {
            prefix: "### ".to_owned(),
            suffix: " ###".to_owned(),
            inputs,
            actions: Vec::new(),
            outputs: Vec::new(),
        }
    }
}

impl Schema {
    /// With only `TITLE`, `DESCRIPTION` and `SKIP`.
    pub fn new() -> Schema {
        Schema::default()
    }

    /// Adds a section that is written by hand, at most once in a case.
    pub fn input(mut self, name: &str, kind: Input) -> Schema {
        self.inputs.push(Declared::new(name, kind));
        self
    }

    /// Adds a kind of step.
    pub fn action(mut self, action: Action) -> Schema {
        self.actions.push(action);
        self
    }

    /// Adds a section that the suite's function sets for the case as a whole.
    pub fn output(mut self, name: &str, kind: Output) -> Schema {
        self.outputs.push(Declared::new(name, kind));
        self
    }

    /// Replaces the `"### "` and `" ###"` around each header.
    pub fn markers(self, prefix: &str, suffix: &str) -> Schema {
        Schema { prefix: prefix.to_owned(), suffix: suffix.to_owned(), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), InvalidSuite> {
        self.first_mistake().map_err(InvalidSuite)
    }

    fn first_mistake(&self) -> Result<(), String> {
        let markers = [&self.prefix, &self.suffix];
        if self.prefix.trim().is_empty()
            || self.prefix.starts_with('\\')
            || self.suffix.ends_with(char::is_whitespace)
            || markers.iter().any(|it| it.contains(char::is_control))
        {
            return Err(format!(
                "the markers {markers:?} cannot set a header apart: the first must be visible and not start with `\\`, and the second must not end in a space"
            ));
        }
        let mut scopes = self.actions.iter().map(|action| &action.outputs).chain([&self.outputs]);
        if scopes.clone().all(Vec::is_empty) {
            return Err("the schema has no output, so its cases would assert nothing".to_owned());
        }
        scopes.try_for_each(|outputs| {
            let mut seen = HashSet::new();
            let names = self
                .inputs
                .iter()
                .chain(outputs)
                .map(|it| &it.name)
                .chain(self.actions.iter().map(|it| &it.name));
            match names.into_iter().find(|name| !is_name(name) || !seen.insert(*name)) {
                Some(name) if RESERVED.contains(&&**name) => {
                    Err(format!("the schema declares `{name}`, which is reserved"))
                }
                Some(name) if is_name(name) => Err(format!("the schema declares `{name}` twice")),
                Some(name) => {
                    Err(format!("the schema's name `{name}` does not match [A-Z][A-Z0-9_]*"))
                }
                None => Ok(()),
            }
        })
    }

    pub(crate) fn find_action(&self, name: &str) -> Option<&Action> {
        self.actions.iter().find(|action| action.name == name)
    }

    /// What a section of this name is, when it comes after a step of `action`.
    pub(crate) fn meaning(&self, name: &str, action: Option<&Action>) -> Option<Meaning> {
        let among = |declared: &[Declared], role, is_of_step| {
            find(declared, name).map(|(rank, form)| Meaning { role, form, rank, is_of_step })
        };
        among(&self.inputs, Role::Input, false)
            .or_else(|| among(&action?.outputs, Role::Output, true))
            .or_else(|| among(&self.outputs, Role::Output, false))
            .or_else(|| {
                Some(Meaning {
                    role: Role::Step,
                    form: self.find_action(name)?.form,
                    rank: 0,
                    is_of_step: true,
                })
            })
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        let outputs = self.actions.iter().flat_map(|action| &action.outputs).chain(&self.outputs);
        let mut names = Vec::from_iter(
            self.inputs
                .iter()
                .map(|it| &*it.name)
                .chain(self.actions.iter().map(|it| &*it.name))
                .chain(outputs.map(|it| &*it.name)),
        );
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
        names
    }

    /// One line, for a candidate's record. This is stored data.
    pub(crate) fn encode(&self) -> String {
        let declare = |role: &str, it: &Declared| format!("{role} {} {}", it.name, it.form.word());
        let mut words = vec![self.prefix.clone(), self.suffix.clone()];
        words.extend(self.inputs[RESERVED.len()..].iter().map(|it| declare("input", it)));
        for Action { name, args, form, outputs } in &self.actions {
            words.push(format!(
                "action {name} {} {}",
                form.word(),
                args.map_or("*".to_owned(), |count| count.to_string())
            ));
            words.extend(outputs.iter().map(|it| declare("step-output", it)));
        }
        words.extend(self.outputs.iter().map(|it| declare("output", it)));
        fields::join(&Vec::from_iter(words.iter().map(String::as_str)))
    }

    pub(crate) fn decode(line: &str) -> Option<Schema> {
        let words = fields::split(line);
        let [prefix, suffix, declarations @ ..] = &words[..] else { return None };
        let mut schema = Schema::new().markers(prefix, suffix);
        for declaration in declarations {
            let words = Vec::from_iter(declaration.split(' '));
            let declared = Declared::new(words.get(1)?, Form::from_word(words.get(2)?)?);
            match words[..] {
                ["input", _, _] => schema.inputs.push(declared),
                ["output", _, _] => schema.outputs.push(declared),
                ["step-output", _, _] => schema.actions.last_mut()?.outputs.push(declared),
                ["action", name, _, args] => schema.actions.push(Action {
                    args: args.parse().ok(),
                    form: declared.form,
                    ..Action::new(name)
                }),
                _ => return None,
            }
        }
        Some(schema)
    }
}

pub(crate) struct Meaning {
    pub role: Role,
    pub form: Form,
    /// Its place among the inputs or the outputs that it is declared with.
    pub rank: usize,
    pub is_of_step: bool,
}

pub(crate) fn find(declared: &[Declared], name: &str) -> Option<(usize, Form)> {
    // An index loop, because this runs unoptimised for every section.
    let mut rank = 0;
    while rank < declared.len() {
        if declared[rank].name.as_bytes() == name.as_bytes() {
            return Some((rank, declared[rank].form));
        }
        rank += 1;
    }
    None
}

pub fn is_name(word: &str) -> bool {
    let [b'A'..=b'Z', ..] = word.as_bytes() else { return false };
    let mut rest = word.as_bytes();
    while let [b'A'..=b'Z' | b'0'..=b'9' | b'_', tail @ ..] = rest {
        rest = tail;
    }
    rest.is_empty()
}

/// `what` is the kind of thing that `name` was taken for, such as "an input".
pub fn undeclared(name: &str, what: &str, declared: &[&str]) -> String {
    match nearest::nearest(name, declared.iter().copied()).first() {
        Some(nearest) => format!(
            "`{name}` is not declared as {what}; did you mean `{nearest}`? Declared: {}",
            declared.join(", ")
        ),
        None => format!("`{name}` is not declared as {what}, and nothing else is"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The reserved sections are among these.
    Input,
    Step,
    Output,
}

/// How a body is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Empty,
    Text,
    Lines,
    Raw,
    List,
    QuotedList,
    Integer,
}

const FORM_WORDS: [(Form, &str); 7] = [
    (Form::Lines, "lines"),
    (Form::Empty, "empty"),
    (Form::Text, "text"),
    (Form::Raw, "raw"),
    (Form::List, "list"),
    (Form::QuotedList, "quoted"),
    (Form::Integer, "integer"),
];

impl Form {
    pub(crate) fn word(self) -> &'static str {
        FORM_WORDS.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    fn from_word(word: &str) -> Option<Form> {
        FORM_WORDS.iter().find(|it| it.1 == word).map(|it| it.0)
    }
}
