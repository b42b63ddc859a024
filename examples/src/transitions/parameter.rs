//! A transition's parameters. The format gives their defaults in comments:
//!
//! ```glsl
//! uniform vec2 a, b; // = vec2(0.5)
//! uniform float c /* = 1.0 */, d /* = 2.0 */;
//! ```
//!
//! They are read from there and not from the package's JSON, which misses the second form and the samplers, and knows
//! nothing of the user's own files.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result, bail};
use regex_lite::Regex;
use uniformly::{Setting, schema::Numeric};

// Comments are matched too, so that a declaration inside one is passed over.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) //[^\r\n]* | (?s:/\*.*?\*/)
        | \buniform \s+ (?:(?:low|medium|high)p \s+)? (?<type>\w+) \s+
          (?<names>(?:(?s:/\*.*?\*/)|[^;=\[/])+) (?:=[^;]*)? ;
          (?:[\x20\t]* /[/*] [\x20\t]* = (?<default>[^;/*\r\n]*) [^\r\n]*)?";
    Regex::new(pattern).expect("the pattern is valid")
});
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)/\*.*?\*/|(?<name>\w+)(?:\s*/\*\s*=(?<default>.*?)\*/)?").expect("the pattern is valid")
});

pub struct Parameter {
    pub name: String,
    pub kind: Kind,
}

pub enum Kind {
    /// Its type, and its value as written and as read. Without one, the draw says that it is never set.
    Numbers(Numeric, Option<(String, Setting)>),
    /// Without a path it is the first photo.
    Image(Option<PathBuf>),
}

/// The parameters that `text` declares, at their defaults.
pub fn declared_in(text: &str, file: &Path) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    for declaration in DECLARATION.captures_iter(text) {
        let Some(ty) = declaration.name("type") else { continue };
        for declarator in NAME.captures_iter(&declaration["names"]) {
            let Some(name) = declarator.name("name") else { continue };
            let kind = match Numeric::from_glsl(ty.as_str()) {
                Some(numeric) => Kind::Numbers(numeric, None),
                None if ty.as_str() == "sampler2D" => Kind::Image(None),
                None => continue,
            };
            let mut parameter = Parameter { name: name.as_str().to_owned(), kind };
            let default = declarator.name("default").or(declaration.name("default"));
            if let (Some(default), Kind::Numbers(..)) = (default, &parameter.kind) {
                let place = || format!("{}:{}", file.display(), text[..ty.end()].lines().count());
                parameter.set(default.as_str()).with_context(place)?;
            }
            parameters.push(parameter);
        }
    }
    Ok(parameters)
}

impl Parameter {
    pub fn set(&mut self, text: &str) -> Result<()> {
        match &mut self.kind {
            Kind::Image(path) => *path = Some(text.into()),
            Kind::Numbers(ty, value) => {
                let text = text.trim();
                let Some(parsed) = parse_value(*ty, text) else {
                    let sample = vec!["1"; ty.words()].join(",");
                    bail!("`{}` has the type {}, and `{text}` is not one; `{sample}` would be", self.name, ty.glsl());
                };
                *value = Some((text.to_owned(), parsed));
            }
        }
        Ok(())
    }
}

/// Reads `1,2` or `vec2(1, 2)`. As in GLSL, one number stands for all of a vector.
pub fn parse_value(ty: Numeric, text: &str) -> Option<Setting> {
    let arguments = text.strip_prefix(ty.glsl()).and_then(|rest| rest.trim().strip_prefix('(')?.strip_suffix(')'));
    let component = |text: &str| match text.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        number => number.parse::<f64>().ok().filter(|&number| (number as f32).is_finite()),
    };
    let components = arguments.unwrap_or(text).split(',').map(component).collect::<Option<Vec<_>>>()?;
    match components[..] {
        [all] if !ty.glsl().starts_with("mat") => Setting::from_components(ty, &vec![all; ty.words()]),
        _ => Setting::from_components(ty, &components),
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.kind {
            Kind::Numbers(ty, Some((text, _))) => write!(f, "{} {name} = {text}", ty.glsl()),
            Kind::Numbers(ty, None) => write!(f, "{} {name}", ty.glsl()),
            Kind::Image(Some(path)) => write!(f, "sampler2D {name} = {}", path.display()),
            Kind::Image(None) => write!(f, "sampler2D {name} = the first photo"),
        }
    }
}
