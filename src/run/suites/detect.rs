//! Tells the kinds of suite apart.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use proc_macro2::{TokenStream, TokenTree};
use tintype_core::store::Store;
use tintype_runner::pool::protocol::GREETING;

use crate::discovery::manifest::Manifest;
use crate::discovery::packages::{Package, Target, TargetKind};
use crate::discovery::suites::Suite;
use crate::problem::Problem;

/// The manifests of the suites' packages, for the one thing that `cargo metadata` leaves out.
pub struct Manifests<'a>(HashMap<&'a Path, Manifest>);

impl<'a> Manifests<'a> {
    pub fn read(suites: &'a [Suite]) -> Result<Manifests<'a>> {
        let mut manifests = HashMap::new();
        for (package, _) in suites.iter().filter_map(Suite::target) {
            if !manifests.contains_key(package.dir()) {
                manifests.insert(package.dir(), Manifest::read(package.dir())?);
            }
        }
        Ok(Manifests(manifests))
    }

    /// libtest ignores a suite's `main`, and would pass without running any of its cases.
    pub fn check_declarations(&self, suites: &[Suite], store: &Store) -> Result<()> {
        for (package, target) in suites.iter().filter_map(Suite::target) {
            if target.kind() == TargetKind::Test
                && self.uses_libtest(package, target)
                && is_written_for_harness(&target.src_path)
            {
                let (source, manifest) =
                    (store.show(&target.src_path), store.show(&package.manifest_path));
                let problem = Problem::refusal(format!(
                    "{source} is written for the harness, but its manifest lacks `harness = false`"
                ));
                bail!(problem.hint(format!(
                    "add to {manifest}:\n\n[[test]]\nname = {:?}\nharness = false",
                    target.name
                )));
            }
        }
        Ok(())
    }

    pub fn uses_libtest(&self, package: &Package, target: &Target) -> bool {
        let manifest = &self.0[package.dir()];
        let declared = match target.kind() {
            TargetKind::Lib | TargetKind::CustomBuild => manifest.lib.as_slice(),
            TargetKind::Test => &manifest.test,
            TargetKind::Bin => &manifest.bin,
            TargetKind::Example => &manifest.example,
            TargetKind::Bench => &manifest.bench,
        };
        let entry = declared
            .iter()
            .find(|it| target.kind() == TargetKind::Lib || it.name.as_ref() == Some(&target.name));
        entry.and_then(|entry| entry.harness) != Some(false)
    }
}

/// It has a `main`, and mentions the harness outside comments and strings.
fn is_written_for_harness(source: &Path) -> bool {
    fn mentions_harness(tokens: &[TokenTree]) -> bool {
        tokens.windows(2).any(|pair| match pair {
            [TokenTree::Ident(name), TokenTree::Punct(next)] => {
                name == "tintype_suite" || (name == "suite" && next.as_char() == '!')
            }
            [_, TokenTree::Group(group)] => mentions_harness(&Vec::from_iter(group.stream())),
            _ => false,
        })
    }
    let text = fs::read_to_string(source)
        .ok()
        .filter(|text| text.contains("main") && text.contains("suite"));
    let tokens =
        Vec::from_iter(text.and_then(|text| text.parse::<TokenStream>().ok()).unwrap_or_default());
    let has_main = tokens.windows(2).any(|pair| matches!(pair, [TokenTree::Ident(a), TokenTree::Ident(b)] if a == "fn" && b == "main"));
    has_main && mentions_harness(&tokens)
}

/// The harness of a target with `harness = false`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CustomHarness {
    Tintype,
    Mimic,
    Unknown,
}

/// Goes by what is linked into the binary. Asking a harness what it is would run one that does not
/// understand the question, which a filter or a listing must not do.
pub fn custom_harness(binary: &Path) -> Result<CustomHarness> {
    // `libtest_mimic` is in symbol names, and `libtest-mimic-` in the source paths that even a stripped binary has.
    let marks = [
        (GREETING, CustomHarness::Tintype),
        ("libtest_mimic", CustomHarness::Mimic),
        ("libtest-mimic-", CustomHarness::Mimic),
    ];
    let finders = marks.map(|(mark, harness)| (memchr::memmem::Finder::new(mark), harness));
    let cannot_read = || format!("cannot read {}", binary.display());
    let (mut file, mut window) =
        (File::open(binary).with_context(cannot_read)?, Vec::with_capacity(128 << 10));
    let mut found = CustomHarness::Unknown;
    while found != CustomHarness::Tintype
        && file.by_ref().take(64 << 10).read_to_end(&mut window).with_context(cannot_read)? > 0
    {
        found = finders.iter().find(|it| it.0.find(&window).is_some()).map_or(found, |it| it.1);
        window.drain(..window.len().saturating_sub(GREETING.len()));
    }
    Ok(found)
}
