//! Placeholders that keep equal values equal and different values different.

/// The numbers given out so far in one assertion.
#[derive(Default)]
pub struct Numbers {
    #[cfg(any(feature = "serde", feature = "filters"))]
    by_label: std::collections::BTreeMap<String, std::collections::HashMap<String, usize>>,
}

#[cfg(feature = "dir")]
impl Numbers {
    pub fn is_empty(&self) -> bool {
        cfg_select! {
            any(feature = "serde", feature = "filters") => self.by_label.is_empty(),
            _ => true,
        }
    }
}

/// A replacement made by [`numbered`].
#[cfg(any(feature = "serde", feature = "filters"))]
#[derive(Clone, Debug)]
pub struct Numbered(String);

/// Replaces the first distinct value with `[label-1]`, the next with `[label-2]`, and so on.
///
/// Within one assertion, all redactions and filters with the same label share their numbers.
#[cfg(any(feature = "serde", feature = "filters"))]
pub fn numbered(label: impl Into<String>) -> Numbered {
    Numbered(label.into())
}

#[cfg(any(feature = "serde", feature = "filters"))]
impl Numbers {
    pub fn placeholder(&mut self, Numbered(label): &Numbered, value: &str) -> String {
        let known = self.by_label.entry(label.clone()).or_default();
        let next = known.len() + 1;
        format!("[{label}-{}]", known.entry(value.to_owned()).or_insert(next))
    }
}
