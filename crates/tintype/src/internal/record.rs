//! A candidate's record: who produced it and what it was compared against.
//!
//! Records are lines in one append-only file. A line belongs to a candidate only while the
//! candidate's bytes have its fingerprint, so an outdated line is harmless.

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
}

impl Record {
    pub fn encode(&self) -> String {
        let Origin { package, suite, case, location } = &self.origin;
        let base = self.base.map_or_else(|| ABSENT.to_owned(), |base| base.to_string());
        // The fingerprint is last, so that a line cut short does not decode.
        fields::join(&[
            VERSION,
            &self.id,
            package,
            suite,
            case,
            location,
            &base,
            &self.candidate.to_string(),
        ])
    }

    pub fn decode(line: &str) -> Option<Record> {
        let fields = fields::split(line);
        let [version, id, package, suite, case, location, base, candidate] = &fields[..] else {
            return None;
        };
        let own = |field: &str| field.to_owned();
        (version == VERSION).then_some(Record {
            id: own(id),
            base: if base == ABSENT { None } else { Some(Fingerprint::parse(base)?) },
            candidate: Fingerprint::parse(candidate)?,
            origin: Origin {
                package: own(package),
                suite: own(suite),
                case: own(case),
                location: own(location),
            },
        })
    }
}
