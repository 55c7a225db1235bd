//! Finds the candidates that no approval could satisfy, because another case of their run needed another value.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use tintype_core::fingerprint::Fingerprint;
use tintype_core::sightings::{self, Sighting, logs};
use tintype_core::store::Store;

/// The proposals that a run made while another of its cases needed a different value.
pub struct Disputes(HashMap<(String, Fingerprint), bool>);

impl Disputes {
    /// The latest run that made a proposal is the one that counts for it.
    pub fn read(store: &Store) -> Disputes {
        let mut verdicts = HashMap::new();
        for (proposal, is_disputed) in logs(store).iter().flat_map(|log| proposals_in(log)) {
            verdicts.entry(proposal).or_insert(is_disputed);
        }
        Disputes(verdicts)
    }

    /// Whether any proposal of the run with this name is disputed.
    pub fn exist_in(store: &Store, run: &str) -> bool {
        proposals_in(&sightings::dir(store).join(run)).iter().any(|(_, is_disputed)| *is_disputed)
    }

    pub fn contains(&self, place: &str, value: Fingerprint) -> bool {
        self.0.get(&(place.to_owned(), value)) == Some(&true)
    }
}

/// Each place and value that one run's log proposes, and whether another case of that run needs another value.
fn proposals_in(log: &Path) -> Vec<((String, Fingerprint), bool)> {
    let mut values_by_place = HashMap::<String, HashMap<String, Option<Fingerprint>>>::new();
    for sighting in fs::read_to_string(log).unwrap_or_default().lines().filter_map(Sighting::decode)
    {
        values_by_place.entry(sighting.place).or_default().insert(sighting.case, sighting.value);
    }
    let mut proposals = Vec::new();
    for (place, values) in values_by_place {
        let is_disputed = values.values().min() != values.values().max();
        proposals.extend(
            values.into_values().flatten().map(|value| ((place.clone(), value), is_disputed)),
        );
    }
    proposals
}
