//! Timing commands against each other, and reading their peak memory.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use anyhow::{Result, bail};

/// A command to time, with the exit code that shows it did the whole job.
pub struct Contender<'a> {
    pub command: Command,
    pub exit: i32,
    /// Runs before each timing, and is not timed.
    pub prepare: &'a dyn Fn() -> Result<()>,
}

impl<'a> Contender<'a> {
    pub fn new(command: Command) -> Contender<'a> {
        Contender { command, exit: 0, prepare: &|| Ok(()) }
    }

    pub fn exiting(self, exit: i32) -> Contender<'a> {
        Contender { exit, ..self }
    }

    pub fn after(self, prepare: &'a dyn Fn() -> Result<()>) -> Contender<'a> {
        Contender { prepare, ..self }
    }

    pub fn run(&mut self) -> Result<Duration> {
        (self.prepare)()?;
        let log_path = env::temp_dir().join("tintype-bench.log");
        // A new file each time: truncating one makes some file systems flush it.
        let _ = fs::remove_file(&log_path);
        let log = File::create(&log_path)?;
        self.command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let started = Instant::now();
        let status = self.command.status()?;
        let elapsed = started.elapsed();
        if status.code() != Some(self.exit) {
            bail!(
                "{:?} ended with {status}; its output is in {}",
                self.command,
                log_path.display()
            );
        }
        Ok(elapsed)
    }

    /// The process's own peak in MiB, without its children's. Only Linux reports it.
    pub fn peak_memory(&mut self) -> Result<Option<f64>> {
        (self.prepare)()?;
        let mut child = self.command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut peak = None;
        while child.try_wait()?.is_none() {
            let status =
                fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kib = status.lines().find_map(|line| {
                line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok()
            });
            peak = kib.map(|kib| kib / 1024.0).or(peak);
            thread::sleep(Duration::from_micros(500));
        }
        Ok(peak)
    }
}

/// The median seconds of each, taking turns so that a busy machine slows all alike.
pub fn race<const N: usize>(
    rounds: usize,
    mut contenders: [&mut Contender<'_>; N],
) -> Result<[f64; N]> {
    let mut times: [Vec<Duration>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            times.push(contender.run()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64()
    }))
}

pub enum Comparison {
    /// Ours must be `target` times as fast.
    Speed {
        workload: String,
        ours: f64,
        peer: &'static str,
        theirs: f64,
        target: f64,
    },
    Memory {
        mib: Option<f64>,
        limit: f64,
    },
    /// What a bare program reaches, with no report and no checks.
    Floor {
        seconds: f64,
        peer: &'static str,
        theirs: f64,
    },
}

impl Comparison {
    pub fn speed(
        workload: &str,
        ours: f64,
        (peer, theirs): (&'static str, f64),
        target: f64,
    ) -> Comparison {
        Comparison::Speed { workload: workload.to_owned(), ours, peer, theirs, target }
    }

    pub fn is_met(&self) -> bool {
        match *self {
            Comparison::Speed { ours, theirs, target, .. } => theirs / ours >= target,
            Comparison::Floor { .. } => true,
            Comparison::Memory { mib, limit } => mib.is_none_or(|mib| mib < limit),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let met = if self.is_met() { "yes" } else { "no" };
        match self {
            Comparison::Speed { workload, ours, peer, theirs, target } => {
                write!(
                    out,
                    "{workload} | {ours:.3} s | {peer} {theirs:.3} s | {:.2}× | {target:.2}× | {met}",
                    theirs / ours
                )
            }
            Comparison::Floor { seconds, peer, theirs } => write!(
                out,
                "The floor: only build and start them | {seconds:.3} s | {peer} {theirs:.3} s | {:.2}× | |",
                theirs / seconds
            ),
            Comparison::Memory { mib: Some(mib), limit } => {
                write!(out, "Peak memory | {mib:.0} MiB | | | {limit} MiB | {met}")
            }
            Comparison::Memory { mib: None, .. } => {
                write!(out, "Peak memory | not measured | | | |")
            }
        }
    }
}
