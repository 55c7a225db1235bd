use tintype_suite::context;

fn generated(name: &str) -> std::path::PathBuf {
    let dir = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("stored_2").join(name);
    let script = "rm -rf $0; mkdir -p $0/empty $0/src; cd $0; echo new > src/a.txt; touch new .gitignore a:b run; chmod +x run; ln -s src link";
    assert!(std::process::Command::new("sh").args(["-c", script]).arg(&dir).status().unwrap().success());
    dir
}

#[test]
fn approved_directory() {
    context!().assert_dir(generated("approved"));
}

#[test]
fn pending_directory() {
    context!().assert_dir(generated("pending"));
}

#[test]
fn imported_directory() {
    context!().variant("linux").assert_dir(generated("imported"));
}

#[test]
fn variants() {
    context!().variant("Linux").variant("1.85").assert_text("linux\n");
    context!().variant("c++").named("name").assert_text("c++\n");
}

#[test]
fn styles() {
    let text = "\x1b[1;2;3;4:3;5;8;9;53;91;48;5;200;58;2;1;2;3mall\x1b[0;7m ⟦ \x1b[m\n";
    context!().keep_styles().assert_text(text);
}

#[test]
fn ported() {
    context!().assert_text("text");
}

#[test]
fn insta_inline() {
    insta::assert_snapshot!("new", @"old");
}

#[test]
fn edited_literal() {
    context!().assert_inline_text("new", tintype_suite::expect!("old"));
}
// Saved after the build.
