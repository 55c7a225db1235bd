//! Keeps users' text harmless in a terminal and in a suggested command.

use std::borrow::Cow;
use std::fmt::Write;

/// A character that would act on a terminal, or that cannot be seen in one.
pub fn is_invisible(char: char) -> bool {
    char.is_control()
        || matches!(char, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}' | '\u{feff}'
            | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

/// Appends a stand-in for a character that [`is_invisible`].
pub fn push_stand_in(text: &mut String, char: char) {
    match char {
        '\0'..='\x1f' => text.extend(char::from_u32(0x2400 + char as u32)),
        '\x7f' => text.push('␡'),
        _ => _ = write!(text, "<U+{:04X}>", char as u32),
    }
}

/// The text with a stand-in for each invisible character but newline and tab.
pub fn printable(text: &str) -> Cow<'_, str> {
    with_stand_ins(text, |char| char != '\n' && char != '\t' && is_invisible(char))
}

/// Like [`printable`], for a name that must stay on its line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    with_stand_ins(text, is_invisible)
}

fn with_stand_ins(text: &str, needs_one: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(needs_one) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for char in text.chars() {
        if needs_one(char) { push_stand_in(&mut shown, char) } else { shown.push(char) }
    }
    Cow::Owned(shown)
}

/// One word of a command that people will paste into a shell.
pub fn shell_word(word: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:@+,=".contains(&byte);
    if !word.is_empty() && word.bytes().all(is_plain) {
        return word.to_owned();
    }
    if !word.contains(is_invisible) {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    let mut quoted = String::from("$'");
    for byte in word.bytes() {
        let _ = if is_plain(byte) {
            quoted.write_char(byte as char)
        } else {
            write!(quoted, "\\x{byte:02x}")
        };
    }
    quoted + "'"
}

/// Like [`shell_word`], for a last argument that must not be taken for a flag.
pub fn shell_operand(word: &str) -> String {
    format!("{}{}", if word.starts_with('-') { "-- " } else { "" }, shell_word(word))
}

/// The text without the escape sequences that set colours and styles.
#[cfg(feature = "runner")]
pub fn without_colors(output: &str) -> String {
    let mut pieces = output.split("\x1b[");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece
            .trim_start_matches(|char: char| char.is_ascii_digit() || char == ';')
            .strip_prefix('m')
        {
            Some(rest) => text += rest,
            None => text.extend(["\x1b[", piece]),
        }
    }
    text
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_get_stand_ins() {
        assert_eq!(printable("\x1b]0;x\x07\t\u{9b}\u{202e}é\n"), "␛]0;x␇\t<U+009B><U+202E>é\n");
        assert_eq!(one_line("a\nb"), "a␊b");
    }

    #[cfg(unix)]
    #[test]
    fn a_shell_reads_any_word_back() {
        let mut random = fastrand::Rng::with_seed(3);
        let alphabet: Vec<char> = "a '\"\\$`!*#~\n\x1bé\u{202e};(".chars().collect();
        let words: Vec<String> = (0..500)
            .map(|_| (0..random.usize(0..7)).map(|_| *random.choice(&alphabet).unwrap()).collect())
            .collect();
        let quoted: Vec<String> = words.iter().map(|word| shell_word(word)).collect();
        assert!(!quoted.concat().contains(is_invisible));
        let script = format!("printf '%s\\0' {}", quoted.join(" "));
        let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), words.join("\0") + "\0");
    }
}
