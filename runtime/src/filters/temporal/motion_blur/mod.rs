//! Motion blur.
//!
//! For each moment of the exposure, a pixel looks for the nearest surface whose motion carries it there. The motions
//! worth trying are its own, and the two that differ most among those that can reach its tile.

use super::{Frame, Reprojection, Scratch, Technique, Temporal};
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::{Format, Sampler2D, Sampling},
    shader::{Shader, draw_once},
    uniform::Uniforms,
};

/// The side of a tile in pixels. `tiles.glsl` has it too.
const TILE: u32 = 16;

/// The settings of [`MotionBlur`], which derefs to them.
#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
pub struct MotionBlurSettings {
    /// How long the shutter is open, in degrees: 360 is a whole frame. The exposure is centred on the frame's time.
    #[uniform(range = 0.0..=720.0)]
    pub shutter_angle: f32,
    /// The longest streak, as a share of the picture's height. Faster things blur no further.
    #[uniform(range = 0.0..=0.5)]
    pub max_length: f32,
    /// The most moments that a pixel samples, which bounds the cost. A streak of more pixels than this is dithered.
    #[uniform(range = 2..=128)]
    pub max_samples: u32,
}

impl Default for MotionBlurSettings {
    fn default() -> Self {
        Self { shutter_angle: 180.0, max_length: 0.15, max_samples: 32 }
    }
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/motion_blur/streaks.frag")]
struct Streaks {
    #[uniform(flatten)]
    settings: MotionBlurSettings,
    #[uniform(flatten)]
    frame: Reprojection,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/motion_blur/within_tile.frag")]
struct WithinTile {
    streaks: Sampler2D,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/motion_blur/around_tile.frag")]
struct AroundTile {
    tiles: Sampler2D,
    reach: i32,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/motion_blur/expose.frag")]
struct Expose {
    #[uniform(flatten)]
    frame: Reprojection,
    color: Sampler2D,
    streaks: Sampler2D,
    tiles: Sampler2D,
    max_samples: u32,
}

/// Blurs what moves as an open shutter would. Its settings are fields: `blur.shutter_angle = 90.0`.
///
/// A moving object blurs over what is behind it, and a still one stays sharp before a moving background. Without motion
/// vectors, only the camera's motion blurs. A frame whose history is unavailable, as after a cut, is not blurred.
pub type MotionBlur = Temporal<MotionBlurPasses>;

/// The passes of [`MotionBlur`].
#[derive(Debug, Default)]
pub struct MotionBlurPasses {
    find_streaks: Shader<Streaks>,
    within_tile: Shader<WithinTile>,
    around_tile: Shader<AroundTile>,
    expose: Shader<Expose>,
    streaks: Scratch,
    tiles: [Scratch; 2],
}

impl Technique for MotionBlurPasses {
    type Settings = MotionBlurSettings;

    fn draw(&mut self, gpu: &mut Gpu, settings: &MotionBlurSettings, frame: &Frame, output: &Target) -> Result<()> {
        let (size, reprojection) = (output.size(), Reprojection::new(frame, true));
        let streaks = self.streaks.get(gpu, size, &[Format::Rgba16F])?;
        let values = Streaks { settings: *settings, frame: reprojection.clone() };
        draw_once(&mut self.find_streaks, values, gpu, streaks)?;

        let tile_count = size.map(|side| side.div_ceil(TILE));
        let [within, around] = &mut self.tiles;
        let within = within.get(gpu, tile_count, &[Format::Rgba16F])?;
        self.within_tile.streaks = streaks.sampler();
        self.within_tile.draw(gpu, within)?;

        let around = around.get(gpu, tile_count, &[Format::Rgba16F])?;
        let reach = (0.5 * settings.max_length * size.y as f32 / TILE as f32).ceil() as i32;
        let values = AroundTile { tiles: within.sampler(), reach };
        draw_once(&mut self.around_tile, values, gpu, around)?;

        let values = Expose {
            frame: reprojection,
            color: frame.color.clone().with(Sampling::LINEAR),
            streaks: streaks.sampler(),
            tiles: around.sampler(),
            max_samples: settings.max_samples,
        };
        draw_once(&mut self.expose, values, gpu, output)
    }
}
