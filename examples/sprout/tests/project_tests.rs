//! A directory, coloured text, a snapshot for each system, and a case that may have to be skipped.

use std::io::{self, ErrorKind};
use std::process::Command;

#[test]
fn generates_a_script() -> io::Result<()> {
    let parent = tempfile::tempdir()?;
    sprout::generate(&parent.path().join("hello"), "script")?;
    tintype::context!().assert_dir(parent.path().join("hello"));
    Ok(())
}

#[test]
fn sums_up_in_colour() {
    tintype::context!().keep_styles().assert_text(sprout::summary("hello", "script"));
}

#[test]
fn says_how_to_start() {
    tintype::context!()
        .variant(std::env::consts::FAMILY)
        .assert_text(sprout::start_command("hello"));
}

#[test]
fn the_script_runs() -> io::Result<()> {
    let (ctx, parent) = (tintype::context!(), tempfile::tempdir()?);
    sprout::generate(&parent.path().join("hello"), "script")?;
    match Command::new("sh").arg("hello/run.sh").current_dir(&parent).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return ctx.skip("no shell"),
        output => ctx.assert_output(&output?),
    }
    Ok(())
}
