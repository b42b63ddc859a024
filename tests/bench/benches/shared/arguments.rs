//! The command line that the benchmarks share: the names of the parts to run, and `--seconds N`.

use std::{sync::LazyLock, time::Duration};

struct Arguments {
    parts: Vec<String>,
    turns: Duration,
}

static ARGUMENTS: LazyLock<Arguments> = LazyLock::new(|| {
    let mut arguments = Arguments { parts: Vec::new(), turns: Duration::from_secs(4) };
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        match word.as_str() {
            // Cargo adds this one.
            "--bench" => {}
            "--seconds" => {
                let seconds = words.next().and_then(|number| Duration::try_from_secs_f64(number.parse().ok()?).ok());
                arguments.turns = seconds.unwrap_or_else(|| refuse("`--seconds` needs a number"));
            }
            _ => arguments.parts.push(word),
        }
    }
    arguments
});

/// How long the rows of one column take turns.
pub fn time_per_column() -> Duration {
    ARGUMENTS.turns
}

/// The parts that were asked for, or all of them if none was. An unknown name ends the process.
pub fn chosen<T>(parts: &[T], name_of: fn(&T) -> &'static str) -> impl Iterator<Item = &T> {
    let wanted = &ARGUMENTS.parts;
    let names: Vec<_> = parts.iter().map(name_of).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        refuse(&format!("there is no part `{unknown}`; choose from {}", names.join(", ")));
    }
    parts.iter().filter(move |part| wanted.is_empty() || wanted.iter().any(|name| name == name_of(part)))
}

/// Ends the process with a message.
pub fn refuse(message: &str) -> ! {
    eprintln!("{message}");
    std::process::exit(1)
}
