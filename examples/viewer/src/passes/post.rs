//! Post-processing: a chain of the library's filters that turns the scene's light into the picture.
//!
//! The light's alpha is the share of each pixel that is lit. The filters carry it along, and the last pass
//! uses it to give unlit surfaces their own colour back.

use uniformly::{
    Chain, Format, Frame, Gpu, MotionBlur, Result, Sampler2D, Shader, Taa, Target, Uniforms, Upscale,
    chain::{PassId, PassKey},
    glam::{UVec2, Vec2},
    image::{Bloom, Exposure, Staged, ToneMap},
};

use crate::{Antialiasing, Settings, Shown};

#[derive(Uniforms, Default)]
#[shader(fragment = "shaders/keep_unlit.frag", allow_compute)]
struct KeepUnlit {
    source: Sampler2D,
    /// The light before exposure, bloom and tone mapping.
    scene: Sampler2D,
}

pub struct Post {
    pub chain: Chain,
    pub taa: PassKey<Taa>,
    pub motion_blur: PassKey<MotionBlur>,
    pub upscale: PassKey<Upscale>,
    pub exposure: PassKey<Shader<Exposure>>,
    pub bloom: PassKey<Staged<Bloom>>,
    pub tone_map: PassKey<Shader<ToneMap>>,
    pub keep_unlit: PassId,
    pub target: Target,
}

/// What the temporal filters ask of the passes that draw the scene.
#[derive(Clone, Copy, Default)]
pub struct SceneSampling {
    /// The subpixel offset of this frame's projection.
    pub jitter: Vec2,
    /// The bias for mipmap levels, which keeps textures sharp at the upscaled size.
    pub texture_bias: f32,
}

impl Post {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let mut chain = Chain::new();
        // The input changes in every frame, so keeping results for skipping would only cost memory.
        chain.set_skipping(false);
        let taa = chain.push(Taa::default());
        let motion_blur = chain.push(MotionBlur::default());
        // Upscaling comes after the blur, which needs its colour at the size of the motion vectors.
        let upscale = chain.push(Upscale::default());
        let exposure = chain.push(Shader::<Exposure>::default());
        let bloom =
            chain.push(Staged::new(Bloom { threshold: 1.5, intensity: 0.35, radius: 12.0, ..Bloom::default() }));
        let tone_map = chain.push(Shader::<ToneMap>::default());
        let keep_unlit = chain.push(Shader::<KeepUnlit>::default()).id();
        chain.connect_field(upscale, keep_unlit, "scene")?;
        let target = Target::new(gpu, UVec2::ZERO, Format::Rgba16F)?;
        Ok(Self { chain, taa, motion_blur, upscale, exposure, bloom, tone_map, keep_unlit, target })
    }

    /// Switches the temporal filters on or off as the settings say, and returns how to sample the scene for them.
    pub fn prepare(&mut self, settings: &Settings, frame_id: u64, input: UVec2, output: UVec2) -> SceneSampling {
        let Self { chain, taa, motion_blur, upscale, .. } = self;
        let upscales = settings.upscale > 1.0;
        let has_taa = settings.antialiasing == Antialiasing::Taa;
        chain[taa.id()].bypass = upscales || !has_taa;
        chain[motion_blur.id()].bypass = !settings.motion_blur;
        chain[upscale.id()].bypass = !upscales;
        if upscales {
            let upscale = &chain[*upscale];
            SceneSampling {
                jitter: upscale.jitter(frame_id, input, output),
                texture_bias: upscale.texture_bias(input, output),
            }
        } else if has_taa {
            SceneSampling { jitter: chain[*taa].jitter(frame_id), texture_bias: 0.0 }
        } else {
            SceneSampling::default()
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
