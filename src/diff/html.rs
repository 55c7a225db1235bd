//! Draws a diff as an HTML table.

use maud::{Markup, html};

use super::excerpt::{self, Extent, Stretch};
use super::pieces::{self};
use super::row::Side;
use super::text::gap_text;
use super::{Diff, Row};

/// A line out of its context is not `numbered`, and gets no notes.
pub fn draw(diff: &Diff<'_>, extent: Extent<'_>, is_numbered: bool) -> Markup {
    let parts = excerpt::parts(diff, extent);
    html! {
        table {
            @for part in &parts {
                @match *part {
                    Stretch::Rows(rows) => @for (row, side) in excerpt::unified(rows) { (line(row, side, is_numbered)) },
                    Stretch::Gap { changes, are_repeats } => tr.gap { th colspan="2" { "⋮" } td { (gap_text(changes, are_repeats)) } },
                }
            }
        }
        @if is_numbered { @for note in pieces::notes(diff, excerpt::rows(&parts)) { p.note { "Note: " (note) } } }
    }
}

fn line(row: &Row<'_>, side: Side, is_numbered: bool) -> Markup {
    let number = |column| {
        row.line(column)
            .filter(|_| is_numbered && (column == side || !row.is_change()))
            .map(|line| line.number)
    };
    html! {
        tr class=[row.is_change().then_some(if side == Side::Old { "old" } else { "new" })] {
            @for column in [Side::Old, Side::New] { th { @if let Some(number) = number(column) { (number) } } }
            td {
                @for piece in pieces::of(row, side, false) {
                    @if !piece.is_marked { (piece.text) } @else if side == Side::Old { del { (piece.text) } } @else { ins { (piece.text) } }
                }
            }
        }
    }
}
