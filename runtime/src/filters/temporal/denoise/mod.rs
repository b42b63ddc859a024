//! Denoising, in the manner of spatiotemporal variance-guided filtering (SVGF).
//!
//! The light on each surface is averaged over time, for as long as it does not change. What noise is left is known for
//! each pixel, and is smoothed among neighbours that lie on the same surface and differ by no more than that noise.

use super::{Frame, PingPong, Reprojection, Scratch, Technique, Temporal};
use crate::{Format, Gpu, Result, Sampler2D, Shader, Target, Uniforms};

/// The settings of [`Denoise`], which derefs to them.
#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
pub struct DenoiseSettings {
    /// The most frames that a pixel averages. More leaves less noise, and follows a faint change of light later.
    #[uniform(range = 1..=256)]
    pub max_frames: u32,
    /// How readily history is dropped where the light changes. 0 never drops it; more trails less, and is noisier.
    #[uniform(range = 0.0..=4.0)]
    pub response: f32,
    /// How many times the spatial filter runs. Each reaches twice as far as the last, from one pixel.
    #[uniform(range = 0..=6)]
    pub levels: u32,
    /// How large a difference the spatial filter takes for noise. More is smoother, and softens shadows.
    #[uniform(range = 0.0..=16.0)]
    pub smoothing: f32,
}

impl Default for DenoiseSettings {
    fn default() -> Self {
        Self { max_frames: 64, response: 1.0, levels: 5, smoothing: 1.0 }
    }
}

/// The uniforms of `albedo.glsl`.
#[derive(Uniforms, Clone, Debug, Default)]
struct Albedo {
    albedo: Option<Sampler2D>,
    has_albedo: bool,
}

/// A history, as `history.glsl` describes it.
#[derive(Uniforms, Debug, Default)]
#[uniform(prefix = "past_")]
struct Past {
    light: Option<Sampler2D>,
    statistics: Option<Sampler2D>,
    surfaces: Option<Sampler2D>,
}

impl Past {
    fn of(target: Option<&Target>) -> Self {
        let [light, statistics, surfaces] = [0, 1, 2].map(|index| target.map(|target| output_of(target, index)));
        Self { light, statistics, surfaces }
    }
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/reproject.frag")]
struct Reproject {
    #[uniform(flatten)]
    frame: Reprojection,
    #[uniform(flatten)]
    albedo: Albedo,
    #[uniform(flatten)]
    past: Past,
    color: Sampler2D,
    normal: Option<Sampler2D>,
    mask: Option<Sampler2D>,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/accumulate.frag")]
struct Accumulate {
    #[uniform(flatten)]
    settings: DenoiseSettings,
    #[uniform(flatten)]
    frame: Reprojection,
    #[uniform(flatten)]
    past: Past,
    samples: Sampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/smooth.frag")]
struct Smooth {
    #[uniform(flatten)]
    frame: Reprojection,
    lights: Sampler2D,
    errors: Sampler2D,
    surfaces: Sampler2D,
    stride: i32,
    smoothing: f32,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/shade.frag")]
struct Shade {
    #[uniform(flatten)]
    frame: Reprojection,
    #[uniform(flatten)]
    albedo: Albedo,
    lights: Sampler2D,
}

/// Removes the noise of sampled lighting. Its settings are fields: `denoise.max_frames = 32`.
///
/// With [`Frame::albedo`], textures stay sharp, since only the light on them is filtered. With [`Frame::normal`], so do
/// creases and curved surfaces. Depth, normals and albedo must themselves be free of noise.
pub type Denoise = Temporal<DenoisePasses>;

/// The passes of [`Denoise`].
#[derive(Debug, Default)]
pub struct DenoisePasses {
    reproject: Shader<Reproject>,
    accumulate: Shader<Accumulate>,
    smooth: Shader<Smooth>,
    shade: Shader<Shade>,
    reprojected: Scratch,
    frames: PingPong,
    smoothed: [Scratch; 2],
}

impl Technique for DenoisePasses {
    type Settings = DenoiseSettings;

    fn draw(&mut self, gpu: &mut Gpu, settings: &DenoiseSettings, frame: &Frame, output: &Target) -> Result<()> {
        let size = output.size();
        let albedo = Albedo { albedo: frame.albedo.clone(), has_albedo: frame.albedo.is_some() };
        let now = self.frames.advance(gpu, &frame.history, size, &[Format::Rgba16F; 3], |gpu, now, past| {
            let reprojection = Reprojection::new(frame, past.is_some());
            let reprojected = self.reprojected.get(gpu, size, &[Format::Rgba16F; 4])?;
            *self.reproject = Reproject {
                frame: reprojection.clone(),
                albedo: albedo.clone(),
                past: Past::of(past),
                color: frame.color.clone(),
                normal: frame.normal.clone(),
                mask: frame.mask.clone(),
            };
            self.reproject.draw(gpu, reprojected)?;

            let (past, samples) = (Past::of(Some(reprojected)), output_of(reprojected, 3));
            *self.accumulate = Accumulate { settings: *settings, frame: reprojection, past, samples };
            self.accumulate.draw(gpu, now)
        })?;

        let [mut lights, mut errors, surfaces] = [0, 1, 2].map(|index| output_of(now, index));
        let reprojection = Reprojection::new(frame, false);
        for level in 0..settings.levels {
            let smoothed = self.smoothed[level as usize % 2].get(gpu, size, &[Format::Rgba16F, Format::R16F])?;
            let (frame, surfaces, smoothing) = (reprojection.clone(), surfaces.clone(), settings.smoothing);
            *self.smooth = Smooth { frame, lights, errors, surfaces, stride: 1 << level, smoothing };
            self.smooth.draw(gpu, smoothed)?;
            [lights, errors] = [0, 1].map(|index| output_of(smoothed, index));
        }

        *self.shade = Shade { frame: reprojection, albedo, lights };
        self.shade.draw(gpu, output)
    }
}

fn output_of(target: &Target, index: usize) -> Sampler2D {
    target.output(index).expect("the target was made with this output").sampler()
}
