//! Inside a pass, a value finds its last upload by its place in the struct. That must hold for any struct of a program.

use proptest::{prelude::*, test_runner::TestRunner};
use uniformly::{
    Block, Format, Gpu, Mesh, Shader, Target, Topology, Uniforms,
    glam::{Mat2, Mat3, Mat4, Vec3, Vec4, uvec2, vec4},
};
use uniformly_tests::*;

use crate::stage::*;

/// The pixels of a target's row.
const WIDTH: u32 = 64;

#[derive(Uniforms, Clone, Default)]
struct Light {
    unread: f32,
    turn: Mat2,
    power: f32,
}

#[derive(Uniforms, Clone, Default)]
struct Forwards {
    pixel: u32,
    unread: Vec4,
    pair: [f32; 2],
    light: Light,
    unlit: Light,
    normal: Mat3,
    gain: Option<f32>,
}

/// The fields of [`Forwards`] in another order, and without those that the shader does not read.
#[derive(Uniforms, Clone, Default)]
struct Backwards {
    gain: f32,
    normal: Mat3,
    light: Light,
    pair: [f32; 2],
    pixel: u32,
}

/// A vertex stage that draws a point on the pixel of this number, in a target with this many rows.
fn point(rows: u32) -> String {
    let place = format!("vec2(pixel % {WIDTH}u, pixel / {WIDTH}u)");
    format!(
        "uniform uint pixel; void main() {{ gl_Position = vec4(({place} + 0.5) / vec2({WIDTH}, {rows}) * 2.0 - 1.0, 0, 1); }}"
    )
}

fn one_point() -> Mesh<()> {
    Mesh::without_attributes(1).with_topology(Topology::Points)
}

const FRAGMENT: &str = "struct Light { float unread; mat2 turn; float power; };
    uniform Light light, unlit; uniform vec4 unread; uniform float pair[2], gain; uniform mat3 normal; out vec4 color;
    void main() { color = vec4(light.turn[1].x + 4.0 * light.power, normal[1].z + 4.0 * normal[2].x, pair[1], gain); }";

impl Forwards {
    fn change(&mut self, field: u8, value: f32) {
        match field {
            0 => self.unread.x = value,
            1 => self.pair[1] = value,
            2 => self.light.unread = value,
            3 => self.light.turn.y_axis.x = value,
            4 => self.light.power = value,
            5 => self.unlit.power = value,
            6 => self.normal.y_axis.z = value,
            7 => self.normal.z_axis.x = value,
            _ => self.gain = (value > 0.0).then_some(value),
        }
    }

    fn backwards(&self) -> Backwards {
        let Self { pixel, pair, light, normal, gain, .. } = self.clone();
        Backwards { gain: gain.unwrap_or(0.0), normal, light, pair, pixel }
    }

    fn color(&self) -> Vec4 {
        let Self { pair, light, normal, gain, .. } = self;
        let red = light.turn.y_axis.x + 4.0 * light.power;
        vec4(red, normal.y_axis.z + 4.0 * normal.z_axis.x, pair[1], gain.unwrap_or(0.0))
    }
}

/// Draws each of the values in one pass.
fn draw_all<U: Uniforms>(gpu: &mut Gpu, shader: &mut Shader<U>, target: &Target, all: impl Iterator<Item = U>) {
    let mesh = one_point();
    let drawn = shader.draw_meshes(gpu, target, &PLAIN, |pass| {
        for values in all {
            **pass = values;
            pass.mesh(&mesh)?;
        }
        Ok(())
    });
    drawn.unwrap();
}

#[test]
fn structs_of_different_shapes_take_turns_on_one_program_and_each_draw_sees_its_own_values() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(WIDTH, 1), Format::Rgba32F).unwrap();
        let glsl = source(&point(1), FRAGMENT);
        let forwards = Shader::with_source(Forwards::default(), glsl.clone());
        let state = std::cell::RefCell::new((forwards, Shader::with_source(Backwards::default(), glsl), gpu));
        let changes = prop::collection::vec((0..9u8, 0..3u8), 1..8);
        let passes = prop::collection::vec((any::<bool>(), changes), 1..8);
        let outcome = TestRunner::new(seeded(30)).run(&passes, |passes| {
            let (forwards, backwards, gpu) = &mut *state.borrow_mut();
            let mut model = Forwards::default();
            let mut expected = Vec::new();
            for (is_forwards, changes) in passes {
                let all = changes.into_iter().map(|(field, value)| {
                    model.change(field, value.into());
                    model.pixel = expected.len() as u32;
                    expected.push(model.color());
                    model.clone()
                });
                if is_forwards {
                    draw_all(gpu, forwards, &target, all);
                } else {
                    draw_all(gpu, backwards, &target, all.map(|values| values.backwards()));
                }
            }
            prop_assert_eq!(&target.read(gpu).unwrap()[..expected.len()], expected);
            Ok(())
        });
        outcome.unwrap();
    });
}

#[derive(Uniforms, Default)]
struct Level {
    level: f32,
}

#[derive(Uniforms)]
struct Large {
    pixel: u32,
    /// With this, a few hundred draws fill a chunk of Vulkan's ring.
    ballast: [Mat4; 48],
    tint: Vec3,
    shared: Block<Level>,
}

#[test]
fn a_pass_of_megabytes_of_values_gives_each_draw_its_own_and_the_block_of_its_time() {
    const ROWS: u32 = 16;
    let fragment = "uniform mat4 ballast[48]; uniform vec3 tint; layout(std140) uniform Shared { float level; };
        out vec4 color; void main() { color = vec4(tint, level) + ballast[47][0]; }";
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(WIDTH, ROWS), Format::Rgba32F).unwrap();
        let shared = Block::new(Level::default());
        let values = Large { pixel: 0, ballast: [Mat4::ZERO; 48], tint: Vec3::ZERO, shared: shared.clone() };
        let mesh = one_point();
        let color = |pixel: u32| Vec3::splat(pixel as f32).extend((pixel / 500) as f32);
        let drawn =
            Shader::with_source(values, source(&point(ROWS), fragment)).draw_meshes(gpu, &target, &PLAIN, |pass| {
                for pixel in 0..WIDTH * ROWS {
                    pass.set_pixel(pixel);
                    pass.set_tint(color(pixel).truncate());
                    if pixel % 500 == 0 {
                        shared.set_level(color(pixel).w);
                    }
                    pass.mesh(&mesh)?;
                }
                Ok(())
            });
        drawn.unwrap();
        assert_eq!(target.read(gpu).unwrap(), (0..WIDTH * ROWS).map(color).collect::<Vec<_>>());
    });
}
