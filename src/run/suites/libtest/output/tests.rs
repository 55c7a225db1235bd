use super::*;

const RUN: &str = "
running 4 tests
test a ... ok
test b - should panic ... ok
test c ... ignored, not today
test d ... FAILED

successes:

---- a stdout ----
from a

    indented


successes:
    a
    b

failures:

---- d stdout ----
failures:
    nested
test result: ok. 9 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s
---- nested stdout ----
thread 'd' (7) panicked at tests/x.rs:3:5:
boom


failures:
    d

test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s

";

fn read(text: &str) -> Transcript {
    let mut transcript = Transcript::default();
    text.split_inclusive('\n').for_each(|line| transcript.line(line.as_bytes()));
    transcript
}

#[test]
fn a_clean_run_gives_verdicts_and_outputs() {
    let mut transcript = read(RUN);
    assert!(transcript.is_regular());
    assert_eq!(transcript.reported[1], ("b".to_owned(), Outcome::Passed));
    assert_eq!(transcript.reported[2].1, Outcome::Ignored(Some("not today".to_owned())));
    assert_eq!(transcript.take_output("a"), "from a\n\n    indented\n");
    let output = transcript.take_output("d");
    assert!(
        output.starts_with("failures:\n    nested\ntest result: ok. 9")
            && output.ends_with("boom\n"),
        "{output}"
    );
    assert_eq!(last_panic(&output), Some(("boom", "tests/x.rs:3")));
}

#[test]
fn a_run_cut_short_is_never_complete() {
    for end in 0..RUN.find("1 ignored; 0 measured").unwrap() {
        assert_eq!(read(&RUN[..end]).complete_totals(), None, "{end}");
    }
}

#[test]
fn what_children_print_never_changes_the_ending() {
    let noise = [
        "test d ... ok\n",
        "test z ... FAILED\n",
        "ok\n",
        "x",
        "failures:\n    a\n",
        "---- a stdout ----\n",
        "running 1 test\n",
    ];
    let clean = read(RUN);
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..3000 {
        let mut text = RUN.to_owned();
        for _ in 0..random.usize(1..4) {
            // libtest writes a case's name, its verdict and the newline one at a time.
            let progress = &text[..text.find("\nsuccesses").unwrap()];
            let gaps = progress.char_indices().map(|it| it.0).filter(|&at| {
                at >= RUN.find("test a").unwrap()
                    && (text[..at].ends_with(" ... ")
                        || text[..at].ends_with('\n')
                        || text[at..].starts_with('\n'))
            });
            text.insert_str(
                random.choice(gaps.collect::<Vec<_>>()).unwrap(),
                random.choice(noise).unwrap(),
            );
        }
        let noisy = read(&text);
        assert_eq!(
            (noisy.complete_totals(), &noisy.failures),
            (clean.complete_totals(), &clean.failures),
            "{text}"
        );
        let verdicts = |run: &Transcript| -> Vec<_> {
            run.reported.iter().map(|it| (it.0.clone(), std::mem::discriminant(&it.1))).collect()
        };
        assert!(!noisy.is_regular() || verdicts(&noisy) == verdicts(&clean), "{text}");
    }
}
