//! What a chain asks of a pass, and what it gives it.

use std::{any::Any, cell::Cell, path::Path};

use glam::UVec2;

use crate::{
    error::{Error, Result},
    filters::temporal::Frame,
    gpu::{Gpu, Target},
    resource::Sampler2D,
    shader::color::Workspace,
    source::Source,
    uniform::{Fingerprint, Reflect, Setting},
};

/// A pass of a [`Chain`](super::Chain). [`Shader`](crate::Shader), the temporal filters and `Chain` itself are passes.
///
/// Implement it for a filter of several draws, or one whose result has another size than its input:
///
/// ```
/// use uniformly::{ChainContext, ChainPass, Gpu, Reflect, Sampler2D, Shader, Target, Uniforms};
///
/// #[derive(Uniforms)]
/// struct Step {
///     source: Sampler2D,
///     strength: f32,
/// }
///
/// /// Draws one shader twice.
/// struct Twice(Shader<Step>);
///
/// impl ChainPass for Twice {
///     fn values(&self) -> &dyn Reflect {
///         &*self.0
///     }
///
///     fn values_mut(&mut self) -> &mut dyn Reflect {
///         &mut *self.0
///     }
///
///     // The chain fills this field for the run, and then puts back what it held.
///     fn input_field(&self) -> Option<&str> {
///         Some("source")
///     }
///
///     fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> uniformly::Result<()> {
///         let between = context.scratch(gpu, output.size())?;
///         self.0.draw(gpu, &between)?;
///         self.0.source = between.sampler();
///         self.0.draw(gpu, output)
///     }
/// }
/// ```
pub trait ChainPass: Any + Send {
    /// What sliders show and presets store. Further inputs are connected to its `sampler2D` fields by name.
    fn values(&self) -> &dyn Reflect;

    /// The same struct as [`values`](Self::values).
    fn values_mut(&mut self) -> &mut dyn Reflect;

    /// Writes every pixel of `output`, which has the size that [`output_size`](Self::output_size) gave, and begins at
    /// the origin. No size is zero.
    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()>;

    /// The field of [`values`](Self::values) that holds the input during a run. Without one, take it from the context.
    fn input_field(&self) -> Option<&str> {
        None
    }

    /// The size of the result for an input of this size, if the chain is drawn to a target of the size `goal`.
    fn output_size(&self, input: UVec2, goal: UVec2) -> UVec2 {
        let _ = goal;
        input
    }

    /// Comes at each draw of the chain, skipped or not, before any fingerprint is taken: for work that waits.
    fn prepare(&mut self, gpu: &mut Gpu) -> Result<()> {
        let _ = gpu;
        Ok(())
    }

    /// Adds all that the result depends on, but for the inputs and sizes. The pass is skipped while it stays the same.
    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        self.values().add_to(fingerprint);
        fingerprint.add((self.file(), self.glsl()));
    }

    /// Whether it needs [`ChainContext::frame`], and so is run again for each new frame.
    fn reads_frame(&self) -> bool {
        false
    }

    /// The file that it was made from, such as a lookup table. A preset stores the path.
    fn file(&self) -> Option<&Path> {
        None
    }

    /// Reads another [`file`](Self::file). After an error the pass is as it was.
    fn open_file(&mut self, path: &Path) -> Result<()> {
        let name = self.values().struct_name();
        Err(Error::Usage(format!("`{name}` reads no file, so it cannot take {}", path.display())))
    }

    /// Takes the [`file`](Self::file) that a pass of its own type has read, and returns whether it could.
    ///
    /// With it, a preset that names one file many times reads it once.
    fn share_file(&mut self, other: &dyn ChainPass) -> bool {
        let _ = other;
        false
    }

    /// The [`values`](Self::values) of the next run, for a preset. It fails if the preset would not draw as the pass does.
    fn values_to_store(&self) -> Result<Setting> {
        Ok(self.values().get_by_name("")?)
    }

    /// Its GLSL, if users may replace it. A preset stores it where it differs from that of a new pass.
    fn glsl(&self) -> Option<&Source> {
        None
    }

    /// Replaces its [`glsl`](Self::glsl). A pass without any is left as it is.
    fn replace_glsl(&mut self, source: Source) {
        let _ = source;
    }
}

impl dyn ChainPass {
    /// The pass with its own type, if that is `P`.
    pub fn downcast_ref<P: ChainPass>(&self) -> Option<&P> {
        (self as &dyn Any).downcast_ref()
    }

    /// The pass as its own type, to change, if it is a `P`.
    pub fn downcast_mut<P: ChainPass>(&mut self) -> Option<&mut P> {
        (self as &mut dyn Any).downcast_mut()
    }
}

/// What a chain gives to [`ChainPass::run`].
pub struct ChainContext<'a> {
    pub(super) workspace: &'a mut Workspace,
    pub(super) passes_run: &'a Cell<usize>,
    pub(super) input: &'a Sampler2D,
    pub(super) frame: Option<&'a Frame>,
    /// The size of the outermost chain's target.
    pub(super) goal: UVec2,
    pub(super) skips: bool,
}

impl ChainContext<'_> {
    /// The picture to filter.
    pub fn input(&self) -> Sampler2D {
        self.input.clone()
    }

    /// The frame that the chain was given, with the [`input`](Self::input) as its colour, for a pass that
    /// [reads it](ChainPass::reads_frame).
    pub fn frame(&self) -> Result<Frame> {
        let missing = "it needs a `Frame`: draw the chain with `draw_frame`, and return true from `reads_frame`";
        let mut frame = self.frame.cloned().ok_or_else(|| Error::Usage(missing.into()))?;
        frame.color = self.input();
        Ok(frame)
    }

    /// A target from the chain's pool, with any contents: `Rgba16F`, or `Rgba32F` in a chain from or to 32-bit floats.
    /// It goes back at the end of the run.
    pub fn scratch(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<Target> {
        self.workspace.pool.take(gpu, size)
    }

    /// Returns a scratch target early, so that the next one may be the same.
    pub fn give_back(&mut self, scratch: Target) {
        self.workspace.pool.give_back(&scratch.sampler());
    }
}
