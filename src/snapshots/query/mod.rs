//! Picks changes by their path, their test, their suite, or a part of their id.

mod position;

use std::path::{self, MAIN_SEPARATOR};
use std::str::FromStr;
use std::{fmt, fs};

use tintype_core::slug::STORE;
use tintype_core::store::{self, Store};
use tintype_runner::nearest;

use super::change::Change;
use crate::discovery::selector::{Position, Selector};
use crate::problem::Problem;

#[derive(Clone, Debug)]
pub struct Query(String);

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
    /// Spelled as ids are. Shells complete a path with `./`, and on Windows with backslashes.
    fn path(&self) -> String {
        self.0.replace(MAIN_SEPARATOR, "/").trim_prefix("./").to_owned()
    }

    /// Reports print the candidate's path beside the id, so that counts too.
    pub fn is_whole_id(&self, id: &str) -> bool {
        is_path_of(&self.path(), id)
    }

    /// For each change, whether this query selects it. The most exact reading that finds any wins.
    fn select(&self, changes: &[Change], store: &Store) -> Result<Vec<bool>, Problem> {
        let matching = |is_hit: &dyn Fn(&Change) -> bool| {
            Some(Vec::from_iter(changes.iter().map(is_hit))).filter(|hits| hits.contains(&true))
        };
        let text = self.path();
        let paths = Vec::from_iter([text.clone()].into_iter().chain(id_from_here(&self.0, store)));
        let by_path = paths.iter().find_map(|path| {
            // A file's path selects its cases or literals, and a directory's path its files,
            // but not those of another whose path ends the same.
            let is_in_file = |it: &Change| {
                it.id.fragment().is_some() && is_path_of(path.trim_suffix('/'), it.id.path())
            };
            let is_pending = |it: &Change| {
                it.pending.as_ref().and_then(|it| store.id_of(&store.root().join(it)).ok()).as_ref()
                    == Some(path)
            };
            matching(&|it| is_path_of(path, &it.id))
                .or_else(|| matching(&is_in_file))
                .or_else(|| matching(&is_pending))
        });
        if let Some(hits) = by_path {
            return Ok(hits);
        }
        if let Some(Position { file, line }) = Position::parse(&self.0) {
            let from_root = file.replace(MAIN_SEPARATOR, "/");
            let mut files = id_from_here(file, store).into_iter().chain([from_root]);
            let file = files.find(|it| store.approved_path(it).is_file()).unwrap_or_default();
            return position::select(changes, store, &file, line);
        }
        let has_package =
            |name| changes.iter().any(|it| owner(it).is_some_and(|owner| owner.0 == name));
        let is_of_case = |it: &Change| {
            let start = it.origin.as_ref().and_then(|origin| origin.case.strip_suffix(&self.0));
            start.is_some_and(|start| start.is_empty() || start.ends_with("::"))
        };
        Ok(match self.0.parse::<Selector>() {
            Ok(selector)
                if selector.package().is_some_and(has_package) && !selector.may_name_case() =>
            {
                changes
                    .iter()
                    .map(|it| owner(it).is_some_and(|it| selector.matches(it.0, it.1)))
                    .collect()
            }
            _ => changes.iter().map(|it| it.id.contains(&text) || is_of_case(it)).collect(),
        })
    }
}

fn is_path_of(path: &str, id: &str) -> bool {
    id == path.trim_suffix(".new")
        || id == path
        || store::id_for_candidate(path).is_some_and(|its| its == id)
}

/// The id of a path that is absolute, or starts at the current folder. An editor may give it through a link.
fn id_from_here(path: &str, store: &Store) -> Option<String> {
    let absolute = store::normalize(&path::absolute(path).ok()?);
    let resolved = || {
        let [folder, root] = [absolute.parent()?, store.root()].map(|it| fs::canonicalize(it).ok());
        Some(store.root().join(folder?.strip_prefix(root?).ok()?).join(absolute.file_name()?))
    };
    store
        .id_of(&resolved().filter(|_| !absolute.starts_with(store.root())).unwrap_or(absolute))
        .ok()
}

/// Its package and suite. Without a record, the folders of the store tell them.
fn owner(change: &Change) -> Option<(&str, &str)> {
    let by_folders = || {
        let mut folders = change.id.strip_prefix(STORE)?.split('/').skip(1);
        folders.next().zip(folders.next())
    };
    change.origin.as_ref().map(|it| (&*it.package, &*it.suite)).or_else(by_folders)
}

/// For each change, whether any query selects it; with no query, all are selected.
pub fn select(queries: &[Query], changes: &[Change], store: &Store) -> Result<Vec<bool>, Problem> {
    let mut selected = vec![queries.is_empty(); changes.len()];
    for query in queries {
        let hits = query.select(changes, store)?;
        if !hits.contains(&true) {
            return Err(Problem::no_match(
                format!("no candidate matches `{}`", query.0),
                hint(query, changes),
            ));
        }
        selected.iter_mut().zip(hits).for_each(|(selected, hit)| *selected |= hit);
    }
    Ok(selected)
}

fn hint(query: &Query, changes: &[Change]) -> Option<String> {
    let owners = changes.iter().filter_map(owner).filter(|_| query.0.contains(':'));
    let suites: Vec<String> = owners.map(|(package, suite)| format!("{package}:{suite}")).collect();
    let origins = changes.iter().filter_map(|it| it.origin.as_ref());
    let hint = match Position::parse(&query.0) {
        Some(_) => nearest::hint(&query.0, origins.map(|it| &*it.location)),
        None => nearest::hint(
            &query.0,
            changes.iter().map(|it| &*it.id).chain(suites.iter().map(String::as_str)),
        ),
    };
    hint.or_else(|| changes.is_empty().then(|| "nothing is pending".to_owned()))
}
