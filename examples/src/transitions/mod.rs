//! Loads a shader in the format of gl-transitions, and gives the [`Source`] and the [`Values`] to draw it with.

mod package;
mod parameter;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use uniformly::{
    Gpu, Sampler2D, Source, Stage, Texture, Values,
    glam::{Vec2, vec2},
};

pub use package::names;
use parameter::{Kind, Parameter};

/// One transition, with the values of its parameters. `Display` prints its name, and a line for each parameter.
pub struct Transition {
    /// The name or the path that it was opened by.
    pub name: String,
    /// The GLSL, as it is in the file.
    pub text: String,
    path: PathBuf,
    parameters: Vec<Parameter>,
    /// The values of the numeric parameters that have one.
    numbers: Values,
}

impl Transition {
    /// Reads a transition of the package by its name, or a `.glsl` file by its path.
    pub fn open(name: &str) -> Result<Self> {
        let is_path = Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glsl"));
        let path = if is_path { name.into() } else { package::find(name)? };
        let bytes = std::fs::read(&path).with_context(|| path.display().to_string())?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let mut numbers = Values::new();
        let parameters = parameter::declared_in(&text, &path, &mut numbers)?;
        Ok(Self { name: name.to_owned(), text, path, parameters, numbers })
    }

    /// Sets a parameter from the text of a command line.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match self.parameters.iter_mut().find(|parameter| parameter.name == name) {
            Some(parameter) => parameter.set(value, &mut self.numbers),
            None => bail!("`{name}` is not a parameter of {self}"),
        }
    }

    /// The files that the transition reads: its images and its GLSL.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let images = self.parameters.iter().filter_map(|parameter| match &parameter.kind {
            Kind::Image { path } => path.as_deref(),
            Kind::Numeric { .. } => None,
        });
        images.chain([self.path.as_path()])
    }

    /// Wraps the transition in a whole fragment shader. The text is included, not pasted, so that errors name its own
    /// file and line.
    pub fn source(&self) -> Source {
        let file = self.path.to_string_lossy();
        let wrapper = include_str!("wrapper.frag").replace("TRANSITION_FILE", &file);
        Source::new().stage(Stage::Fragment, "<transition wrapper>", wrapper).include(&file, self.text.clone())
    }

    /// Makes a value for every uniform of [`source`](Self::source), for a target with the aspect ratio of `from`.
    /// `progress` starts at 0.
    pub fn values(&self, gpu: &mut Gpu, from: Sampler2D, to: Sampler2D) -> Result<Values> {
        let ratio = aspect_ratio(&from);
        let to_ratio = aspect_ratio(&to);
        let mut values = self
            .numbers
            .clone()
            .with("progress", 0.0)
            .with("ratio", ratio)
            .with("transitionFrom", from.clone())
            .with("transitionTo", to)
            .with("transitionCrop", vec2(ratio / to_ratio, to_ratio / ratio).min(Vec2::ONE));
        for Parameter { name, kind } in &self.parameters {
            match kind {
                Kind::Numeric { .. } => {}
                Kind::Image { path: Some(path) } => {
                    // An image parameter is a mask or a displacement map, so its numbers must not be converted.
                    values = values.with_optional(name, Texture::open_data(gpu, path)?.sampler());
                }
                Kind::Image { path: None } => values = values.with_optional(name, from.clone()),
            }
        }
        Ok(values)
    }
}

fn aspect_ratio(photo: &Sampler2D) -> f32 {
    photo.size().map_or(1.0, |size| size.x as f32 / size.y as f32)
}

impl fmt::Display for Transition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, if self.parameters.is_empty() { " (no parameters)" } else { ":" })?;
        for parameter in &self.parameters {
            write!(f, "\n    {parameter}")?;
        }
        Ok(())
    }
}
