//! A text while it is being cleaned up.

use std::borrow::Cow;
use std::ops::Range;

#[cfg(feature = "styles")]
use tintype_core::styles::{Line, Marks};

/// Ranges of a text, in order, and what replaces each.
pub type Replacements = Vec<(Range<usize>, String)>;

pub struct Draft<'a> {
    pub text: Cow<'a, str>,
    /// Kept apart from the text, so that no change of colour hides a match from a filter.
    #[cfg(feature = "styles")]
    marks: Option<Marks>,
}

impl<'a> Draft<'a> {
    pub fn plain(text: &'a str) -> Draft<'a> {
        Draft {
            text: Cow::Borrowed(text),
            #[cfg(feature = "styles")]
            marks: None,
        }
    }

    #[cfg(feature = "styles")]
    pub fn styled(escaped: &str, keeps_other_escapes: bool) -> Draft<'a> {
        let (text, mut marks) = Marks::take_from(escaped);
        if !keeps_other_escapes {
            marks.drop_other_escapes();
        }
        Draft { text: Cow::Owned(text), marks: Some(marks) }
    }

    /// Inline, so that only the crates that clean anything up pay to compile it.
    #[inline]
    pub fn replace(&mut self, replacements: &Replacements) {
        if replacements.is_empty() {
            return;
        }
        #[cfg(feature = "styles")]
        self.marks.iter_mut().for_each(|marks| marks.follow(replacements));
        let (mut replaced, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, with) in replacements {
            replaced += &self.text[done..range.start];
            replaced += with;
            done = range.end;
        }
        self.text = Cow::Owned(replaced + &self.text[done..]);
    }

    pub fn finish(self) -> Cow<'a, str> {
        #[cfg(feature = "styles")]
        if let Some(marks) = &self.marks {
            return Cow::Owned(marks.write(&self.text, Line::push_tags));
        }
        self.text
    }
}
