//! One line of tab-separated text fields: the syntax of records and of messages between processes.

use std::borrow::Cow;

/// Joins fields into a line, without its newline.
pub fn join(fields: &[&str]) -> String {
    let mut line = String::with_capacity(256);
    for (index, field) in fields.iter().enumerate() {
        if index > 0 {
            line.push('\t');
        }
        // Searching bytes runs in the optimised standard library even in a debug build.
        let bytes = field.as_bytes();
        if bytes.contains(&b'\\')
            || bytes.contains(&b'\t')
            || bytes.contains(&b'\n')
            || bytes.contains(&b'\r')
        {
            line += &field
                .replace('\\', "\\\\")
                .replace('\t', "\\t")
                .replace('\n', "\\n")
                .replace('\r', "\\r");
        } else {
            line += field;
        }
    }
    line
}

pub fn split(line: &str) -> Vec<Cow<'_, str>> {
    if line.as_bytes().contains(&b'\\') {
        line.split('\t').map(|field| Cow::Owned(unescape(field))).collect()
    } else {
        line.split('\t').map(Cow::Borrowed).collect()
    }
}

fn unescape(field: &str) -> String {
    let mut text = String::with_capacity(field.len());
    let mut chars = field.chars();
    while let Some(char) = chars.next() {
        text.push(match char {
            '\\' => match chars.next() {
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                _ => '\\',
            },
            _ => char,
        });
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_fields_survive_as_one_line() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = ['\\', '\t', '\n', '\r', 't', 'n', 'é', '\0', ' '];
        for _ in 0..5000 {
            let fields: Vec<String> = (0..random.usize(1..5))
                .map(|_| {
                    (0..random.usize(0..6)).map(|_| random.choice(alphabet).unwrap()).collect()
                })
                .collect();
            let line = super::join(&fields.iter().map(String::as_str).collect::<Vec<_>>());
            assert!(!line.contains(['\n', '\r']), "{line:?}");
            assert_eq!(super::split(&line), fields);
        }
    }
}
