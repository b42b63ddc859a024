//! A read that is out of range finds the nearest element, and a write is dropped. The validation layer runs spirv-val on each module.

use uniformly::{
    Block, Sampler2D, Shader, Source, Stage, Storage, Uniforms, Vulkan,
    ash::vk,
    glam::{Mat3, UVec3, Vec3, Vec4},
    vulkan::Raw,
};
use uniformly_tests::{vulkan::*, *};

#[derive(Uniforms, Clone)]
struct One {
    value: f32,
}

#[derive(Uniforms, Clone)]
struct Three {
    sized: [f32; 3],
}

#[derive(Uniforms, Clone)]
struct Open {
    before: f32,
    open: Vec<f32>,
}

/// Elements 0, 1 and 2 of everything hold 1, 2 and 3.
#[derive(Uniforms)]
struct Everything {
    pick: i32,
    loose: [f32; 3],
    #[uniform(push)]
    pushed: [f32; 3],
    vector: Vec3,
    matrix: Mat3,
    maps: [Sampler2D; 3],
    block: Block<Three>,
    blocks: [Block<One>; 3],
    storage: Storage<Open>,
    storages: [Storage<Open>; 3],
}

const COUNT: [f32; 3] = [1.0, 2.0, 3.0];
/// Each index, and what it must find.
const PICKS: [(i32, f32); 7] = [(0, 1.0), (1, 2.0), (2, 3.0), (3, 3.0), (i32::MAX, 3.0), (-1, 1.0), (i32::MIN, 1.0)];

fn open(values: &[f32]) -> Storage<Open> {
    Storage::new(Open { before: 9.0, open: values.into() })
}

fn everything(vulkan: &mut Vulkan) -> Everything {
    Everything {
        pick: 0,
        loose: COUNT,
        pushed: COUNT,
        vector: COUNT.into(),
        matrix: Mat3::from_diagonal(COUNT.into()),
        maps: [1, 2, 3].map(|value| solid(vulkan, [value; 4])),
        block: Block::new(Three { sized: COUNT }),
        blocks: COUNT.map(|value| Block::new(One { value })),
        storage: open(&COUNT),
        storages: [1, 2, 3].map(|length| open(&COUNT[..length])),
    }
}

/// `expression` is the arguments of a `vec4`.
fn assert_each_pick_finds_the_nearest(vulkan: &mut Vulkan, declarations: &str, expression: &str) {
    let mut all = shader(everything(vulkan), declarations, &format!("vec4({expression})"));
    for (pick, nearest) in PICKS {
        all.pick = pick;
        assert_eq!(pixel(vulkan, &mut all), Vec4::splat(nearest), "{expression} with {pick}");
    }
}

#[test]
fn of_sixteen_bits() {
    let declarations = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n#include <uniforms>";
    let expression = "vec2(vector[uint16_t(clamp(pick, 0, 9))]), vec2(loose[int16_t(clamp(pick, -9, 9))])";
    on_vulkan(|vulkan| assert_each_pick_finds_the_nearest(vulkan, declarations, expression));
}

#[test]
fn in_a_draw() {
    let declarations = "#include <uniforms>
        const float table[3] = float[](1.0, 2.0, 3.0);
        struct Row { float cells[3]; };
        Row rows[3];
        float written() { float local[3] = float[](0.0, 0.0, 0.0); local[pick] = 1.0; return local[0] + local[1] + local[2] == float(pick >= 0 && pick < 3) ? table[pick] : 0.0; }
        float nested() { for (int i = 0; i < 9; i++) rows[i / 3].cells[i % 3] = float(i / 4 + 1); return rows[pick].cells[pick]; }
        float parameter(inout float given[3]) { return given[pick]; }
        float passed() { float copy[3] = table; return parameter(copy); }";
    let expressions = [
        "loose[pick], pushed[pick], table[pick], written()",
        "vector[pick], (vector * uv.x * 2.0)[pick], vector.zyx.zyx[pick], matrix[pick][pick]",
        "round(texture(maps[pick], uv).x * 255.0), blocks[pick].value, block.sized[pick], nested()",
        "storage.open[pick], storages[pick].open[pick], storages[pick].open[1000], passed()",
        "vec2(storage.open[uint(max(pick, 0))]), vec2(storages[2].open[pick])",
    ];
    // lavapipe 22.3 can index samplers with a variable, as its OpenGL does, but does not say so.
    let claim = |raw: &mut Raw| raw.features.shader_sampled_image_array_dynamic_indexing = vk::TRUE;
    on_vulkan_with(claim, |vulkan| {
        for expression in expressions {
            assert_each_pick_finds_the_nearest(vulkan, declarations, expression);
        }
        let mut unsigned =
            shader(everything(vulkan), declarations, "vec4(loose[uint(pick)], storage.open[uint(pick)], 3, 3)");
        unsigned.pick = -1;
        assert_eq!(pixel(vulkan, &mut unsigned), Vec4::splat(3.0));
    });
}

#[test]
fn a_texel_outside_its_texture_is_zero_on_a_device_of_our_own() {
    on_validated_device(|vulkan| {
        let mut all = shader(everything(vulkan), "#include <uniforms>", "texelFetch(maps[0], ivec2(pick), 0)");
        for (pick, _) in PICKS {
            all.pick = pick;
            assert_eq!(bytes(pixel(vulkan, &mut all))[..3], [u8::from(pick == 0); 3], "with {pick}");
        }
    });
}

#[test]
fn between_the_stages() {
    let vertex = "#include <uniforms>
        out vec2 uv; flat out float passed[3];
        void main() {
            uv = vec2(0); passed = float[](0.0, 0.0, 0.0); passed[pick] = loose[pick];
            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
        }";
    let source = Source::from(fragment("#include <uniforms>\nflat in float passed[3];", "vec4(passed[pick])"));
    on_vulkan(|vulkan| {
        let mut all = Shader::with_source(everything(vulkan), source.stage(Stage::Vertex, "a.vert", vertex));
        for (pick, nearest) in PICKS {
            all.pick = pick;
            let written = if (0..3).contains(&pick) { nearest } else { 0.0 };
            assert_eq!(pixel(vulkan, &mut all), Vec4::splat(written), "with {pick}");
        }
    });
}

#[test]
fn in_a_dispatch() {
    let glsl = "#include <uniforms>
        layout(local_size_x = 1) in;
        shared float common_to_all[3];
        void main() { common_to_all = loose; storage.open[pick] = -common_to_all[pick]; }";
    on_vulkan(|vulkan| {
        let mut all = Shader::with_source(everything(vulkan), Source::new().stage(Stage::Compute, "a.comp", glsl));
        for (pick, nearest) in PICKS {
            all.pick = pick;
            all.storage = open(&COUNT);
            all.dispatch(vulkan, UVec3::ONE).unwrap();
            let Open { before, open } = all.storage.read(vulkan).unwrap();
            let negated = COUNT.map(|value| if value == nearest && (0..3).contains(&pick) { -value } else { value });
            assert_eq!((before, open), (9.0, negated.into()), "with {pick}");
        }
        // An empty array has no nearest element, and the member before it must not stand in.
        all.storage = open(&[]);
        all.dispatch(vulkan, UVec3::ONE).unwrap();
        assert_eq!(all.storage.read(vulkan).unwrap().before, 9.0);
    });
}
