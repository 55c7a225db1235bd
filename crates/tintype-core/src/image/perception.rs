//! How different two pixels look, and whether a pixel only smooths an edge.
//!
//! Colours are compared by their HyAB distance in Björn Ottosson's Oklab, and anti-aliasing is found by
//! Vyšniauskas's intensity-slope test. Both agree with pixelmatch 8, so its thresholds carry over.

use super::pixels::{Image, Pixel, STEP};

const TO_CONES: [[f64; 3]; 3] = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
];
const TO_OKLAB: [[f64; 3]; 3] = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
];
const LUMA: [f64; 3] = [0.29889531, 0.58662247, 0.11448223];

/// `array::map` is many times slower in a debug build.
fn each(of: impl Fn(usize) -> f64) -> [f64; 3] {
    [of(0), of(1), of(2)]
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// From 0 for equal colours to 1 for black and white. `index` counts pixels row by row.
pub fn distance(a: Pixel, b: Pixel, index: usize) -> f64 {
    // On any one background, some change of alpha could not be seen.
    let scattered = (index as u32).wrapping_mul(0x9e37_79b1);
    let shade = |bit: u32| if scattered >> bit & 1 == 0 { 48.0 } else { 207.0 } / 255.0;
    let background = each(|channel| shade(31 - channel as u32));
    let (a, b) = (oklab(over(a, background)), oklab(over(b, background)));
    (a[0] - b[0]).abs() + (a[1] - b[1]).hypot(a[2] - b[2])
}

fn over(pixel: Pixel, background: [f64; 3]) -> [f64; 3] {
    let unit = |channel: usize| f64::from(pixel[channel]) / f64::from(u16::MAX);
    each(|channel| unit(channel) * unit(3) + background[channel] * (1.0 - unit(3)))
}

/// With the lightness that is corrected for dark colours.
fn oklab(srgb: [f64; 3]) -> [f64; 3] {
    let linear = each(|at| {
        if srgb[at] <= 0.04045 { srgb[at] / 12.92 } else { ((srgb[at] + 0.055) / 1.055).powf(2.4) }
    });
    let cones = each(|row| dot(TO_CONES[row], linear).cbrt());
    let [lightness, a, b] = each(|row| dot(TO_OKLAB[row], cones));
    let (k1, k2) = (0.206, 0.03);
    let scaled = lightness * (1.0 + k1) / (1.0 + k2);
    [(scaled - k1 + ((scaled - k1).powi(2) + 4.0 * k2 * scaled).sqrt()) / 2.0, a, b]
}

/// On white, from 0 to 1.
pub fn brightness(pixel: Pixel) -> f64 {
    dot(LUMA, over(pixel, [1.0; 3]))
}

/// How much brighter `a` is than `b`. Where they look the same on white, the more opaque counts as brighter.
fn slope(a: Pixel, b: Pixel) -> f64 {
    // In integers, so that equal shades give exactly zero.
    let ink =
        |pixel: Pixel, channel: usize| i64::from(u16::MAX - pixel[channel]) * i64::from(pixel[3]);
    let on_white =
        dot(LUMA, each(|channel| (ink(b, channel) - ink(a, channel)) as f64)) / f64::from(u16::MAX);
    (if on_white == 0.0 { (f64::from(a[3]) - f64::from(b[3])) / 2.0 } else { on_white })
        / f64::from(STEP)
}

type Place = (usize, usize);

fn neighbours(image: &Image, (x, y): Place) -> impl Iterator<Item = Place> {
    let rows = y.saturating_sub(1)..image.height.min(y + 2);
    let square = (x.saturating_sub(1)..image.width.min(x + 2))
        .flat_map(move |x| rows.clone().map(move |y| (x, y)));
    square.filter(move |&place| place != (x, y))
}

/// At least three neighbours are like it, where all that lies beyond the border counts as one.
fn is_flat(image: &Image, place: Place, is_alike: impl Fn(Pixel, Pixel) -> bool) -> bool {
    let own = image.pixel(place.0, place.1);
    let alike = neighbours(image, place).filter(|&(x, y)| is_alike(own, image.pixel(x, y))).count();
    alike + usize::from(neighbours(image, place).count() < 8) >= 3
}

/// In `image`, it lies between a darker and a brighter neighbour, one of which is in a flat area of both images.
pub fn is_anti_aliasing(image: &Image, other: &Image, place: Place) -> bool {
    if is_flat(image, place, |a, b| slope(a, b) == 0.0) {
        return false;
    }
    let own = image.pixel(place.0, place.1);
    let steepest = |sign: f64| {
        let slopes =
            neighbours(image, place).map(|(x, y)| (sign * slope(own, image.pixel(x, y)), (x, y)));
        slopes
            .filter(|it| it.0 > 0.0)
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
    };
    let is_solid = |place| [image, other].iter().all(|image| is_flat(image, place, |a, b| a == b));
    steepest(1.0)
        .zip(steepest(-1.0))
        .is_some_and(|(darker, brighter)| is_solid(darker.1) || is_solid(brighter.1))
}
