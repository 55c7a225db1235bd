//! One self-contained HTML page of the candidates.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use tintype_core::text::{count, one_line, printable, shell_operand, shell_word};

use super::content::{self, Body};
use super::groups::Analysis;
use super::images::Images;
use crate::diff::edits::EditSet;
use crate::diff::excerpt::Extent;
use crate::diff::group::Group;
use crate::diff::{Diff, html as diff_html};
use crate::snapshots::Change;

const SAMPLES: usize = 8;
/// The page builds these diffs at once, and the others when they are opened.
const OPEN_GROUPS: usize = 10;
/// Even if some text did get past the escaping, it could load nothing.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub struct Page<'a> {
    pub changes: &'a [Change],
    pub invocation: &'a str,
    /// Group ids hold only among the same candidates, so their commands repeat the queries.
    pub queries: &'a [String],
}

impl Page<'_> {
    pub fn render(&self) -> String {
        let analysis = Analysis::of(self.changes);
        let groups = analysis.groups();
        let sections: Vec<Markup> = groups
            .par_iter()
            .enumerate()
            .map(|(index, group)| self.group(&analysis, group, index < OPEN_GROUPS))
            .collect();
        let blocked: Vec<&Change> =
            self.changes.iter().filter(|change| change.obstacle().is_some()).collect();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Tintype: " (count(self.changes.len(), "candidate")) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    header {
                        h1 { (count(self.changes.len(), "candidate")) " in " (count(groups.len(), "group")) }
                        input #filter type="search" placeholder="Filter by path or case" aria-label="Filter by path or case";
                        output #shown aria-live="polite" {}
                    }
                    main {
                        @if self.changes.is_empty() { p { "Nothing is pending." } }
                        @for section in sections { (section) }
                        @if !blocked.is_empty() {
                            details.group open {
                                summary { b { (count(blocked.len(), "candidate")) " that cannot be applied" } }
                                div.members { @for change in blocked { (self.member(change)) } }
                            }
                        }
                    }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string()
    }

    fn group(&self, analysis: &Analysis<'_>, group: &Group, is_open: bool) -> Markup {
        let (id, shown, samples) = (
            analysis.group_id(group),
            &self.changes[group.representative],
            analysis.samples(group),
        );
        let queries =
            self.queries.iter().map(|query| format!(" {}", shell_word(query))).collect::<String>();
        let target =
            format!("--group {id}{}{queries}", if queries.is_empty() { "" } else { " --" });
        html! {
            details.group open[is_open] data-text=[(group.members.len() == 1).then(|| search_text(shown))] {
                summary { b { (count(group.members.len(), "snapshot")) } " " span.status { (shown.status.label()) } " " code { (one_line(&shown.id)) } }
                template {
                    (self.commands(&target))
                    (self.change(shown, Extent::Distinct(&EditSet::default())))
                    @if group.members.len() > 1 && !samples.is_empty() {
                        h2 { "The group changes " (count(samples.len(), "distinct line")) "; rarest first" }
                        @for sample in samples.iter().take(SAMPLES) {
                            p.place { (sample.occurrences) "× " (one_line(&sample.first_in.id)) }
                            (diff_html::draw(&Diff::of(sample.old, sample.new), Extent::Glance, false))
                        }
                    }
                }
                @if group.members.len() > 1 {
                    h2 { "Its snapshots" }
                    div.members { @for &member in &group.members { (self.member(&self.changes[member])) } }
                }
            }
        }
    }

    fn member(&self, change: &Change) -> Markup {
        html! {
            details.member data-text=(search_text(change)) {
                summary { code { (one_line(&change.id)) } }
                template { (self.commands(&shell_operand(&change.id))) (self.change(change, Extent::Glance)) }
            }
        }
    }

    fn commands(&self, target: &str) -> Markup {
        html! {
            @for verb in ["approve", "reject"] {
                p.command { button type="button" { "Copy" } code { (self.invocation) " snapshots " (verb) " " (target) } }
            }
        }
    }

    fn change(&self, change: &Change, extent: Extent<'_>) -> Markup {
        html! {
            dl { @for (topic, value) in content::facts(change) { dt { (topic.label()) } dd { (printable(&value)) } } }
            @match content::body(change, extent) {
                Body::Remarks(lines) => @for line in lines { p.note { (line) } },
                Body::Lines(diff, extent) => (diff_html::draw(&diff, extent, true)),
                Body::Images(images) => (pictures(change, &images)),
            }
        }
    }
}

/// The script adds the slider, from the same pictures, so that the page holds each only once.
fn pictures(change: &Change, images: &Images) -> Markup {
    let sides = [
        ("Approved", change.old.as_ref()),
        ("Candidate", Some(&change.new)),
        ("Difference", images.difference.as_ref()),
    ];
    html! {
        @for remark in &images.remarks { p.note { (remark) } }
        div.pictures {
            @for (caption, bytes) in sides {
                @if let Some(bytes) = bytes {
                    figure { figcaption { (caption) } img alt=(caption) src={ "data:image/png;base64," (BASE64_STANDARD.encode(bytes)) }; }
                }
            }
        }
    }
}

fn search_text(change: &Change) -> String {
    let owner = change
        .origin
        .as_ref()
        .map(|origin| format!(" {}:{} {}", origin.package, origin.suite, origin.case));
    one_line(&format!("{}{}", change.id, owner.unwrap_or_default())).to_lowercase()
}
