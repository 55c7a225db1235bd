//! Makes a workspace, and the flags to test it with, from a seed.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;

use crate::common::{CHECKOUT, Project};

pub struct Generated {
    pub flags: Vec<String>,
    /// One of Cargo's flags that choose targets.
    pub target_flag: Option<&'static str>,
    /// What the names of the cases of each suite that crashes start with.
    pub crashing_suites: Vec<String>,
}

/// Appends the test's name, folder and variables to the file `witnesses`.
const WITNESS: &str = r#"fn witness(name: &str) {
    let is_tintypes = |name: &str| ["TINTYPE_", "INSTA_", "NEXTEST_RUN_ID", "RUSTDOC_DOCTEST"].iter().any(|it| name.starts_with(it));
    let variables: std::collections::BTreeMap<_, _> = std::env::vars().filter(|it| !is_tintypes(&it.0) && it.0 != "_").collect();
    let digest = std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(), &variables);
    let line = format!("{name} {:?} {:?} {digest}\n", std::env::current_dir().unwrap(), variables.get("VIA_RUNNER"));
    let mut file = std::fs::File::options().append(true).open("WITNESSES").unwrap();
    std::io::Write::write_all(&mut file, line.as_bytes()).unwrap();
}
"#;

struct Generator<'a> {
    project: &'a Project,
    random: Rng,
    /// Out of 100. Some workspaces have no failure, so that a single one is what turns others red.
    failure_rate: u8,
    /// Flags that change how everything is compiled are kept from workspaces with dependencies, to save time.
    has_dependencies: bool,
    crashing_suites: Vec<String>,
    names: Vec<String>,
}

pub fn generate(project: &Project, seed: u64) -> Generated {
    let mut random = Rng::with_seed(seed);
    let mut generator = Generator {
        project,
        failure_rate: random.choice([0, 0, 3, 3, 25]).unwrap(),
        has_dependencies: random.bool(),
        random,
        crashing_suites: Vec::new(),
        names: Vec::new(),
    };
    let members = Vec::from_iter(
        (0..generator.random.usize(1..=3)).map(|index| format!("gen{seed}_m{index}")),
    );
    let mut manifest = format!("[workspace]\nresolver = \"2\"\nmembers = {members:?}\n");
    if generator.chance(20) {
        writeln!(manifest, "default-members = {:?}", &members[..1]).unwrap();
    }
    project.write("Cargo.toml", manifest).write("witnesses", "");
    std::fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
    for (index, name) in members.iter().enumerate() {
        generator.member(name, index.checked_sub(1).map(|before| &*members[before]));
    }
    generator.configuration();
    let target_flag = generator
        .chance(20)
        .then(|| generator.pick(&["--tests", "--tests", "--doc", "--lib", "--bins", "--examples"]));
    Generated {
        flags: generator.flags(&members),
        target_flag,
        crashing_suites: generator.crashing_suites,
    }
}

impl Generator<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(0..100) < percent
    }

    fn fails(&mut self) -> bool {
        self.chance(self.failure_rate)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn witness(&self) -> String {
        WITNESS.replace("WITNESSES", self.project.path("witnesses").to_str().unwrap())
    }

    fn write(&self, member: &str, path: &str, code: &str) {
        self.project.write(
            &format!("{member}/{path}"),
            format!("#![allow(warnings)]\n{code}\n{}", self.witness()),
        );
    }

    fn member(&mut self, name: &str, earlier: Option<&str>) {
        let edition = self.pick(&["2021", "2024"]);
        let mut manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"1.2.3-rc.1\"\nedition = \"{edition}\"\ndescription = \"two\\nlines\"\n"
        );
        manifest += "[features]\ndefault = [\"on\"]\non = []\noff = []\n[dev-dependencies]\n";
        if self.has_dependencies {
            manifest += "insta = \"1\"\nlibtest-mimic = \"0.8\"\n";
        }
        if let Some(earlier) = earlier.filter(|_| self.chance(40)) {
            writeln!(manifest, "{earlier} = {{ path = \"../{earlier}\", features = [\"off\"] }}")
                .unwrap();
        }
        manifest += "[lib]\n";
        manifest += self.pick(&[
            "",
            "",
            "",
            "",
            "test = false\n",
            "doctest = false\n",
            "proc-macro = true\n",
            "crate-type = [\"rlib\", \"cdylib\"]\n",
        ]);
        let library = self.doctests() + &self.functions(&format!("{name}_lib"));
        self.write(name, "src/lib.rs", &library);
        if self.chance(30) {
            let script = r#"fn main() { println!("cargo::rustc-env=FROM_SCRIPT=1\ncargo::rustc-link-search={}", std::env::var("OUT_DIR").unwrap()) }"#;
            self.write(name, "build.rs", script);
        }

        for index in 0..self.random.usize(0..4) {
            let (kind, folder) = [
                ("test", "tests"),
                ("test", "tests"),
                ("test", "tests"),
                ("bin", "src/bin"),
                ("example", "examples"),
                ("bench", "benches"),
            ][self.random.usize(..6)];
            // Integration tests may have namesakes in other members.
            let target = if kind == "test" {
                format!("t{index}{}", self.pick(&["", "_tests"]))
            } else {
                format!("{name}_{kind}{index}")
            };
            let suite = format!("{name}_{kind}{index}");
            writeln!(manifest, "[[{kind}]]\nname = \"{target}\"").unwrap();
            manifest +=
                self.pick(&["", "", "", "test = true\n", "test = true\n", "test = false\n"]);
            manifest += self.pick(&[
                "",
                "",
                "",
                "",
                "required-features = [\"on\"]\n",
                "required-features = [\"off\"]\n",
            ]);
            let code = match self.random.u8(0..10) {
                0..=1 if self.has_dependencies => self.mimic(&suite),
                2 => self.foreign(&suite),
                _ => self.functions(&suite) + "fn main() {}",
            };
            if !code.ends_with("fn main() {}") {
                manifest += "harness = false\n";
            }
            let mistake =
                if self.fails() && self.chance(20) { "compile_error!(\"broken\");" } else { "" };
            self.write(name, &format!("{folder}/{target}.rs"), &(code + mistake));
        }
        self.project.write(&format!("{name}/Cargo.toml"), manifest);
    }

    fn functions(&mut self, suite: &str) -> String {
        let mut code = String::new();
        // Noise could come between a name and `ignored` in Cargo's own output, which is what is compared with.
        let is_noisy = self.chance(20);
        for index in 0..self.random.usize(0..9) {
            let name = format!("{suite}_{}{index}", self.pick(&["alpha", "beta"]));
            let (attribute, result, body) =
                if self.fails() { self.failing_body(suite) } else { self.passing_body() };
            let gate = match self.random.u8(0..12) {
                0 if !is_noisy => "#[ignore]",
                1 if !is_noisy => "#[ignore = \"later\"]",
                2 => "#[cfg(feature = \"on\")]",
                3 => "#[cfg(feature = \"off\")]",
                4 => "#[cfg(from_flags)]",
                _ => "",
            };
            let noise = if is_noisy {
                r#"std::io::Write::write_all(&mut std::io::stdout(), b"ok\nFAILED\nnoise").unwrap();"#
            } else {
                ""
            };
            writeln!(code, "#[test] {gate} {attribute} fn {name}() {result} {{ witness({name:?}); {noise}\n{body} }}").unwrap();
            self.names.push(name);
        }
        code
    }

    fn passing_body(&mut self) -> (&'static str, &'static str, &'static str) {
        match self.random.u8(0..8) {
            0 => ("#[should_panic]", "", "panic!()"),
            1 => ("", "-> Result<(), String>", "Ok(())"),
            2 => ("", "", "println!(\"one\\n\\nfailures:\\n\"); eprintln!(\"two\")"),
            3 if self.has_dependencies => ("", "", "insta::assert_snapshot!(\"same\", @\"same\")"),
            4 if self.has_dependencies => {
                ("#[should_panic]", "", "insta::assert_snapshot!(\"new\", @\"old\")")
            }
            _ => ("", "", ""),
        }
    }

    fn failing_body(&mut self, suite: &str) -> (&'static str, &'static str, &'static str) {
        match self.random.u8(0..9) {
            0 => ("#[should_panic]", "", ""),
            1 => ("#[should_panic(expected = \"this\")]", "", "panic!(\"that\")"),
            2 => ("", "-> Result<(), String>", "Err(\"no\".into())"),
            3 => {
                self.crashing_suites.push(format!("{suite}_"));
                ("", "", self.pick(&["std::process::abort()", "std::process::exit(3)"]))
            }
            4 => ("", "", "std::thread::spawn(|| panic!()).join().unwrap()"),
            5 | 6 if self.has_dependencies => {
                ("", "", "insta::assert_snapshot!(\"new\", @\"old\")")
            }
            7 if self.has_dependencies => {
                ("", "", "insta::assert_snapshot!(\"first\"); insta::assert_snapshot!(\"second\")")
            }
            _ => ("", "", "assert_eq!(1, 2)"),
        }
    }

    fn doctests(&mut self) -> String {
        let mut code = String::new();
        for index in 0..self.random.usize(0..4) {
            let passing = [
                ("", ""),
                ("", "println!(\"said\");"),
                ("no_run", "panic!()"),
                ("should_panic", "panic!()"),
                ("compile_fail", "nonsense"),
                ("ignore", "panic!()"),
                ("edition2018", ""),
            ];
            let failing = [
                ("", "panic!()"),
                ("", "nonsense"),
                ("should_panic", ""),
                ("compile_fail", ""),
                ("no_run", "nonsense"),
                ("", "std::process::exit(3)"),
            ];
            let choices: &[_] = if self.fails() { &failing } else { &passing };
            let (attribute, body) = choices[self.random.usize(..choices.len())];
            let name = format!("{}{index}", self.pick(&["alpha", "beta"]));
            let witness = self.witness().replace('\n', " ");
            if self.chance(15) {
                // Both are named after the macro's line.
                let doc = format!("```{attribute}\n{body}\n```");
                writeln!(code, "macro_rules! twice{index} {{ ($t:ty) => {{ #[doc = {doc:?}] impl Twice{index}<$t> {{}} }} }} struct Twice{index}<T>(T); twice{index}!(u8); twice{index}!(u8);").unwrap();
            } else {
                writeln!(code, "/// ```{attribute}\n/// {witness} witness({name:?}); {body}\n/// ```\nfn {name}() {{}}").unwrap();
            }
        }
        code
    }

    fn mimic(&mut self, suite: &str) -> String {
        let mut trials = String::new();
        for index in 0..self.random.usize(1..5) {
            let name = format!("{suite}_{} {index}", self.pick(&["alpha", "beta"]));
            let body = if self.fails() {
                self.pick(&[
                    "Err(\"no\".into())",
                    "panic!()",
                    "{ insta::assert_snapshot!(\"new\", @\"old\"); Ok(()) }",
                ])
            } else {
                "Ok(())"
            };
            let option = self.pick(&["", "", ".with_ignored_flag(true)", ".with_kind(\"kind\")"]);
            writeln!(
                trials,
                "libtest_mimic::Trial::test({name:?}, || {{ witness({name:?}); {body} }}){option},"
            )
            .unwrap();
        }
        format!(
            "fn main() {{ libtest_mimic::run(&libtest_mimic::Arguments::from_args(), vec![{trials}]).exit() }}"
        )
    }

    fn foreign(&mut self, suite: &str) -> String {
        let ending = if self.fails() {
            self.pick(&["panic!()", "std::process::exit(2)", "std::process::abort()"])
        } else {
            ""
        };
        format!(
            "fn main() {{ witness(&format!(\"{suite} {{:?}}\", Vec::from_iter(std::env::args().skip(1)))); {ending} }}"
        )
    }

    fn configuration(&mut self) {
        let host = self.project.run("rustc --print host-tuple").stdout.trim().to_owned();
        let mut text = String::from("[build]\n");
        text += self.pick(&["", "", "jobs = \"default\"\n"]);
        if !self.has_dependencies {
            text += self.pick(&[
                "",
                "",
                "rustflags = [\"--cfg=from_flags\"]\n",
                "target = \"HOST\"\n",
                "target = \"host-tuple\"\n",
                "rustdocflags = [\"--cfg=doc_flag\"]\n",
            ]);
        }
        text += "[env]\n";
        text += self.pick(&[
            "",
            "PLAIN = \"a b\"\n",
            "NEAR = { value = \"x\", relative = true }\n",
            "USER = { value = \"/forced\", force = true }\n",
            "RUST_TEST_THREADS = \"1\"\n",
        ]);
        text += self.pick(&[
            "",
            "",
            "",
            "[target.HOST]\nrunner = \"env VIA_RUNNER=string\"\n",
            "[target.HOST]\nrunner = [\"env\", \"VIA_RUNNER=an array\"]\n",
            "[target.'cfg(unix)']\nrunner = [\"env\", \"VIA_RUNNER=cfg\"]\n",
            "[target.'cfg(from_flags)']\nrunner = [\"env\", \"VIA_RUNNER=flags\"]\n",
        ]);
        let text = text.replace("HOST", &host);
        if self.chance(30) {
            self.project
                .write(".cargo/shared.toml", text)
                .write(".cargo/config.toml", "include = [\"shared.toml\"]\n");
        } else {
            self.project.write(".cargo/config.toml", text);
        }
    }

    fn flags(&mut self, members: &[String]) -> Vec<String> {
        let member = &members[self.random.usize(..members.len())];
        let mut flags = vec![
            self.pick(&[
                "",
                "",
                "",
                "--workspace",
                "-p MEMBER",
                "--workspace -p MEMBER",
                "--manifest-path MEMBER/Cargo.toml",
            ])
            .replace("MEMBER", member),
            self.pick(&["", "", "", "--all-features", "--no-default-features", "--features off"])
                .to_owned(),
            self.pick(&["", "", "", "--config env.FROM_FLAG=\\\"1\\\"", "--offline"]).to_owned(),
        ];
        if !self.has_dependencies {
            flags.push(self.pick(&["", "", "", "--release", "--profile bench"]).to_owned());
        }
        let name = self.random.choice(&self.names).cloned().unwrap_or("none".into());
        flags.extend([
            "--".to_owned(),
            self.pick(&["", "", "", "", "", "", "alpha", "--skip beta", "--exact NAME"])
                .replace("NAME", &name),
            self.pick(&["", "", "", "", "--ignored", "--include-ignored", "--include-ignored"])
                .to_owned(),
            self.pick(&[
                "",
                "",
                "",
                "--nocapture",
                "--test-threads=1",
                "--nocapture --test-threads=1",
            ])
            .to_owned(),
        ]);
        flags
    }
}
