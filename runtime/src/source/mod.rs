//! GLSL text: where it comes from, and the rewrites that it gets before any driver sees it.

mod as_compute;
mod comments;
mod declared_values;
mod defaults;
mod define;
mod disk;
mod flip;
mod full_screen;
#[cfg(feature = "chain")]
mod join;
mod log;
#[cfg(any(feature = "gl", feature = "vulkan"))]
mod name_clashes;
mod objects;
mod old_glsl;
mod opaque_outputs;
mod renaming;
mod vulkan_style;
#[cfg(feature = "reload")]
mod watch;
#[cfg(feature = "reload")]
mod watcher;

use std::borrow::Cow;

pub(crate) use as_compute::{GROUP_SIZE, OUTPUT_IMAGES, StoredOutput, VIEWPORT};
#[cfg(any(feature = "gl", feature = "vulkan"))]
pub(crate) use defaults::default_point_size;
pub use define::DefineValue;
use disk::Disk;
pub(crate) use flip::FLIP;
pub(crate) use full_screen::FULL_SCREEN_VERTEX;
#[cfg(feature = "chain")]
pub(crate) use join::{ColorFunction, Demand, MAIN_INPUT};
pub(crate) use log::translate_log;
#[cfg(any(feature = "gl", feature = "vulkan"))]
pub(crate) use name_clashes::rename_clashes;
pub(crate) use objects::{FIRST_OBJECT, OBJECTS, ObjectLayout};
pub(crate) use renaming::Renaming;
pub(crate) use uniform_glsl::PerStage;
use uniform_glsl::{Assembled, Draft, Driver, Files, Program, Question};
pub use uniform_glsl::{Dialect, Stage};
pub(crate) use vulkan_style::accept_vulkan_style;
#[cfg(feature = "reload")]
pub use watch::Watch;

use crate::error::{Error, Result};

/// The uniforms and the block that we add to a program. Once it is linked they go by these names, which no user's can have.
fn added_names() -> impl Iterator<Item = &'static str> {
    [FLIP, FIRST_OBJECT, OBJECTS, VIEWPORT].into_iter().chain(OUTPUT_IMAGES)
}

/// Whether `name` is one of [`added_names`].
pub(crate) fn is_added_name(name: &str) -> bool {
    added_names().any(|added| added == name)
}

/// What one of [`added_names`] is called in a program whose added names start with `prefix`.
fn name_in_glsl(prefix: &str, added: &str) -> String {
    format!("{prefix}{}", added.trim_matches(['<', '>']))
}

/// The one of [`added_names`] that a driver's `name` stands for.
pub(crate) fn added_name(prefix: &str, name: &str) -> Option<&'static str> {
    let stem = name.strip_prefix(prefix)?;
    added_names().find(|added| added.trim_matches(['<', '>']) == stem)
}

/// A file's name as `Files` keeps it.
fn normalized_name(name: &str) -> String {
    Files::default().insert(name, "")
}

/// The GLSL of a program: its stages, the files that they include, and defines.
///
/// A bare string is a fragment shader. A program without a vertex stage gets one that covers the target, and gives
/// the shader's one `in vec2` the coordinates, from (0, 0) at the bottom left. A program without a fragment stage
/// writes only depth and stencil. Text without `#version` gets the context's own, with `highp`, and so does
/// GLSL 100, 110 and 120, whose old words are replaced.
///
/// ```
/// use uniformly::{Source, Stage};
///
/// let source = Source::new()
///     .stage(Stage::Fragment, "tint.frag", "#include \"tint.glsl\"\nout vec4 color; void main() { color = tint(); }")
///     .include("tint.glsl", "vec4 tint() { return vec4(LEVEL); }")
///     .define("LEVEL", 0.5);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    /// Each stage and the name of its file, in the order of the pipeline.
    stages: Vec<(Stage, String)>,
    files: Files,
    /// Each macro's name and text, sorted by name, so that the order of the calls does not matter.
    defines: Vec<(String, String)>,
    disk: Disk,
}

impl Source {
    /// A source with no stages yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a stage from text. Errors call it `name`, and its includes are found relative to that.
    pub fn stage(mut self, stage: Stage, name: &str, text: impl Into<Cow<'static, str>>) -> Self {
        // Another stage's text must not be replaced because it has the same name.
        let normalized = normalized_name(name);
        let is_taken = self.stages.iter().any(|(other, file)| *other != stage && *file == normalized);
        let unique_name = if is_taken { format!("{name} ({stage:?})") } else { normalized };
        let name = self.insert_text(&unique_name, text);
        self.with_stage(stage, name)
    }

    /// Adds text for `#include "name"` to find, in place of any file of that name.
    pub fn include(mut self, name: &str, text: impl Into<Cow<'static, str>>) -> Self {
        self.insert_text(name, text);
        self
    }

    /// Defines a macro in every stage, or gives it a new value.
    pub fn define(mut self, name: &str, value: impl DefineValue) -> Self {
        let value = value.glsl();
        match self.defines.binary_search_by(|(known, _)| known.as_str().cmp(name)) {
            Ok(index) => self.defines[index].1 = value,
            Err(index) => self.defines.insert(index, (name.to_owned(), value)),
        }
        self
    }

    /// Removes a define.
    pub fn undefine(mut self, name: &str) -> Self {
        self.defines.retain(|(known, _)| known != name);
        self
    }

    /// Each stage, with the name of its file.
    pub fn stages(&self) -> impl Iterator<Item = (Stage, &str)> {
        self.stages.iter().map(|(stage, name)| (*stage, name.as_str()))
    }

    /// The name and the text of each stage and include.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter()
    }

    /// The name and the text of each define.
    pub fn defines(&self) -> impl Iterator<Item = (&str, &str)> {
        self.defines.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Whether any file holds `text`, if only in a comment.
    pub fn mentions(&self, text: &str) -> bool {
        let defines = self.defines.iter().map(|(_, value)| value.as_str());
        self.files.iter().map(|(_, file)| file).chain(defines).any(|file| file.contains(text))
    }

    /// The source as the reader takes it.
    fn program(&self) -> Program<'_> {
        Program { stages: &self.stages, files: &self.files, defines: &self.defines }
    }

    fn with_stage(mut self, stage: Stage, name: String) -> Self {
        self.stages.retain(|(known, _)| *known != stage);
        self.stages.push((stage, name));
        self.stages.sort();
        self
    }

    /// The stages for one driver, with the rewrites that every backend needs.
    ///
    /// `declarations` is the text that `#include <uniforms>` stands for, and `external` names the uniforms that other code
    /// sets.
    pub(crate) fn draft(
        &self,
        driver: &Driver,
        declarations: &str,
        external: &[&str],
        objects: Option<ObjectLayout>,
    ) -> Result<Assembled<Draft>> {
        Stage::check_program(&self.stages).map_err(|fault| Error::Usage(format!("a source {fault}")))?;
        let program = self.program();
        let defines = |question: &Question| old_glsl::gains_extension(question) || (driver.defines)(question);
        let driver = &Driver { dialect: driver.dialect, defines: &defines };
        let mut drafts = match objects {
            Some(objects) => uniform_glsl::draft_for_batch(&program, driver, declarations, &objects.names())?,
            None => uniform_glsl::draft(&program, driver, declarations)?,
        };
        let hidden_names = old_glsl::upgrade(&mut drafts.stages, driver, external);
        match &drafts.stages[..] {
            [only] if only.stage == Stage::Fragment => {
                drafts.stages.insert(0, full_screen::vertex_stage_for(only, driver)?);
            }
            [.., last] if last.feeds_rasterizer => drafts.stages.push(defaults::fragment_stage_after(last, driver)?),
            _ => {}
        }
        defaults::pass_on_primitive_id(&mut drafts.stages);
        if let Some(objects) = objects {
            objects.add_loads(&mut drafts)?;
        }
        hidden_names.hide_in(&mut drafts.stages);
        opaque_outputs::make_outputs_opaque(&mut drafts.stages);
        flip::add_flip(&mut drafts.stages);
        Ok(drafts)
    }

    /// [`draft`](Self::draft) for a full-screen pass that has linked, as one compute stage that stores these outputs.
    pub(crate) fn draft_as_compute(
        &self,
        driver: &Driver,
        declarations: &str,
        outputs: &[StoredOutput],
    ) -> Result<Assembled<Draft>> {
        let mut drafts = uniform_glsl::draft(&self.program(), driver, declarations)?;
        match &mut drafts.stages[..] {
            [only] if only.stage == Stage::Fragment => as_compute::rewrite_as_compute(only, outputs)?,
            _ => return Err(Error::Unsupported("a pass with a vertex stage cannot run as compute".into())),
        }
        Ok(drafts)
    }
}

impl From<String> for Source {
    fn from(fragment: String) -> Self {
        Self::new().stage(Stage::Fragment, "<fragment>", fragment)
    }
}

impl From<&str> for Source {
    fn from(fragment: &str) -> Self {
        fragment.to_owned().into()
    }
}

impl From<&String> for Source {
    fn from(fragment: &String) -> Self {
        fragment.clone().into()
    }
}

/// A struct that names its GLSL with `#[shader(..)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no GLSL of its own",
    note = "put `#[shader(fragment = \"..\")]` on it, or use `Shader::with_source`",
    note = "a filter of several draws, such as `Bloom`, goes in `Staged::new`"
)]
pub trait HasSource {
    /// Whether `#[shader(..)]` has `allow_compute`.
    #[doc(hidden)]
    const ALLOWS_COMPUTE: bool = false;

    /// The GLSL as it was when the crate was built.
    fn source() -> Source;
}

/// The derive implements this, and not [`HasSource`] itself. Otherwise the error for a struct without GLSL would list
/// every struct that has some.
#[doc(hidden)]
pub trait Embeds {
    const EMBEDDED: &'static Embedded;
}

#[diagnostic::do_not_recommend]
impl<T: Embeds> HasSource for T {
    const ALLOWS_COMPUTE: bool = Self::EMBEDDED.allows_compute;

    fn source() -> Source {
        let Embedded { stages, files, defines, root, .. } = Self::EMBEDDED;
        let mut source = Source::new();
        for (name, bytes) in *files {
            source = source.include(name, String::from_utf8_lossy(bytes));
        }
        for (name, value) in *defines {
            source = source.define(name, *value);
        }
        for &(stage, name) in *stages {
            source = source.with_stage(stage, name.to_owned());
        }
        if let Some(root) = root { source.with_disk_root(root.as_ref()) } else { source }
    }
}

/// What `#[shader(..)]` embeds.
#[doc(hidden)]
pub struct Embedded {
    pub stages: &'static [(Stage, &'static str)],
    pub files: &'static [(&'static str, &'static [u8])],
    pub defines: &'static [(&'static str, &'static str)],
    pub root: Option<&'static str>,
    pub allows_compute: bool,
}

impl Embedded {
    /// The crate's folder, which is kept out of programs that cannot reload.
    pub const fn root(folder: &'static str) -> Option<&'static str> {
        if cfg!(feature = "reload") { Some(folder) } else { None }
    }
}
