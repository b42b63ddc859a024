//! The words of GLSL text, which tell what an import must declare before any context has read the text.

use std::collections::HashSet;

/// Each name, keyword and number that is not in a comment, in order. Those of inactive branches are among them.
pub(super) fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let mut rest = text;
    std::iter::from_fn(move || {
        while !rest.starts_with(is_in_word) {
            let first = rest.chars().next()?;
            rest = &rest[comment_length(rest.as_bytes()).unwrap_or(first.len_utf8())..];
        }
        let (word, after) = rest.split_at(rest.find(|character| !is_in_word(character)).unwrap_or(rest.len()));
        rest = after;
        Some(word)
    })
}

/// All the words of these texts.
pub(super) fn set_of_words<'a>(texts: impl IntoIterator<Item = &'a str>) -> HashSet<String> {
    let distinct: HashSet<&str> = texts.into_iter().flat_map(words_of).collect();
    distinct.into_iter().map(str::to_owned).collect()
}

/// Whether `text` has the word `name` right after the word `ty`.
pub(super) fn declares(text: &str, ty: &str, name: &str) -> bool {
    words_of(text).zip(words_of(text).skip(1)).any(|pair| pair == (ty, name))
}

/// The length of the comment that `text` starts with, without the line break after it. An open one runs to the end.
pub(super) fn comment_length(text: &[u8]) -> Option<usize> {
    let length = match text {
        [b'/', b'/', ..] => text.iter().position(|byte| matches!(byte, b'\n' | b'\r')),
        [b'/', b'*', inside @ ..] => inside.windows(2).position(|two| two == b"*/").map(|end| end + 4),
        _ => return None,
    };
    Some(length.unwrap_or(text.len()))
}
