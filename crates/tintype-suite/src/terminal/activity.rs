//! Whether a program in a terminal is ready for its next key.

use std::time::Duration;

/// Where nothing better can be known, this much silence means that a program waits.
pub const SILENCE: Duration = Duration::from_millis(500);

/// What the program is doing.
pub enum Activity {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    Busy,
    /// It can be taken to wait for a key once it has been silent for this long.
    Waiting(Duration),
}
