//! The assertion on images.

use tintype_core::image::Image;

use crate::error::Error;
use crate::verify::{self, Judgement};
use crate::{Context, Tolerance};

impl Context {
    /// Asserts that `<case>.expected.png` has the pixels of this PNG, however the two were compressed.
    /// A failure gives the tolerance and the measured difference.
    ///
    /// ```no_run
    /// # let screenshot = Vec::new();
    /// use tintype::Tolerance;
    ///
    /// tintype::context!().assert_png(&screenshot, Tolerance::exact().perceptual(0.1).pixels(20).mask(0, 0, 120, 16));
    /// ```
    #[track_caller]
    pub fn assert_png(&self, actual: impl AsRef<[u8]>, tolerance: Tolerance) {
        verify::report(self, self.extension("png").compare_png(actual.as_ref(), &tolerance));
    }

    #[track_caller]
    fn compare_png(&self, actual: &[u8], tolerance: &Tolerance) -> Result<(), Error> {
        self.options().check()?;
        self.options().cleanup.check_nothing_to_redact(&[])?;
        tolerance.check().map_err(|error| error.to_string())?;
        if self.inline_value().is_some() {
            return Err("an image cannot be inline".into());
        }
        verify::compare_file(self, actual, &|approved, actual| {
            // Decoding is slow in a debug build, and most images have not changed.
            if approved == Some(actual) {
                return Ok(Judgement::Match);
            }
            let new = Image::decode(actual).map_err(|cause| format!("the image {cause}"))?;
            let Some(approved) = approved else { return Ok(Judgement::Mismatch(String::new())) };
            let old = Image::decode(approved).map_err(|cause| {
                format!("the approved image {cause}; restore it, or delete it to start anew")
            })?;
            let measured = tolerance.measure(&old, &new);
            Ok(if measured.is_tolerated {
                Judgement::Match
            } else {
                Judgement::Mismatch(format!("tolerance: {tolerance}\nmeasured: {measured}"))
            })
        })
    }
}
