//! Draws a diff as plain lines that start with their sign, which is what a `diff` code block colours.

use super::excerpt::{self, Extent, Stretch};
use super::pieces::{self, Fit};
use super::row::Side;
use super::{Diff, Row};

/// Every change, with a line of context.
pub fn draw(diff: &Diff<'_>) -> String {
    let stretches =
        excerpt::stretches(diff, Extent::Part { rows: &(0..diff.rows.len()), is_brief: true });
    let mut text = String::new();
    for stretch in &stretches {
        if let Stretch::Rows(rows) = stretch {
            let first =
                rows.iter().find_map(|row| row.new).or(rows[0].old).map_or(1, |line| line.number);
            text += &format!("@@ line {first} @@\n{}", lines(rows));
        }
    }
    text + &String::from_iter(
        pieces::notes(diff, &stretches, true).iter().map(|note| format!("# Note: {note}\n")),
    )
}

pub fn lines(rows: &[Row<'_>]) -> String {
    let line = |(row, side): (&Row<'_>, Side)| {
        let sign = match side {
            _ if !row.is_change() => " ",
            Side::Old => "-",
            Side::New => "+",
        };
        format!(
            "{sign}{}\n",
            String::from_iter(
                pieces::of(row, side, Fit::Changes).into_iter().map(|piece| piece.text)
            )
        )
    };
    excerpt::unified(rows).map(line).collect()
}
