//! Rewrites of text that has been preprocessed. None moves a line, so a log still names the user's.

/// One word of GLSL, with the text on either side.
pub(super) struct Word<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

impl Word<'_> {
    /// The word that stands directly before this one, or `""`.
    pub fn previous(&self) -> &str {
        self.before.trim_end().rsplit(|c| !is_in_word(c)).next().unwrap_or_default()
    }

    /// Whether it names a function or a constructor, to call it or to declare it.
    pub fn has_arguments(&self) -> bool {
        self.after.trim_start().starts_with('(')
    }

    pub fn declares_struct(&self) -> bool {
        self.previous() == "struct"
    }

    pub fn declares_function(&self) -> bool {
        self.has_arguments() && !matches!(self.previous(), "" | "return" | "else" | "do")
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_in_word)?;
        end = text[start..].find(|c| !is_in_word(c)).map_or(text.len(), |length| start + length);
        Some(Word { before: &text[..start], text: &text[start..end], after: &text[end..] })
    })
}

/// Replaces each word for which `replacement` has one. Returns whether there was any.
pub(super) fn replace_words(text: &mut String, replacement: impl Fn(&Word) -> Option<String>) -> bool {
    let (mut edited, mut copied) = (String::new(), 0);
    for word in words(text) {
        if let Some(new) = replacement(&word) {
            edited.extend([&word.before[copied..], &new]);
            copied = word.before.len() + word.text.len();
        }
    }
    if copied > 0 {
        *text = edited + &text[copied..];
    }
    copied > 0
}
