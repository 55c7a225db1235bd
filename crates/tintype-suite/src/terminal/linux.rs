//! Asks `/proc` whether a program waits for its terminal, so that no frame depends on timing.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use portable_pty::MasterPty;
use tintype_runner::process::{descendants, is_readable};

use super::activity::{Activity, SILENCE};

/// A sleeping thread may be about to print, or may sleep for ever.
const SILENCE_BESIDE_SLEEPER: Duration = Duration::from_millis(250);
const MAX_DESCRIPTORS: u64 = 1024;

pub struct Watch {
    _master: Box<dyn MasterPty + Send>,
    master_fd: RawFd,
    reader: Box<dyn Read + Send>,
    slave: File,
    slave_path: PathBuf,
}

/// What a sleeping thread is in.
#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Terminal,
    Timer,
    Other,
    Unknown,
}

impl Watch {
    pub fn open(master: Box<dyn MasterPty + Send>) -> Result<Watch, Box<dyn Error>> {
        let (master_fd, slave_path) =
            master.as_raw_fd().zip(master.tty_name()).ok_or("the terminal has no name")?;
        let slave = File::options().read(true).custom_flags(libc::O_NOCTTY).open(&slave_path)?;
        Ok(Watch {
            reader: master.try_clone_reader()?,
            _master: master,
            master_fd,
            slave,
            slave_path,
        })
    }

    /// Empty if there is nothing. Polling makes the kernel deliver what it still holds.
    pub fn read(&mut self, _has_exited: bool) -> io::Result<Vec<u8>> {
        let mut buffer = [0; 4096];
        let length = if is_readable(self.master_fd, Duration::ZERO) {
            self.reader.read(&mut buffer)?
        } else {
            0
        };
        Ok(buffer[..length].to_vec())
    }

    pub(super) fn activity(&self, pid: Option<u32>) -> Activity {
        // Likewise for the last key: after this, whoever it wakes is awake.
        is_readable(self.slave.as_raw_fd(), Duration::ZERO);
        let pid = pid.unwrap_or_default() as libc::pid_t;
        let Some(before) = sleeping_threads(pid) else { return Activity::Busy };
        let waits = Vec::from_iter(
            before.iter().map(|(thread, _)| self.wait_of(thread).unwrap_or(Wait::Unknown)),
        );
        // Threads are looked at one by one, so only a second look shows that all slept at once.
        match [Wait::Terminal, Wait::Timer, Wait::Unknown].map(|wait| waits.contains(&wait)) {
            _ if sleeping_threads(pid).as_ref() != Some(&before) => Activity::Busy,
            [true, false, _] => Activity::Waiting(Duration::ZERO),
            [true, true, _] => Activity::Waiting(SILENCE_BESIDE_SLEEPER),
            [false, _, true] => Activity::Waiting(SILENCE),
            [false, _, false] => Activity::Busy,
        }
    }

    /// `None` where a sandbox hides it.
    fn wait_of(&self, thread: &Path) -> Option<Wait> {
        let call = fs::read_to_string(thread.join("syscall")).ok()?;
        let mut words = call.split(' ');
        let number = words.next()?.parse().ok()?;
        let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
        let (first, second) = (argument()?, argument()?);
        let memory = |address: u64, length: u64| {
            let mut bytes = vec![0; length as usize];
            File::open(thread.join("mem"))
                .and_then(|memory| memory.read_exact_at(&mut bytes, address))
                .ok()
                .map(|()| bytes)
        };
        let descriptors = match modern(number) {
            libc::SYS_nanosleep | libc::SYS_clock_nanosleep => return Some(Wait::Timer),
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => vec![first],
            libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => watched_by(thread, first),
            libc::SYS_ppoll => {
                let entries = memory(first, 8 * second.min(MAX_DESCRIPTORS))?;
                entries
                    .as_chunks::<4>()
                    .0
                    .iter()
                    .step_by(2)
                    .map(|fd| u32::from_ne_bytes(*fd).into())
                    .collect()
            }
            libc::SYS_pselect6 if second != 0 => {
                let count = first.min(MAX_DESCRIPTORS);
                let bits = memory(second, count.div_ceil(8))?;
                (0..count).filter(|fd| bits[*fd as usize / 8] >> (fd % 8) & 1 == 1).collect()
            }
            libc::SYS_io_uring_enter => return None,
            _ => Vec::new(),
        };
        let is_terminal = |fd: &u64| {
            fs::read_link(thread.join(format!("fd/{fd}")))
                .is_ok_and(|path| path == self.slave_path || path == Path::new("/dev/tty"))
        };
        Some(if descriptors.iter().any(is_terminal) { Wait::Terminal } else { Wait::Other })
    }
}

/// The call that newer architectures have in place of an old one, with the same first arguments.
fn modern(number: libc::c_long) -> libc::c_long {
    match number {
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => libc::SYS_ppoll,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select => libc::SYS_pselect6,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => libc::SYS_epoll_pwait,
        _ => number,
    }
}

fn watched_by(thread: &Path, epoll: u64) -> Vec<u64> {
    let info = fs::read_to_string(thread.join(format!("fdinfo/{epoll}"))).unwrap_or_default();
    info.lines()
        .filter_map(|line| line.strip_prefix("tfd:")?.split_whitespace().next()?.parse().ok())
        .collect()
}

/// Each thread's folder, and how often it has gone to sleep; `None` if any is awake.
fn sleeping_threads(pid: libc::pid_t) -> Option<Vec<(PathBuf, String)>> {
    let mut threads = Vec::new();
    for pid in [pid].into_iter().chain(descendants(pid)) {
        for thread in fs::read_dir(format!("/proc/{pid}/task")).ok()? {
            let thread = thread.ok()?.path();
            let status = fs::read_to_string(thread.join("status")).ok()?;
            let field = |name: &str| status.split_once(name).map(|(_, rest)| rest.trim_start());
            match field("\nState:")?.chars().next()? {
                'S' => threads.push((
                    thread,
                    field("\nvoluntary_ctxt_switches:").unwrap_or_default().to_owned(),
                )),
                'Z' => {}
                _ => return None,
            }
        }
    }
    Some(threads)
}
