//! Puts the user's files and lines into a driver's log.

/// Rewrites the position in each line of `log`. `place` turns a line number of the driver's text into `file:line`.
pub(crate) fn translate_log(log: &str, place: impl Fn(usize) -> Option<String>) -> String {
    let translate_line = |line: &str| {
        let LogLine { severity, line_number, message } = LogLine::parse(line)?;
        Some(format!("{}: {}{message}", place(line_number)?, severity.to_lowercase()))
    };
    let lines = log.lines().map(|line| line.trim_end_matches('\0')).filter(|line| !line.trim().is_empty());
    lines.map(|line| translate_line(line).unwrap_or_else(|| line.to_owned())).collect::<Vec<_>>().join("\n")
}

/// A line of a log that names a position.
struct LogLine<'a> {
    /// What stands before the position, such as `ERROR: `. Some drivers put the severity in the message instead.
    severity: &'a str,
    line_number: usize,
    message: &'a str,
}

impl<'a> LogLine<'a> {
    /// Mesa writes a position as `0:12(3)`, NVIDIA as `0(12)`, and the others as `ERROR: 0:12`.
    fn parse(line: &'a str) -> Option<Self> {
        // NVIDIA gives no line for the end of the text.
        if let Some(message) = line.strip_prefix("(0) : ") {
            return Some(Self { severity: "", line_number: usize::MAX, message });
        }
        let (severity, rest) = line.split_at(line.find(|c: char| c.is_ascii_digit())?);
        let rest = rest.strip_prefix("0:").or(rest.strip_prefix("0("))?;
        let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        // Mesa's column is left out, since it counts in text without comments.
        let (_column, message) = rest.split_once(':')?;
        Some(Self { severity, line_number: number.parse().ok()?, message: message.trim_start() })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_vendors_position_becomes_the_users() {
        let translate = |log| super::translate_log(log, |line| Some(format!("a.frag:{}", line - 10)));
        assert_eq!(translate("0:12(3): error: no `x'\n"), "a.frag:2: error: no `x'");
        assert_eq!(translate("0(12) : error C1503: no x"), "a.frag:2: error C1503: no x");
        assert_eq!(translate("ERROR: 0:12: 'x' : unknown"), "a.frag:2: error: 'x' : unknown");
        assert_eq!(
            super::translate_log("(0) : error C0000: $end", |_| Some("a.frag:9".into())),
            "a.frag:9: error C0000: $end"
        );
        assert_eq!(translate("ERROR: 1 compilation errors."), "ERROR: 1 compilation errors.");
    }
}
