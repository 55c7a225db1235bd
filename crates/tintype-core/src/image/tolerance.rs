//! How much two images may differ, and how much they do.

use std::fmt;

use super::perception;
use super::pixels::{Image, STEP};
use crate::text::count;

/// Judging a pixel by its looks is slow in a debug build, and past this many the verdict is plain.
const COUNTED_PAST_BUDGET: usize = 20_000;

/// How far an image may be from the approved one. The default is [`exact`](Self::exact).
///
/// A pixel differs unless a mask, the per-channel difference or the perceptual threshold excuses it.
/// The image matches if it has the same size, and no more pixels differ than the budget allows.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tolerance {
    channel: u8,
    threshold: Option<f64>,
    counts_anti_aliasing: bool,
    pixels: usize,
    ratio: f64,
    masks: Vec<[u32; 4]>,
}

/// A method of [`Tolerance`] was given a number that is not between 0 and 1.
pub struct OutOfRange {
    method: &'static str,
    value: f64,
}

impl fmt::Display for OutOfRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the tolerance `{}({})` is not between 0 and 1", self.method, self.value)
    }
}

impl Tolerance {
    /// Every channel of every pixel must be equal.
    pub fn exact() -> Tolerance {
        Tolerance::default()
    }

    /// Excuses a pixel whose channels, alpha too, each differ by at most this much out of 255.
    pub fn channel(self, difference: u8) -> Tolerance {
        Tolerance { channel: difference, ..self }
    }

    /// Excuses a pixel that looks no more different than `threshold`, from 0 to 1, or that is
    /// anti-aliasing. The scale is that of pixelmatch 8, whose default is 0.1.
    pub fn perceptual(self, threshold: f64) -> Tolerance {
        Tolerance { threshold: Some(threshold), ..self }
    }

    /// Keeps [`perceptual`](Self::perceptual) from excusing anti-aliasing.
    pub fn count_anti_aliasing(self) -> Tolerance {
        Tolerance { counts_anti_aliasing: true, ..self }
    }

    /// Lets this many pixels differ.
    pub fn pixels(self, budget: usize) -> Tolerance {
        Tolerance { pixels: budget, ..self }
    }

    /// Lets this share of all pixels differ, from 0 to 1. With [`pixels`](Self::pixels), the larger budget holds.
    pub fn ratio(self, budget: f64) -> Tolerance {
        Tolerance { ratio: budget, ..self }
    }

    /// Ignores the rectangle whose top left corner is at `x` and `y`.
    pub fn mask(mut self, x: u32, y: u32, width: u32, height: u32) -> Tolerance {
        self.masks.push([x, y, width, height]);
        self
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), OutOfRange> {
        for (name, value) in [("perceptual", self.threshold.unwrap_or(0.0)), ("ratio", self.ratio)]
        {
            if !(0.0..=1.0).contains(&value) {
                return Err(OutOfRange { method: name, value });
            }
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn measure(&self, old: &Image, new: &Image) -> Measured {
        let mut measured = Measured {
            sizes: [old.size(), new.size()],
            pixels: 0,
            anti_aliased: 0,
            largest: 0,
            is_cut_short: false,
            is_tolerated: false,
        };
        if old.size() != new.size() {
            return measured;
        }
        let spans = |start: u32, length: u32, at: usize| {
            at.checked_sub(start as usize).is_some_and(|offset| offset < length as usize)
        };
        let budget = self.pixels.max((self.ratio * (old.width * old.height) as f64) as usize);
        // Screens have large areas of one colour.
        let mut last_alike = None;
        for (x, y) in old.differences(new) {
            if self.threshold.is_some()
                && measured.pixels > budget.saturating_add(COUNTED_PAST_BUDGET)
            {
                measured.is_cut_short = true;
                break;
            }
            let (before, after) = (old.pixel(x, y), new.pixel(x, y));
            let apart = |channel: usize| before[channel].abs_diff(after[channel]);
            let largest = apart(0).max(apart(1)).max(apart(2)).max(apart(3)).div_ceil(STEP);
            if largest <= self.channel.into()
                || last_alike == Some((before, after))
                || self.masks.iter().any(|&[left, top, width, height]| {
                    spans(left, width, x) && spans(top, height, y)
                })
            {
                continue;
            }
            if self.threshold.is_some_and(|limit| {
                perception::distance(before, after, y * old.width + x) <= limit
            }) {
                // Anything less than opaque looks different on each pixel's background.
                last_alike = (before[3] & after[3] == u16::MAX).then_some((before, after));
                continue;
            }
            if self.threshold.is_some()
                && !self.counts_anti_aliasing
                && (perception::is_anti_aliasing(old, new, (x, y))
                    || perception::is_anti_aliasing(new, old, (x, y)))
            {
                measured.anti_aliased += 1;
            } else {
                (measured.pixels, measured.largest) =
                    (measured.pixels + 1, measured.largest.max(largest));
            }
        }
        measured.is_tolerated = measured.pixels <= self.pixels || measured.ratio() <= self.ratio;
        measured
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let anti_aliasing = if self.counts_anti_aliasing { "counted" } else { "ignored" };
        let parts = [
            (self.channel > 0).then(|| format!("channels within {}", self.channel)),
            self.threshold.map(|threshold| {
                format!("perceptual threshold {threshold} with anti-aliasing {anti_aliasing}")
            }),
            (self.pixels > 0).then(|| format!("up to {}", count(self.pixels, "pixel"))),
            (self.ratio > 0.0).then(|| format!("up to {} of the pixels", self.ratio)),
            (!self.masks.is_empty()).then(|| count(self.masks.len(), "mask")),
        ];
        let text = Vec::from_iter(parts.into_iter().flatten()).join(", ");
        formatter.write_str(if text.is_empty() { "exact" } else { &text })
    }
}

pub struct Measured {
    sizes: [(usize, usize); 2],
    pub pixels: usize,
    anti_aliased: usize,
    /// The largest difference in any channel of those pixels, out of 255.
    largest: u16,
    is_cut_short: bool,
    pub is_tolerated: bool,
}

impl Measured {
    fn ratio(&self) -> f64 {
        self.pixels as f64 / (self.sizes[0].0 * self.sizes[0].1) as f64
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] = self.sizes;
        if old != new {
            return write!(out, "the size changed from {}×{} to {}×{}", old.0, old.1, new.0, new.1);
        }
        if self.is_cut_short {
            write!(out, "at least ")?;
        }
        write!(
            out,
            "{} of {} pixels differ ({:.3}%), by up to {} in a channel",
            self.pixels,
            old.0 * old.1,
            100.0 * self.ratio(),
            self.largest
        )?;
        if self.anti_aliased > 0 {
            write!(out, "; {} more are anti-aliasing", self.anti_aliased)?;
        }
        Ok(())
    }
}
