//! Picks candidates by whole id, by selector, or by a part of the id.

use std::fmt;
use std::str::FromStr;

use tintype_core::id::SnapshotId;
use tintype_runner::nearest;

use crate::discovery::selector::Selector;
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub struct Query(String);

/// What a query is matched against.
pub struct Subject<'a> {
    pub id: &'a SnapshotId,
    /// Its package and suite, where they are known.
    pub owner: Option<(&'a str, &'a str)>,
}

impl FromStr for Query {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Query, &'static str> {
        // An unset shell variable must not select everything.
        if text.trim().is_empty() {
            return Err("a query cannot be empty; leave it out to select every candidate");
        }
        Ok(Query(text.to_owned()))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Query {
    /// Reports print the candidate's path beside the id, and shells complete it with `./`.
    fn path(&self) -> &str {
        self.0.strip_prefix("./").unwrap_or(&self.0)
    }

    pub fn is_whole_id(&self, id: &str) -> bool {
        id == self.path()
            || tintype_core::store::id_for_candidate(self.path()).is_some_and(|its| its == id)
    }

    /// For each subject, whether this query selects it.
    fn select(&self, subjects: &[Subject<'_>]) -> Vec<bool> {
        let (path, is_whole) = (self.path(), |subject: &Subject<'_>| self.is_whole_id(subject.id));
        if subjects.iter().any(is_whole) {
            return subjects.iter().map(is_whole).collect();
        }
        // A file's path selects its cases or literals, and not those of another whose path ends the same.
        let file = path.strip_suffix(".new").unwrap_or(path);
        let is_fragment =
            |subject: &Subject<'_>| subject.id.fragment().is_some() && subject.id.path() == file;
        if subjects.iter().any(is_fragment) {
            return subjects.iter().map(is_fragment).collect();
        }
        let has_package = |name| {
            subjects.iter().any(|subject| subject.owner.is_some_and(|owner| owner.0 == name))
        };
        match self.0.parse::<Selector>() {
            Ok(selector) if selector.package().is_some_and(has_package) => subjects
                .iter()
                .map(|it| it.owner.is_some_and(|(package, suite)| selector.matches(package, suite)))
                .collect(),
            _ => subjects.iter().map(|subject| subject.id.contains(&self.0)).collect(),
        }
    }
}

/// For each subject, whether any query selects it; with no query, all are selected.
pub fn select(queries: &[Query], subjects: &[Subject<'_>]) -> Result<Vec<bool>, Problem> {
    let mut selected = vec![queries.is_empty(); subjects.len()];
    for query in queries {
        let hits = query.select(subjects);
        if !hits.contains(&true) {
            return Err(Problem::no_match(
                format!("no candidate matches `{}`", query.0),
                hint(query, subjects),
            ));
        }
        selected.iter_mut().zip(hits).for_each(|(selected, hit)| *selected |= hit);
    }
    Ok(selected)
}

fn hint(query: &Query, subjects: &[Subject<'_>]) -> Option<String> {
    let owners =
        subjects.iter().filter_map(|subject| subject.owner).filter(|_| query.0.contains(':'));
    let suites: Vec<String> = owners.map(|(package, suite)| format!("{package}:{suite}")).collect();
    let names =
        subjects.iter().map(|subject| &**subject.id).chain(suites.iter().map(String::as_str));
    nearest::hint(&query.0, names).or_else(|| Some("nothing is pending".to_owned()))
}
