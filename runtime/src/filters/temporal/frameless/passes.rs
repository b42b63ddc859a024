//! One frame of [`Frameless`](super::Frameless).

use glam::{Vec2, Vec4};

use super::{FramelessSettings, carry::Carry, gated::GatedShader, schedule::Schedule};
use crate::{
    Format, Frame, Gpu, HistorySnapshot, PingPong, Present, Reprojection, Result, Sampler2D, Scratch, Shader, Target,
    Texture, USampler2D, Uniforms,
};

/// Colours, and the points that they show: see `points.glsl`.
pub const PICTURE: &[Format] = &[Format::Rgba16F, Format::Rgba16F];

pub fn points_of(picture: &Target) -> Sampler2D {
    picture.output(1).map(Texture::sampler).unwrap_or_default()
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
    shaded: Scratch,
    merge: Shader<Merge>,
    picture: PingPong,
    present: Present,
}

impl Passes {
    pub fn draw<U: Uniforms>(
        &mut self,
        gpu: &mut Gpu,
        shader: &mut GatedShader<U>,
        settings: &FramelessSettings,
        history: &HistorySnapshot,
        elapsed: f32,
        output: &Target,
    ) -> Result<()> {
        if output.viewport().is_empty() {
            return Ok(());
        }
        gpu.scope(|gpu| {
            let outputs = &[Format::Rgba16F, Format::R16F][..1 + usize::from(shader.has_depth())];
            let shaded = self.shaded.get(gpu, history.size(), outputs)?;
            // A camera that never moves makes no use of depth, so any texture will do.
            let depth = shaded.output(1).map_or_else(|| shaded.sampler(), Texture::sampler);
            let frame = Frame::new(history, Vec2::ZERO, shaded.sampler(), depth);
            frame.check_sizes(output.size())?;

            let picture = self.picture.advance(gpu, history, history.size(), PICTURE, |gpu, now, past| {
                let carried = past.map(|past| self.carry.apply(gpu, &frame, past)).transpose()?;
                let waits = self.schedule.advance(gpu, settings, history, elapsed, carried.map(points_of))?;
                // What the user's shader discards must not show an older frame.
                shaded.clear(gpu, Vec4::ZERO, 1.0)?;
                shader.draw(gpu, waits.clone(), shaded)?;
                *self.merge = Merge {
                    settings: *settings,
                    frame: Reprojection::new(&frame, carried.is_some()),
                    waits,
                    shaded: shaded.sampler(),
                    colors: carried.map(Target::sampler),
                    points: carried.map(points_of),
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
