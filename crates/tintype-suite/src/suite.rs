//! Declaring a suite.

use std::path::PathBuf;
use std::time::Duration;

use tintype::{Context, harness};
use tintype_runner::policy::Policy;
use tintype_runner::pool::catalog::{InvalidSuite, Listed};

use crate::Outcome;
use crate::outcome::Failure;

/// The cases of one test target. Start one with [`suite!`](crate::suite!), and end with [`run`](Self::run).
///
/// [`skip`](Self::skip), [`expect_failure`](Self::expect_failure), [`timeout`](Self::timeout),
/// [`retries`](Self::retries), [`serial`](Self::serial) and [`clean_up`](Self::clean_up) change what
/// was added just before them: one case, or all the cases of one folder.
///
/// ```no_run
/// # fn migrate() -> std::io::Result<()> { Ok(()) }
/// use std::time::Duration;
///
/// fn main() -> std::process::ExitCode {
///     tintype_suite::suite!()
///         .case("migrates", |_| migrate())
///         .timeout(Duration::from_secs(30))
///         .serial()
///         .case("adds", |ctx| ctx.assert_equal(1 + 1, 3))
///         .expect_failure("arithmetic is not done yet")
///         .todo("rolls back")
///         .run()
/// }
/// ```
///
/// Each worker process runs `main` again, so set-up before `run` happens once in each.
#[must_use = "a suite does nothing until `run` is called, and `main` must return what that gives"]
pub struct Suite<'a> {
    pub(crate) context: Context,
    pub(crate) entries: Vec<Entry<'a>>,
}

pub(crate) struct Entry<'a> {
    pub source: Box<dyn CaseSource + 'a>,
    pub policy: Policy,
    pub skip: Option<String>,
    pub expected_failure: Option<String>,
    pub prepare: Option<Box<Prepare<'a>>>,
}

type Prepare<'a> = dyn Fn(&Context) -> Context + 'a;

/// Something that gives a suite cases.
pub(crate) trait CaseSource {
    fn list(&self, suite: &Context) -> Result<Vec<Listed>, InvalidSuite>;

    /// The case with this name, found without listing the others.
    fn find(&self, suite: &Context, name: &str) -> Option<Listed>;

    /// May return a remark on the pass.
    fn run(&self, start: Start<'_>) -> Result<Option<String>, Failure>;

    /// The id of the folder whose `.expected` files are all its cases' own.
    fn fixture_folder(&self, _suite: &Context) -> Option<String> {
        None
    }

    /// What stands in for it under `--reformat`.
    fn reformatter(&self) -> Option<Box<dyn CaseSource>> {
        None
    }

    /// It is exactly one case, whatever is on disk.
    fn is_single(&self) -> bool {
        false
    }

    fn is_todo(&self) -> bool {
        false
    }
}

/// A case that is about to run.
#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    pub suite: &'a Context,
    pub name: &'a str,
    pub index: Option<usize>,
    pub prepare: Option<&'a Prepare<'a>>,
}

impl Start<'_> {
    /// `snapshot` is the id of the case's unnamed snapshot, if that is not in the store.
    pub fn enter(self, fixture: Option<PathBuf>, snapshot: Option<String>) -> Context {
        let context =
            harness::enter_case(self.suite, self.name.to_owned(), self.index, fixture, snapshot);
        self.prepare.map_or(context, |prepare| prepare(&context))
    }
}

type Body<'a> = Box<dyn Fn(&Context) -> Result<Option<String>, Failure> + 'a>;

/// Without a body, it is still to be written.
struct Single<'a> {
    name: String,
    body: Option<Body<'a>>,
}

impl CaseSource for Single<'_> {
    fn list(&self, _suite: &Context) -> Result<Vec<Listed>, InvalidSuite> {
        Ok(vec![Listed::named(self.name.clone())])
    }

    fn find(&self, _suite: &Context, name: &str) -> Option<Listed> {
        (self.name == name).then(|| Listed::named(self.name.clone()))
    }

    fn run(&self, start: Start<'_>) -> Result<Option<String>, Failure> {
        let body = self.body.as_ref().ok_or_else(|| "this case is not written yet".to_owned())?;
        body(&start.enter(None, None))
    }

    fn is_single(&self) -> bool {
        true
    }

    fn is_todo(&self) -> bool {
        self.body.is_none()
    }
}

impl<'a> Suite<'a> {
    #[doc(hidden)]
    pub fn __new(context: fn() -> Context) -> Suite<'a> {
        Suite { context: harness::suite_context(context), entries: Vec::new() }
    }

    pub(crate) fn add(mut self, source: impl CaseSource + 'a) -> Suite<'a> {
        self.entries.push(Entry {
            source: Box::new(source),
            policy: Policy::default(),
            skip: None,
            expected_failure: None,
            prepare: None,
        });
        self
    }

    pub(crate) fn add_single(self, name: String, body: Body<'a>) -> Suite<'a> {
        self.add(Single { name, body: Some(body) })
    }

    /// Adds a case. It fails if it panics, returns an error, or has a snapshot that does not match.
    pub fn case<R: Outcome>(
        self,
        name: impl Into<String>,
        body: impl Fn(&Context) -> R + 'a,
    ) -> Suite<'a> {
        self.add_single(
            name.into(),
            Box::new(move |context| body(context).into_result().map(|()| None)),
        )
    }

    /// Adds a case that fails as not written yet.
    pub fn todo(self, name: impl Into<String>) -> Suite<'a> {
        self.add(Single { name: name.into(), body: None })
    }

    #[track_caller]
    fn change_last(mut self, change: impl FnOnce(&mut Entry<'a>)) -> Suite<'a> {
        change(
            self.entries
                .last_mut()
                .expect("this changes the case added before it, and there is none"),
        );
        self
    }

    /// Skips it, like `#[ignore]`: `--ignored` and `--include-ignored` still run it.
    #[track_caller]
    pub fn skip(self, reason: impl Into<String>) -> Suite<'a> {
        self.change_last(|entry| entry.skip = Some(reason.into()))
    }

    /// Makes it pass if it panics or returns an error, and fail if it does not. A snapshot mismatch,
    /// a crash or a timeout is still a failure.
    #[track_caller]
    pub fn expect_failure(self, reason: impl Into<String>) -> Suite<'a> {
        self.change_last(|entry| entry.expected_failure = Some(reason.into()))
    }

    /// Gives it a time limit of its own, in place of the run's.
    #[track_caller]
    pub fn timeout(self, limit: Duration) -> Suite<'a> {
        self.change_last(|entry| entry.policy.timeout = Some(limit))
    }

    /// Tries it again, up to this many times, if it fails for any reason but a snapshot mismatch.
    #[track_caller]
    pub fn retries(self, retries: u32) -> Suite<'a> {
        self.change_last(|entry| entry.policy.retries = Some(retries))
    }

    /// Runs it while no other case runs.
    #[track_caller]
    pub fn serial(self) -> Suite<'a> {
        self.change_last(|entry| entry.policy.serial = Some(true))
    }

    /// Gives it the context that `prepare` makes. This is how filters and comparisons reach the outputs of
    /// case files.
    ///
    /// ```no_run
    /// # fn main() -> std::process::ExitCode {
    /// tintype_suite::suite!().commands("tests/commands", "solver").clean_up(|ctx| ctx.within(1e-6)).run()
    /// # }
    /// ```
    #[track_caller]
    pub fn clean_up(self, prepare: impl Fn(&Context) -> Context + 'a) -> Suite<'a> {
        self.change_last(|entry| entry.prepare = Some(Box::new(prepare)))
    }

    /// `package:name`, as the command has it.
    pub(crate) fn id(&self) -> String {
        format!("{}:{}", self.context.package(), self.context.suite())
    }
}
