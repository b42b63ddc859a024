//! One frame: the passes, and the targets between them.

use anyhow::Result;
use uniformly::{
    Attachments, Block, Convention, Epoch, Format, Frame, FrameHistory, Gpu, Shader, Target, Uniforms,
    glam::{UVec2, Vec2, Vec4},
    gpu::Stats,
};
use uniformly_examples::mesh::DrawState;

use crate::{
    Camera, Frustum, Scene, Shown, View,
    passes::{
        Lights,
        backdrop::Backdrop,
        deferred::Deferred,
        environment::Environment,
        forward::Forward,
        gbuffer::{self, GBuffer},
        parts::Sight,
        post::Post,
        shadows::Shadows,
    },
};

#[derive(Uniforms, clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Antialiasing {
    None,
    /// Four samples a pixel. A G-buffer cannot be resolved before it is lit, so the scene is drawn forward.
    Msaa,
    Taa,
}

#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub shown: Shown,
    pub antialiasing: Antialiasing,
    /// Above 1, the scene is drawn this many times smaller along each axis, and `Upscale` takes the place of TAA.
    #[uniform(range = 1.0..=3.0)]
    pub upscale: f32,
    pub motion_blur: bool,
    /// Skips the parts that lie outside the view.
    pub culling: bool,
    /// Clip depth runs from 0 to 1 where the driver can do that, which keeps a float's precision at any distance.
    pub clip_control: bool,
}

/// Of the last frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub drawn: usize,
    pub culled: usize,
    pub gpu: Stats,
}

pub struct Renderer {
    pub settings: Settings,
    pub environment: Environment,
    pub shadows: Shadows,
    pub post: Post,
    pub counters: Counters,
    pub(crate) gbuffer: GBuffer,
    pub(crate) lit: Target,
    /// Light and motion.
    pub(crate) multisampled: Target,
    backdrop: Shader<Backdrop>,
    deferred: Shader<Deferred>,
    forward: Forward,
    view: Block<View>,
    history: FrameHistory,
    epoch: Epoch,
    has_clip_control: bool,
}

impl Renderer {
    pub fn new(gpu: &mut Gpu) -> Result<Self> {
        let (view, depth) = (Block::new(View::default()), Some(Format::Depth32F));
        let gbuffer = GBuffer::new(gpu, view.clone())?;
        let multisampled = Attachments { colors: &[Format::Rgba16F, Format::Rg16F], depth, samples: 4 };
        let (shown, antialiasing) = (Shown::Picture, Antialiasing::Taa);
        Ok(Self {
            settings: Settings {
                shown,
                antialiasing,
                upscale: 1.0,
                motion_blur: false,
                culling: true,
                clip_control: true,
            },
            environment: Environment::new(gpu)?,
            shadows: Shadows::new(gpu)?,
            post: Post::new(gpu)?,
            counters: Counters::default(),
            lit: Target::new(gpu, UVec2::ZERO, Format::Rgba16F)?,
            multisampled: Target::with(gpu, UVec2::ZERO, multisampled)?,
            backdrop: Shader::new(Backdrop { view: view.clone(), ..Backdrop::default() }),
            deferred: Shader::new(Deferred::of(&gbuffer.target)),
            forward: Forward::default(),
            gbuffer,
            view,
            history: FrameHistory::new(Convention::OPENGL),
            epoch: Epoch::new(),
            has_clip_control: DrawState { zero_to_one: true, ..DrawState::OPAQUE }.apply(gpu, &[]).is_ok(),
        })
    }

    /// Says that the next frame has nothing to do with the last.
    pub fn cut(&mut self) {
        self.epoch = Epoch::new();
    }

    /// Draws the frame `id`. Its result, or whichever target is chosen, is then [`shown`](Self::shown).
    pub fn draw(&mut self, gpu: &mut Gpu, scene: &Scene, camera: &Camera, id: u64, output: UVec2) -> Result<()> {
        if output.min_element() == 0 {
            return Ok(());
        }
        let (settings, before) = (self.settings, gpu.stats());
        let size = (output.as_vec2() / settings.upscale).ceil().as_uvec2();
        let (jitter, texture_bias) = self.post.prepare(&settings, id, size, output);
        self.capture(camera, id, size, jitter, texture_bias);
        let frustum = if settings.culling { Frustum::of(self.history.current()) } else { Frustum::EVERYTHING };
        let sight = Sight { scene, frustum, zero_to_one: self.history.convention().zero_to_one };

        let (daylight, reflections) = self.environment.draw(gpu)?;
        let cascades = self.shadows.draw(gpu, scene, camera, size, &daylight)?;
        self.backdrop.daylight = daylight.clone();
        let lights = Lights { view: self.view.clone(), daylight, reflections, cascades };

        let (drawn, [color, depth, motion]) = if settings.antialiasing == Antialiasing::Msaa {
            if settings.shown.is_of_gbuffer() {
                self.gbuffer.draw(gpu, sight, size)?;
            }
            let target = &mut self.multisampled;
            target.resize(gpu, size)?;
            target.clear(gpu, Vec4::ZERO, 0.0)?;
            self.backdrop.draw(gpu, target)?;
            target.bind(gpu)?;
            let opaque = self.forward.draw_opaque(gpu, sight, lights.clone())?;
            let blended = self.forward.draw_blended(gpu, sight, lights, None)?;
            (opaque + blended, [target.sampler(), target.depth_sampler(), target.output_sampler(1)])
        } else {
            let opaque = self.gbuffer.draw(gpu, sight, size)?;
            let (surfaces, lit) = (&self.gbuffer.target, &mut self.lit);
            lit.resize(gpu, size)?;
            self.backdrop.draw(gpu, lit)?;
            self.deferred.lights = lights.clone();
            self.deferred.draw(gpu, lit)?;
            lit.bind(gpu)?;
            let blended = self.forward.draw_blended(gpu, sight, lights, Some(surfaces.depth_sampler()))?;
            (opaque + blended, [lit.sampler(), surfaces.depth_sampler(), surfaces.output_sampler(gbuffer::MOTION)])
        };

        let frame = Frame::new(&self.history, jitter, color, depth).motion(motion);
        self.post.draw(gpu, &frame, output, settings.shown)?;
        self.counters = Counters { drawn, culled: scene.instances.len() - drawn, gpu: gpu.stats() - before };
        Ok(())
    }

    fn capture(&mut self, camera: &Camera, id: u64, size: UVec2, jitter: Vec2, texture_bias: f32) {
        let zero_to_one = self.settings.clip_control && self.has_clip_control;
        let convention = Convention { zero_to_one, ..Convention::OPENGL.reversed() };
        if self.history.convention() != convention {
            self.history = FrameHistory::new(convention);
        }
        self.history.capture(id, camera.view_projection(size, convention), size, self.epoch);
        let (history, rays, eye, near) = (self.history.packed(), camera.rays(size), camera.eye(), camera.near());
        self.view.edit(|view| *view = View { history, convention, rays, eye, near, jitter, texture_bias });
    }
}
