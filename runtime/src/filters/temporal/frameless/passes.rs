//! One frame of [`Frameless`](super::Frameless).

use glam::{Vec2, Vec4};

use super::{FramelessSettings, carry::Carry, schedule::Schedule};
use crate::{
    PingPong, Present, Reprojection, Scratch,
    backend::Stencil,
    error::Result,
    filters::temporal::Frame,
    gpu::{Gpu, Target, Texture},
    history::HistorySnapshot,
    resource::{Format, Sampler2D, USampler2D},
    shader::Shader,
    uniform::Uniforms,
};

/// Colours, and the points that they show: see `points.glsl`.
pub const PICTURE: &[Format] = &[Format::Rgba16F, Format::Rgba16F];

/// What the user's shader draws to: its colour and its linear depth.
const SHADED: &[Format] = &[Format::Rgba16F, Format::R16F];

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/frameless/mark.frag")]
struct Mark {
    waits: USampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/frameless/merge.frag")]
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
        gpu.scope(|gpu| {
            let shaded = self.shaded.get_with_depth(gpu, history.size(), SHADED, Some(Format::Depth24Stencil8))?;
            let frame = Frame::new(history, Vec2::ZERO, shaded.sampler(), shaded.output_sampler(1));
            frame.check_sizes(output.size())?;

            let picture = self.picture.advance(gpu, history, history.size(), PICTURE, |gpu, now, past| {
                let carried = past.map(|past| self.carry.apply(gpu, &frame, past)).transpose()?;
                let points = carried.map(|carried| carried.output_sampler(1));
                let waits = self.schedule.advance(gpu, settings, history, elapsed, points.clone())?;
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

    pub fn forget(&mut self) {
        self.picture = PingPong::default();
    }

    pub fn waits(&self) -> Option<&Texture> {
        self.schedule.waits()
    }
}
