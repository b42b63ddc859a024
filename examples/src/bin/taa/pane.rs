//! A pane: one view of the scene, with its own frame history and filters. A split screen has two.

use anyhow::Result;
use uniformly::{
    Convention, DebugViews, Denoise, Format, Frame, FrameHistory, Gpu, MotionBlur, Sampler2D, Scratch, Shader, Taa,
    Target, Uniforms, Upscale,
    glam::{UVec2, Vec2, Vec4},
    temporal::MotionBlurSettings,
};

use crate::{
    camera::Camera,
    scene::{self, Scene},
    switches::{Filters, View},
};

const HDR_COLOR: &[Format] = &[Format::Rgba16F];

#[derive(Uniforms, Default)]
#[shader(fragment = "src/bin/taa/tone_map.frag")]
struct ToneMap {
    light: Sampler2D,
}

pub struct Pane {
    /// The scene as it is drawn, before any filter.
    lit: Target,
    history: FrameHistory,
    denoise: Denoise,
    taa: Taa,
    upscale: Upscale,
    blur: MotionBlur,
    /// The output of each filter.
    outputs: [Scratch; 4],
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
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        Ok(Self {
            lit: Target::with(gpu, UVec2::ZERO, scene::OUTPUTS)?,
            history: FrameHistory::new(Convention::OPENGL),
            denoise: Denoise::default(),
            taa: Taa::default(),
            upscale: Upscale::default(),
            blur: MotionBlur::new(MotionBlurSettings { shutter_angle: 360.0, ..Default::default() }),
            outputs: Default::default(),
            tone_map: Shader::default(),
            debug: DebugViews::default(),
        })
    }

    /// Draws the scene, runs the filters that are switched on, and shows the result or a debug view in `target`.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        scene: &mut Scene,
        camera: &Camera,
        Moment { frame_id, seconds }: Moment,
        filters: Filters,
        target: &Target,
    ) -> Result<()> {
        let size = (target.size().as_vec2() / filters.upscale.unwrap_or(1.0)).ceil().as_uvec2();
        self.lit.resize(gpu, size)?;

        // The history gets the camera without jitter, and notices a resize or a cut by itself.
        self.history.capture(frame_id, camera.view_projection(seconds, target.size()), size, camera.epoch);
        let jitter = match filters.upscale {
            _ if filters.no_taa => Vec2::ZERO,
            Some(_) => self.upscale.jitter(frame_id, size, target.size()),
            None => self.taa.jitter(frame_id),
        };
        scene.draw(gpu, &self.lit, &self.history, jitter, camera.eye(seconds))?;

        let [color, motion, normal, albedo] = [0, 1, 2, 3].map(|index| self.lit.output_sampler(index));
        let mut frame = Frame::new(&self.history, jitter, color, self.lit.depth_sampler());
        frame = frame.motion(motion).normal(normal).albedo(albedo);

        // Each filter's output is the next one's colour. `Upscale` comes last, since the others need colour at the frame's size.
        let [denoised, smoothed, blurred, enlarged] = &mut self.outputs;
        // The history of `Taa` or `Upscale`, which two of the debug views show.
        let mut state = None;
        if filters.denoise {
            let output = denoised.get(gpu, size, HDR_COLOR)?;
            self.denoise.apply(gpu, &frame, output)?;
            frame.color = output.sampler();
        }
        if !filters.no_taa && filters.upscale.is_none() {
            let output = smoothed.get(gpu, size, HDR_COLOR)?;
            self.taa.apply(gpu, &frame, output)?;
            frame.color = output.sampler();
            state = self.taa.passes().state();
        }
        if filters.blur {
            let output = blurred.get(gpu, size, HDR_COLOR)?;
            self.blur.apply(gpu, &frame, output)?;
            frame.color = output.sampler();
        }
        let mut light = frame.color.clone();
        if !filters.no_taa && filters.upscale.is_some() {
            let output = enlarged.get(gpu, target.size(), HDR_COLOR)?;
            self.upscale.apply(gpu, &frame, output)?;
            light = output.sampler();
            state = self.upscale.passes().state();
        }

        match filters.view {
            View::Picture => {
                self.tone_map.light = light;
                self.tone_map.draw(gpu, target)?;
            }
            View::Motion => self.debug.motion(gpu, &frame, size.y as f32 / 200.0, target)?,
            View::Depth => self.debug.depth(gpu, &frame, 30.0, target)?,
            View::Rejection | View::Age => match state {
                Some(state) if filters.view == View::Age => self.debug.age(gpu, state, 32.0, target)?,
                Some(state) => self.debug.rejection(gpu, state, target)?,
                // With TAA off there is no history to show.
                None => target.clear(gpu, Vec4::W, 1.0)?,
            },
        }
        Ok(())
    }
}
