//! Denoising, in the manner of spatiotemporal variance-guided filtering (SVGF).
//!
//! The light on each surface is averaged over time, for as long as it does not change. What noise is left is known for
//! each pixel, and is smoothed among neighbours that lie on the same surface and differ by no more than that noise.
//!
//! | Shader | Does |
//! |---|---|
//! | `classify` | Finds each pixel's material, whose colour the light is divided by |
//! | `reproject` | Fetches the history from where each surface was, and finds this frame's sample of the light |
//! | `accumulate` | Adds the sample to the history |
//! | `smooth` | Runs one level of the spatial filter |
//! | `shade` | Multiplies the smoothed light by the material's colour again |

use super::{PingPong, Reprojection};
use crate::{
    chain::{ChainContext, Frame, Staged, Technique},
    error::Result,
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D},
    shader::Shader,
    uniform::Uniforms,
};

/// The outputs of `accumulate`, as `history.glsl` describes them.
const HISTORY_FORMATS: &[Format] = &[Format::Rgba16F; 3];
const LIGHT: usize = 0;
const STATISTICS: usize = 1;
const SURFACES: usize = 2;

/// The outputs of `reproject`: those of a history, and then this frame's samples.
const REPROJECTED_FORMATS: &[Format] = &[Format::Rgba16F; 4];
const SAMPLES: usize = 3;

/// The outputs of `smooth`: the light, and the first channel of its statistics.
const SMOOTHED_FORMATS: &[Format] = &[Format::Rgba16F, Format::R16F];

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
        let output = |index| target.map(|target| target.output_sampler(index));
        Self { light: output(LIGHT), statistics: output(STATISTICS), surfaces: output(SURFACES) }
    }
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/classify.frag", allow_compute)]
struct Classify {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    albedo: Option<Sampler2D>,
    has_albedo: bool,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/denoise/reproject.frag", allow_compute)]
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
#[shader(fragment = "src/filters/temporal/denoise/accumulate.frag", allow_compute)]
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
#[shader(fragment = "src/filters/temporal/denoise/smooth.frag", allow_compute)]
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
#[shader(fragment = "src/filters/temporal/denoise/shade.frag", allow_compute)]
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
pub type Denoise = Staged<DenoiseSettings>;

/// The shaders and the history of [`Denoise`].
#[derive(Debug, Default)]
pub struct DenoisePasses {
    classify: Shader<Classify>,
    reproject: Shader<Reproject>,
    accumulate: Shader<Accumulate>,
    smooth: Shader<Smooth>,
    shade: Shader<Shade>,
    materials: PingPong,
    history: PingPong,
    /// Whether the light in `history` is premultiplied.
    transparent: bool,
}

/// The results of `classify`.
struct Materials {
    now: Sampler2D,
    past: Option<Sampler2D>,
}

impl Technique for DenoiseSettings {
    type Passes = DenoisePasses;

    const READS_FRAME: bool = true;

    fn run(
        &self,
        passes: &mut DenoisePasses,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        output: &Target,
    ) -> Result<()> {
        let frame = &context.frame()?;
        let materials = passes.classify(gpu, frame)?;
        let history = passes.accumulate(gpu, context, self, frame, &materials)?;

        // Each level reads the result of the one before, so two targets take turns.
        let mut latest = history.clone();
        for level in 0..self.levels {
            let smoothed = context.scratch_with_formats(gpu, output.size(), SMOOTHED_FORMATS)?;
            let values = Smooth {
                frame: Reprojection::new(frame, false),
                lights: latest.output_sampler(LIGHT),
                errors: latest.output_sampler(STATISTICS),
                surfaces: history.output_sampler(SURFACES),
                materials: materials.now.clone(),
                stride: 1 << level,
                smoothing: self.smoothing,
            };
            passes.smooth.draw_values(gpu, values, &smoothed)?;
            if level > 0 {
                context.give_back(latest);
            }
            latest = smoothed;
        }

        let values = Shade {
            frame: Reprojection::new(frame, false),
            color: frame.color.clone(),
            materials: materials.now,
            lights: latest.output_sampler(LIGHT),
        };
        passes.shade.draw_values(gpu, values, output)
    }
}

impl DenoisePasses {
    /// Finds this frame's materials, and returns them with the last frame's.
    fn classify(&mut self, gpu: &mut Gpu, frame: &Frame) -> Result<Materials> {
        let size = frame.history.size();
        let mut past_materials = None;
        let now = self.materials.advance(gpu, &frame.history, size, &[Format::Rgba16F], |gpu, now, past| {
            past_materials = past.map(Target::sampler);
            let values = Classify {
                frame: Reprojection::new(frame, false),
                color: frame.color.clone(),
                albedo: frame.albedo.clone(),
                has_albedo: frame.albedo.is_some(),
            };
            self.classify.draw_values(gpu, values, now)
        })?;
        Ok(Materials { now: now.sampler(), past: past_materials })
    }

    /// Reprojects the history and adds this frame's light to it. Returns the new history.
    fn accumulate(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        settings: &DenoiseSettings,
        frame: &Frame,
        materials: &Materials,
    ) -> Result<Target> {
        if self.transparent != frame.transparent {
            self.transparent = frame.transparent;
            self.history = PingPong::default();
        }
        let size = frame.history.size();
        let history = self.history.advance(gpu, &frame.history, size, HISTORY_FORMATS, |gpu, now, past| {
            let reprojection = Reprojection::new(frame, past.is_some() && materials.past.is_some());
            let reprojected = context.scratch_with_formats(gpu, size, REPROJECTED_FORMATS)?;
            let values = Reproject {
                frame: reprojection.clone(),
                past: Past::of(past),
                color: frame.color.clone(),
                materials: materials.now.clone(),
                past_materials: materials.past.clone(),
                normal: frame.normal.clone(),
                mask: frame.mask.clone(),
            };
            self.reproject.draw_values(gpu, values, &reprojected)?;

            let values = Accumulate {
                settings: *settings,
                frame: reprojection,
                past: Past::of(Some(&reprojected)),
                samples: reprojected.output_sampler(SAMPLES),
                materials: materials.now.clone(),
            };
            self.accumulate.draw_values(gpu, values, now)
        })?;
        Ok(history.clone())
    }
}
