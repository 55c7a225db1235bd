//! `list-tests`, and libtest's `--list`.

use std::fmt::Write as _;
use std::io;

use tintype_core::text::{count, one_line};
use tintype_runner::args::SuiteArgs;
use tintype_runner::exit::Exit;
use tintype_runner::json::Json;
use tintype_runner::report::Format;
use tintype_runner::selection::Ignored;

use super::catalog;
use super::invocation::{self, Verb, complain, unmatched};
use crate::Suite;

pub fn run(suite: &Suite<'_>, args: &SuiteArgs, verb: Verb) -> io::Result<Exit> {
    let catalog = match catalog::whole(suite) {
        Ok(catalog) => catalog,
        Err(error) => return Ok(complain(&error.0, Exit::Failed)),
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
            (_, Some(Format::Json)) => Json::object(&[
                ("suite", Json::from(&id)),
                ("name", Json::from(&case.name)),
                ("skip", case.skip.as_ref().into()),
            ])
            .push_line(&mut text),
            (Verb::Libtest, _) => _ = writeln!(text, "{}: test", one_line(&case.name)),
            _ => _ = writeln!(text, "{}", one_line(&case.name)),
        }
    }
    if verb == Verb::Libtest && args.format.unwrap_or_default() == Format::Pretty {
        let _ = writeln!(text, "\n{}, 0 benchmarks", count(total, "test"));
    }
    invocation::print(&text)?;
    Ok(unmatched(args, verb).map_or(Exit::Done, |error| complain(&error, Exit::NoMatch)))
}
