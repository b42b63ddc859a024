//! Rewrites of assembled text. None moves a line, so a driver's log still names the user's.

/// One word of GLSL, with the text on either side.
pub(crate) struct Word<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

impl Word<'_> {
    /// Whether it is being declared with the type `ty`.
    pub fn follows(&self, ty: &str) -> bool {
        self.before.trim_end().strip_suffix(ty).is_some_and(|rest| !rest.ends_with(is_in_word))
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Replaces each word for which `replacement` has one, in macros too. Returns whether there was any.
pub(crate) fn replace_words<'r>(text: &mut String, replacement: impl Fn(&Word) -> Option<&'r str>) -> bool {
    let (mut edited, mut copied, mut end) = (String::new(), 0, 0);
    while let Some(start) = text[end..].find(is_in_word).map(|offset| end + offset) {
        end = text[start..].find(|c| !is_in_word(c)).map_or(text.len(), |length| start + length);
        if let Some(new) = replacement(&Word { before: &text[..start], text: &text[start..end], after: &text[end..] }) {
            edited.extend([&text[copied..start], new]);
            copied = end;
        }
    }
    if copied > 0 {
        *text = edited + &text[copied..];
    }
    copied > 0
}

/// Renames `main` to `inner`, and appends `declarations` and a new `main` that calls it between two statements.
pub(crate) fn wrap_main(text: &mut String, inner: &str, declarations: &str, [before, after]: [&str; 2]) {
    // A member of a uniform may be called `main` too, and must keep its name.
    let is_function = |word: &Word| word.after.trim_start().starts_with('(') || word.after.starts_with('\n');
    // Without a `main`, the driver's own complaint is the clearest.
    if replace_words(text, |word| (word.text == "main" && is_function(word)).then_some(inner)) {
        text.push_str(&format!("{declarations}\nvoid main() {{ {before} {inner}(); {after} }}\n"));
    }
}
