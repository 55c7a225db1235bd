//! Says which case an assertion belongs to, in the files that outlast its process.

use std::io;
use std::panic::Location;

use tintype_core::fingerprint::Fingerprint;
use tintype_core::record::Origin;
use tintype_core::sightings::{self, Sighting};

use crate::case::line_of;
use crate::context::Context;

/// Tells the case apart from all others in the workspace.
pub fn case_key(context: &Context) -> String {
    format!("{} {}", context.suite_location().suite_folder, context.case_name().unwrap_or_default())
}

pub fn note_sighting(context: &Context, place: &str, value: Option<Fingerprint>) -> io::Result<()> {
    let sighting = Sighting { place: place.to_owned(), value, case: case_key(context) };
    sightings::append(&context.suite_location().store, sightings::current_run(), &sighting)
}

pub fn of(context: &Context, case: &str, caller: &Location<'_>) -> Origin {
    Origin {
        package: context.package().to_owned(),
        suite: context.suite().to_owned(),
        case: case.to_owned(),
        location: line_of(caller),
        description: context.description(),
    }
}
