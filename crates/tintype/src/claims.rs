//! Remembers what has been asserted in this process, so that no case overwrites its own snapshot and no
//! literal gets two values.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::error::Error;

type Map = LazyLock<Mutex<HashMap<String, String>>>;

/// From a case and a snapshot's id to a fingerprint of the value, where a repeat is allowed.
static ASSERTED: Map = LazyLock::new(Mutex::default);
/// From a literal's place to the first value that reached it.
static REACHED: Map = LazyLock::new(Mutex::default);

fn lock(map: &'static Map) -> MutexGuard<'static, HashMap<String, String>> {
    map.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns whether the case is asserting on this snapshot for the first time. It may do so again only with
/// the same `repeatable` value.
pub fn claim(id: &str, case: &str, repeatable: Option<String>) -> Result<bool, Error> {
    match lock(&ASSERTED).insert(format!("{case}\n{id}"), repeatable.clone().unwrap_or_default()) {
        None => Ok(true),
        earlier if earlier == repeatable => Ok(false),
        _ => Err(format!(
            "this case has already asserted on {id}\nGive each further snapshot a name of its own: \
             `ctx.named(\"...\")`."
        )
        .into()),
    }
}

/// The first value that reached the literal at this place; `None` if this is the first.
pub fn earlier_value(place: &str, value: &str) -> Option<String> {
    let mut reached = lock(&REACHED);
    let earlier = reached.get(place).cloned();
    if earlier.is_none() {
        reached.insert(place.to_owned(), value.to_owned());
    }
    earlier
}

/// Whether this is the case's first `expect!`.
pub fn is_first_inline(case: &str) -> bool {
    // No snapshot has an empty id.
    claim("", case, Some(String::new())) == Ok(true)
}

/// For the harness, which may run a case more than once.
#[cfg(feature = "_harness")]
pub fn forget_all() {
    lock(&ASSERTED).clear();
}
