//! A .frag, Shadertoy or ISF file as a chain, which follows the file as it is saved. `play` and the editor share it.

mod notes;
mod usual_names;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use uniformly::{
    Chain, Meaning, Reflect, Setting, Shader, Source, Stage, Values, Watch,
    chain::{Feed, PassSize, SizeOf},
    import::{self, Kind},
    reflect::Declaration,
};

pub use notes::Notes;
pub use usual_names::feed_usual_names;

pub struct ShaderFile {
    path: PathBuf,
    watch: Watch,
    /// The files that the watch follows: the shader, its includes, and its vertex stage.
    files: Source,
    /// The values that the chain in use started with.
    defaults_in_use: Values,
    /// The values that the file had when it was last read. That text may have failed to draw.
    defaults: Values,
    /// What a plain shader's comments said of its uniforms then.
    notes: Notes,
}

impl ShaderFile {
    /// Starts to follow a file. Another thread calls `wake` when it may have changed.
    pub fn watch(path: &Path, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let files = open_stages(path)?;
        let watch = Watch::new(&files, wake)?;
        Ok(Self {
            path: path.to_owned(),
            watch,
            files,
            defaults_in_use: Values::new(),
            defaults: Values::new(),
            notes: Notes::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file has changed since the last call.
    pub fn has_changed(&mut self) -> bool {
        self.watch.poll(&self.files).is_some()
    }

    /// Makes a chain of the file as it is now. All its sliders are values of the chain.
    ///
    /// Each starts from its value in `current`, so that a save does not reset it, unless its default was edited.
    pub fn read(&mut self, current: &Values) -> Result<Chain> {
        let mut chain = match Kind::of_file(&self.path)? {
            Some(_) => {
                self.notes = Notes::default();
                import::open(&self.path)?
            }
            None if self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) => {
                bail!("{} is neither GLSL nor the export of a Shadertoy", self.path.display())
            }
            None => {
                let source = open_stages(&self.path)?;
                self.notes = Notes::read(&source)?;
                chain_of_fragment(source, &self.notes)?
            }
        };
        let defaults = chain.values().clone();
        for name in defaults.describe().iter().map(|field| field.ident) {
            if self.defaults_in_use.get_by_name(name) == defaults.get_by_name(name)
                && let Ok(value) = current.get_by_name(name)
            {
                // A value that the new range or type refuses goes back to its default.
                _ = self.set(chain.values_mut(), name, value);
            }
        }
        self.defaults = defaults;
        Ok(chain)
    }

    /// Notes that the chain that was read last is now in use, so that a later edit is judged against its defaults.
    pub fn note_in_use(&mut self) {
        self.defaults_in_use.clone_from(&self.defaults);
    }

    /// Sets one of the values of the chain that was read last. Only a range that the file states can refuse it.
    pub fn set(&self, values: &mut Values, name: &str, value: Setting) -> Result<()> {
        self.notes.set(values, name, value)
    }

    /// Does what [`set`](Self::set) does, with text from a command line.
    pub fn set_from_text(&self, values: &mut Values, name: &str, text: &str) -> Result<()> {
        self.notes.set_from_text(values, name, text)
    }
}

/// The file as a fragment stage, with the vertex stage of the same name if there is one. A Shadertoy has none.
fn open_stages(path: &Path) -> Result<Source> {
    let source = Source::new().open(Stage::Fragment, path)?;
    let beside = ["vs", "vert"].map(|extension| path.with_extension(extension));
    match beside.iter().find(|other| *other != path && other.is_file()) {
        Some(vertex_stage) if Kind::of_file(path)? != Some(Kind::Shadertoy) => {
            Ok(source.open(Stage::Vertex, vertex_stage)?)
        }
        _ => Ok(source),
    }
}

/// A chain of one plain fragment shader, which reads and writes encoded colour, as it would in a browser.
fn chain_of_fragment(source: Source, notes: &Notes) -> Result<Chain> {
    let values = notes.values(&Notes::default(), &Values::new());
    // The ranges belong to the chain's sliders. In the pass they would refuse what those have been widened to hold.
    let mut unbounded = values.clone();
    for field in values.describe() {
        unbounded.declare(field.ident, Declaration::new(field.ty).optional(true))?;
    }
    let mut chain = Chain::new();
    let id = chain.push(Shader::with_source(unbounded, source)).id();
    chain[id].size = Some(PassSize::scaled(SizeOf::Target, 1.0));
    chain[id].expects = Some(Meaning::Encoded);
    chain[id].meaning = Some(Meaning::Encoded);
    feed_usual_names(&mut chain, id)?;

    let connected = chain.connections(id).filter_map(|(field, _)| field);
    let fed = chain[id].feeds().map(|(field, _)| field);
    let supplied: Vec<_> = connected.chain(fed).chain(chain[id].pass().input_field()).map(str::to_owned).collect();
    for name in values.describe().iter().map(|field| field.ident) {
        if let Some(declaration) = values.declaration(name).filter(|_| !supplied.iter().any(|field| field == name)) {
            chain.values_mut().declare(name, declaration.clone())?;
            chain.values_mut().set_by_name(name, values.get_by_name(name)?)?;
            chain[id].feed(name, Feed::Value(name.to_owned()))?;
        }
    }
    Ok(chain)
}
