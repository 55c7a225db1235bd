//! Decodes a PNG into pixels, and finds those that differ.

use std::fmt;
use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Limits, Transformations};

pub const MAX_PIXELS: u64 = 100_000_000;

/// Red, green, blue and alpha, in 16 bits so that no depth loses anything.
pub type Pixel = [u16; 4];

/// One step of an 8-bit channel.
pub const STEP: u16 = 257;

pub struct Image {
    pub width: usize,
    pub height: usize,
    /// Grey or RGB, then alpha, each in one byte or two.
    samples: Vec<u8>,
    layout: (ColorType, BitDepth),
    pixel_bytes: usize,
}

/// Its message continues a sentence that starts with "the image".
#[derive(Debug)]
pub enum ImageError {
    Corrupt(png::DecodingError),
    TooLarge { width: u32, height: u32 },
    Animated,
}

impl fmt::Display for ImageError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ImageError::Corrupt(error) => write!(formatter, "is not a valid PNG: {error}"),
            ImageError::TooLarge { width, height } => write!(
                formatter,
                "is {width}×{height}, over the limit of {} megapixels",
                MAX_PIXELS / 1_000_000
            ),
            ImageError::Animated => formatter
                .write_str("is animated, and only `assert_bytes` would compare all its frames"),
        }
    }
}

pub fn is_png(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG\r\n\x1a\n")
}

impl Image {
    pub fn decode(bytes: &[u8]) -> Result<Image, ImageError> {
        let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), Limits { bytes: 1 << 30 });
        decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
        let (width, height) = decoder.read_header_info().map_err(ImageError::Corrupt)?.size();
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(ImageError::TooLarge { width, height });
        }
        let mut reader = decoder.read_info().map_err(ImageError::Corrupt)?;
        if reader.info().is_animated() {
            return Err(ImageError::Animated);
        }
        let mut samples =
            vec![0; reader.output_buffer_size().ok_or(ImageError::TooLarge { width, height })?];
        reader
            .next_frame(&mut samples)
            .and_then(|_| reader.finish())
            .map_err(ImageError::Corrupt)?;
        let (width, height) = (width as usize, height as usize);
        Ok(Image {
            width,
            height,
            pixel_bytes: samples.len() / (width * height),
            samples,
            layout: reader.output_color_type(),
        })
    }

    pub fn pixel(&self, x: usize, y: usize) -> Pixel {
        let start = (y * self.width + x) * self.pixel_bytes;
        let wide = |high: u8, low: u8| (high as u16) << 8 | low as u16;
        match (self.layout.0, &self.samples[start..start + self.pixel_bytes]) {
            (ColorType::Rgba, &[r, g, b, a]) => {
                [r as u16 * STEP, g as u16 * STEP, b as u16 * STEP, a as u16 * STEP]
            }
            (_, &[r, r2, g, g2, b, b2, a, a2]) => {
                [wide(r, r2), wide(g, g2), wide(b, b2), wide(a, a2)]
            }
            (_, &[v, v2, a, a2]) => [wide(v, v2), wide(v, v2), wide(v, v2), wide(a, a2)],
            (_, &[v, a]) => [wide(v, v), wide(v, v), wide(v, v), wide(a, a)],
            _ => unreachable!("the decoder expands every image to grey or RGB, with alpha"),
        }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// The places where two images of one size are not exactly equal, row by row.
    pub fn differences<'a>(
        &'a self,
        other: &'a Image,
    ) -> impl Iterator<Item = (usize, usize)> + 'a {
        // Whole stretches compare at full speed even in a debug build.
        const STRETCH: usize = 64;
        let starts =
            (0..self.height).flat_map(|y| (0..self.width).step_by(STRETCH).map(move |x| (x, y)));
        starts
            .flat_map(move |(x, y)| {
                let end = self.width.min(x + STRETCH);
                let bytes = (y * self.width + x) * self.pixel_bytes
                    ..(y * self.width + end) * self.pixel_bytes;
                let is_equal = self.layout == other.layout
                    && self.samples[bytes.clone()] == other.samples[bytes];
                (x..if is_equal { x } else { end }).map(move |x| (x, y))
            })
            .filter(move |&(x, y)| self.pixel(x, y) != other.pixel(x, y))
    }
}
