//! What all temporal filters share: settings as fields, and the checks before their passes.

use std::ops::{Deref, DerefMut};

use glam::UVec2;

use super::Frame;
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::Meaning,
    shader::{Holder, Store, color::Workspace},
};

/// The passes of a temporal filter, with their history. [`Temporal`] makes a filter of them.
pub trait Technique {
    /// What the user sets. Flatten it into a pass, and its `range`s are checked at each draw.
    type Settings;

    /// Whether the output's size is the caller's choice. In a chain, it then has that of the chain's target.
    const RESIZES: bool = false;

    /// Checks the sizes of the frame and the output. Unless overridden, they must all be the same.
    fn check_sizes(frame: &Frame, output: UVec2) -> Result<()> {
        frame.check_sizes(output)
    }

    /// Runs the passes, inside one scope. The sizes have been checked, and are not zero.
    ///
    /// `output` may be one part of a window, so the pass that draws to it must go by `uv`, not by `gl_FragCoord`.
    fn draw(&mut self, gpu: &mut Gpu, settings: &Self::Settings, frame: &Frame, output: &Target) -> Result<()>;
}

/// A temporal filter. It derefs to its settings, and has their setters.
#[derive(Debug, Default)]
pub struct Temporal<T: Technique<Settings = S>, S = <T as Technique>::Settings> {
    settings: S,
    passes: T,
    workspace: Workspace,
}

impl<T: Technique> Temporal<T> {
    /// A filter with these settings, and no history yet.
    pub fn new(settings: T::Settings) -> Self
    where
        T: Default,
    {
        Self { settings, passes: T::default(), workspace: Workspace::default() }
    }

    /// Filters `frame` into `output`. Applied twice to one frame, it does not advance twice.
    ///
    /// Colour of a known [`Meaning`] is converted to linear light for the passes, and the result as `output` needs it.
    /// An output of size zero, as a minimised window has it, is left alone.
    pub fn apply(&mut self, gpu: &mut Gpu, frame: &Frame, output: &Target) -> Result<()> {
        if output.viewport().is_empty() {
            return Ok(());
        }
        T::check_sizes(frame, output.size())?;
        self.workspace.pool.begin(gpu, &frame.color, output);
        let drawn = gpu.scope(|gpu| self.draw_in_linear_light(gpu, frame.clone(), output));
        self.workspace.pool.trim();
        drawn
    }

    fn draw_in_linear_light(&mut self, gpu: &mut Gpu, mut frame: Frame, output: &Target) -> Result<()> {
        let Self { settings, passes, workspace } = self;
        let result = frame.color.meaning();
        frame.color = workspace.converted(gpu, frame.color, Meaning::Linear)?;
        frame.albedo = frame.albedo.map(|albedo| workspace.converted(gpu, albedo, Meaning::Linear)).transpose()?;
        let draw = |gpu: &mut Gpu, target: &Target| passes.draw(gpu, settings, &frame, target);
        workspace.draw_result(gpu, frame.color.meaning(), result, output, draw)
    }

    /// The passes, with the history that they hold.
    pub fn passes(&self) -> &T {
        &self.passes
    }
}

impl<T: Technique> Deref for Temporal<T> {
    type Target = T::Settings;

    fn deref(&self) -> &T::Settings {
        &self.settings
    }
}

impl<T: Technique> DerefMut for Temporal<T> {
    fn deref_mut(&mut self) -> &mut T::Settings {
        &mut self.settings
    }
}

impl<T: Technique> Holder for &mut Temporal<T> {
    type Values = T::Settings;
}

impl<T: Technique, V> Store<V> for &mut Temporal<T> {
    fn store(self, _: usize, field: fn(&mut T::Settings) -> &mut V, value: V) {
        *field(&mut self.settings) = value;
    }
}
