//! Draws a diff as an HTML table.

use maud::{Markup, html};

use super::excerpt::{self, Extent, Stretch};
use super::pieces::{self, Fit};
use super::row::Side;
use super::text::gap_text;
use super::{Diff, Row, picture};

pub fn draw(diff: &Diff<'_>, extent: Extent<'_>) -> Markup {
    let stretches = excerpt::stretches(diff, extent);
    html! {
        (picture::draw_html(&excerpt::shown(&stretches)))
        table {
            @for stretch in &stretches {
                @match *stretch {
                    Stretch::Rows(rows) => @for (row, side) in excerpt::unified(rows) { (line(row, side, extent.into(), true)) },
                    Stretch::Gap { changes } => tr.gap { th colspan="2" { "⋮" } td { (gap_text(changes)) } },
                }
            }
        }
        @for note in pieces::notes(diff, &stretches, false) { p.note { "Note: " (note) } }
    }
}

/// Rows out of their context, with no numbers.
pub fn draw_example(rows: &[Row<'_>]) -> Markup {
    html! {
        table { @for (row, side) in excerpt::unified(rows) { (line(row, side, Fit::Changes, false)) } }
        (picture::draw_html(&[rows]))
        @for note in pieces::example_notes(rows) { p.note { "Note: " (note) } }
    }
}

fn line(row: &Row<'_>, side: Side, fit: Fit, is_numbered: bool) -> Markup {
    let number = |column| {
        row.line(column)
            .filter(|_| is_numbered && (column == side || !row.is_change()))
            .map(|line| line.number)
    };
    html! {
        tr class=[row.is_change().then_some(if side == Side::Old { "old" } else { "new" })] {
            @for column in [Side::Old, Side::New] { th { @if let Some(number) = number(column) { (number) } } }
            td {
                @for piece in pieces::of(row, side, fit) {
                    @if !piece.is_marked { (piece.text) } @else if side == Side::Old { del { (piece.text) } } @else { ins { (piece.text) } }
                }
            }
        }
    }
}
