//! PNG images, and how two of them differ.

mod difference;
mod perception;
mod pixels;
mod tolerance;

pub use difference::difference_png;
pub use pixels::{Image, ImageError, is_png};
pub use tolerance::{OutOfRange, Tolerance};
