//! A candidate's record: who produced it and what it was compared against.
//!
//! Records are lines in one append-only file. A line belongs to a candidate only while the
//! candidate's bytes have its fingerprint, so an outdated line is harmless.

use std::borrow::Cow;

use super::fields;
use super::fingerprint::Fingerprint;

const VERSION: &str = "v1";
const ABSENT: &str = "-";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub id: String,
    /// The approved file at the time of the run; `None` if there was none.
    pub base: Option<Fingerprint>,
    pub candidate: Fingerprint,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub package: String,
    pub suite: String,
    pub case: String,
    /// The assertion's `file:line`.
    pub location: String,
    /// For the reviewer; it may be empty.
    pub description: String,
}

impl Origin {
    pub fn fields(&self) -> [&str; 5] {
        [&self.package, &self.suite, &self.case, &self.location, &self.description]
    }

    pub fn from_fields(fields: &[Cow<'_, str>]) -> Option<Origin> {
        let [package, suite, case, location, description] = fields else { return None };
        let own = |field: &str| field.to_owned();
        Some(Origin {
            package: own(package),
            suite: own(suite),
            case: own(case),
            location: own(location),
            description: own(description),
        })
    }
}

impl Record {
    pub fn encode(&self) -> String {
        let base = self.base.map_or_else(|| ABSENT.to_owned(), |base| base.to_string());
        let [package, suite, case, location, description] = self.origin.fields();
        // The fingerprint is last, so that a line cut short does not decode.
        fields::join(&[
            VERSION,
            &self.id,
            package,
            suite,
            case,
            location,
            description,
            &base,
            &self.candidate.to_string(),
        ])
    }

    #[cfg(feature = "command")]
    pub fn decode(line: &str) -> Option<Record> {
        let fields = fields::split(line);
        let [version, id, origin @ .., base, candidate] = &fields[..] else { return None };
        (version == VERSION).then_some(Record {
            id: id.to_string(),
            base: if base == ABSENT { None } else { Some(Fingerprint::parse(base)?) },
            candidate: Fingerprint::parse(candidate)?,
            origin: Origin::from_fields(origin)?,
        })
    }
}
