//! Comparing and reviewing PNG images.

use png::{BitDepth, ColorType};
use tintype::Tolerance;
use tintype_core::image::Image;

use crate::common::{CHECKOUT, Project};

const SIZE: usize = 48;

fn encoded(size: (u32, u32), layout: (ColorType, BitDepth), samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.0, size.1);
    encoder.set_color(layout.0);
    encoder.set_depth(layout.1);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

pub fn painted(paint: impl Fn(usize, usize) -> [u8; 4]) -> Vec<u8> {
    let samples: Vec<u8> =
        (0..SIZE * SIZE).flat_map(|index| paint(index % SIZE, index / SIZE)).collect();
    encoded((SIZE as u32, SIZE as u32), (ColorType::Rgba, BitDepth::Eight), &samples)
}

/// Grey, with a 4×4 square of another shade.
pub fn with_square(shade: u8) -> Vec<u8> {
    painted(|x, y| {
        if (8..12).contains(&x) && (20..24).contains(&y) {
            [shade, shade, shade, 255]
        } else {
            [128, 128, 128, 255]
        }
    })
}

fn is_tolerated(old: &[u8], new: &[u8], tolerance: Tolerance) -> bool {
    tolerance.measure(&Image::decode(old).unwrap(), &Image::decode(new).unwrap()).is_tolerated
}

#[test]
fn each_part_of_a_tolerance_excuses_what_it_says_and_no_more() {
    let exact = Tolerance::exact;
    for (enough, too_little) in [
        (exact().channel(12), exact().channel(11)),
        (exact().perceptual(0.05), exact().perceptual(0.04)),
        (exact().pixels(16), exact().pixels(15)),
        (exact().ratio(0.007), exact().ratio(0.0069)),
        (exact().mask(8, 20, 4, 4), exact().mask(8, 20, 4, 3)),
        (exact().mask(0, 0, 10, u32::MAX).pixels(8), exact().mask(10, 0, 1, u32::MAX).pixels(8)),
    ] {
        assert!(is_tolerated(&with_square(128), &with_square(140), enough.clone()), "{enough}");
        assert!(
            !is_tolerated(&with_square(128), &with_square(140), too_little.clone()),
            "{too_little}"
        );
    }
}

#[test]
fn the_encoding_does_not_count_but_every_bit_of_depth_does() {
    let one = |layout, samples: &[u8]| encoded((1, 1), layout, samples);
    let grey = one((ColorType::Grayscale, BitDepth::Eight), &[7]);
    assert!(is_tolerated(
        &grey,
        &one((ColorType::Rgb, BitDepth::Sixteen), &[7; 6]),
        Tolerance::exact()
    ));
    assert!(is_tolerated(
        &grey,
        &one((ColorType::GrayscaleAlpha, BitDepth::Eight), &[7, 255]),
        Tolerance::exact()
    ));
    assert!(!is_tolerated(
        &grey,
        &one((ColorType::Grayscale, BitDepth::Sixteen), &[7, 8]),
        Tolerance::exact()
    ));
    assert!(!is_tolerated(
        &grey,
        &encoded((2, 1), (ColorType::Grayscale, BitDepth::One), &[0]),
        Tolerance::exact().ratio(1.0)
    ));
}

#[test]
fn a_changed_image_is_measured_and_drawn_and_a_bad_one_writes_nothing() {
    let project = Project::with_all_features("pictured");
    project.suite(
        "tests/a_tests.rs",
        r#"#[test] fn case() { tintype::context!().assert_png(std::fs::read("actual").unwrap(), tintype::Tolerance::exact().channel(2)) }"#,
    );
    let approved = ".tintype/snapshots/pictured/a_tests/case.expected.png";
    project.write("actual", with_square(128)).run("tintype test --approve-new").exits(0);
    project.write("actual", with_square(130)).run("tintype test").exits(0);

    let mut huge = Vec::new();
    png::Encoder::new(&mut huge, 20_000, 5_001).write_header().unwrap();
    for (bytes, cause) in [
        (&huge[..], "over the limit of 100 megapixels"),
        (&with_square(0)[..90], "the image is not a valid PNG"),
    ] {
        project
            .write("actual", bytes)
            .run("tintype test")
            .exits(1)
            .says(cause)
            .says("at tests/a_tests.rs:1");
        assert_eq!(project.files_ending(".png"), [approved]);
    }

    project.write("actual", with_square(0));
    project
        .run("cargo test")
        .exits(101)
        .says("tolerance: channels within 2")
        .says("16 of 2304 pixels differ (0.694%), by up to 128");
    let review = project
        .answer("tintype snapshots review", "i\n")
        .says("image: 48×48")
        .says("tolerance: channels")
        .says("··██··");
    let difference = Image::decode(
        &std::fs::read(project.path(&review.suggestion("difference image:"))).unwrap(),
    )
    .unwrap();
    assert_eq!(
        [(8, 20), (7, 20)].map(|(x, y)| difference.pixel(x, y) == [65535, 0, 0, 65535]),
        [true, false]
    );
    project
        .write(approved, "version https://git-lfs")
        .run("tintype test")
        .exits(1)
        .says("the approved image is not a valid PNG");
}

/// How much of each pixel a shape covers, from 4×4 samples or from one.
fn rendered(
    is_inside: &dyn Fn(f64, f64) -> bool,
    [ink, paper]: [[u8; 4]; 2],
    samples: usize,
) -> Vec<u8> {
    painted(|x, y| {
        let place =
            |pixel: usize, sample: usize| pixel as f64 + (sample as f64 + 0.5) / samples as f64;
        let covered = (0..samples * samples)
            .filter(|it| is_inside(place(x, it % samples), place(y, it / samples)))
            .count();
        [0, 1, 2, 3].map(|at| {
            ((usize::from(ink[at]) * covered
                + usize::from(paper[at]) * (samples * samples - covered))
                / (samples * samples)) as u8
        })
    })
}

#[test]
#[ignore = "needs pixelmatch and pngjs; .ci/run installs them"]
fn verdicts_agree_with_pixelmatch() {
    let (project, mut random, mut ours) =
        (Project::bare(), fastrand::Rng::with_seed(16), Vec::new());
    for index in 0..90 {
        let mut color = |is_opaque: bool| {
            [
                random.u8(..),
                random.u8(..),
                random.u8(..),
                if is_opaque { 255 } else { random.u8(..) },
            ]
        };
        let colors = [color(index % 5 < 3), color(index % 5 < 4)];
        let other_colors = if index % 3 == 2 { [color(index % 5 < 3), colors[1]] } else { colors };
        let (glyphs, shift) = (random.u128(..), random.f64() * 1.5);
        let shape = |shift: f64| {
            move |x: f64, y: f64| match index % 2 {
                // Rows of blocky letters, and a disc.
                0 => {
                    !((x + shift) as usize / 2).is_multiple_of(4)
                        && glyphs
                            .rotate_right(((x + shift) / 2.0) as u32 * 5 + (y / 3.0) as u32 * 11)
                            % 2
                            == 1
                }
                _ => (x + shift - 24.0).hypot(y - 24.0) < 25.0,
            }
        };
        let pair = [
            rendered(&shape(0.0), colors, 4),
            rendered(&shape(shift), other_colors, if index % 3 == 1 { 1 } else { 4 }),
        ];
        project
            .write(&format!("{index}-old.png"), &pair[0])
            .write(&format!("{index}-new.png"), &pair[1]);
        let [old, new] = pair.map(|bytes| Image::decode(&bytes).unwrap());
        for threshold in [0.02, 0.1, 0.3] {
            let tolerance = Tolerance::exact().perceptual(threshold);
            ours.extend(
                [tolerance.clone(), tolerance.count_anti_aliasing()]
                    .map(|it| it.measure(&old, &new).pixels),
            );
        }
    }
    let theirs =
        project.run(&format!("node '{CHECKOUT}/tests/cli/pixelmatch.js' 90")).exits(0).json();
    assert_eq!(theirs, ours);
    assert!(ours.contains(&0) && ours.chunks(2).any(|pair| pair[0] + 20 < pair[1]));
}
