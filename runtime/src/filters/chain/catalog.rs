//! Filters by name.

use std::{
    any::{Any, TypeId},
    fmt,
    sync::Arc,
};

use super::ChainPass;
use crate::{Denoise, MotionBlur, Taa, Upscale};

/// Filters by the names that presets store and menus list. A name that was ever saved should never change.
///
/// ```
/// use uniformly::{Catalog, Chain, Sampler2D, Shader, Uniforms};
///
/// #[derive(Uniforms, Default)]
/// struct Invert {
///     source: Sampler2D,
/// }
///
/// let glsl = "uniform sampler2D source; in vec2 uv; out vec4 color;
///             void main() { color = texture(source, uv); color.rgb = 1.0 - color.rgb; }";
/// let catalog = Catalog::shipped().with("my.invert", move || Shader::with_source(Invert::default(), glsl));
/// let mut chain = Chain::new();
/// chain.push_boxed(catalog.make("my.invert").unwrap());
/// ```
#[derive(Clone)]
pub struct Catalog(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    name: String,
    ty: TypeId,
    make: Arc<dyn Fn() -> Box<dyn ChainPass> + Send + Sync>,
}

impl Catalog {
    /// The filters of this library. No name of theirs will ever have a dot, so give yours one.
    pub fn shipped() -> Self {
        crate::image::catalog()
            .with("taa", Taa::default)
            .with("upscale", Upscale::default)
            .with("motion_blur", MotionBlur::default)
            .with("denoise", Denoise::default)
    }

    /// No filters.
    pub fn empty() -> Self {
        Self(Vec::new())
    }

    /// Adds a filter, in place of any of that name. A type with several names is saved under its first.
    pub fn with<P: ChainPass>(mut self, name: &str, make: impl Fn() -> P + Send + Sync + 'static) -> Self {
        self.0.retain(|entry| entry.name != name);
        self.0.push(Entry { name: name.to_owned(), ty: TypeId::of::<P>(), make: Arc::new(move || Box::new(make())) });
        self
    }

    /// The names, in the order in which they were added.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|entry| entry.name.as_str())
    }

    /// A new pass of the filter of this name.
    pub fn make(&self, name: &str) -> Option<Box<dyn ChainPass>> {
        self.0.iter().find(|entry| entry.name == name).map(|entry| (entry.make)())
    }

    /// The name of the filter that has the type of `pass`.
    pub fn name_of(&self, pass: &dyn ChainPass) -> Option<&str> {
        let ty = (pass as &dyn Any).type_id();
        self.0.iter().find(|entry| entry.ty == ty).map(|entry| entry.name.as_str())
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
