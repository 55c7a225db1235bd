//! Draws where two images differ.

use png::{ColorType, Encoder};

use super::perception;
use super::pixels::{Image, MAX_PIXELS};

/// The new image, faded, with every pixel that differs in red. Where only one image has pixels, all differ.
pub fn difference_png(old: &Image, new: &Image) -> Result<Vec<u8>, png::EncodingError> {
    const DIFFERENT: u8 = 255;
    // A wide image and a tall one would together make a huge one.
    let both = (old.width.max(new.width), old.height.max(new.height));
    let (width, height) =
        if both.0 as u64 * both.1 as u64 > MAX_PIXELS { new.size() } else { both };
    let mut indices = vec![DIFFERENT; width * height];
    for y in 0..old.height.min(new.height) {
        for x in (0..old.width.min(new.width)).filter(|&x| old.pixel(x, y) == new.pixel(x, y)) {
            indices[y * width + x] = 200 + (perception::brightness(new.pixel(x, y)) * 54.0) as u8;
        }
    }
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(ColorType::Indexed);
    encoder
        .set_palette(Vec::from_iter((0..DIFFERENT).flat_map(|grey| [grey; 3]).chain([255, 0, 0])));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&indices).and_then(|()| writer.finish())?;
    Ok(bytes)
}
