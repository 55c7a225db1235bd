//! Suggests what a mistyped name was meant to be.

use tintype_core::text;

const SUGGESTIONS: usize = 3;
/// Comparing costs the product of two lengths.
const MAX_LENGTH: usize = 200;

/// Up to three of `names`, best first. A typo may be in any part of a name such as `pkg:a::b/c`.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = &typed[..typed.floor_char_boundary(MAX_LENGTH)];
    let closeness = |name: &str| {
        let starts = std::iter::once(0).chain(name.match_indices([':', '/']).map(|(at, _)| at + 1));
        let parts =
            starts.map(|start| &name[start..name.floor_char_boundary(start + typed.len() + 1)]);
        parts.map(|part| strsim::normalized_damerau_levenshtein(typed, part)).fold(0.0, f64::max)
    };
    let mut scored = Vec::<(f64, &str)>::new();
    for (score, name) in names.into_iter().map(|name| (closeness(name), name)) {
        if !scored.contains(&(score, name)) {
            let place = scored.partition_point(|it| it.0 > score || (it.0 == score && it.1 < name));
            scored.insert(place, (score, name));
            scored.truncate(SUGGESTIONS);
        }
    }
    let best = scored.first().map_or(0.0, |best| best.0);
    scored.iter().take_while(|it| it.0 >= best - 0.2).map(|it| it.1).collect()
}

/// "nearest: `a`, `b`", or nothing when there are no names.
pub fn hint<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let names: Vec<_> =
        nearest(typed, names).iter().map(|name| format!("`{}`", text::one_line(name))).collect();
    (!names.is_empty()).then(|| format!("nearest: {}", names.join(", ")))
}
