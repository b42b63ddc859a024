//! Denoising, in the manner of spatiotemporal variance-guided filtering (SVGF).
//!
//! The light on each surface is averaged over time, for as long as it does not change. What noise is left is known for
//! each pixel, and is smoothed among neighbours that lie on the same surface and differ by no more than that noise.

use super::{Frame, PingPong, Reprojection, Scratch, Technique, Temporal};
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D},
    shader::{Shader, draw_once},
    uniform::Uniforms,
};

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
        let [light, statistics, surfaces] = [0, 1, 2].map(|index| target.map(|target| target.output_sampler(index)));
        Self { light, statistics, surfaces }
    }
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/classify.frag")]
struct Classify {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    albedo: Option<Sampler2D>,
    has_albedo: bool,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/reproject.frag")]
struct Reproject {
    #[uniform(flatten)]
    frame: Reprojection,
    #[uniform(flatten)]
    past: Past,
    color: Sampler2D,
    materials: Sampler2D,
    past_materials: Option<Sampler2D>,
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
    materials: Sampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/smooth.frag")]
struct Smooth {
    #[uniform(flatten)]
    frame: Reprojection,
    lights: Sampler2D,
    errors: Sampler2D,
    surfaces: Sampler2D,
    materials: Sampler2D,
    stride: i32,
    smoothing: f32,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/shade.frag")]
struct Shade {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    materials: Sampler2D,
    lights: Sampler2D,
}

/// Removes the noise of sampled lighting. Its settings are fields: `denoise.max_frames = 32`.
///
/// With [`Frame::albedo`], textures stay sharp, since only the light on them is filtered. With [`Frame::normal`], so do
/// creases and curved surfaces. Depth, normals and albedo must themselves be free of noise. A pixel whose albedo is
/// exactly black is passed through, which suits lamps.
pub type Denoise = Temporal<DenoisePasses>;

/// The passes of [`Denoise`].
#[derive(Debug, Default)]
pub struct DenoisePasses {
    classify: Shader<Classify>,
    reproject: Shader<Reproject>,
    accumulate: Shader<Accumulate>,
    smooth: Shader<Smooth>,
    shade: Shader<Shade>,
    materials: PingPong,
    reprojected: Scratch,
    frames: PingPong,
    /// Whether the light in `frames` is premultiplied.
    transparent: bool,
    smoothed: [Scratch; 2],
}

impl Technique for DenoisePasses {
    type Settings = DenoiseSettings;

    fn draw(&mut self, gpu: &mut Gpu, settings: &DenoiseSettings, frame: &Frame, output: &Target) -> Result<()> {
        if self.transparent != frame.transparent {
            self.transparent = frame.transparent;
            self.frames = PingPong::default();
        }
        let size = output.size();
        let mut past_materials = None;
        let materials = self
            .materials
            .advance(gpu, &frame.history, size, &[Format::Rgba16F], |gpu, now, past| {
                past_materials = past.map(Target::sampler);
                let values = Classify {
                    frame: Reprojection::new(frame, false),
                    color: frame.color.clone(),
                    albedo: frame.albedo.clone(),
                    has_albedo: frame.albedo.is_some(),
                };
                draw_once(&mut self.classify, values, gpu, now)
            })?
            .sampler();

        let now = self.frames.advance(gpu, &frame.history, size, &[Format::Rgba16F; 3], |gpu, now, past| {
            let reprojection = Reprojection::new(frame, past.is_some());
            let reprojected = self.reprojected.get(gpu, size, &[Format::Rgba16F; 4])?;
            let values = Reproject {
                frame: reprojection.clone(),
                past: Past::of(past),
                color: frame.color.clone(),
                materials: materials.clone(),
                past_materials,
                normal: frame.normal.clone(),
                mask: frame.mask.clone(),
            };
            draw_once(&mut self.reproject, values, gpu, reprojected)?;

            let (past, samples) = (Past::of(Some(reprojected)), reprojected.output_sampler(3));
            let values =
                Accumulate { settings: *settings, frame: reprojection, past, samples, materials: materials.clone() };
            draw_once(&mut self.accumulate, values, gpu, now)
        })?;

        let [mut lights, mut errors, surfaces] = [0, 1, 2].map(|index| now.output_sampler(index));
        let reprojection = Reprojection::new(frame, false);
        for level in 0..settings.levels {
            let smoothed = self.smoothed[level as usize % 2].get(gpu, size, &[Format::Rgba16F, Format::R16F])?;
            let (frame, surfaces, smoothing) = (reprojection.clone(), surfaces.clone(), settings.smoothing);
            let values =
                Smooth { frame, lights, errors, surfaces, materials: materials.clone(), stride: 1 << level, smoothing };
            draw_once(&mut self.smooth, values, gpu, smoothed)?;
            [lights, errors] = [0, 1].map(|index| smoothed.output_sampler(index));
        }

        let values = Shade { frame: reprojection, color: frame.color.clone(), materials, lights };
        draw_once(&mut self.shade, values, gpu, output)
    }
}
