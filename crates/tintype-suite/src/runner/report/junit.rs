//! JUnit XML, in the dialect of Maven Surefire that CI services read.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use tintype::internal::text::{one_line, printable};

use super::{Closing, Options, Reporter, Summary, candidates};
use crate::runner::exit::Exit;
use crate::runner::result::{CaseResult, Cause, Counts, Status, SuiteResult};

type Xml = Writer<Vec<u8>>;

/// The totals come first in the document, so nothing is written before the end.
pub struct Junit {
    options: Options,
    suites: BTreeMap<String, Suite>,
}

#[derive(Default)]
struct Suite {
    duration: Duration,
    /// Each with its details, made while its candidates were still as the run left them.
    cases: Vec<(CaseResult, String)>,
}

impl Junit {
    pub fn new(options: Options) -> Junit {
        Junit { options, suites: BTreeMap::new() }
    }
}

impl Reporter for Junit {
    fn case(&mut self, _out: &mut String, suite: &str, case: &CaseResult) {
        let details = candidates::details(case, &self.options.candidates);
        self.suites.entry(suite.to_owned()).or_default().cases.push((case.clone(), details));
    }

    fn suite(&mut self, out: &mut String, suite: &SuiteResult, _verdict: Status) {
        self.suites.entry(suite.name.clone()).or_default().duration = suite.duration;
        if let Some(case) = suite.as_case() {
            self.case(out, &suite.name, &case);
        }
    }

    fn finish(&mut self, out: &mut String, summary: &Summary, closing: &Closing) {
        // A service that reads only this file must not take a failed run for a green one.
        if closing.exit != Exit::Done && summary.suites.failed + summary.cases.failed == 0 {
            let message = format!("the run failed with exit code {}", closing.exit as u8);
            self.suite(out, &SuiteResult::failed("tintype", Cause::Test, message), Status::Passed);
        }
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        write_document(&mut xml, &self.suites, summary).expect("writing to memory cannot fail");
        *out += &String::from_utf8_lossy(&xml.into_inner());
        out.push('\n');
    }
}

fn write_document(
    xml: &mut Xml,
    suites: &BTreeMap<String, Suite>,
    summary: &Summary,
) -> io::Result<()> {
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_group(xml, "testsuites", "tintype", suites.values(), summary.duration, &|xml| {
        suites.iter().try_for_each(|(name, suite)| {
            write_group(xml, "testsuite", name, [suite], suite.duration, &|xml| {
                if let Some(seed) = summary.seed {
                    xml.create_element("properties").write_inner_content(|xml| {
                        let seed = [("name", "seed"), ("value", &seed.to_string())];
                        xml.create_element("property").with_attributes(seed).write_empty().map(drop)
                    })?;
                }
                suite
                    .cases
                    .iter()
                    .try_for_each(|(case, details)| write_case(xml, name, case, details))
            })
        })
    })
}

fn write_group<'a>(
    xml: &mut Xml,
    tag: &str,
    name: &str,
    suites: impl IntoIterator<Item = &'a Suite>,
    duration: Duration,
    content: &dyn Fn(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let mut counts = Counts::default();
    suites.into_iter().flat_map(|suite| &suite.cases).for_each(|(case, _)| counts.add(case.status));
    let attributes = [
        ("name", &*one_line(name)),
        ("tests", &counts.total().to_string()),
        ("failures", &counts.failed.to_string()),
        ("errors", "0"),
        ("skipped", &counts.skipped.to_string()),
        ("time", &seconds(duration)),
    ];
    // The schema that Jenkins checks has no `skipped` on the root.
    let attributes = attributes.into_iter().filter(|it| tag != "testsuites" || it.0 != "skipped");
    xml.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn write_case(xml: &mut Xml, suite: &str, case: &CaseResult, details: &str) -> io::Result<()> {
    // Surefire's schema requires a time, even for a case that shared its process and so has none.
    let element = xml.create_element("testcase").with_attributes([
        ("name", &*one_line(&case.name)),
        ("classname", &one_line(suite)),
        ("time", &seconds(case.duration.unwrap_or_default())),
    ]);
    let verdict = match case.status {
        Status::Passed if case.output.is_empty() => return element.write_empty().map(drop),
        Status::Passed => None,
        Status::Flaky => Some("flakyFailure"),
        Status::Skipped => Some("skipped"),
        Status::Failed(_) => Some("failure"),
    };
    let content = |xml: &mut Xml| {
        if let Some(tag) = verdict {
            let kind = (case.status != Status::Skipped)
                .then(|| ("type", case.status.cause().unwrap_or("flaky")));
            let element = xml
                .create_element(tag)
                .with_attribute(("message", &*one_line(candidates::headline(case))));
            let (element, details) = (element.with_attributes(kind), printable(details));
            if case.status == Status::Flaky {
                element.write_inner_content(|xml| {
                    xml.create_element("stackTrace")
                        .write_text_content(BytesText::new(&details))
                        .map(drop)
                })?;
            } else {
                element.write_text_content(BytesText::new(&details))?;
            }
        }
        if !case.output.is_empty() {
            xml.create_element("system-out")
                .write_text_content(BytesText::new(&printable(&case.output)))?;
        }
        Ok(())
    };
    element.write_inner_content(content).map(drop)
}

/// The schemas allow three decimals at most.
fn seconds(duration: Duration) -> String {
    format!("{:.3}", duration.as_secs_f64())
}
