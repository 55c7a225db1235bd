//! Generates the same tests in each tool's style.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::measure::Contender;

const CARGO_INSTA: &str = "cargo-insta@1.49.0";
/// It changes every line that a test renders, with no rebuild: `alike` in one way, and `apart` in a different way for
/// each test.
pub const CHANGED: &str = "BENCH_CHANGED";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Tintype,
    Harness,
    Insta,
    /// insta, set up as its manual advises.
    InstaAtItsBest,
    ExpectTest,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    pub packages: usize,
    pub suites: usize,
    pub tests: usize,
}

pub const BASE: Shape = Shape { name: "base", packages: 8, suites: 5, tests: 50 };

const LIBRARY: &str = r#"pub fn render(seed: usize) -> String {
    let verb: String = match std::env::var("BENCH_CHANGED").as_deref() {
        Ok("apart") => [1, 26, 676, 17576].iter().map(|power| char::from(b'a' + (seed / power % 26) as u8)).collect(),
        Ok(_) => "yields".into(),
        Err(_) => "gives".into(),
    };
    (0..40).map(|line| format!("line {line}: node_{seed}(depth = {}) {verb} {}\n", line % 7, seed * line)).collect()
}
"#;

pub struct Bench {
    pub dir: PathBuf,
}

pub struct Project<'a> {
    bench: &'a Bench,
    pub dir: PathBuf,
}

impl Bench {
    pub fn prepare() -> Result<Bench> {
        let bench = Bench { dir: env::temp_dir().join("tintype-bench") };
        fs::create_dir_all(&bench.dir)?;
        let tools = bench.dir.join("tools");
        bench.project("").run(
            "cargo",
            &["install", "--locked", CARGO_INSTA, "--root", &tools.to_string_lossy()],
        )?;
        if bench.project("").run("cargo", &["nextest", "--version"]).is_err() {
            bench.project("").run(
                "cargo",
                &["install", "--locked", "cargo-nextest", "--root", &tools.to_string_lossy()],
            )?;
        }
        Ok(bench)
    }

    pub fn project(&self, name: &str) -> Project<'_> {
        Project { bench: self, dir: self.dir.join(name) }
    }

    /// The package `p0` with the suite `s0_tests`, not yet built. `manifest` starts with its dependencies.
    pub fn one_suite(&self, name: &str, manifest: &str, source: &str) -> Result<Project<'_>> {
        let project = self.project(name);
        project.write_workspace(&["p0".to_owned()])?;
        project.write_package("p0", manifest)?;
        project.write("p0/tests/s0_tests.rs", source)?;
        Ok(project)
    }

    /// Like [`Bench::one_suite`], with one `#[test]` that has this body.
    pub fn one_test(&self, name: &str, manifest: &str, body: &str) -> Result<Project<'_>> {
        self.one_suite(name, manifest, &format!("#[test]\nfn case() {{\n    {body};\n}}\n"))
    }

    /// A workspace that is built, and whose tests pass.
    pub fn generate(&self, shape: Shape, style: Style) -> Result<Project<'_>> {
        let project = self.project(&format!("{}-{style:?}", shape.name));
        project.write_workspace(
            &(0..shape.packages).map(|package| format!("p{package}")).collect::<Vec<_>>(),
        )?;
        for package in 0..shape.packages {
            let targets = (0..shape.suites)
                .filter(|_| style == Style::Harness)
                .map(|suite| harness_target(&format!("s{suite}_tests")));
            project.write_package(
                &format!("p{package}"),
                &(dependency(style) + &targets.collect::<String>()),
            )?;
            for suite in 0..shape.suites {
                let seeds = (0..shape.tests)
                    .map(|test| (package * shape.suites + suite) * shape.tests + test);
                let mut tests: String =
                    seeds.map(|seed| test_source(style, package, seed)).collect();
                if style == Style::Harness {
                    tests = format!(
                        "fn main() -> std::process::ExitCode {{\n    tintype_suite::suite!()\n{tests}        .run()\n}}\n"
                    );
                }
                project.write(&format!("p{package}/tests/s{suite}_tests.rs"), &tests)?;
            }
            fs::create_dir_all(project.dir.join(format!("p{package}/tests/expected")))?;
        }
        if style == Style::InstaAtItsBest {
            project.tune_for_insta()?;
        }
        project.record(style)?;
        Ok(project)
    }
}

pub fn local_crate(name: &str, features: &[&str]) -> String {
    format!(
        "{name} = {{ path = {:?}, features = {features:?} }}",
        Path::new(env!("CARGO_MANIFEST_DIR")).join("crates").join(name)
    )
}

pub fn harness_target(name: &str) -> String {
    format!("\n\n[[test]]\nname = \"{name}\"\nharness = false")
}

pub fn dependency(style: Style) -> String {
    match style {
        Style::Tintype => local_crate("tintype", &[]),
        Style::Harness => local_crate("tintype-suite", &[]),
        Style::Insta | Style::InstaAtItsBest => r#"insta = "=1.49.0""#.to_owned(),
        Style::ExpectTest => r#"expect-test = "=1.5.1""#.to_owned(),
    }
}

fn test_source(style: Style, package: usize, seed: usize) -> String {
    let value = format!("p{package}::render({seed})");
    let assertion = match style {
        Style::Tintype => format!("tintype::context!().assert_text({value})"),
        Style::Harness => {
            return format!("        .case(\"case_{seed}\", |ctx| ctx.assert_text({value}))\n");
        }
        Style::Insta | Style::InstaAtItsBest => format!("insta::assert_snapshot!({value})"),
        Style::ExpectTest => {
            format!("expect_test::expect_file![\"expected/{seed}.txt\"].assert_eq(&{value})")
        }
    };
    format!("#[test]\nfn case_{seed}() {{\n    {assertion};\n}}\n\n")
}

impl Project<'_> {
    /// Leaves an equal file alone, so that Cargo does not rebuild.
    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) -> Result<()> {
        let path = self.dir.join(path);
        if fs::read(&path).ok().as_deref() != Some(text.as_ref()) {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, text)?;
        }
        Ok(())
    }

    pub fn write_workspace(&self, members: &[String]) -> Result<()> {
        // Cargo builds a dependency from a registry or from git so, but not one from a path.
        let profile = "[profile.dev.package.\"*\"]\nincremental = false";
        self.write(
            "Cargo.toml",
            format!("[workspace]\nmembers = {members:?}\nresolver = \"3\"\n\n{profile}\n"),
        )?;
        self.write(".gitignore", "/target\n")
    }

    /// Optimises insta, and spares it asking Cargo for the workspace's root.
    pub fn tune_for_insta(&self) -> Result<()> {
        let root = "[env]\nINSTA_WORKSPACE_ROOT = { value = \"\", relative = true }\n";
        let profiles =
            ["insta", "similar"].map(|it| format!("[profile.dev.package.{it}]\nopt-level = 3\n"));
        self.write(".cargo/config.toml", root.to_owned() + &profiles.concat())
    }

    pub fn write_package(&self, name: &str, rest_of_manifest: &str) -> Result<()> {
        let package =
            format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
        let library = "[lib]\ntest = false\ndoctest = false\n";
        self.write(
            &format!("{name}/Cargo.toml"),
            format!("{package}\n{library}\n[dev-dependencies]\n{rest_of_manifest}\n"),
        )?;
        self.write(&format!("{name}/src/lib.rs"), LIBRARY)
    }

    /// Builds the tests, and makes what they render the approved snapshots.
    pub fn record(&self, style: Style) -> Result<()> {
        let mut command = match style {
            Style::Tintype | Style::Harness => self.command("tintype", &["test", "--approve-all"]),
            Style::Insta | Style::InstaAtItsBest => {
                self.command("cargo", &["insta", "test", "--workspace", "--accept"])
            }
            Style::ExpectTest => self.command("cargo", &["test", "--workspace"]),
        };
        command.env("UPDATE_EXPECT", "1").env("TRYCMD", "overwrite");
        Contender::new(command).run().map(drop)
    }

    /// As typed in a shell, without what `cargo bench` has added to the environment.
    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(if program == "tintype" {
            env!("CARGO_BIN_EXE_tintype")
        } else {
            program
        });
        let is_added = |name: &str| {
            let is_cargos = name == "CARGO"
                || ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_", "CARGO_TARGET_DIR"]
                    .iter()
                    .any(|it| name.starts_with(it));
            is_cargos
                || ["CI", "LD_LIBRARY_PATH", "RUST_BACKTRACE", "RUSTUP_TOOLCHAIN"].contains(&name)
        };
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_added)) {
            command.env_remove(name);
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let path = [self.bench.dir.join("tools/bin")].into_iter().chain(env::split_paths(&path));
        command
            .args(args)
            .current_dir(&self.dir)
            .envs(env::join_paths(path).map(|path| ("PATH", path)));
        command
    }

    pub fn contender<'a>(&self, program: &str, args: &[&str]) -> Contender<'a> {
        Contender::new(self.command(program, args))
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Result<()> {
        self.contender(program, args).run().map(drop)
    }

    /// The snapshots, candidates and state as they are now.
    pub fn save(&self) -> Result<Saved> {
        let files = snapshot_files(&self.dir)?.into_iter().map(|path| Ok((fs::read(&path)?, path)));
        Ok(Saved { dir: self.dir.clone(), files: files.collect::<Result<_>>()? })
    }
}

pub struct Saved {
    dir: PathBuf,
    files: Vec<(Vec<u8>, PathBuf)>,
}

impl Saved {
    pub fn restore(&self) -> Result<()> {
        snapshot_files(&self.dir)?.iter().try_for_each(fs::remove_file)?;
        self.files.iter().try_for_each(|(bytes, path)| fs::write(path, bytes))?;
        // Approved files have long been on disk, which makes replacing them dearer.
        if cfg!(unix) {
            Command::new("sync").status()?;
        }
        Ok(())
    }
}

fn snapshot_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_under(dir)?;
    files.retain(|path| path.iter().any(|part| part == ".tintype" || part == "snapshots"));
    Ok(files)
}

/// But for build output.
pub fn files_under(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        if path.is_file() {
            files.push(path);
        } else if !path.ends_with("target") {
            files.extend(files_under(&path)?);
        }
    }
    Ok(files)
}
