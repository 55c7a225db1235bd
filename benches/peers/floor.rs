//! The least that any runner of `#[test]` binaries must do: ask Cargo to build, and start them.

use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};

/// The argument under which the benchmark is that runner.
pub const FLAG: &str = "--floor";

pub fn run() -> Result<()> {
    let built = Command::new("cargo")
        .args(["build", "--workspace", "--profile=test", "--tests", "--message-format=json"])
        .output()?;
    let messages =
        serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>();
    let binaries = Mutex::new(Vec::from_iter(
        messages.filter_map(|message| Some(message.ok()?["executable"].as_str()?.to_owned())),
    ));
    let run_some = || {
        for binary in std::iter::from_fn(|| binaries.lock().unwrap().pop()) {
            ensure!(
                Command::new(&binary)
                    .arg("--test-threads=1")
                    .stdout(Stdio::null())
                    .status()?
                    .success(),
                "{binary} failed"
            );
        }
        Ok(())
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        Vec::from_iter((0..cores).map(|_| scope.spawn(run_some)))
            .into_iter()
            .try_for_each(|lane| lane.join().unwrap())
    })
}
