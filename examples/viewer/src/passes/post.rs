//! From light to a picture, through a chain of the library's filters.

use uniformly::{
    Chain, Format, Frame, Gpu, MotionBlur, Result, Shader, Taa, Target, Upscale,
    chain::PassKey,
    glam::{UVec2, Vec2},
    image::{Bloom, Exposure, Staged, ToneMap},
};

use crate::{Antialiasing, Settings, Shown};

pub struct Post {
    pub chain: Chain,
    pub taa: PassKey<Taa>,
    pub motion_blur: PassKey<MotionBlur>,
    pub upscale: PassKey<Upscale>,
    pub exposure: PassKey<Shader<Exposure>>,
    pub bloom: PassKey<Staged<Bloom>>,
    pub tone_map: PassKey<Shader<ToneMap>>,
    pub target: Target,
}

impl Post {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let mut chain = Chain::new();
        // Every frame is new.
        chain.set_skipping(false);
        let (taa, motion_blur) = (chain.push(Taa::default()), chain.push(MotionBlur::default()));
        // After the blur, which needs its colour at the size of the motion vectors.
        let upscale = chain.push(Upscale::default());
        let exposure = chain.push(Shader::<Exposure>::default());
        let bloom =
            chain.push(Staged::new(Bloom { threshold: 1.5, intensity: 0.35, radius: 12.0, ..Bloom::default() }));
        let tone_map = chain.push(Shader::<ToneMap>::default());
        let target = Target::new(gpu, UVec2::ZERO, Format::Rgba16F)?;
        Ok(Self { chain, taa, motion_blur, upscale, exposure, bloom, tone_map, target })
    }

    /// Switches the temporal filters. Returns the jitter and the texture bias that they ask of the scene.
    pub fn prepare(&mut self, settings: &Settings, id: u64, input: UVec2, output: UVec2) -> (Vec2, f32) {
        let Self { chain, taa, motion_blur, upscale, .. } = self;
        let (upscales, has_taa) = (settings.upscale > 1.0, settings.antialiasing == Antialiasing::Taa);
        chain[taa.id()].bypass = upscales || !has_taa;
        chain[motion_blur.id()].bypass = !settings.motion_blur;
        chain[upscale.id()].bypass = !upscales;
        match (upscales, has_taa) {
            (true, _) => (chain[*upscale].jitter(id, input, output), chain[*upscale].texture_bias(input, output)),
            (false, true) => (chain[*taa].jitter(id), 0.0),
            (false, false) => (Vec2::ZERO, 0.0),
        }
    }

    /// Runs the chain as far as the result that is shown.
    pub fn draw(&mut self, gpu: &mut Gpu, frame: &Frame, size: UVec2, shown: Shown) -> Result<()> {
        self.chain.set_output(match shown {
            Shown::AfterTaa => Some(self.taa.id()),
            Shown::AfterMotionBlur => Some(self.motion_blur.id()),
            Shown::AfterUpscale => Some(self.upscale.id()),
            Shown::AfterExposure => Some(self.exposure.id()),
            Shown::AfterBloom => Some(self.bloom.id()),
            _ => None,
        });
        self.target.resize(gpu, size)?;
        self.chain.draw_frame(gpu, frame, &self.target)
    }
}
