//! Ctrl-C and SIGTERM end the program at once, unless it must first stop its tests or finish writing files.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock, Mutex};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::exit::Exit;

#[derive(Default)]
struct Flags {
    is_requested: Arc<AtomicBool>,
    is_idle: Arc<AtomicBool>,
    deferrals: Mutex<usize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(Flags::default);

pub fn install() -> std::io::Result<()> {
    FLAGS.is_idle.store(true, SeqCst);
    #[cfg(unix)]
    let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
    #[cfg(not(unix))]
    let signals = [SIGINT, SIGTERM];
    for signal in signals {
        signal_hook::flag::register_conditional_shutdown(
            signal,
            Exit::Interrupted as i32,
            Arc::clone(&FLAGS.is_idle),
        )?;
        signal_hook::flag::register(signal, Arc::clone(&FLAGS.is_requested))?;
    }
    Ok(())
}

pub fn is_requested() -> bool {
    FLAGS.is_requested.load(SeqCst)
}

pub fn request() {
    FLAGS.is_requested.store(true, SeqCst);
}

/// While this lives, a signal only sets [`is_requested`].
#[must_use]
pub struct Deferral(());

pub fn defer() -> Deferral {
    let mut deferrals = super::lock(&FLAGS.deferrals);
    *deferrals += 1;
    FLAGS.is_idle.store(false, SeqCst);
    Deferral(())
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = super::lock(&FLAGS.deferrals);
        *deferrals -= 1;
        FLAGS.is_idle.store(*deferrals == 0, SeqCst);
    }
}
