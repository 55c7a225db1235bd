//! The test's identity, and the choices that an assertion is made with.

use std::collections::HashMap;
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fmt, ptr};

use tintype_core::{store, variant};

use crate::case::{CallSite, Case, SuiteLocation};
use crate::cleanup::Cleanup;
use crate::error::Error;
use crate::expect::{Expect, Inline};
use crate::spool::Spooled;
use crate::{case, leak};

/// A test's identity, and the way to assert on its snapshots. Get one from [`context!`](crate::context!).
///
/// Methods such as [`named`](Self::named) return a changed copy and leave the original alone, so
/// one context serves many assertions:
///
/// ```no_run
/// # let (tree, warnings) = ("", [""]);
/// let ctx = tintype::context!();
/// ctx.named("tree").assert_text(tree);
/// ctx.named("warnings").assert_debug(&warnings);
/// ```
///
/// Under `tintype test` a test goes on after a mismatch and fails at its end, so one run gathers
/// every candidate. Under other runners the assertion panics at once.
#[derive(Clone, Copy)]
#[must_use = "a context does nothing until one of its `assert_` methods is called"]
pub struct Context {
    case: &'static Case,
    options: &'static Options,
    place: Place,
    description: Spooled,
}

/// The choices that tend to be the same for many assertions.
#[derive(Clone)]
pub(crate) struct Options {
    pub extension: Option<String>,
    /// What they add to a snapshot's path; empty if there are none.
    pub variants: String,
    pub cleanup: Cleanup,
    /// The first choice that was wrong, which fails every assertion made with it.
    pub mistake: Option<Error>,
}

static DEFAULTS: Options =
    Options { extension: None, variants: String::new(), cleanup: Cleanup::NONE, mistake: None };

impl Options {
    pub fn check(&self) -> Result<(), Error> {
        self.mistake.clone().map_or(Ok(()), Err)
    }

    /// Text for a report, after the filters. If clean-up cannot be applied to it, only the reason is given.
    pub fn reportable(&self, text: &str) -> String {
        let cleaned = self.cleanup.rewritten(text, &mut Default::default());
        match (&self.mistake, self.cleanup.selector_found_in(cleaned.as_bytes())) {
            _ if text.is_empty() => String::new(),
            (Some(mistake), _) => format!("(not shown, because {mistake})"),
            (None, Some(selector)) => {
                format!("(not shown, because the redaction `{selector}` cannot be applied to text)")
            }
            (None, None) => cleaned.into_owned(),
        }
    }
}

/// Snapshot paths must stay short enough for Windows.
const MAX_EXTENSION: usize = 16;

/// Where the expected value is kept.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    CaseFile,
    Named(Spooled),
    At(Spooled),
    PlainString(Spooled),
    Literal(Expect),
}

impl Context {
    #[doc(hidden)]
    #[track_caller]
    pub fn __current(
        names: &'static str,
        bin_name: Option<&'static str>,
        target_tmpdir: Option<&'static str>,
        is_test_crate: bool,
    ) -> Context {
        Context::of(Case::current(CallSite {
            names,
            bin_name,
            // Cargo sets this variable only for integration tests and benchmarks.
            is_integration_test: target_tmpdir.is_some(),
            is_test_crate,
            source_file: Location::caller().file(),
        }))
    }

    pub(crate) fn of(case: &'static Case) -> Context {
        Context { case, options: &DEFAULTS, place: Place::CaseFile, description: Spooled::EMPTY }
    }

    pub(crate) fn case(&self) -> &'static Case {
        self.case
    }

    pub(crate) fn options(&self) -> &'static Options {
        self.options
    }

    pub(crate) fn suite_location(&self) -> &'static SuiteLocation {
        SuiteLocation::of(&self.case().site)
    }

    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// What [`inline`](Self::inline) was given, if it was called.
    pub(crate) fn inline_value(&self) -> Option<Inline> {
        match self.place {
            Place::PlainString(text) => Some(Inline { value: text.text(), source: None }),
            Place::Literal(expect) => Some(expect.into()),
            Place::CaseFile | Place::Named(_) | Place::At(_) => None,
        }
    }

    pub(crate) fn description(&self) -> String {
        self.options.reportable(&self.description.text())
    }

    /// A copy whose options `change` has changed, or marked as mistaken.
    ///
    /// Options are never freed. So a change that a `key` describes in full is made only once, however often
    /// a loop asks for it.
    #[track_caller]
    pub(crate) fn changed(
        &self,
        key: Option<String>,
        change: impl FnOnce(&mut Options) -> Result<(), Error>,
    ) -> Context {
        static MADE: LazyLock<Mutex<HashMap<String, &Options>>> = LazyLock::new(Mutex::default);
        let made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
        let caller = Location::caller();
        let key = key.map(|key| {
            format!("{:p} {:p} {key}", ptr::from_ref(self.options), ptr::from_ref(caller))
        });
        if let Some(options) = key.as_ref().and_then(|key| made().get(key).copied()) {
            return Context { options, ..*self };
        }
        let mut options = self.options.clone();
        if let Err(cause) = change(&mut options) {
            options.mistake.get_or_insert(format!("{cause} (at {})", case::line_of(caller)).into());
        }
        let options = leak::keep(options);
        if let Some(key) = key {
            made().insert(key, options);
        }
        Context { options, ..*self }
    }

    /// Keeps the snapshot in `<case>.<name>.expected`. A case may have one unnamed snapshot and any
    /// number of named ones.
    pub fn named(&self, name: impl AsRef<str>) -> Context {
        Context { place: Place::Named(Spooled::new(name.as_ref())), ..*self }
    }

    /// Keeps the snapshot in the file at `path`, which is relative to the package's folder.
    #[track_caller]
    pub fn at(&self, path: impl AsRef<Path>) -> Context {
        self.at_path(path.as_ref())
    }

    #[track_caller]
    fn at_path(&self, path: &Path) -> Context {
        match path.to_str() {
            Some(path) => Context { place: Place::At(Spooled::new(path)), ..*self },
            None => self
                .changed(None, |_| Err(format!("{} is not valid Unicode", path.display()).into())),
        }
    }

    /// Keeps the snapshot in `<case>.expected.<extension>`, so that viewers and editors know its type.
    /// A path given to [`at`](Self::at) stays as it is.
    #[track_caller]
    pub fn extension(&self, extension: &str) -> Context {
        let extension = extension.strip_prefix('.').unwrap_or(extension);
        self.changed(Some(format!("extension {extension}")), |options| {
            if !store::is_extension(extension) || extension.len() > MAX_EXTENSION {
                return Err(format!(
                    "`{extension}` cannot be a snapshot's extension: use up to {MAX_EXTENSION} letters, digits \
                    and dots, and none that marks a candidate or a backup, such as `new` or `bak`"
                ).into());
            }
            options.extension = Some(extension.to_owned());
            Ok(())
        })
    }

    /// Keeps a snapshot of its own for this platform, version or feature, in `<case>.@<name>.expected`. While the
    /// case exists, its other variants are never reported as unreferenced. A second call adds a second name.
    ///
    /// ```no_run
    /// tintype::context!().variant(std::env::consts::OS).assert_text(std::path::MAIN_SEPARATOR_STR);
    /// ```
    #[track_caller]
    pub fn variant(&self, name: impl AsRef<str>) -> Context {
        let suffix = variant::suffix(name.as_ref());
        self.changed(Some(format!("variant {suffix}")), |options| {
            options.variants += &suffix;
            Ok(())
        })
    }

    /// Compares with `expected` in place of a file. The final newline that a format adds is left out.
    ///
    /// With a plain string, a mismatch fails with a diff and writes nothing. With
    /// [`expect!`](crate::expect!) it becomes a candidate.
    ///
    /// ```
    /// tintype::context!().inline("Some(\n    1,\n)").assert_debug(&Some(1));
    /// ```
    pub fn inline(&self, expected: impl Into<Inline>) -> Context {
        let Inline { value, source } = expected.into();
        Context {
            place: source.map_or_else(|| Place::PlainString(Spooled::new(&value)), Place::Literal),
            ..*self
        }
    }

    /// Adds a line for the reviewer, such as the input. It is not stored in the snapshot. Filters apply to it.
    pub fn describe(&self, text: impl AsRef<str>) -> Context {
        Context { description: Spooled::new(text.as_ref()), ..*self }
    }

    /// The name of the package that the test belongs to.
    pub fn package(&self) -> &str {
        self.case().site.package()
    }

    /// The test crate's name; `@lib` or `@bin-<name>` for unit tests.
    pub fn suite(&self) -> &str {
        &self.suite_location().suite
    }

    /// The case's name, such as `parser::reads_a_let`. A doctest or a spawned thread has none.
    pub fn case_name(&self) -> Option<&str> {
        self.case().name.as_deref()
    }

    /// The case's position in a `tintype-suite` harness. `#[test]` functions have none.
    pub fn case_index(&self) -> Option<usize> {
        self.case().index
    }

    /// The source file in which the context was made, as `file!()` gives it.
    pub fn source_file(&self) -> &Path {
        Path::new(self.case().site.source_file)
    }

    /// The running test binary, if the operating system can name it.
    pub fn binary(&self) -> Option<PathBuf> {
        env::current_exe().ok()
    }

    /// The root of the Cargo workspace, or the folder that `TINTYPE_WORKSPACE_ROOT` names.
    pub fn workspace_root(&self) -> &Path {
        self.suite_location().store.root()
    }

    /// The input file of a fixture case.
    pub fn fixture(&self) -> Option<&Path> {
        self.case().fixture.as_deref()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Context").field(self.case()).finish()
    }
}
