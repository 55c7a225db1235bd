//! A finished process as one text, from which its status and both streams could be told apart again.
//!
//! All of it is `#[inline]`, so that only the crates that use it pay to compile it.

use std::fmt::Write;
use std::process::{ExitStatus, Output};

use tintype_core::verbatim;

#[inline]
pub fn render(output: &Output) -> String {
    let mut text = status(output.status) + "\n";
    for (name, bytes) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
        let (body, encoding) = str::from_utf8(bytes).map_or_else(
            |_| (verbatim::escaped(bytes), " (escaped, not UTF-8)"),
            |body| (body.to_owned(), ""),
        );
        let _ = writeln!(
            text,
            "--- {name}{encoding}{}",
            if verbatim::lacks_final_newline(&body) { " (no final newline)" } else { "" }
        );
        verbatim::push_body(&mut text, &body, "--- stderr");
    }
    text
}

/// With every style ended where its line ends, so that none reaches the next header or follows the final newline.
#[cfg(feature = "styles")]
pub fn with_closed_styles(output: &Output) -> Output {
    use tintype_core::styles::{Line, Marks};

    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| {
        let Ok(escaped) = str::from_utf8(bytes) else { return bytes.clone() };
        let (text, marks) = Marks::take_from(escaped);
        marks.write(&text, Line::push_escapes).into_bytes()
    });
    Output { status: output.status, stdout, stderr }
}

#[inline]
fn status(status: ExitStatus) -> String {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return format!("signal: {signal}");
    }
    status.code().map_or_else(|| status.to_string(), |code| format!("exit: {code}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_outputs_never_render_alike() {
        let pieces: [&[u8]; 7] =
            [b"\n", b"\\", b"--- stderr", b" (no final newline)", b"\xff", b"xff", b"a"];
        let (mut random, mut seen) =
            (fastrand::Rng::with_seed(14), std::collections::HashMap::new());
        for _ in 0..20_000 {
            let mut stream = || {
                Vec::from_iter((0..random.usize(0..4)).map(|_| random.choice(pieces).unwrap()))
                    .concat()
            };
            let output =
                Output { status: ExitStatus::default(), stdout: stream(), stderr: stream() };
            assert_eq!(*seen.entry(render(&output)).or_insert(output.clone()), output);
        }
    }
}
