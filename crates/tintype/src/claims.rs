//! Makes sure that each snapshot has one owner within the process, and each literal one value.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::internal::text;

/// From a snapshot's id to the case that asserted on it.
static OWNERS: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);

pub fn claim(id: &str, case: &str) -> Result<(), String> {
    let mut owners = OWNERS.lock().unwrap_or_else(PoisonError::into_inner);
    match owners.insert(id.to_owned(), case.to_owned()) {
        None => Ok(()),
        Some(owner) if owner == case => Err(format!(
            "this case has already asserted on {id}\nGive each further snapshot a name of its own: \
             `ctx.named(\"...\")`."
        )),
        Some(owner) => Err(text::two_owners(id, &owner, case)),
    }
}

/// The first value that reached the literal at this place.
pub fn first_value(place: String, value: &str) -> String {
    static REACHED: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);
    let mut reached = REACHED.lock().unwrap_or_else(PoisonError::into_inner);
    let first = reached.insert(place.clone(), value.to_owned()).unwrap_or_else(|| value.to_owned());
    reached.insert(place, first.clone());
    first
}

/// Whether this is the case's first `expect!`.
pub fn is_first_inline(case: &str) -> bool {
    // No id is empty before its `#`.
    OWNERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(format!("#{case}"), String::new())
        .is_none()
}

/// For the harness, which retries cases and finds collisions between them itself.
#[cfg(feature = "_runner")]
pub fn forget_all() {
    OWNERS.lock().unwrap_or_else(PoisonError::into_inner).clear();
}
