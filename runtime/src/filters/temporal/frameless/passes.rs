//! One frame of [`Frameless`](super::Frameless).

use glam::{Vec2, Vec4};

use super::{
    super::{PingPong, Reprojection},
    FramelessSettings,
    carry::Carry,
    schedule::Schedule,
};
use crate::{
    chain::Frame,
    error::Result,
    gpu::{Gpu, Target, Texture},
    history::HistorySnapshot,
    resource::{Format, Sampler2D, Stencil, USampler2D},
    shader::{Present, Scratch, Shader},
    uniform::Uniforms,
};

/// The outputs of the kept picture: its colours, and the surface points that they show, as `points.glsl` describes them.
pub const PICTURE_FORMATS: &[Format] = &[Format::Rgba16F, Format::Rgba16F];
pub const PICTURE_POINTS: usize = 1;

/// What the user's shader draws to: its colour and its linear depth.
const SHADED_FORMATS: &[Format] = &[Format::Rgba16F, Format::R16F];
pub const SHADED_DEPTH: usize = 1;

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/frameless/mark.frag")]
struct Mark {
    waits: USampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/frameless/merge.frag", allow_compute)]
struct Merge {
    #[uniform(flatten)]
    settings: FramelessSettings,
    #[uniform(flatten)]
    frame: Reprojection,
    waits: USampler2D,
    shaded: Sampler2D,
    colors: Option<Sampler2D>,
    points: Option<Sampler2D>,
}

/// The shaders around the user's own, and the picture that is kept between frames.
#[derive(Debug, Default)]
pub struct Passes {
    carry: Carry,
    schedule: Schedule,
    mark: Shader<Mark>,
    shaded: Scratch,
    merge: Shader<Merge>,
    picture: PingPong,
    present: Present,
}

impl Passes {
    /// Runs `shader` where the picture is due, and draws the whole picture to `output`.
    pub fn draw<U: Uniforms>(
        &mut self,
        gpu: &mut Gpu,
        shader: &mut Shader<U>,
        settings: &FramelessSettings,
        history: &HistorySnapshot,
        elapsed: f32,
        output: &Target,
    ) -> Result<()> {
        if output.viewport().is_empty() {
            return Ok(());
        }
        let size = history.size();
        gpu.scope(|gpu| {
            let shaded = self.shaded.get_with_depth(gpu, size, SHADED_FORMATS, Some(Format::Depth24Stencil8))?;
            let frame = Frame::new(history, Vec2::ZERO, shaded.sampler(), shaded.output_sampler(SHADED_DEPTH));
            frame.check_sizes(output.size())?;

            let picture = self.picture.advance(gpu, history, size, PICTURE_FORMATS, |gpu, now, past| {
                let carried = past.map(|past| self.carry.apply(gpu, &frame, past)).transpose()?;
                let points = carried.map(|carried| carried.output_sampler(PICTURE_POINTS));
                let waits = self.schedule.advance(gpu, settings, history, elapsed, points.clone())?;

                // The stencil test rejects the pixels that are not due before the costly shader runs.
                shaded.clear(gpu, Vec4::ZERO, 1.0)?;
                self.mark.waits = waits.clone();
                self.mark.draw_with_stencil(gpu, shaded, Stencil::Mark)?;
                shader.draw_with_stencil(gpu, shaded, Stencil::WhereMarked)?;

                *self.merge = Merge {
                    settings: *settings,
                    frame: Reprojection::new(&frame, carried.is_some()),
                    waits,
                    shaded: shaded.sampler(),
                    colors: carried.map(Target::sampler),
                    points,
                };
                self.merge.draw(gpu, now)
            })?;
            self.present.draw(gpu, picture.sampler(), output)
        })
    }

    pub fn drop_picture(&mut self) {
        self.picture = PingPong::default();
    }

    pub fn waits(&self) -> Option<&Texture> {
        self.schedule.waits()
    }
}
