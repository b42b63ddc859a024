//! Chooses the quads of 2x2 pixels that are shaded in this frame.

use super::{super::PingPong, FramelessSettings};
use crate::{
    error::Result,
    gpu::{Gpu, Texture},
    history::HistorySnapshot,
    resource::{Format, Sampler2D, USampler2D},
    shader::Shader,
    uniform::Uniforms,
};

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/frameless/schedule.frag", allow_compute)]
struct Lottery {
    #[uniform(flatten)]
    settings: FramelessSettings,
    #[uniform(range = 0.0..)]
    elapsed: f32,
    round_number: u32,
    past: Option<USampler2D>,
    points: Option<Sampler2D>,
}

/// In each frame, a lottery picks the quads at random.
#[derive(Debug, Default)]
pub struct Schedule {
    lottery: Shader<Lottery>,
    /// For each quad, a measure of how long it has gone unshaded.
    waits: PingPong,
    /// The frame that shaded everything. The lottery counts from it, so each fresh start is the same.
    first_frame: u64,
}

impl Schedule {
    /// Draws the lottery, and returns how long each quad has now waited. A quad with a wait of 0 is due.
    ///
    /// `points` are the surface points of the carried picture. Without them every quad is due.
    pub fn advance(
        &mut self,
        gpu: &mut Gpu,
        settings: &FramelessSettings,
        history: &HistorySnapshot,
        elapsed: f32,
        points: Option<Sampler2D>,
    ) -> Result<USampler2D> {
        let frame_id = history.frame_id().unwrap_or(0);
        if points.is_none() {
            self.first_frame = frame_id;
        }
        let round_number = frame_id.wrapping_sub(self.first_frame) as u32;
        let quad_count = (history.size() + 1) / 2;
        let waits = self.waits.advance(gpu, history, quad_count, &[Format::R32Ui], |gpu, now, past| {
            let past = past.map(|past| past.sampler().unsigned());
            *self.lottery = Lottery { settings: *settings, elapsed, round_number, past, points };
            self.lottery.draw(gpu, now)
        })?;
        Ok(waits.sampler().unsigned())
    }

    /// What the last [`advance`](Self::advance) returned: one texel for each quad, which is 0 if the quad was due.
    pub fn waits(&self) -> Option<&Texture> {
        self.waits.latest().and_then(|waits| waits.output(0))
    }
}
