//! Who is asserting: the test binary and the case within it.

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::panic::Location;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};

use tintype_core::current_run::Run;
use tintype_core::slug;
use tintype_core::store::Store;

use crate::error::Error;
use crate::{collector, leak, root};

/// What the compiler knew where `context!()` was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CallSite {
    /// The package's name, the crate's name and the package's folder, with a space between each.
    pub names: &'static str,
    pub bin_name: Option<&'static str>,
    pub is_integration_test: bool,
    pub is_test_crate: bool,
    pub source_file: &'static str,
}

impl CallSite {
    fn name(&self, index: usize) -> &'static str {
        self.names.splitn(3, ' ').nth(index).unwrap_or_default()
    }

    pub fn package(&self) -> &'static str {
        self.name(0)
    }

    fn suite(&self) -> String {
        match self.bin_name {
            _ if self.is_integration_test => self.name(1).to_owned(),
            Some(name) => format!("@bin-{name}"),
            None => "@lib".to_owned(),
        }
    }
}

/// The test binary's place in its workspace, worked out once per process.
#[derive(Debug)]
pub struct SuiteLocation {
    pub store: Store,
    pub package_dir: PathBuf,
    pub suite: String,
    /// The suite's folder in the store, as an id.
    pub suite_folder: String,
}

impl SuiteLocation {
    pub fn of(site: &CallSite) -> &'static SuiteLocation {
        static LOCATION: OnceLock<SuiteLocation> = OnceLock::new();
        LOCATION.get_or_init(|| {
            let package_dir = root::package_dir(site.package(), site.name(2));
            let store = match Run::current() {
                Some(run) => run.store.clone(),
                None => Store::from_env(|| root::workspace_root(&package_dir, site.source_file)),
            };
            let suite = site.suite();
            let suite_folder = slug::suite_folder(site.package(), &suite);
            SuiteLocation { store, package_dir, suite, suite_folder }
        })
    }
}

/// One run of one test.
#[derive(Debug)]
pub struct Case {
    pub site: CallSite,
    pub name: Option<String>,
    pub index: Option<usize>,
    pub fixture: Option<PathBuf>,
    /// The id of the unnamed snapshot, when it is not the one that the name gives.
    pub snapshot: Option<String>,
    pub thread: ThreadId,
}

/// The harness runs one case at a time in a process, so it can say which for every thread.
static HARNESS_CASE: Mutex<Option<&Case>> = Mutex::new(None);

thread_local! {
    /// Lets a loop call `context!()` without piling up cases.
    static THREAD_CASE: Cell<Option<&'static Case>> = const { Cell::new(None) };
}

impl Case {
    pub fn current(site: CallSite) -> &'static Case {
        let in_harness = *HARNESS_CASE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(case) = in_harness.or(THREAD_CASE.get().filter(|case| case.site == site)) {
            return case;
        }
        let thread = thread::current();
        let name = thread
            .name()
            .filter(|name| site.is_test_crate && is_test_name(name))
            .filter(|name| *name != "main" || is_test_named_main())
            .map(str::to_owned);
        let case = leak::keep(Case {
            site,
            name,
            index: None,
            fixture: None,
            snapshot: None,
            thread: thread.id(),
        });
        THREAD_CASE.set(Some(case));
        case
    }

    /// Makes this the case that `context!()` gives on any thread.
    #[cfg(feature = "_harness")]
    pub fn enter(self) -> &'static Case {
        let case = leak::keep(self);
        *HARNESS_CASE.lock().unwrap_or_else(PoisonError::into_inner) = Some(case);
        case
    }

    /// Fails if the name is that of a thread which the test has started. Finding out is slow, so this is
    /// asked only before a candidate is written. The harness and `tintype test` know their cases themselves.
    pub fn check_is_real(&self) -> Result<(), Error> {
        let is_known =
            Run::current().is_some_and(|run| run.is_direct) || collector::COLLECTOR.get().is_some();
        if !is_known
            && thread::current().id() == self.thread
            && was_started_by_libtest() == Some(false)
        {
            return Err(NOT_A_TEST_THREAD.into());
        }
        Ok(())
    }

    /// The name, or what to do about having none.
    pub fn require_name(&self) -> Result<&str, Error> {
        match &self.name {
            Some(name) => Ok(name),
            None if self.site.is_test_crate => Err(NOT_A_TEST_THREAD.into()),
            None => Err(format!(
                "`context!()` was called outside a test crate (in a doctest, or in the library \
                 code of `{}`), so the snapshot has no name\nCall it in the test function and pass \
                 it to the helper; in a doctest, use `assert_inline_text`.",
                self.site.package()
            )
            .into()),
        }
    }
}

const NOT_A_TEST_THREAD: &str = "this thread is not a test's own, so the snapshot has no name\n\
    Call `context!()` in the test function and lend it to the thread.";

/// Reading the stack costs tens of milliseconds, so it is not done in a harness, whose `main` is no test.
fn is_test_named_main() -> bool {
    !collector::IS_HARNESS.load(Relaxed) && was_started_by_libtest() == Some(true)
}

/// Any thread can take a test's name, but only a test's own has libtest at the bottom of its stack.
/// `None` if the stack cannot be read that far, as in a binary without symbols.
fn was_started_by_libtest() -> Option<bool> {
    let stack = Backtrace::force_capture().to_string();
    let has = |function: &str| stack.contains(function);
    (has("thread_start") || has("lang_start")).then(|| has(" test::run_test"))
}

/// libtest names a test's thread after its path. Thread pools use names such as `tokio-worker`.
fn is_test_name(name: &str) -> bool {
    let in_path = |byte| matches!(byte, b'a'..=b'z' | b'_' | b':' | b'0'..=b'9' | b'A'..=b'Z' | b'#' | 0x80..);
    name.bytes().all(in_path)
}

pub fn line_of(caller: &Location<'_>) -> String {
    format!("{}:{}", caller.file().replace('\\', "/"), caller.line())
}
