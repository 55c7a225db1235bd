//! Compares texts whose numbers may differ a little.
//!
//! All of it is `#[inline]`, so that only the crates that use it pay to compile it.

#[inline]
pub fn is_within(mut a: &str, mut b: &str, epsilon: f64) -> bool {
    while a != b {
        let ((a_text, a_number, a_rest), (b_text, b_number, b_rest)) =
            (next_number(a), next_number(b));
        let distance = match (a_number.parse::<i128>(), b_number.parse::<i128>()) {
            _ if a_number == b_number => Some(0.0),
            // Large integers that differ can be the same `f64`.
            (Ok(a), Ok(b)) => Some(a.abs_diff(b) as f64),
            _ => a_number
                .parse::<f64>()
                .ok()
                .zip(b_number.parse::<f64>().ok())
                .map(|(a, b)| (a - b).abs()),
        };
        // In binary, 1.1 - 1.0 is a little more than 0.1.
        if a_text != b_text || !distance.is_some_and(|distance| distance <= epsilon * (1.0 + 1e-9))
        {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    true
}

/// The text before the first number, that number, and the rest.
#[inline]
fn next_number(text: &str) -> (&str, &str, &str) {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let skip_digits = |from: usize| (from..).find(|&at| !is_digit(at)).unwrap_or(from);
    let is_free =
        |at: usize| !text[..at].ends_with(|char: char| char.is_alphanumeric() || char == '_');
    let Some(digit) = (0..bytes.len()).find(|&at| is_digit(at) && is_free(at)) else {
        return (text, "", "");
    };
    let start = digit - usize::from(text[..digit].ends_with('-') && is_free(digit - 1));
    let mut end = skip_digits(digit);
    for markers in [&["."][..], &["e", "e-", "e+", "E", "E-", "E+"]] {
        if let Some(marker) =
            markers.iter().find(|it| text[end..].starts_with(**it) && is_digit(end + it.len()))
        {
            end = skip_digits(end + marker.len());
        }
    }
    (&text[..start], &text[start..end], &text[end..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_numbers_may_differ_and_only_a_little() {
        for (a, b, is_match) in [
            ("at (1.0, -0.04) in 3ms", "at (1.1, 0.04) in 3.0ms", true),
            ("1e-3", "0", true),
            ("1..2", "1..2.05", true),
            ("1.0", "1.11", false),
            ("x1.0", "x2.0", false),
            ("1 a", "1 b", false),
            ("1", "1 2", false),
            ("é", "é1", false),
            ("NaN", "0", false),
            ("9007199254740992", "9007199254740993", false),
            ("1e999", "2e999", false),
        ] {
            assert_eq!(
                (super::is_within(a, b, 0.1), super::is_within(b, a, 0.1)),
                (is_match, is_match),
                "{a} {b}"
            );
        }
    }
}
