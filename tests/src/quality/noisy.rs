//! The scenes as a path tracer would light them, and how well `Denoise` recovers them.

use std::{collections::HashMap, rc::Rc};

use uniformly::{
    Denoise, Format, Frame, Gpu, Sampler2D, Shader, Target, Uniforms,
    glam::{UVec2, Vec2},
};

use super::{Clip, EVENT, Picture, Scene, Shot, Trial, script::Pose};

/// The rays a pixel of a reference.
const CONVERGED: i32 = 256;

#[derive(Uniforms, Default)]
#[shader(fragment = "src/quality/glsl/noisy_light.frag", defines(SCENE = 0))]
struct NoisyLight {
    now: Pose,
    /// The clip's own colour, for the sky and the lamp.
    plain: Sampler2D,
    albedo: Sampler2D,
    rays: i32,
    seed: u32,
}

/// A [`Clip`] with soft shadows and ambient occlusion, from shadow rays that are independent between pixels and frames.
pub struct NoisyClip {
    /// The clip that gives everything but the light.
    pub clip: Clip,
    light: Shader<NoisyLight>,
    target: Target,
    references: HashMap<u64, Rc<Picture>>,
}

impl NoisyClip {
    /// A clip that has drawn nothing yet.
    pub fn new(gl: &mut Gpu, scene: Scene, shot: Shot, size: UVec2) -> Self {
        let mut light = Shader::<NoisyLight>::default();
        light.define("SCENE", scene.number());
        let target = Target::new(gl, size, Format::Rgba32F).unwrap();
        Self { clip: Clip::new(scene, shot, size), light, target, references: HashMap::new() }
    }

    /// Runs a default `Denoise` over the shot, and returns the scored frames. `prepare` may take inputs away.
    pub fn denoise(&mut self, gl: &mut Gpu, rays: i32, prepare: impl Fn(&mut Frame)) -> Vec<Trial> {
        let mut denoise = Denoise::default();
        let shot = self.clip.shot;
        let output = Target::new(gl, self.clip.size, Format::Rgba32F).unwrap();
        let levels = denoise.levels;
        let run = |id| {
            let mut frame = self.frame(gl, id, rays);
            let is_scored = shot.scored().any(|scored| scored == id);
            prepare(&mut frame);
            // The spatial filter leaves nothing in the history, so frames that nobody sees can do without it.
            denoise.levels = if is_scored { levels } else { 0 };
            denoise.apply(gl, &frame, &output).unwrap();
            is_scored.then(|| {
                let input = self.input(gl);
                let output = Picture::read(gl, &output);
                Trial { id, input, output, reference: self.reference(gl, id) }
            })
        };
        shot.frames().filter_map(run).collect()
    }

    /// Captures and draws a frame, without jitter.
    ///
    /// A single ray goes to the sun or the sky at random, and counts double. Of two rays, one goes to each.
    pub fn frame(&mut self, gl: &mut Gpu, id: u64, rays: i32) -> Frame {
        let mut frame = self.clip.frame(gl, id, self.clip.size, Vec2::ZERO);
        self.draw(gl, id, frame.color, frame.albedo.clone().unwrap(), rays);
        frame.color = self.target.sampler();
        frame
    }

    /// The colour of the last frame, until a reference is drawn.
    pub fn input(&self, gl: &mut Gpu) -> Picture {
        Picture::read(gl, &self.target)
    }

    /// What the frames tend to with many rays. It is drawn once.
    pub fn reference(&mut self, gl: &mut Gpu, id: u64) -> Rc<Picture> {
        let id = match self.clip.shot {
            Shot::Still => 0,
            Shot::Cut | Shot::Light => id / EVENT * EVENT,
            _ => id,
        };
        if !self.references.contains_key(&id) {
            let drawn = self.clip.render(gl, id as f32, self.clip.size, Vec2::ZERO);
            self.draw(gl, id, drawn.color(), drawn.albedo(), CONVERGED);
            self.references.insert(id, Rc::new(self.input(gl)));
        }
        self.references[&id].clone()
    }

    fn draw(&mut self, gl: &mut Gpu, id: u64, plain: Sampler2D, albedo: Sampler2D, rays: i32) {
        let Clip { scene, shot, size, .. } = self.clip;
        let now = Pose::at(scene, shot, id as f32, size);
        *self.light = NoisyLight { now, plain, albedo, rays, seed: (rays as u32) << 16 | id as u32 };
        self.light.draw(gl, &self.target).unwrap();
    }
}
