//! Throw-away folders and projects, and what running a command in them gives.

pub mod terminal;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use serde_json::Value;

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const TINTYPE: &str = env!("CARGO_BIN_EXE_tintype");
pub const SUITE_FEATURES: [&str; 4] = ["dir", "property", "styles", "terminal"];

/// Helpers that every generated suite can use.
const PRELUDE: &str = r#"#![allow(unused)]
/// The text of a file beside the manifest, so that a test can change without a rebuild.
fn value(name: &str) -> String { std::fs::read_to_string(name).unwrap() }
fn touch(name: &str) { std::fs::write(name, std::process::id().to_string()).unwrap() }
fn exists(name: &str) -> bool { std::path::Path::new(name).exists() }
fn wait_for(name: &str) { for _ in 0..2000 { if exists(name) { return } pause(10) } panic!("no {name}") }
fn pause(ms: u64) { std::thread::sleep(std::time::Duration::from_millis(ms)) }
fn sh(script: &str) -> std::process::Command { let mut sh = std::process::Command::new("sh"); sh.args(["-c", script]); sh }
"#;

pub struct Project {
    _dir: tempfile::TempDir,
    pub root: PathBuf,
}

impl Project {
    /// A folder that is no Cargo project.
    pub fn bare() -> Project {
        let dir = tempfile::tempdir().unwrap();
        let root =
            if cfg!(windows) { dir.path().to_owned() } else { dir.path().canonicalize().unwrap() };
        Project { _dir: dir, root }
    }

    /// One package. All projects share a target folder, so no two tests may use one package name.
    pub fn package(name: &str) -> Project {
        Project::package_with(name, &dependency("tintype", &[]))
    }

    /// One package with every feature of the assertions, and serde.
    pub fn with_all_features(name: &str) -> Project {
        let features = ["csv", "dir", "filters", "json", "png", "ron", "styles", "toml", "yaml"];
        Project::package_with(
            name,
            &(dependency("tintype", &features)
                + "serde = { version = \"1\", features = [\"derive\"] }"),
        )
    }

    /// One package with a harness suite, `a_tests`, whose `main` returns `suite!()` followed by `calls`.
    pub fn harness(name: &str, calls: &str) -> Project {
        let project = Project::package_with(name, &dependency("tintype-suite", &SUITE_FEATURES));
        project.harness_suite("a_tests", calls);
        project
    }

    pub fn harness_suite(&self, name: &str, calls: &str) -> &Project {
        self.append("Cargo.toml", &format!("[[test]]\nname = \"{name}\"\nharness = false\n"));
        let main = format!(
            "use tintype_suite::*; fn main() -> std::process::ExitCode {{ suite!(){calls}.run() }}"
        );
        self.suite(&format!("tests/{name}.rs"), &main)
    }

    /// The suite's binary, built and quoted for a command line.
    pub fn binary(&self, suite: &str) -> String {
        let messages = self
            .run(&format!("cargo test --no-run --test {suite} --message-format json"))
            .exits(0)
            .json();
        format!(
            "'{}'",
            messages.iter().rev().find_map(|message| message["executable"].as_str()).unwrap()
        )
    }

    /// `manifest` continues the `[dev-dependencies]` table.
    pub fn package_with(name: &str, manifest: &str) -> Project {
        let project = Project::workspace(&[]);
        project.member(".", name, &format!("{manifest}\n[workspace]"));
        project
    }

    /// Each member depends on the library, and is in a folder of its name.
    pub fn workspace(members: &[&str]) -> Project {
        let project = Project::bare();
        project
            .write("Cargo.toml", format!("[workspace]\nmembers = {members:?}\nresolver = \"3\"\n"));
        fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
        members.iter().for_each(|name| project.member(name, name, &dependency("tintype", &[])));
        project
    }

    pub fn member(&self, dir: &str, name: &str, manifest: &str) {
        let package =
            format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
        self.write(
            &format!("{dir}/Cargo.toml"),
            format!("{package}[dev-dependencies]\n{manifest}\n"),
        );
        self.write(&format!("{dir}/src/lib.rs"), "");
    }

    /// Line numbers in `source` are its own: the prelude shares its first line.
    pub fn suite(&self, path: &str, source: &str) -> &Project {
        let prelude: Vec<&str> = PRELUDE.lines().filter(|line| !line.starts_with("///")).collect();
        self.write(path, format!("{} {source}", prelude.join(" ")))
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Project {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    pub fn append(&self, path: &str, text: &str) -> &Project {
        self.write(path, self.read(path) + text)
    }

    /// An approved file with a candidate that no test wrote.
    pub fn change(&self, name: &str, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> &Project {
        self.write(&format!("{name}.expected"), old).write(&format!("{name}.expected.new"), new)
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path))
            .unwrap_or_else(|error| panic!("{path}: {error}; there are {:?}", self.tree().keys()))
    }

    #[track_caller]
    pub fn git(&self, args: &str) -> Ran {
        self.run(&format!("git -c user.name=Test -c user.email=test@example.invalid {args}"))
            .exits(0)
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Every file with its bytes, but for Tintype's state and Cargo's lock file.
    pub fn tree(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let name =
                    path.strip_prefix(&self.root).unwrap().to_string_lossy().replace('\\', "/");
                match path.is_dir() {
                    _ if [".tintype/state", "Cargo.lock", ".git"].contains(&&*name) => {}
                    true => folders.push(path),
                    false => drop(files.insert(name, fs::read(path).unwrap())),
                }
            }
        }
        files
    }

    pub fn files_ending(&self, suffix: &str) -> Vec<String> {
        self.tree().into_keys().filter(|path| path.ends_with(suffix)).collect()
    }

    /// `line` is split as a shell would, and runs without the variables that change Tintype's behaviour.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(if words[0] == "tintype" { TINTYPE } else { &words[0] });
        let is_influential = |name: &str| {
            let prefixes = [
                "TINTYPE_",
                "INSTA_",
                "NEXTEST",
                "GITHUB_",
                "RUST_TEST_",
                "CARGO_PKG_",
                "CARGO_MANIFEST_",
                "CARGO_BIN_",
                "CARGO_TERM_",
            ];
            prefixes.iter().any(|prefix| name.starts_with(prefix))
                || [
                    "CI",
                    "NO_COLOR",
                    "RUST_BACKTRACE",
                    "PAGER",
                    "CARGO",
                    "LD_LIBRARY_PATH",
                    "OUT_DIR",
                ]
                .contains(&name)
        };
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_influential))
        {
            command.env_remove(name);
        }
        let path = env::var_os("PATH").unwrap();
        let path = [Path::new(TINTYPE).parent().unwrap().to_owned()]
            .into_iter()
            .chain(env::split_paths(&path));
        command
            .args(&words[1..])
            .current_dir(&self.root)
            .env("PATH", env::join_paths(path).unwrap());
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects"));
        command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.answer(line, "")
    }

    /// The tests need only Rust, so this part of one is left out where nextest is not installed.
    /// `.ci/run` installs it.
    pub fn with_nextest(&self, args: &str, check: impl FnOnce(Ran) -> Ran) {
        if self.run("cargo nextest --version").code == Some(0) {
            check(self.run(&format!("cargo nextest run --no-fail-fast {args}")));
        }
    }

    pub fn run_with(&self, variables: &[(&str, &str)], line: &str) -> Ran {
        let mut command = self.command(line);
        command.envs(variables.iter().copied());
        Ran::of(command, "")
    }

    pub fn answer(&self, line: &str, input: &str) -> Ran {
        Ran::of(self.command(line), input)
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.command(line)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// Waits for a test to write the file, and gives its text.
    #[track_caller]
    pub fn wait_for(&self, path: &str) -> String {
        eventually(path, || {
            fs::read_to_string(self.path(path)).ok().filter(|text| !text.is_empty())
        })
    }
}

pub fn dependency(name: &str, features: &[&str]) -> String {
    format!(
        "{name} = {{ path = {:?}, features = {features:?} }}\n",
        Path::new(CHECKOUT).join("crates").join(name)
    )
}

/// The limit is generous because the wait may include other tests' builds.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    while started.elapsed() < Duration::from_secs(240) {
        if let Some(found) = attempt() {
            return found;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting for {what}");
}

/// Whether a process exists and is no zombie.
#[cfg(unix)]
pub fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

#[cfg(unix)]
pub fn signal(name: &str, pid: u32) {
    assert!(
        Command::new("kill")
            .args([&format!("-{name}"), &pid.to_string()])
            .status()
            .unwrap()
            .success()
    );
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    pub fn of(command: Command, input: &str) -> Ran {
        assert_cmd::Command::from_std(command)
            .write_stdin(input)
            .timeout(Duration::from_secs(600))
            .output()
            .unwrap()
            .into()
    }

    pub fn finish(child: Child) -> Ran {
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in\n{self}");
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Ran {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| {
                serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} in\n{self}"))
            })
            .collect()
    }

    #[track_caller]
    pub fn case(&self, name: &str) -> Value {
        self.json()
            .into_iter()
            .find(|line| line["event"] == "case" && line["name"] == name)
            .unwrap_or_else(|| panic!("no case {name} in\n{self}"))
    }

    /// `name:verdict` for each case, sorted; a failure's verdict is its cause.
    #[track_caller]
    pub fn verdicts(&self) -> String {
        self.events("case", "name")
    }

    #[track_caller]
    pub fn suites(&self) -> String {
        self.events("suite", "suite")
    }

    #[track_caller]
    fn events(&self, event: &str, key: &str) -> String {
        let verdict =
            |line: &Value| line["cause"].as_str().or(line["status"].as_str()).unwrap().to_owned();
        let lines = self.json().into_iter().filter(|line| line["event"] == event);
        let mut verdicts: Vec<_> = lines
            .map(|line| format!("{}:{}", line[key].as_str().unwrap(), verdict(&line)))
            .collect();
        verdicts.sort();
        verdicts.join(" ")
    }

    /// The suggested command on the line that starts with `label`.
    #[track_caller]
    pub fn suggestion(&self, label: &str) -> String {
        let mut lines = self.stdout.lines().chain(self.stderr.lines());
        lines
            .find_map(|line| line.trim_start().strip_prefix(label))
            .unwrap_or_else(|| panic!("no {label} in\n{self}"))
            .trim()
            .to_owned()
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clip = |text: &str| text[..text.floor_char_boundary(20_000)].to_owned();
        write!(
            out,
            "exit: {:?}\n--- stdout\n{}--- stderr\n{}",
            self.code,
            clip(&self.stdout),
            clip(&self.stderr)
        )
    }
}
