//! A proptest strategy as an ordinary case.

use std::cell::Cell;
use std::env;
use std::str::FromStr;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use tintype_core::text::count;
use tintype_runner::args::{SEED_VARIABLE, random_seed};

use crate::outcome::Failure;
use crate::suite_binary::execute::quietly;
use crate::{Outcome, Suite};

const EXAMPLES: u32 = 100;
const MAX_SHRINK_STEPS: u32 = 1000;
const DISCARDS_PER_EXAMPLE: u32 = 10;

impl<'a> Suite<'a> {
    /// Adds a case that checks 100 values from `strategy`. It reports the smallest counter-example that
    /// 1,000 steps of shrinking find, with the seed that repeats it.
    ///
    /// `check` may panic, return an error, or use proptest's `prop_assert!` and `prop_assume!`.
    /// `TINTYPE_PROPERTY_CASES` sets the number of values, and `TINTYPE_SEED` or `--seed` the seed.
    ///
    /// ```no_run
    /// use tintype_suite::proptest::prelude::*;
    ///
    /// fn main() -> std::process::ExitCode {
    ///     tintype_suite::suite!()
    ///         .property("numbers survive printing", any::<i64>(), |n| assert_eq!(n.to_string().parse(), Ok(n)))
    ///         .run()
    /// }
    /// ```
    pub fn property<S: Strategy + 'a, R: Outcome>(
        self,
        name: impl Into<String>,
        strategy: S,
        check: impl Fn(S::Value) -> R + 'a,
    ) -> Suite<'a> {
        self.add_single(
            name.into(),
            Box::new(move |_| run(&strategy, &|value| check(value).into_result())),
        )
    }
}

fn run<S: Strategy>(
    strategy: &S,
    check: &dyn Fn(S::Value) -> Result<(), Failure>,
) -> Result<Option<String>, Failure> {
    let examples = variable("TINTYPE_PROPERTY_CASES")?.map_or(EXAMPLES, std::num::NonZero::get);
    let seed = crate::suite_binary::seed_flag()
        .map_or_else(|| variable(SEED_VARIABLE), |seed| Ok(Some(seed)))?
        .unwrap_or_else(random_seed);
    let discards = examples.saturating_mul(DISCARDS_PER_EXAMPLE);
    let mut runner = TestRunner::new(Config {
        cases: examples,
        max_shrink_iters: MAX_SHRINK_STEPS,
        max_local_rejects: discards,
        max_global_rejects: discards,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    });
    let passed = Cell::new(0);
    // Shrinking panics hundreds of times, and only the last is of interest.
    let result = runner.run(strategy, |value| match quietly(|| check(value)) {
        Ok(()) => {
            passed.set(passed.get() + 1);
            Ok(())
        }
        Err(failure) if failure.is_discard => Err(TestCaseError::reject(failure.message)),
        Err(failure) => Err(TestCaseError::fail(failure.message)),
    });
    let repeat = format!("To repeat: {SEED_VARIABLE}={seed}");
    match result {
        Ok(()) => Ok(Some(count(passed.get(), "example"))),
        Err(TestError::Fail(reason, value)) => {
            Err(format!("the property fails for {value:?}\n{reason}\n{repeat}").into())
        }
        Err(TestError::Abort(reason)) => Err(format!(
            "gave up after {} and more than {discards} discards ({reason})\n{repeat}",
            count(passed.get(), "example")
        )
        .into()),
    }
}

fn variable<T: FromStr>(name: &str) -> Result<Option<T>, String> {
    let value = env::var(name).ok().filter(|value| !value.is_empty());
    value
        .map(|value| {
            value.parse().map_err(|_| format!("{name} is `{value}`, which is not a usable number"))
        })
        .transpose()
}
