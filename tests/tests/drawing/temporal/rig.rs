//! A filter behind a camera that slides over a flat picture.

use uniformly::{
    Convention, Epoch, Format, Frame, FrameHistory, Gl, Gpu, Sampler2D, Target, Texture,
    glam::{Mat4, UVec2, Vec2, Vec4, uvec2},
    jitter,
};
use uniformly_tests::{assert_same_picture, on, on_each_api, quality::Picture};

use super::{Apply, Filter};

pub const SIZE: UVec2 = uvec2(32, 24);

pub struct Rig {
    pub filter: Filter,
    pub apply: Apply,
    pub history: FrameHistory,
    pub epoch: Epoch,
    pub id: u64,
    pub size: UVec2,
    /// The point of the picture that is at the bottom left corner, in input pixels.
    pub camera: Vec2,
    /// The jitter of a frame, by its id.
    pub jitter: fn(u64) -> Vec2,
    /// Whether frames declare that their alpha is coverage.
    pub transparent: bool,
}

/// Runs `test` on each API, with a new rig for each filter.
pub fn on_each_rig(filters: &[Filter], test: impl Fn(&mut Gpu, &mut Rig)) {
    on_each_api(|gl| with_each(gl, filters, &test));
}

/// The same on GLES alone, for what cannot depend on the API: most of a test's time goes into compiling shaders.
pub fn on_gles_rigs(filters: &[Filter], test: impl Fn(&mut Gpu, &mut Rig)) {
    on(Gl::headless_es, |gl| with_each(gl, filters, test));
}

fn with_each(gl: &mut Gpu, filters: &[Filter], test: impl Fn(&mut Gpu, &mut Rig)) {
    for &filter in filters {
        println!("with {}", filter.name);
        test(gl, &mut Rig::new(filter));
    }
}

impl Rig {
    pub fn new(filter: Filter) -> Self {
        let apply = (filter.new)();
        let history = FrameHistory::new(Convention::OPENGL);
        Self {
            filter,
            apply,
            history,
            epoch: Epoch::new(),
            id: 0,
            size: SIZE,
            camera: Vec2::ZERO,
            jitter: |id| jitter(id, 32),
            transparent: false,
        }
    }

    /// Captures and draws the next frame.
    pub fn frame(&mut self, gl: &mut Gpu, picture: impl Fn(Vec2) -> Vec4) -> Frame {
        self.id += 1;
        let view = Mat4::from_translation((-2.0 * self.camera / self.size.as_vec2()).extend(0.0));
        self.history.capture(self.id, view, self.size, self.epoch);
        let jitter = (self.jitter)(self.id);
        let color = floats(gl, self.size, |centre| picture(centre + self.camera - jitter));
        let frame = Frame::new(&self.history, jitter, color, depths(gl, self.size, |_| 0.5));
        if self.transparent { frame.transparent() } else { frame }
    }

    pub fn output(&self, gl: &mut Gpu) -> Target {
        Target::new(gl, self.size * self.filter.ratio, Format::Rgba32F).unwrap()
    }

    pub fn filtered(&mut self, gl: &mut Gpu, frame: &Frame) -> Picture {
        let output = self.output(gl);
        (self.apply)(gl, frame, &output).unwrap();
        Picture::read(gl, &output)
    }

    /// What a filter without a past makes of a frame.
    pub fn filtered_afresh(&self, gl: &mut Gpu, frame: &Frame) -> Picture {
        Self { size: self.size, ..Self::new(self.filter) }.filtered(gl, frame)
    }

    /// The last of `frames` frames of a picture.
    pub fn show(&mut self, gl: &mut Gpu, frames: usize, picture: impl Fn(Vec2) -> Vec4) -> Picture {
        let mut next = || {
            let frame = self.frame(gl, &picture);
            self.filtered(gl, &frame)
        };
        (0..frames).map(|_| next()).last().unwrap()
    }

    #[track_caller]
    pub fn assert_flat(&self, picture: &Picture, color: Vec4, tolerance: f32) {
        let flat = vec![color; picture.texels.len()];
        assert_same_picture(self.filter.name, picture.size, &picture.texels, &flat, tolerance);
    }
}

/// A texture whose texels are a function of their centres.
pub fn floats(gl: &mut Gpu, size: UVec2, texel: impl Fn(Vec2) -> Vec4) -> Sampler2D {
    let texels = Picture::from_fn(size, |place| texel(place.as_vec2() + 0.5)).texels;
    Texture::new(gl, size, Format::Rgba32F, bytemuck::cast_slice(&texels)).unwrap().sampler()
}

/// The same for a depth buffer.
pub fn depths(gl: &mut Gpu, size: UVec2, depth: impl Fn(Vec2) -> f32) -> Sampler2D {
    let texels = Picture::from_fn(size, |place| Vec4::splat(depth(place.as_vec2() + 0.5))).texels;
    let depths: Vec<_> = texels.iter().map(|texel| texel.x).collect();
    Texture::new(gl, size, Format::Depth32F, bytemuck::cast_slice(&depths)).unwrap().sampler()
}

pub fn stripes(at: Vec2) -> Vec4 {
    Vec4::splat(if (at.x * 0.3 + at.y).rem_euclid(12.0) < 6.0 { 0.8 } else { 0.1 })
}
