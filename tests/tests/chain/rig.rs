//! The structs, passes and pictures that these tests share. There are few shaders, as compiling them is the cost.

use std::path::{Path, PathBuf};

use uniformly::{
    Block, Catalog, Chain, ChainContext, ChainPass, Error, Format, Gpu, Reflect, Result, Sampler2D, Shader, Target,
    Texture, Uniforms,
    chain::PassKey,
    glam::{BVec2, IVec2, Mat2, UVec2, Vec3, Vec4, uvec2, vec3},
};
use uniformly_tests::fragment;

/// The size of most pictures. Its sides are powers of two, so that linear sampling at the centre of a texel is exact.
pub const SIZE: UVec2 = uvec2(8, 4);
/// The bytes of one result of that size. A [`Rig`] has 32-bit floats, so the results between its passes have too.
pub const RESULT: usize = 8 * 4 * 16;

#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    /// The first.
    #[default]
    Plain = -3,
    Infinity = 7,
}

#[derive(Uniforms, Clone, Debug, PartialEq)]
pub struct Light {
    #[uniform(color)]
    pub color: Vec3,
    #[uniform(range = 1.0..=10.0)]
    pub power: f32,
}

#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
pub struct Lens {
    #[uniform(range = 0.0..180.0)]
    pub angle: f32,
}

/// One field of each kind.
#[derive(Uniforms, Debug)]
#[uniform(rename_all = "camelCase")]
pub struct Scene {
    /// How bright it is.
    ///
    /// A second paragraph.
    #[uniform(range = 0.0..=4.0)]
    pub over_all: f32,
    pub free: f32,
    #[uniform(check = is_odd)]
    pub taps: u32,
    pub shift: IVec2,
    pub flips: BVec2,
    pub turn: Mat2,
    pub mode: Mode,
    pub modes: [Mode; 2],
    pub limit: Option<f32>,
    pub lights: Vec<Light>,
    pub spare: Option<Light>,
    #[uniform(flatten)]
    pub sun: Light,
    pub lens: Block<Lens>,
    pub map: Option<Sampler2D>,
    #[uniform(skip)]
    pub note: &'static str,
}

fn is_odd(taps: &u32) -> bool {
    taps % 2 == 1
}

pub fn scene() -> Scene {
    let light = Light { color: vec3(1.0, 0.5, 0.25), power: 2.0 };
    Scene {
        over_all: 1.0,
        free: 0.0,
        taps: 3,
        shift: IVec2::ZERO,
        flips: BVec2::FALSE,
        turn: Mat2::IDENTITY,
        mode: Mode::Plain,
        modes: [Mode::Plain; 2],
        limit: None,
        lights: vec![light.clone()],
        spare: None,
        sun: light,
        lens: Block::default(),
        map: None,
        note: "",
    }
}

#[derive(Uniforms, Clone, Default)]
pub struct Lift {
    pub by: f32,
}

/// The pass that most chains here are made of. Its colour is `source * gain + other + lift`.
#[derive(Uniforms, Clone)]
pub struct Step {
    #[uniform(optional)]
    pub other: Sampler2D,
    pub source: Sampler2D,
    #[uniform(range = 0.0..=4.0)]
    pub gain: f32,
    pub lift: Block<Lift>,
}

pub fn step(gain: f32) -> Shader<Step> {
    let declarations = "#include <uniforms>\n#ifndef SWIZZLE\n#define SWIZZLE rgb\n#endif";
    let color = "vec4(texture(source, uv).SWIZZLE * gain + texture(other, uv).rgb + lift.by, texture(source, uv).a)";
    let values = Step { other: Sampler2D::default(), source: Sampler2D::default(), gain, lift: Block::default() };
    Shader::with_source(values, fragment(declarations, color))
}

/// A chain of one [`Step`] for each gain, and their keys.
pub fn series(gains: &[f32]) -> (Chain, Vec<PassKey<Shader<Step>>>) {
    let mut chain = Chain::new();
    let keys = gains.iter().map(|&gain| chain.push(step(gain))).collect();
    (chain, keys)
}

/// A per-pixel filter as users write one, which takes the numbers as they are. Its colour is `source * tint + other / 4`.
#[derive(Uniforms, Clone, Default)]
pub struct Tint {
    pub source: Sampler2D,
    #[uniform(optional)]
    pub other: Sampler2D,
    #[uniform(range = 0.0..=4.0)]
    pub tint: Vec3,
}

pub fn tint(tint: Vec3) -> Shader<Tint> {
    let body = "return vec4(color.rgb * tint + 0.25 * read_picture(other).rgb, color.a);";
    Shader::with_source(Tint { tint, ..Tint::default() }, per_pixel("", body))
}

/// The GLSL of a per-pixel filter. The helpers begin on the third line.
pub fn per_pixel(helpers: &str, body: &str) -> String {
    format!(
        "#include <uniforms>\n#include <uniformly/per_pixel.glsl>\n{helpers}\nvec4 filter_color(vec4 color) {{ {body} }}"
    )
}

#[derive(Uniforms)]
pub struct ShrinkSettings {
    pub by: u32,
}

/// A pass as users write one: two draws through a scratch target, another size, and a file, which holds its gain.
pub struct Shrink {
    pub settings: ShrinkSettings,
    pub file: Option<PathBuf>,
    shader: Shader<Step>,
}

pub fn shrink(by: u32) -> Shrink {
    Shrink { settings: ShrinkSettings { by }, file: None, shader: step(1.0) }
}

impl ChainPass for Shrink {
    fn values(&self) -> &dyn Reflect {
        &self.settings
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        &mut self.settings
    }

    fn output_size(&self, input: UVec2, _: UVec2) -> UVec2 {
        input.saturating_sub(UVec2::splat(self.settings.by))
    }

    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let between = context.scratch(gpu, output.size())?;
        self.shader.source = context.input();
        self.shader.draw(gpu, &between)?;
        self.shader.source = between.sampler();
        self.shader.draw(gpu, output)
    }

    fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    fn open_file(&mut self, path: &Path) -> Result<()> {
        let text =
            std::fs::read_to_string(path).map_err(|cause| Error::File { path: path.into(), cause: cause.into() })?;
        self.shader.gain = text.trim().parse().unwrap();
        self.file = Some(path.into());
        Ok(())
    }
}

pub fn catalog() -> Catalog {
    Catalog::shipped().with("test.step", || step(1.0)).with("test.shrink", || shrink(0))
}

/// A picture that is opaque and different in every texel, with values that half floats hold exactly.
pub fn texels(seed: u32) -> Vec<Vec4> {
    let texel = |index: u32| (uvec2(index + 1, index * 7 % 24).extend(seed % 32).as_vec3() / 32.0).extend(1.0);
    (0..SIZE.element_product()).map(texel).collect()
}

pub fn picture(gpu: &mut Gpu, texels: &[Vec4]) -> Texture {
    Texture::new(gpu, SIZE, Format::Rgba32F, bytemuck::cast_slice(texels)).unwrap()
}

/// An input and an output.
pub struct Rig {
    pub input: Texture,
    pub output: Target,
}

impl Rig {
    pub fn new(gpu: &mut Gpu) -> Self {
        Self { input: picture(gpu, &texels(0)), output: Target::new(gpu, SIZE, Format::Rgba32F).unwrap() }
    }

    pub fn try_draw(&self, gpu: &mut Gpu, chain: &mut Chain) -> Result<()> {
        chain.draw(gpu, &self.input.sampler(), &self.output)
    }

    /// Draws, and returns how many draws the context counted.
    #[track_caller]
    pub fn draws(&self, gpu: &mut Gpu, chain: &mut Chain) -> u64 {
        let before = gpu.stats();
        self.try_draw(gpu, chain).unwrap();
        (gpu.stats() - before).draws
    }

    /// Draws, and asserts that each colour is `expected` of the input's.
    #[track_caller]
    pub fn assert_shows(&self, gpu: &mut Gpu, chain: &mut Chain, expected: impl Fn(Vec3) -> Vec3) {
        self.draws(gpu, chain);
        let expected: Vec<_> = texels(0).iter().map(|texel| expected(texel.truncate()).extend(1.0)).collect();
        uniformly_tests::assert_same_picture("chain", SIZE, &self.output.read(gpu).unwrap(), &expected, 1e-3);
    }
}
