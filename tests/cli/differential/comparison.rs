//! Reads the verdicts of Cargo and of Tintype, and lists where they differ.

use crate::common::{Project, Ran};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    Failed,
    Ignored,
}

pub struct Verdicts {
    pub is_green: bool,
    has_built: bool,
    pub cases: Vec<(String, Verdict)>,
    failed_suites: usize,
    ran: Ran,
}

impl Verdicts {
    pub fn of_cargo(project: &Project, flags: &str) -> Verdicts {
        let ran = project.run(&format!("cargo test --no-fail-fast {flags}"));
        let (mut cases, mut run_start, mut is_in_failures) =
            (Vec::<(String, Verdict)>::new(), 0, false);
        for line in ran.stdout.lines() {
            let listed = line.strip_prefix("    ").filter(|_| is_in_failures);
            is_in_failures = line == "failures:" || listed.is_some();
            if let Some(name) = listed {
                // libtest-mimic leaves a case's `[kind]` out of this list.
                let is_it = |case: &&mut (String, Verdict)| {
                    case.1 == Verdict::Passed
                        && (case.0 == name || case.0.ends_with(&format!("] {name}")))
                };
                cases[run_start..]
                    .iter_mut()
                    .find(is_it)
                    .into_iter()
                    .for_each(|case| case.1 = Verdict::Failed);
            } else if line.starts_with("test result: ") {
                run_start = cases.len();
            } else if let Some((name, rest)) =
                line.split_once("test ").and_then(|it| it.1.split_once(" ... "))
            {
                // libtest-mimic pads both kinds and names.
                let name = Vec::from_iter(name.split_whitespace()).join(" ");
                let name = [" - should panic", " - compile fail", " - compile"]
                    .iter()
                    .fold(&*name, |name, mode| name.trim_end_matches(mode));
                cases.push((
                    name.to_owned(),
                    if rest.starts_with("ignored") { Verdict::Ignored } else { Verdict::Passed },
                ));
            }
        }
        let failed_suites =
            ran.stderr.lines().filter(|line| line.contains("failed, to rerun pass")).count();
        let is_green = ran.code == Some(0);
        Verdicts { is_green, has_built: is_green || failed_suites > 0, cases, failed_suites, ran }
    }

    /// Keeps one verdict for each case that Cargo lists. Tests that run other tests print lines for those too,
    /// which may also garble their own.
    pub fn of_listed_cases(mut self, project: &Project, flags: &str) -> Verdicts {
        let listing = project.run(&format!("cargo test {flags} -- --list")).exits(0).stdout;
        let mut seen = std::mem::take(&mut self.cases);
        seen.sort_by_key(|case| case.1 == Verdict::Passed);
        for name in listing.lines().filter_map(|line| line.strip_suffix(": test")) {
            let position = seen.iter().position(|case| case.0 == name);
            self.cases
                .push(position.map_or((name.to_owned(), Verdict::Passed), |it| seen.remove(it)));
        }
        self
    }

    pub fn failures(&self) -> usize {
        self.cases.iter().filter(|case| case.1 == Verdict::Failed).count()
    }

    pub fn of_tintype(project: &Project, flags: &str) -> Verdicts {
        let ran = project.run(&format!("tintype test --format json {flags}"));
        let (mut cases, mut failed_suites) = (Vec::new(), 0);
        for line in ran.json() {
            let verdict = match line["status"].as_str().unwrap() {
                "passed" => Verdict::Passed,
                "skipped" => Verdict::Ignored,
                _ => Verdict::Failed,
            };
            match line["event"].as_str().unwrap() {
                "case" if line["name"] != "(suite)" => {
                    cases.push((line["name"].as_str().unwrap().to_owned(), verdict))
                }
                "suite" => failed_suites += usize::from(verdict == Verdict::Failed),
                _ => {}
            }
        }
        // Where Cargo runs nothing and passes, Tintype exits 4.
        let is_green = ran.code == Some(0)
            || (ran.code == Some(4) && cases.iter().all(|case| case.1 == Verdict::Ignored));
        Verdicts { is_green, has_built: ran.code != Some(3), cases, failed_suites, ran }
    }
}

pub fn compare(
    cargo: &Verdicts,
    ours: &Verdicts,
    is_comparable: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let mut differences = Vec::new();
    let outline = |it: &Verdicts| {
        (it.is_green, it.has_built, if it.has_built { it.failed_suites } else { 0 })
    };
    if outline(cargo) != outline(ours) {
        differences.push(format!(
            "(green, built, failed suites) is {:?} for Cargo, but {:?}\n{}\n{}",
            outline(cargo),
            outline(ours),
            cargo.ran,
            ours.ran
        ));
    }
    let mut left = Vec::from_iter(ours.cases.iter().filter(|case| is_comparable(&case.0)));
    for case in cargo.cases.iter().filter(|case| is_comparable(&case.0)) {
        match left.iter().position(|own| *own == case) {
            Some(position) => drop(left.swap_remove(position)),
            None => differences.push(format!("only Cargo has {case:?}")),
        }
    }
    differences.extend(left.iter().map(|case| format!("only Tintype has {case:?}")));
    differences
}
