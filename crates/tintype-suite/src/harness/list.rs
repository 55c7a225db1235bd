//! `list-tests`, and libtest's `--list`.

use std::fmt::Write as _;
use std::io;

use serde_json::json;
use tintype::internal::text::{count, one_line};

use super::{Verb, catalog, complain, unmatched};
use crate::Suite;
use crate::runner::args::SuiteArgs;
use crate::runner::exit::Exit;
use crate::runner::report::{Format, push_json_line};
use crate::runner::selection::Ignored;

pub fn run(suite: &Suite<'_>, args: &SuiteArgs, verb: Verb) -> io::Result<Exit> {
    let catalog = match catalog::whole(suite) {
        Ok(catalog) => catalog,
        Err(error) => return Ok(complain(&error, Exit::Failed)),
    };
    let (id, mut text, mut total) = (suite.id(), String::new(), 0);
    for (_, case) in catalog.cases() {
        if (args.selection.ignored == Ignored::Only && case.skip.is_none())
            || !catalog::admits(&id, args, &case.name)
        {
            continue;
        }
        total += 1;
        match (verb, args.format) {
            (_, Some(Format::Json)) => push_json_line(
                &mut text,
                &json!({ "suite": id, "name": case.name, "skip": case.skip }),
            ),
            (Verb::Libtest, _) => _ = writeln!(text, "{}: test", one_line(&case.name)),
            _ => _ = writeln!(text, "{}", one_line(&case.name)),
        }
    }
    if verb == Verb::Libtest && args.format.unwrap_or_default() == Format::Pretty {
        let _ = writeln!(text, "\n{}, 0 benchmarks", count(total, "test"));
    }
    super::print(&text)?;
    Ok(unmatched(args, verb).map_or(Exit::Done, |error| complain(&error, Exit::NoMatch)))
}
