//! A map of the clouds' shadows. It is costly and changes slowly, so `Frameless` shades only a part of it each frame.

use anyhow::Result;
use uniformly::{Format, Frameless, Gpu, Sampler2D, Target, Uniforms, glam::UVec2, temporal::FramelessSettings};

#[derive(Uniforms, Default)]
#[shader(fragment = "src/bin/taa/clouds.frag")]
struct Shade {
    seconds: f32,
}

pub struct Clouds {
    shader: Frameless<Shade>,
    map: Target,
}

impl Clouds {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let mut shader = Frameless::<Shade>::default();
        *shader.settings_mut() = FramelessSettings { share: 0.5, period: 0.05, ..FramelessSettings::default() };
        Ok(Self { shader, map: Target::new(gpu, UVec2::splat(256), Format::R8)? })
    }

    /// Updates the map for the scene's time `seconds`, and returns it. `elapsed` is the time since the last frame.
    pub fn draw(&mut self, gpu: &mut Gpu, seconds: f32, elapsed: f32) -> Result<Sampler2D> {
        self.shader.seconds = seconds;
        self.shader.draw(gpu, elapsed, &self.map)?;
        Ok(self.map.sampler())
    }
}
