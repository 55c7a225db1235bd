//! Writes a file back: as it was, with some outputs replaced, or in canonical form.

use std::fmt;

use super::parse::blank_last_line;
use super::schema::Role;
use super::section::{Section, Value};
use super::{CaseFile, Error, StoredCase};

impl CaseFile {
    pub(super) fn newline(&self) -> &'static str {
        if self.is_crlf { "\r\n" } else { "\n" }
    }

    fn respelled(&self, section: &Section) -> Section {
        Section {
            source: section.spelled(&self.schema).replace('\n', self.newline()).into(),
            ..section.clone()
        }
    }

    /// The same cases with their sections in canonical order and spelling, one blank line between cases, and
    /// no output that is empty or 0. Line endings and a byte order mark stay.
    pub fn canonical(&self) -> CaseFile {
        let cases = self.cases.iter().enumerate().map(|(index, case)| StoredCase {
            title: case.title.clone(),
            lead: if index == 0 { "" } else { self.newline() }.to_owned(),
            sections: case
                .canonical_sections()
                .into_iter()
                .map(|section| self.respelled(section))
                .collect(),
        });
        CaseFile {
            cases: cases.collect(),
            by_title: self.by_title.clone(),
            schema: self.schema.clone(),
            lacks_final_newline: false,
            ..*self
        }
    }

    /// Adds a case at the end, with its sections in the order given. It is an error if the schema forbids them,
    /// or if a value would not read back, as an empty item of a plain list would not.
    pub fn add(
        &mut self,
        title: &str,
        sections: impl IntoIterator<Item = Section>,
    ) -> Result<(), Error> {
        let (mut given, mut action) = (Vec::new(), None);
        for section in [Section::new("TITLE", title)].into_iter().chain(sections) {
            action = self.schema.find_action(&section.name).or(action);
            given.push(self.respelled(&match self.schema.meaning(&section.name, action) {
                Some(meaning) => section.meaning(meaning, None),
                None => section,
            }));
        }
        let mut parsed = CaseFile::parse(
            String::from_iter(given.iter().map(|it| it.source.text())),
            &self.schema,
        )?;
        let case = parsed.cases.swap_remove(0);
        let is_intact = |(index, section): &(usize, &Section)| {
            case.sections.get(*index).is_some_and(|read| {
                (&read.name, &read.args, read.value())
                    == (&section.name, &section.args, section.value())
            })
        };
        let message = match given.iter().enumerate().find(|it| !is_intact(it)) {
            Some((_, section)) => {
                format!("`{}` cannot hold this value or these arguments", section.name)
            }
            None if self.position(&case.title).is_some() => {
                format!("the title `{title}` is taken")
            }
            None => {
                self.by_title.insert(case.title.clone(), self.cases.len());
                self.cases.push(StoredCase {
                    lead: if self.cases.is_empty() { "" } else { self.newline() }.to_owned(),
                    ..case
                });
                return Ok(());
            }
        };
        Err(Error { line: 1, message })
    }

    /// The case with these outputs in place of its own. Those that are equal keep their bytes.
    pub(crate) fn with_outputs(&self, case: &StoredCase, outputs: &[&Section]) -> StoredCase {
        let mut sections = case.sections.clone();

        sections.retain(|old| {
            old.role != Role::Output
                || old.is_redundant()
                || outputs.iter().any(|new| old.shares_slot(new))
        });
        for &new in outputs {
            let spelled = || match new.value() {
                Value::Text(_) => self.respelled(&Section {
                    value: Value::Text(new.text().to_vec()).into(),
                    ..new.clone()
                }),
                _ => self.respelled(new),
            };
            match sections.iter().position(|old| old.shares_slot(new)) {
                Some(index) if sections[index] == *new => {}
                Some(index) if new.is_redundant() => drop(sections.remove(index)),
                Some(index) => {
                    // Blank lines after an output are layout.
                    let old = std::mem::replace(&mut sections[index], spelled());
                    let blank_lines = old
                        .source
                        .text()
                        .split_inclusive('\n')
                        .rev()
                        .take_while(|line| matches!(*line, "\n" | "\r\n"));
                    sections[index].source = String::from_iter(
                        [sections[index].source.text()].into_iter().chain(blank_lines),
                    )
                    .into();
                }
                None if new.is_redundant() => {}
                None => {
                    let comes_before = |old: &Section| {
                        (new.step.is_none() || old.step == new.step) && old.order() < new.order()
                    };
                    sections.insert(
                        sections.iter().rposition(comes_before).map_or(0, |last| last + 1),
                        spelled(),
                    );
                }
            }
        }
        StoredCase { title: case.title.clone(), lead: case.lead.clone(), sections }
    }
}

impl Section {
    /// Inputs, then each step with its outputs, then the case's outputs.
    fn order(&self) -> (usize, bool, usize) {
        let stage = match (self.role, self.step) {
            (_, Some(step)) => step + 1,
            (Role::Output, None) => usize::MAX,
            _ => 0,
        };
        (stage, self.role == Role::Output, self.rank)
    }
}

impl StoredCase {
    pub(super) fn canonical_sections(&self) -> Vec<&Section> {
        let mut sections =
            Vec::from_iter(self.sections.iter().filter(|section| !section.is_redundant()));
        sections.sort_by_key(|section| section.order());
        sections
    }
}

impl fmt::Display for CaseFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::from(if self.has_bom { "\u{feff}" } else { "" });

        for case in &self.cases {
            // Otherwise the last line of an input would be read as the separator.
            text += if case.lead.is_empty() && blank_last_line(&text) > 0 {
                self.newline()
            } else {
                &case.lead
            };
            text.extend(case.sections.iter().map(|section| section.source.text()));
        }
        let unended = text
            .strip_suffix(self.newline())
            .filter(|unended| self.lacks_final_newline && !unended.ends_with('\n'));
        formatter.write_str(unended.unwrap_or(&text))
    }
}
