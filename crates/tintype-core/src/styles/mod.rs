//! A terminal's colours and styles as text that can be read and compared: `⟦bold red⟧error⟦/⟧: no input`. This form is
//! stored data.
//!
//! A tag gives the whole style of what follows it, `⟦/⟧` is the plain style, and every line starts plain. `⟦cursor⟧`
//! stands before the cursor's cell, and `⟦⟦` is the bracket itself.
//!
//! | To learn | Read |
//! |---|---|
//! | What an escape sets, and the words for it | [`Style`], [`Color`] |
//! | How escapes are taken out of a text | [`Marks`] |
//! | How a line is written and read | [`Line`] |
//! | How a change of style is named | [`changes`] |

pub mod changes;
mod color;
mod line;
mod marks;
mod style;

pub use color::Color;
pub use line::{Line, OPENING};
pub use marks::Marks;
pub use style::{Attribute, Style};

#[cfg(test)]
mod tests;
