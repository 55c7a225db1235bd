//! The cases that a harness suite has.

use crate::runner::policy::Policy;

#[derive(Debug, Default)]
pub struct Catalog {
    pub groups: Vec<Group>,
    /// It holds only the cases that were asked for, so their positions mean nothing.
    pub is_partial: bool,
}

/// The cases that one call such as `.case` or `.fixtures` added.
#[derive(Debug, Default)]
pub struct Group {
    pub policy: Policy,
    pub fixture_folder: Option<String>,
    pub cases: Vec<Listed>,
}

#[derive(Debug)]
pub struct Listed {
    pub name: String,
    /// Why it is skipped, if it is.
    pub skip: Option<String>,
}

impl Listed {
    pub fn named(name: String) -> Listed {
        Listed { name, skip: None }
    }
}

/// A case to run. A worker needs nothing else to find it, and so never lists the suite.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub group: usize,
    pub index: Option<usize>,
    pub name: &'a str,
}

impl Catalog {
    pub fn cases(&self) -> impl Iterator<Item = (Address<'_>, &Listed)> {
        let cases = self
            .groups
            .iter()
            .enumerate()
            .flat_map(|(group, it)| it.cases.iter().map(move |case| (group, case)));
        cases.enumerate().map(|(index, (group, case))| {
            (Address { group, index: (!self.is_partial).then_some(index), name: &case.name }, case)
        })
    }
}
