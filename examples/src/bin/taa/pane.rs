//! One picture of the scene, with its own camera, history and filters.

use anyhow::Result;
use uniformly::{
    Convention, DebugViews, Denoise, Format, Frame, FrameHistory, Gl, MotionBlur, Sampler2D, Scratch, Shader, Taa,
    Target, Texture, Uniforms,
    glam::{UVec2, Vec2},
};

use crate::{
    camera::Camera,
    scene::{self, Scene},
    switches::{Filters, View},
};

#[derive(Uniforms, Default)]
#[shader(fragment = "src/bin/taa/tone_map.frag")]
struct ToneMap {
    light: Sampler2D,
}

pub struct Pane {
    lit: Target,
    history: FrameHistory,
    denoise: Denoise,
    taa: Taa,
    blur: MotionBlur,
    /// The output of each filter.
    outputs: [Scratch; 3],
    tone_map: Shader<ToneMap>,
    debug: DebugViews,
}

/// Which frame is drawn, and the scene's time in it.
#[derive(Clone, Copy)]
pub struct Moment {
    pub frame_id: u64,
    pub seconds: f32,
}

impl Pane {
    pub fn new(gl: &mut Gl) -> Result<Self> {
        let (lit, history) = (Target::with(gl, UVec2::ZERO, scene::OUTPUTS)?, FrameHistory::new(Convention::OPENGL));
        let (denoise, taa, blur, outputs, tone_map, debug) = Default::default();
        Ok(Self { lit, history, denoise, taa, blur, outputs, tone_map, debug })
    }

    pub fn draw(
        &mut self,
        gl: &mut Gl,
        scene: &mut Scene,
        camera: &Camera,
        Moment { frame_id, seconds }: Moment,
        filters: Filters,
        target: &Target,
    ) -> Result<()> {
        let size = target.size();
        self.lit.resize(gl, size)?;

        // The history gets the camera without jitter, and notices a resize or a cut by itself.
        self.history.capture(frame_id, camera.view_projection(seconds, target.size()), size, camera.epoch);
        let jitter = if filters.no_taa { Vec2::ZERO } else { self.taa.jitter(frame_id) };
        scene.draw(gl, &self.lit, &self.history, jitter, camera.eye(seconds))?;

        let [color, motion, normal, albedo] =
            [0, 1, 2, 3].map(|index| self.lit.output(index).map(Texture::sampler).unwrap_or_default());
        let mut frame = Frame::new(&self.history, jitter, color, self.lit.depth_sampler());
        frame = frame.motion(motion).normal(normal).albedo(albedo);

        // Each filter's output is the next one's colour.
        let [denoised, smoothed, blurred] = &mut self.outputs;
        if filters.denoise {
            let output = denoised.get(gl, size, &[Format::Rgba16F])?;
            self.denoise.apply(gl, &frame, output)?;
            frame.color = output.sampler();
        }
        if !filters.no_taa {
            let output = smoothed.get(gl, size, &[Format::Rgba16F])?;
            self.taa.apply(gl, &frame, output)?;
            frame.color = output.sampler();
        }
        if filters.blur {
            let output = blurred.get(gl, size, &[Format::Rgba16F])?;
            self.blur.apply(gl, &frame, output)?;
            frame.color = output.sampler();
        }

        match filters.view {
            View::Picture => {
                self.tone_map.light = frame.color;
                self.tone_map.draw(gl, target)?;
            }
            View::Motion => self.debug.motion(gl, &frame, size.y as f32 / 200.0, target)?,
            View::Depth => self.debug.depth(gl, &frame, 30.0, target)?,
        }
        Ok(())
    }
}
