//! Frameless rendering: each frame shades only the part of the picture that is due.
//!
//! `carry` moves the last picture to where this frame's camera sees it, `schedule` finds the quads that are due,
//! `gated` runs the user's shader on those alone, and `passes` merges them into the picture.

mod carry;
mod gated;
mod passes;
mod schedule;

use std::ops::{Deref, DerefMut};

use glam::Mat4;

use gated::GatedShader;
use passes::Passes;

use crate::{
    Convention, Epoch, FrameHistory, Gpu, HasSource, HistorySnapshot, Holder, Result, Source, Store, Target, Texture,
    Uniforms,
};

/// The settings of [`Frameless`].
///
/// A pixel that was last shaded `t` seconds ago has come due with probability `1 - (1 - share)^(t / period)`.
#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
pub struct FramelessSettings {
    /// The share of the pixels that come due within one `period`.
    #[uniform(range = 0.000_001..=1.0)]
    pub share: f32,
    /// In seconds. It is the unit of `share`, and need not be the length of a frame.
    #[uniform(range = 0.000_001..=1e6)]
    pub period: f32,
    /// How far a pixel moves to its new value when it is shaded. 1 replaces it.
    #[uniform(range = 0.001..=1.0)]
    pub blend: f32,
    /// The side of the squares that come due together, in pixels. It must be even, so that derivatives work.
    #[uniform(range = 2..=1024, check = is_even)]
    pub tile: u32,
}

fn is_even(tile: &u32) -> bool {
    tile.is_multiple_of(2)
}

/// A quarter of the pixels a frame, at 60 frames a second.
impl Default for FramelessSettings {
    fn default() -> Self {
        Self { share: 0.25, period: 1.0 / 60.0, blend: 1.0, tile: 8 }
    }
}

/// A costly full-screen shader, of which each frame runs only the part that is due.
///
/// Like a [`Shader`](crate::Shader), it derefs to your struct and has its setters.
#[derive(Debug)]
pub struct Frameless<U> {
    shader: GatedShader<U>,
    settings: FramelessSettings,
    passes: Passes,
    /// Stands in for the user's history when there is none.
    fixed_camera: FrameHistory,
    epoch: Epoch,
}

impl<U: Uniforms> Frameless<U> {
    /// Wraps the GLSL that `#[shader(..)]` names.
    pub fn new(values: U) -> Self
    where
        U: HasSource,
    {
        Self::with_source(values, U::source())
    }

    /// Wraps GLSL that is known only at run time.
    pub fn with_source(values: U, source: impl Into<Source>) -> Self {
        Self {
            shader: GatedShader::new(values, source.into()),
            settings: FramelessSettings::default(),
            passes: Passes::default(),
            fixed_camera: FrameHistory::new(Convention::OPENGL),
            epoch: Epoch::new(),
        }
    }

    /// Shades what came due in the `elapsed` seconds since the last frame, and shows the picture. Waiting pixels stay
    /// where they are.
    pub fn draw(&mut self, gpu: &mut Gpu, elapsed: f32, output: &Target) -> Result<()> {
        let frame_id = self.fixed_camera.frame_id().map_or(0, |last| last + 1);
        self.fixed_camera.capture(frame_id, Mat4::IDENTITY, output.size(), self.epoch);
        self.shader.expect_depth(false);
        self.passes.draw(gpu, &mut self.shader, &self.settings, &self.fixed_camera, elapsed, output)
    }

    /// [`draw`](Self::draw), but waiting pixels follow the camera, and what comes into view is shaded at once.
    ///
    /// The shader must also write `layout(location = 1) out float linear_depth`: world units from the eye along its
    /// axis, or from the near plane of an orthographic camera. 0, or not writing it, is the sky.
    ///
    /// Drawn twice for one capture, it does not advance twice.
    pub fn draw_reprojected(
        &mut self,
        gpu: &mut Gpu,
        history: &HistorySnapshot,
        elapsed: f32,
        output: &Target,
    ) -> Result<()> {
        self.shader.expect_depth(true);
        self.passes.draw(gpu, &mut self.shader, &self.settings, history, elapsed, output)
    }

    /// Drops the picture, so that the next frame shades all of it.
    pub fn invalidate(&mut self) {
        self.passes.forget();
    }

    /// The settings.
    pub fn settings(&self) -> &FramelessSettings {
        &self.settings
    }

    /// The settings, to change them.
    pub fn settings_mut(&mut self) -> &mut FramelessSettings {
        &mut self.settings
    }

    /// An `R32Ui` texel for each 2x2 pixels, which is 0 if the last frame shaded them and else grows as they wait.
    pub fn waits(&self) -> Option<&Texture> {
        self.passes.waits()
    }

    /// Your GLSL, without the wrapper.
    pub fn source(&self) -> &Source {
        self.shader.source()
    }

    /// See [`Shader::replace_source`](crate::Shader::replace_source). The picture is kept, and changes as it comes due.
    pub fn replace_source(&mut self, source: impl Into<Source>) {
        self.shader.replace_source(source.into());
    }
}

impl<U: Uniforms + HasSource + Default> Default for Frameless<U> {
    fn default() -> Self {
        Self::new(U::default())
    }
}

impl<U> Deref for Frameless<U> {
    type Target = U;

    fn deref(&self) -> &U {
        self.shader.values()
    }
}

impl<U> DerefMut for Frameless<U> {
    fn deref_mut(&mut self) -> &mut U {
        self.shader.values_mut()
    }
}

impl<U> Holder for &mut Frameless<U> {
    type Values = U;
}

impl<U, T> Store<T> for &mut Frameless<U> {
    fn store(self, _: usize, field: fn(&mut U) -> &mut T, value: T) {
        *field(self.shader.values_mut()) = value;
    }
}
