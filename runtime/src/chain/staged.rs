//! Filters of several draws: a struct of settings that implements [`Technique`], held by a [`Staged`].

use std::{
    fmt,
    ops::{Deref, DerefMut},
    path::Path,
};

use glam::UVec2;

use super::{
    context::ChainContext,
    frame::Frame,
    pass::{ChainPass, reads_no_file},
    runner::{FilterRunner, Job, Sizing},
};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::WHY_UNSET,
    shader::{
        Holder, Store,
        color::{PerPixel, main_field, picture_in},
    },
    uniform::{Fingerprint, Reflect, Uniforms, fit::fit_fields},
};

/// How a filter of several draws is drawn. Implement it for the struct of settings, and put that in a [`Staged`].
///
/// The main input arrives in the `Sampler2D` field `source`, or else in the first one, converted to the meaning that
/// the field `expects`. A temporal filter sets [`READS_FRAME`](Self::READS_FRAME), and takes [`ChainContext::frame`].
///
/// ```
/// use uniformly::{ChainContext, Gpu, Meaning, Present, Sampler2D, Staged, Target, Technique, Uniforms, glam::UVec2};
///
/// /// Blurs by shrinking the picture and enlarging it again.
/// #[derive(Uniforms, Default)]
/// struct Soften {
///     #[uniform(expects = Meaning::Linear)]
///     source: Sampler2D,
///     #[uniform(range = 1..=16)]
///     factor: u32,
/// }
///
/// impl Technique for Soften {
///     type Passes = Present;
///
///     fn run(&self, copy: &mut Present, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> uniformly::Result<()> {
///         let small = context.scratch(gpu, (output.size() / self.factor).max(UVec2::ONE))?;
///         copy.draw(gpu, self.source.clone(), &small)?;
///         copy.draw(gpu, small.sampler(), output)
///     }
/// }
///
/// let soften = Staged::new(Soften { factor: 2, ..Soften::default() });
/// ```
pub trait Technique: Uniforms + Send + 'static {
    /// What the filter keeps between runs: its shaders, and any history.
    type Passes: Default + Send;

    /// Whether this is a temporal filter, whose input is a [`Frame`] and not a field.
    const READS_FRAME: bool = false;

    /// Writes every pixel of `output`. Each `range` and `check` of the settings holds, and no size is zero.
    ///
    /// For a temporal filter, the sizes of the frame and the output have been checked too. Its `output` may be one
    /// part of a window, so the shader that draws there must go by `uv`, not by `gl_FragCoord`.
    fn run(&self, passes: &mut Self::Passes, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()>;

    /// The size of the result for an input of this size, if the final target has the size `goal`.
    fn output_size(&self, input: UVec2, goal: UVec2) -> UVec2 {
        let _ = goal;
        input
    }

    /// Adds what the result depends on besides the uniforms: the fields that are `#[uniform(skip)]`.
    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        fingerprint.add(self.file());
    }

    /// Lets a chain join the filter with its neighbours, if all that [`run`](Self::run) draws is one per-pixel
    /// [`Shader`](crate::Shader) of the input's size: give that shader its values, and return it.
    ///
    /// It is called at each draw of a chain, at times while the pictures are unset. After `None`, the chain calls `run`.
    fn per_pixel<'a>(&self, passes: &'a mut Self::Passes, gpu: &mut Gpu) -> Option<&'a mut dyn ChainPass> {
        let _ = (passes, gpu);
        None
    }

    /// See [`ChainPass::file`].
    fn file(&self) -> Option<&Path> {
        None
    }

    /// See [`ChainPass::open_file`].
    fn open_file(&mut self, path: &Path) -> Result<()> {
        Err(reads_no_file(Self::SCHEMA.name, path))
    }

    /// See [`ChainPass::share_file`].
    fn share_file(&mut self, other: &Self) -> bool {
        let _ = other;
        false
    }
}

/// A filter of several draws. Like a [`Shader`](crate::Shader), it derefs to its struct and has the struct's setters.
///
/// It can be drawn alone, or be a pass of a [`Chain`](super::Chain). The struct's [`Technique`] says how it is drawn.
pub struct Staged<U: Technique> {
    settings: U,
    passes: U::Passes,
    /// The runner for draws outside a chain. It holds no target until the first of those.
    runner: FilterRunner,
}

impl<U: Technique> Staged<U> {
    /// A filter with these settings. Nothing reaches the GPU before its first draw.
    pub fn new(settings: U) -> Self {
        Self { settings, passes: U::Passes::default(), runner: FilterRunner::new() }
    }

    /// Filters the picture in the field `source` into `output`, as a chain of this one filter would.
    pub fn draw(&mut self, gpu: &mut Gpu, output: &Target) -> Result<()> {
        let input = self.input_field().map(|field| picture_in(&self.settings, field)).unwrap_or_default();
        let is_needed = |field: &&str| U::SCHEMA.fields.iter().any(|known| known.ident == *field && !known.optional);
        if input.size().is_none()
            && let Some(field) = self.input_field().filter(is_needed)
        {
            let field = format!("`{field}` of `{}`", U::SCHEMA.name);
            return Err(Error::Value {
                field,
                reason: format!("is unset; give it the picture to filter; {WHY_UNSET}"),
            });
        }
        self.draw_alone(gpu, &Job { input: &input, frame: None, output, sizing: Sizing::ByFilter })
    }

    /// Filters `frame` into `output`. Applied twice to one frame, a temporal filter does not advance twice.
    ///
    /// Colour of a known [`Meaning`](crate::Meaning) is converted as in a chain. A temporal filter is not stretched:
    /// an output of the wrong size is an error. One of size zero, as a minimised window has it, is left alone.
    pub fn apply(&mut self, gpu: &mut Gpu, frame: &Frame, output: &Target) -> Result<()> {
        let sizing = if U::READS_FRAME { Sizing::ByOutput } else { Sizing::ByFilter };
        self.draw_alone(gpu, &Job { input: &frame.color, frame: Some(frame), output, sizing })
    }

    /// The shaders, with the history that they hold.
    pub fn passes(&self) -> &U::Passes {
        &self.passes
    }

    fn draw_alone(&mut self, gpu: &mut Gpu, job: &Job) -> Result<()> {
        // The runner is moved out for the draw, since it borrows the whole filter.
        let mut runner = std::mem::take(&mut self.runner);
        let drawn = runner.run(gpu, self, job);
        self.runner = runner;
        drawn
    }

    /// Checks a temporal filter's frame, and that `output` is a size that the filter gives for it.
    fn check_frame(&self, frame: &Frame, output: UVec2) -> Result<()> {
        let takes_this_size = self.settings.output_size(frame.history.size(), output) == output;
        if takes_this_size { frame.check_inputs() } else { frame.check_sizes(output) }
    }
}

impl<U: Technique> ChainPass for Staged<U> {
    fn values(&self) -> &dyn Reflect {
        &self.settings
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        &mut self.settings
    }

    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        if U::READS_FRAME {
            self.check_frame(&context.frame()?, output.size())?;
        }
        self.settings.run(&mut self.passes, gpu, context, output)
    }

    fn input_field(&self) -> Option<&str> {
        if U::READS_FRAME { None } else { main_field(&self.settings) }
    }

    fn output_size(&self, input: UVec2, goal: UVec2) -> UVec2 {
        self.settings.output_size(input, goal)
    }

    fn prepare(&mut self, _: &mut Gpu) -> Result<()> {
        // A shader checks the struct that it draws with, but the settings need not be part of any such struct.
        fit_fields(&mut self.settings, |_| true);
        self.settings.check_rules()
    }

    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        self.values().add_to(fingerprint);
        self.settings.fingerprint(fingerprint);
    }

    fn reads_frame(&self) -> bool {
        U::READS_FRAME
    }

    fn per_pixel(&mut self, gpu: &mut Gpu) -> Option<&mut dyn PerPixel> {
        self.settings.per_pixel(&mut self.passes, gpu)?.per_pixel(gpu)
    }

    fn file(&self) -> Option<&Path> {
        self.settings.file()
    }

    fn open_file(&mut self, path: &Path) -> Result<()> {
        self.settings.open_file(path)
    }

    fn share_file(&mut self, other: &dyn ChainPass) -> bool {
        let Some(other) = other.downcast_ref::<Self>() else { return false };
        self.settings.share_file(&other.settings)
    }
}

impl<U: Technique + Default> Default for Staged<U> {
    fn default() -> Self {
        Self::new(U::default())
    }
}

impl<U: Technique> Deref for Staged<U> {
    type Target = U;

    fn deref(&self) -> &U {
        &self.settings
    }
}

impl<U: Technique> DerefMut for Staged<U> {
    fn deref_mut(&mut self) -> &mut U {
        &mut self.settings
    }
}

impl<U: Technique> Holder for &mut Staged<U> {
    type Values = U;
}

impl<U: Technique, T> Store<T> for &mut Staged<U> {
    fn store(self, _: usize, field: fn(&mut U) -> &mut T, value: T) {
        *field(&mut self.settings) = value;
    }
}

impl<U: Technique + fmt::Debug> fmt::Debug for Staged<U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Staged").field(&self.settings).finish()
    }
}
