//! Filters by name.

use std::{
    any::{Any, TypeId},
    fmt,
    sync::Arc,
};

use super::ChainPass;

/// Filters by the names that presets store and menus list. A name that was ever saved should never change.
///
/// A catalog also says what else a preset may do. For presets from strangers, allow neither
/// [GLSL](Self::allow_glsl) nor [outside files](Self::allow_outside_files).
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
pub struct Catalog {
    entries: Vec<Entry>,
    allows_glsl: bool,
    allows_outside_files: bool,
    leaves_out_textures: bool,
}

#[derive(Clone)]
struct Entry {
    name: String,
    ty: TypeId,
    make: Arc<dyn Fn() -> Box<dyn ChainPass> + Send + Sync>,
}

impl Catalog {
    /// A catalog without filters. It allows neither GLSL nor outside files.
    pub fn empty() -> Self {
        Self { entries: Vec::new(), allows_glsl: false, allows_outside_files: false, leaves_out_textures: false }
    }

    /// Whether a preset may hold GLSL or defines, which are code that the driver compiles and runs.
    pub fn allow_glsl(self, allows_glsl: bool) -> Self {
        Self { allows_glsl, ..self }
    }

    /// Whether a preset may name files outside its own folder. A preset that is only text has no folder.
    pub fn allow_outside_files(self, allows_outside_files: bool) -> Self {
        Self { allows_outside_files, ..self }
    }

    /// Whether a chain is saved without the textures that its passes hold, for you to give again. Otherwise they are an
    /// error, since a preset cannot store them.
    pub fn leave_out_textures(self, leaves_out_textures: bool) -> Self {
        Self { leaves_out_textures, ..self }
    }

    /// See [`allow_glsl`](Self::allow_glsl).
    pub fn allows_glsl(&self) -> bool {
        self.allows_glsl
    }

    /// See [`allow_outside_files`](Self::allow_outside_files).
    pub fn allows_outside_files(&self) -> bool {
        self.allows_outside_files
    }

    /// See [`leave_out_textures`](Self::leave_out_textures).
    pub fn leaves_out_textures(&self) -> bool {
        self.leaves_out_textures
    }

    /// Adds a filter, in place of any of that name. A type with several names is saved under its first.
    pub fn with<P: ChainPass>(mut self, name: &str, make: impl Fn() -> P + Send + Sync + 'static) -> Self {
        self.entries.retain(|entry| entry.name != name);
        self.entries.push(Entry {
            name: name.to_owned(),
            ty: TypeId::of::<P>(),
            make: Arc::new(move || Box::new(make())),
        });
        self
    }

    /// The names, in the order in which they were added.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    /// A new pass of the filter of this name.
    pub fn make(&self, name: &str) -> Option<Box<dyn ChainPass>> {
        self.entries.iter().find(|entry| entry.name == name).map(|entry| (entry.make)())
    }

    /// The name of the filter that has the type of `pass`.
    pub fn name_of(&self, pass: &dyn ChainPass) -> Option<&str> {
        let ty = (pass as &dyn Any).type_id();
        self.entries.iter().find(|entry| entry.ty == ty).map(|entry| entry.name.as_str())
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
