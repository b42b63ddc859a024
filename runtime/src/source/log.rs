//! Puts the user's files and lines into a driver's log.

/// Rewrites each line's position, `0:12(3)` (Mesa), `0(12)` (NVIDIA) or `ERROR: 0:12` (the rest), through `place`.
/// NVIDIA gives the end of the text no line, and it is passed as the greatest.
pub(crate) fn translate(log: &str, place: impl Fn(usize) -> Option<String>) -> String {
    let translate_line = |line: &str| {
        if let Some(message) = line.strip_prefix("(0) : ") {
            return Some(format!("{}: {message}", place(usize::MAX)?));
        }
        let (severity, rest) = line.split_at(line.find(|c: char| c.is_ascii_digit())?);
        let rest = rest.strip_prefix("0:").or(rest.strip_prefix("0("))?;
        let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        // The column is left out, as it counts text without comments.
        let message = rest.split_once(':')?.1.trim_start();
        Some(format!("{}: {}{message}", place(number.parse().ok()?)?, severity.to_lowercase()))
    };
    let lines = log.lines().map(|line| line.trim_end_matches('\0')).filter(|line| !line.trim().is_empty());
    lines.map(|line| translate_line(line).unwrap_or_else(|| line.to_owned())).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_vendors_position_becomes_the_users() {
        let translate = |log| super::translate(log, |line| Some(format!("a.frag:{}", line - 10)));
        assert_eq!(translate("0:12(3): error: no `x'\n"), "a.frag:2: error: no `x'");
        assert_eq!(translate("0(12) : error C1503: no x"), "a.frag:2: error C1503: no x");
        assert_eq!(translate("ERROR: 0:12: 'x' : unknown"), "a.frag:2: error: 'x' : unknown");
        assert_eq!(
            super::translate("(0) : error C0000: $end", |_| Some("a.frag:9".into())),
            "a.frag:9: error C0000: $end"
        );
        assert_eq!(translate("ERROR: 1 compilation errors."), "ERROR: 1 compilation errors.");
    }
}
