//! The renderer: it owns the passes and the targets between them, and runs them in order for each frame.

use anyhow::Result;
use uniformly::{
    Attachments, Block, Convention, DrawState, Epoch, Format, Frame, FrameHistory, Gpu, Sampler2D, Shader, Target,
    Uniforms,
    glam::{UVec2, Vec4},
    gpu::Stats,
};

use crate::{
    Camera, Frustum, Scene, Shown, View,
    passes::{
        Lights,
        backdrop::Backdrop,
        deferred::Deferred,
        environment::Environment,
        forward::Forward,
        gbuffer::{self, GBuffer},
        parts::SceneView,
        post::{Post, SceneSampling},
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

/// The work of the last frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub drawn: usize,
    pub culled: usize,
    pub gpu: Stats,
}

/// The scene as the geometry and lighting passes leave it, which is the input of post-processing.
struct LitScene {
    color: Sampler2D,
    depth: Sampler2D,
    motion: Sampler2D,
    instance_count: usize,
}

pub struct Renderer {
    pub settings: Settings,
    pub environment: Environment,
    pub shadows: Shadows,
    pub post: Post,
    pub counters: Counters,
    pub(crate) gbuffer: GBuffer,
    /// The scene's light, when it is drawn deferred.
    pub(crate) lit: Target,
    /// The scene's light, motion vectors and depth, when it is drawn forward with MSAA.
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
        let view = Block::new(View::default());
        let depth = Some(Format::Depth32F);
        let gbuffer = GBuffer::new(gpu, view.clone())?;
        let multisampled = Attachments { colors: &[Format::Rgba16F, Format::Rg16F], depth, samples: 4 };
        Ok(Self {
            settings: Settings {
                shown: Shown::Picture,
                antialiasing: Antialiasing::Taa,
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
            has_clip_control: gpu.can_draw_with(&DrawState::default().zero_to_one(true)),
        })
    }

    /// Tells the temporal filters that the next frame is unrelated to the last.
    pub fn cut(&mut self) {
        self.epoch = Epoch::new();
    }

    /// Draws the frame `id` at the size `output`. [`shown`](Self::shown) then returns the texture to display.
    pub fn draw(&mut self, gpu: &mut Gpu, scene: &Scene, camera: &Camera, id: u64, output: UVec2) -> Result<()> {
        if output.min_element() == 0 {
            return Ok(());
        }
        let settings = self.settings;
        let stats_before = gpu.stats();
        let size = (output.as_vec2() / settings.upscale).ceil().as_uvec2();
        let sampling = self.post.prepare(&settings, id, size, output);
        let frame = self.draw_scene(gpu, scene, camera, id, size, sampling)?;
        self.post.draw(gpu, &frame, output, settings.shown)?;
        self.counters.gpu = gpu.stats() - stats_before;
        Ok(())
    }

    /// Draws the frame `id` as far as the input of post-processing: its linear light, depth and motion vectors.
    pub fn draw_scene(
        &mut self,
        gpu: &mut Gpu,
        scene: &Scene,
        camera: &Camera,
        id: u64,
        size: UVec2,
        sampling: SceneSampling,
    ) -> Result<Frame> {
        let settings = self.settings;
        self.capture_camera(camera, id, size, sampling);
        let frustum = if settings.culling { Frustum::of(self.history.current()) } else { Frustum::EVERYTHING };
        let scene_view = SceneView { scene, frustum, zero_to_one: self.history.convention().zero_to_one };

        let (daylight, reflections) = self.environment.draw(gpu)?;
        let cascades = self.shadows.draw(gpu, scene, camera, size, &daylight)?;
        self.backdrop.daylight = daylight.clone();
        let lights = Lights { view: self.view.clone(), daylight, reflections, cascades };

        let lit = if settings.antialiasing == Antialiasing::Msaa {
            self.draw_forward(gpu, scene_view, lights, size)?
        } else {
            self.draw_deferred(gpu, scene_view, lights, size)?
        };

        self.counters.drawn = lit.instance_count;
        self.counters.culled = scene.instances.len() - lit.instance_count;
        Ok(Frame::new(&self.history, sampling.jitter, lit.color, lit.depth).motion(lit.motion))
    }

    /// Draws and lights every surface in the multisampled target.
    fn draw_forward(&mut self, gpu: &mut Gpu, scene_view: SceneView, lights: Lights, size: UVec2) -> Result<LitScene> {
        if self.settings.shown.needs_gbuffer() {
            self.gbuffer.draw(gpu, scene_view, size)?;
        }
        let target = &mut self.multisampled;
        target.resize(gpu, size)?;
        target.clear(gpu, Vec4::ZERO, 0.0)?;
        self.backdrop.draw(gpu, target)?;
        let opaque = self.forward.draw_opaque(gpu, target, scene_view, lights.clone())?;
        let blended = self.forward.draw_blended(gpu, target, scene_view, lights, None)?;
        Ok(LitScene {
            color: target.sampler(),
            depth: target.depth_sampler(),
            motion: target.output_sampler(1),
            instance_count: opaque + blended,
        })
    }

    /// Draws the opaque surfaces into the G-buffer, lights that, and draws the blended surfaces over the result.
    fn draw_deferred(&mut self, gpu: &mut Gpu, scene_view: SceneView, lights: Lights, size: UVec2) -> Result<LitScene> {
        let opaque = self.gbuffer.draw(gpu, scene_view, size)?;
        self.lit.resize(gpu, size)?;
        self.backdrop.draw(gpu, &self.lit)?;
        self.deferred.lights = lights.clone();
        self.deferred.draw(gpu, &self.lit)?;
        let depth = self.gbuffer.target.depth_sampler();
        let blended = self.forward.draw_blended(gpu, &self.lit, scene_view, lights, Some(depth.clone()))?;
        let motion = self.gbuffer.target.output_sampler(gbuffer::MOTION);
        Ok(LitScene { color: self.lit.sampler(), depth, motion, instance_count: opaque + blended })
    }

    /// Records this frame's camera in the history, and in the uniform block that all passes share.
    fn capture_camera(&mut self, camera: &Camera, id: u64, size: UVec2, sampling: SceneSampling) {
        let zero_to_one = self.settings.clip_control && self.has_clip_control;
        let convention = Convention { zero_to_one, ..Convention::OPENGL.reversed() };
        if self.history.convention() != convention {
            self.history = FrameHistory::new(convention);
        }
        self.history.capture(id, camera.view_projection(size, convention), size, self.epoch);
        let view = View {
            history: self.history.packed(),
            convention,
            rays: camera.rays(size),
            eye: camera.eye(),
            near: camera.near(),
            jitter: sampling.jitter,
            texture_bias: sampling.texture_bias,
        };
        self.view.edit(|block| *block = view);
    }
}
