//! A pan over the viewer's own scene, which is rasterised, and whose floor has a mipmapped texture.

use uniformly::{
    Format, Frame, Gpu, Reprojection, Sampler2D, Shader, Target, Uniforms,
    glam::{UVec2, Vec2, Vec4},
};
use uniformly_tests::quality::{EVENT, Film, Lens, Picture, Shot, sample_offsets};
use uniformly_viewer::{Camera, Renderer, Scene, Shown, model::Model, passes::post::SceneSampling};

/// About 1.5 pixels of a picture 180 high.
const DEGREES_A_FRAME: f32 = 0.33;

#[derive(Uniforms, Default)]
struct AllMotion {
    #[uniform(flatten)]
    frame: Reprojection,
}

/// The viewer writes no vectors for the sky, since our filters find them from the camera. FSR 2 needs them.
const ALL_MOTION: &str = "
    #include <uniformly/reproject.glsl>
    out vec4 motion;
    void main() { motion = vec4(motion_at(ivec2(gl_FragCoord.xy)), 0.0, 1.0); }";

pub struct Showroom {
    renderer: Renderer,
    scene: Scene,
    size: UVec2,
    all_motion: Shader<AllMotion>,
    motion: Target,
}

impl Showroom {
    pub fn new(gpu: &mut Gpu, size: UVec2) -> Self {
        let mut renderer = Renderer::new(gpu).unwrap();
        // This is still several texels to a pixel, and a software driver draws it much sooner.
        renderer.shadows.settings.resolution = 512;
        Self {
            renderer,
            scene: Scene::new(gpu, Model::showroom()).unwrap(),
            size,
            all_motion: Shader::with_source(AllMotion::default(), ALL_MOTION),
            motion: Target::new(gpu, size, Format::Rg32F).unwrap(),
        }
    }

    /// The viewer's first camera, turned about its own eye.
    fn camera(&self, id: u64) -> Camera {
        let first = Camera::framing(self.scene.focus);
        let turned = Camera { yaw: first.yaw + DEGREES_A_FRAME * (id as f32 - EVENT as f32), ..first };
        Camera { target: turned.target + first.eye() - turned.eye(), ..turned }
    }

    fn draw(&mut self, gpu: &mut Gpu, id: u64, size: UVec2, sampling: SceneSampling) -> Frame {
        let camera = self.camera(id);
        self.renderer.draw_scene(gpu, &self.scene, &camera, id, size, sampling).unwrap()
    }
}

impl Film for Showroom {
    fn size(&self) -> UVec2 {
        self.size
    }

    fn shot(&self) -> Shot {
        Shot::Pan
    }

    fn lens(&self) -> Lens {
        let camera = self.camera(EVENT);
        Lens { field_of_view: camera.field_of_view.to_radians(), near: camera.near(), far: None, is_reversed: true }
    }

    fn frame(&mut self, gpu: &mut Gpu, id: u64, size: UVec2, jitter: Vec2) -> Frame {
        let texture_bias = (size.y as f32 / self.size.y as f32).log2();
        let frame = self.draw(gpu, id, size, SceneSampling { jitter, texture_bias });
        self.motion.resize(gpu, size).unwrap();
        self.all_motion.set_frame(Reprojection::new(&frame, frame.history.available()));
        self.all_motion.draw(gpu, &self.motion).unwrap();
        frame.motion(self.motion.sampler())
    }

    fn plain(&mut self, gpu: &mut Gpu, id: u64, size: UVec2) -> Sampler2D {
        self.draw(gpu, id, size, SceneSampling::default()).color
    }

    fn mean_of_samples(&mut self, gpu: &mut Gpu, id: u64, samples: usize) -> Picture {
        let mut mean = Picture::from_fn(self.size, |_| Vec4::ZERO);
        self.renderer.settings.shown = Shown::Light;
        for offset in sample_offsets(samples) {
            self.draw(gpu, id, self.size, SceneSampling { jitter: -offset, texture_bias: 0.0 });
            for (sum, texel) in mean.texels.iter_mut().zip(self.renderer.shown().0.read(gpu).unwrap()) {
                *sum += texel / samples as f32;
            }
        }
        mean
    }
}
