//! What a context's clean-up removes reaches no file and no report.

use crate::common::{Project, dependency};

fn with_clean_up(name: &str, calls: &str) -> Project {
    let project =
        Project::package_with(name, &dependency("tintype-suite", &["filters", "json", "terminal"]));
    project.harness_suite("a_tests", calls);
    project
}

#[track_caller]
fn check_nothing_has(project: &Project, secret: &str) {
    let found = project.run(&format!("grep -r -l {secret} ."));
    assert_eq!((found.code, found.stdout), (Some(1), String::new()));
}

#[cfg(unix)]
#[test]
fn descriptions_differences_and_fields_that_cannot_be_redacted_are_kept_off_the_disk() {
    let project = with_clean_up(
        "secretive",
        r#".case("describe", |ctx| ctx.describe(secret()).filter(KEY, "[key]").assert_text(secret()))
        .case("equal", |ctx| ctx.filter(KEY, "[key]").assert_equal(secret(), "x"))
        .case("equal fields", |ctx| ctx.redact(".token", 0).assert_equal(std::collections::BTreeMap::from([("token", secret())]), std::collections::BTreeMap::<&str, String>::new()))
        .case("optional", |ctx| ctx.redact_optional(".**.token", 0).assert_debug(&std::collections::BTreeMap::from([("token", secret())])))
        .case("absent", |ctx| ctx.redact_optional(".**.token", 0).assert_inline_text("no token here", "no token here"))
        .cases("in", Schema::new().output("OUT", Output::Text), |_| Err::<(), _>(secret())).clean_up(|ctx| ctx.filter(KEY, "[key]"))"#,
    );
    project.append(
        "tests/a_tests.rs",
        r#"const KEY: &str = r"sk_\d+"; fn secret() -> String { format!("sk_{}", 6 * 1111) }"#,
    );
    project.write("in/a.snap", "### TITLE ###\na\n");
    let ran = project.run("tintype test --junit junit.xml --format json").exits(1).omits("sk_6666");
    assert_eq!(
        ran.verdicts(),
        "a/a:test absent:passed describe:snapshot equal fields:test equal:test optional:assertion"
    );
    check_nothing_has(&project, "sk_6666");
}

#[cfg(target_os = "linux")]
#[test]
fn a_secret_is_filtered_where_the_screen_wraps_or_scrolls_it() {
    let project = with_clean_up(
        "wrapped",
        r#".commands("in", "sh").clean_up(|ctx| ctx.filter(r"sk_[a-z]{20}", "[key]"))"#,
    );
    let script = r#"printf '%075d%s\n' 0 "$KEY"; printf '%0100d\n' 1; read x; seq 18; read x"#;
    project.write(
        "in/a.snap",
        format!("### TITLE ###\na\n### ARGS ###\n-c\n{script}\n### KEYS ###\nenter\nenter\n"),
    );
    project.run_with(&[("KEY", "sk_abcdefghijklmnopqrst")], "tintype test --approve-all").exits(0);
    check_nothing_has(&project, "klmnop");
    // A line that no filter touches is still wrapped as on the screen.
    let wrapped = format!("{0}[key]\n{0}00000\n{1}1\n", "0".repeat(75), "0".repeat(19));
    assert_eq!(
        project.read("in/a.snap").matches(&wrapped).count(),
        3,
        "{}",
        project.read("in/a.snap")
    );
}

#[test]
fn a_secret_is_filtered_where_debug_escapes_it_and_refused_in_a_column() {
    let project = Project::with_all_features("escaped_secrets");
    project.write("secret", "hunter2").suite(
        "tests/a_tests.rs",
        r#"#[test] fn equal() { tintype::context!().filter(r"(?s)BEGIN\n.*\nEND", "[key]").assert_equal(format!("BEGIN\n{}\nEND", value("secret")), "") }
        #[test] fn column() { tintype::context!().redact_optional("[].password", "x").assert_text(format!("user,password\na,{}", value("secret"))) }"#,
    );
    project
        .run("tintype test")
        .exits(1)
        .says("[key]")
        .says("needs a serde format")
        .omits("hunter2");
    assert!(project.files_ending(".new").is_empty());
}
