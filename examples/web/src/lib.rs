//! TAA and a chain on a WebGL2 canvas. `site/main.js` has the frame loop and the events.

#[cfg(feature = "checks")]
#[path = "../../../tests/web/checks.rs"]
mod checks;
mod scene;

use scene::Scene;
use uniformly::{
    Attachments, Chain, Convention, Encoding, Epoch, Format, Frame, FrameHistory, Gl, Shader, Taa, Target,
    chain::PassKey,
    glam::{Vec2, uvec2},
    image::{Bloom, Saturation, Staged, ToneMap, Transfer, Vignette},
    jittered,
};
use wasm_bindgen::prelude::*;
use web_sys::WebGl2RenderingContext;

/// Everything that the page draws with. JavaScript makes one, and calls it for each frame.
#[wasm_bindgen]
pub struct Demo {
    context: WebGl2RenderingContext,
    gl: Gl,
    target: Target,
    scene: Scene,
    history: FrameHistory,
    epoch: Epoch,
    frame_id: u64,
    chain: Chain,
    taa: PassKey<Taa>,
    saturation: PassKey<Shader<Saturation>>,
}

#[wasm_bindgen]
impl Demo {
    #[wasm_bindgen(constructor)]
    pub fn new(context: WebGl2RenderingContext) -> Result<Self, JsError> {
        let mut gl = Gl::from_webgl2(context.clone())?;
        let mut chain = Chain::new();
        let taa = chain.push(Taa::default());
        chain.push(Staged::new(Bloom { threshold: 1.0, radius: 6.0, intensity: 0.5, ..Bloom::default() }));
        let saturation = chain.push(Shader::default());
        chain.push(Shader::<Vignette>::default());
        chain.push(Shader::<ToneMap>::default());
        // The browser shows a canvas's numbers as sRGB, so the last pass encodes the linear light.
        chain.push(Shader::<Transfer>::default());
        let target = scene_target(&mut gl)?;
        let history = FrameHistory::new(Convention::OPENGL);
        let scene = Scene::default();
        let epoch = Epoch::new();
        Ok(Self { context, gl, target, scene, history, epoch, frame_id: 0, chain, taa, saturation })
    }

    /// Handles `webglcontextrestored`. Only the target must be made again: shaders and filters restore themselves.
    pub fn restore(&mut self) -> Result<(), JsError> {
        self.gl.reset_after_loss();
        self.target = scene_target(&mut self.gl)?;
        self.frame_id = 0;
        Ok(())
    }

    /// Draws one frame, with the camera `angle` radians round the scene.
    pub fn draw(&mut self, angle: f32, antialias: bool, saturation: f32) -> Result<(), JsError> {
        self.chain[self.taa.id()].bypass = !antialias;
        self.chain[self.saturation].saturation = saturation;
        let size = uvec2(self.context.drawing_buffer_width() as u32, self.context.drawing_buffer_height() as u32);
        self.target.resize(&mut self.gl, size)?;

        self.frame_id += 1;
        let jitter = if antialias { self.chain[self.taa].jitter(self.frame_id) } else { Vec2::ZERO };
        let (projection, view) = scene::camera(angle, size);
        self.history.capture(self.frame_id, projection * view, size, self.epoch);
        self.scene.draw(&mut self.gl, &self.target, jittered(projection, jitter, size) * view)?;

        let frame = Frame::new(&self.history, jitter, self.target.sampler(), self.target.depth_sampler());
        Ok(self.chain.draw_frame(&mut self.gl, &frame, &Target::window(size, Encoding::Plain))?)
    }
}

fn scene_target(gl: &mut Gl) -> uniformly::Result<Target> {
    Target::with(gl, uvec2(1, 1), Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth24), samples: 1 })
}
