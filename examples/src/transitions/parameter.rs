//! The parameters of a transition: its own uniforms. The gl-transitions format gives their defaults in comments:
//!
//! ```glsl
//! uniform vec2 a, b; // = vec2(0.5)
//! uniform float c /* = 1.0 */, d /* = 2.0 */;
//! ```
//!
//! The package's JSON lists defaults too, but it misses the second form and the samplers, and a user's own file has no
//! JSON.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use uniformly::{
    Reflect, Source, Stage, Values,
    reflect::Declaration,
    schema::{Numeric, Type},
};

/// A uniform that a transition declares, and its current value.
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
}

pub enum Kind {
    /// A scalar, a vector or a matrix. If it has neither a value nor an initializer, drawing fails and names it.
    ///
    /// `--list` prints the text that the value was set from.
    Numeric { ty: Numeric, text: Option<String> },
    /// A `sampler2D`. Without a path, it samples the first photo.
    Image { path: Option<PathBuf> },
}

/// Lists the parameters that `text` declares, and puts their defaults in `numbers`. `file` is its name in errors.
pub fn declared_in(text: &str, file: &Path, numbers: &mut Values) -> Result<Vec<Parameter>> {
    let source = Source::new().stage(Stage::Fragment, &file.to_string_lossy(), text.to_owned());
    let mut parameters = Vec::new();
    for uniform in Values::declared_in(&source)?.describe() {
        let kind = match uniform.ty {
            Type::Numeric(ty) => Kind::Numeric { ty, text: None },
            Type::Sampler(_) => Kind::Image { path: None },
            _ => continue,
        };
        let mut parameter = Parameter { name: uniform.name.to_owned(), kind };
        if let (Kind::Numeric { .. }, Some(default)) = (&parameter.kind, default_in(uniform.doc)) {
            parameter.set(default, numbers).with_context(|| uniform.place.to_owned())?;
        }
        parameters.push(parameter);
    }
    Ok(parameters)
}

/// Returns the `0.5` of a comment such as `= 0.5; // a remark`.
fn default_in(comment: &str) -> Option<&str> {
    comment.strip_prefix('=')?.split([';', '/', '*']).next()
}

impl Parameter {
    /// Sets the parameter from text: the path of an image, or a value that goes into `numbers`.
    pub fn set(&mut self, new_text: &str, numbers: &mut Values) -> Result<()> {
        match &mut self.kind {
            Kind::Image { path } => *path = Some(new_text.into()),
            Kind::Numeric { ty, text } => {
                // Parameters are optional, since an `#if` may leave a declaration out on some drivers.
                numbers.declare(&self.name, Declaration::new(Type::Numeric(*ty)).optional(true))?;
                numbers.set_from_text(&self.name, new_text)?;
                *text = Some(new_text.trim().to_owned());
            }
        }
        Ok(())
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.kind {
            Kind::Numeric { ty, text: Some(text) } => write!(f, "{} {name} = {text}", ty.glsl()),
            Kind::Numeric { ty, text: None } => write!(f, "{} {name}", ty.glsl()),
            Kind::Image { path: Some(path) } => write!(f, "sampler2D {name} = {}", path.display()),
            Kind::Image { path: None } => write!(f, "sampler2D {name} = the first photo"),
        }
    }
}
