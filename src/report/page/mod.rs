//! One self-contained HTML page of the candidates: the rules, what they leave, and every snapshot that they explain.

mod change;
mod rule;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use tintype_core::text::{count, one_line, shell_operand, shell_word};

use super::analysis::Analysis;
use super::content;
use crate::diff::excerpt::Extent;
use crate::snapshots::Change;

/// The page builds this many rules, and as many diffs, at once. It builds the others when they are opened.
const OPEN_AT_FIRST: usize = 10;
/// Even if some text did get past the escaping, it could load nothing.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub struct Page<'a> {
    pub changes: &'a [Change],
    /// `None` for committed changes, which no command decides.
    pub invocation: Option<&'a str>,
    /// Rule ids hold only among the same candidates, so their commands repeat the queries.
    pub queries: &'a [String],
    /// What else the reader should know.
    pub note: Option<&'a str>,
}

impl Page<'_> {
    pub fn render(&self) -> String {
        let analysis = Analysis::of(self.changes);
        let descriptions = analysis.descriptions();
        let rules: Vec<Markup> = (analysis.rules().par_iter().zip(&descriptions).enumerate())
            .map(|(index, (it, description))| {
                rule::section(
                    &analysis,
                    it,
                    description,
                    (index, index < OPEN_AT_FIRST),
                    self.rule_commands([&description.id]),
                )
            })
            .collect();
        let remainders: Vec<Markup> = (analysis.remainders().par_iter().enumerate())
            .map(|(index, members)| self.remainder(&analysis, members, index < OPEN_AT_FIRST))
            .collect();
        let explained =
            Vec::from_iter(analysis.applicable().filter(|&it| analysis.is_explained(it)));
        let blocked = Vec::from_iter(
            (0..self.changes.len()).filter(|&it| self.changes[it].obstacle().is_some()),
        );
        let total = count(
            self.changes.chunk_by(Change::is_decided_with).count(),
            if self.invocation.is_some() { "candidate" } else { "changed snapshot" },
        );
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Tintype: " (total) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    header {
                        h1 { @if rules.is_empty() { (total) } @else { (analysis.summary()) } }
                        input #filter type="search" placeholder="Filter by path or case" aria-label="Filter by path or case";
                        output #shown aria-live="polite" {}
                    }
                    main {
                        @if self.changes.is_empty() { p { "There is nothing to review." } }
                        @if let Some(note) = self.note { p.note { (note) } }
                        @for section in rules.iter().chain(&remainders) { (section) }
                        @if !explained.is_empty() {
                            details.group open {
                                summary { b { (count(explained.len(), analysis.noun)) " that the rules explain in full" } }
                                @if rules.len() > 1 { (self.command("approve", &self.rule_target(descriptions.iter().map(|it| &it.id)))) }
                                (self.members(&explained))
                            }
                        }
                        @if !blocked.is_empty() {
                            details.group open {
                                summary { b { (count(blocked.len(), "candidate")) " that cannot be applied" } }
                                (self.members(&blocked))
                            }
                        }
                    }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string()
    }

    fn remainder(&self, analysis: &Analysis<'_>, members: &[usize], is_open: bool) -> Markup {
        let shown = &self.changes[members[0]];
        let numbers =
            Vec::from_iter(analysis.rules_of(members[0]).iter().map(|it| (it + 1).to_string()));
        html! {
            details.group open[is_open] data-text=[(members.len() == 1).then(|| search_text(shown))] {
                summary {
                    @if members.len() > 1 { b { (count(members.len(), analysis.noun)) } " " }
                    span.status { (shown.status.label()) } " " code { (one_line(&shown.id)) }
                    @if !numbers.is_empty() { " " span.status { "besides rule " (numbers.join(", ")) } }
                }
                template { (self.commands(members)) (change::section(shown, analysis.remainder(members[0]), Extent::Capped)) }
                @if members.len() > 1 { h2 { "Its snapshots" } (self.members(members)) }
            }
        }
    }

    fn members(&self, members: &[usize]) -> Markup {
        let member = |&index: &usize| {
            let it = &self.changes[index];
            html! {
                details.member data-text=(search_text(it)) {
                    summary { code { (one_line(&it.id)) } }
                    template { (self.commands(&[index])) (change::section(it, content::body(it), Extent::Glance)) }
                }
            }
        };
        html! { div.members { @for member in members.par_iter().map(member).collect::<Vec<_>>() { (member) } } }
    }

    /// For exactly these snapshots. A directory is decided as a whole.
    fn commands(&self, members: &[usize]) -> Markup {
        let mut ids = Vec::from_iter(members.iter().map(|&it| self.changes[it].snapshot_id()));
        ids.dedup();
        let target = match ids[..] {
            [only] => shell_operand(only),
            _ => {
                String::from("--")
                    + &String::from_iter(ids.iter().map(|id| format!(" {}", shell_word(id))))
            }
        };
        html! { (self.command("approve", &target)) (self.command("reject", &target)) }
    }

    fn rule_commands<'i>(&self, ids: impl IntoIterator<Item = &'i String>) -> Markup {
        let target = self.rule_target(ids);
        html! { (self.command("approve", &target)) (self.command("reject", &target)) }
    }

    fn rule_target<'i>(&self, ids: impl IntoIterator<Item = &'i String>) -> String {
        let mut words = vec!["--rule".to_owned()];
        words.extend(ids.into_iter().cloned());
        words.extend((!self.queries.is_empty()).then(|| "--".to_owned()));
        words.extend(self.queries.iter().map(|query| shell_word(query)));
        words.join(" ")
    }

    fn command(&self, verb: &str, target: &str) -> Markup {
        html! {
            @if let Some(invocation) = self.invocation {
                p.command { button type="button" { "Copy" } code { (invocation) " snapshots " (verb) " " (target) } }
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
