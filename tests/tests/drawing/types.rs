//! A value of every supported type arrives in a shader.

use uniformly::{
    Block, Gpu, Mat2x3, Mat3x4, Sampler2D, Shader, Uniform, Uniforms, Values,
    glam::*,
    schema::{Matrix, Type, Visitor},
};
use uniformly_tests::*;

/// Asserts that a shader sees `value` as the type `glsl` with these components: alone, in an array and in a block.
#[track_caller]
fn assert_arrives<T: Uniform + Clone>(gpu: &mut Gpu, value: T, glsl: &str, components: &[f32]) {
    #[derive(Uniforms)]
    struct Inner<T> {
        before: f32,
        items: [T; 2],
    }
    #[derive(Uniforms)]
    struct Outer<T: Uniform> {
        alone: T,
        listed: Vec<T>,
        inner: Block<Inner<T>>,
    }
    let items = [value.clone(), value.clone()];
    let outer = Outer { alone: value, listed: items.to_vec(), inner: Block::new(Inner { before: 0.0, items }) };
    let declarations = format!(
        "uniform {glsl} alone, listed[2]; layout(std140) uniform Inner {{ float before; {glsl} items[2]; }};
         int i() {{ return int(gl_FragCoord.x); }}"
    );
    // Each pixel shows one component.
    let subscript = if glsl.contains("mat") {
        let rows = glsl.chars().last().unwrap();
        format!("[i() / {rows}][i() % {rows}]")
    } else if glsl.contains("vec") {
        "[i()]".to_owned()
    } else {
        String::new()
    };
    let expression = format!("vec4(alone{subscript}, listed[1]{subscript}, items[1]{subscript}, 0)");
    let drawn = try_pixels(gpu, &mut shader(outer, &declarations, &expression), uvec2(components.len() as u32, 1));
    let expected: Vec<_> = components.iter().map(|&component| Vec3::splat(component).extend(0.0)).collect();
    assert_eq!(drawn.unwrap(), expected, "{glsl}");
}

fn count_from_one<const N: usize>() -> [f32; N] {
    std::array::from_fn(|index| index as f32 + 1.0)
}

/// A matrix whose components count from one, column by column.
fn counting_matrix<const C: usize, const R: usize>() -> Matrix<C, R> {
    Matrix(std::array::from_fn(|column| std::array::from_fn(|row| (column * R + row + 1) as f32)))
}

#[test]
fn scalars_and_vectors_arrive() {
    on_each_api(|gpu| {
        let n = count_from_one::<4>();
        assert_arrives(gpu, 1.5, "float", &[1.5]);
        assert_arrives(gpu, -2, "int", &[-2.0]);
        assert_arrives(gpu, 1u32 << 31, "uint", &[2147483648.0]);
        assert_arrives(gpu, true, "bool", &[1.0]);
        assert_arrives(gpu, vec2(1.0, 2.0), "vec2", &n[..2]);
        assert_arrives(gpu, vec3(1.0, 2.0, 3.0), "vec3", &n[..3]);
        assert_arrives(gpu, vec3a(1.0, 2.0, 3.0), "vec3", &n[..3]);
        assert_arrives(gpu, Vec4::from(n), "vec4", &n);
        assert_arrives(gpu, Quat::from_array(n), "vec4", &n);
        assert_arrives(gpu, ivec2(1, 2), "ivec2", &n[..2]);
        assert_arrives(gpu, ivec3(1, 2, 3), "ivec3", &n[..3]);
        assert_arrives(gpu, ivec4(1, 2, 3, 4), "ivec4", &n);
        assert_arrives(gpu, uvec2(1, 2), "uvec2", &n[..2]);
        assert_arrives(gpu, uvec3(1, 2, 3), "uvec3", &n[..3]);
        assert_arrives(gpu, uvec4(1, 2, 3, 4), "uvec4", &n);
        assert_arrives(gpu, bvec2(false, true), "bvec2", &[0.0, 1.0]);
        assert_arrives(gpu, bvec3(true, true, false), "bvec3", &[1.0, 1.0, 0.0]);
        assert_arrives(gpu, bvec3a(true, true, false), "bvec3", &[1.0, 1.0, 0.0]);
        assert_arrives(gpu, bvec4(true, false, false, true), "bvec4", &[1.0, 0.0, 0.0, 1.0]);
        assert_arrives(gpu, bvec4a(false, true, false, true), "bvec4", &[0.0, 1.0, 0.0, 1.0]);
    });
}

#[test]
fn every_matrix_shape_arrives() {
    on_each_api(|gpu| {
        let n = count_from_one::<16>();
        assert_arrives(gpu, Mat2::from_cols_slice(&n), "mat2", &n[..4]);
        assert_arrives(gpu, Mat3::from_cols_slice(&n), "mat3", &n[..9]);
        assert_arrives(gpu, Mat3A::from_cols_slice(&n), "mat3x3", &n[..9]);
        assert_arrives(gpu, Mat4::from_cols_slice(&n), "mat4", &n);
        assert_arrives::<Mat2x3>(gpu, counting_matrix(), "mat2x3", &n[..6]);
        assert_arrives(gpu, counting_matrix::<2, 4>(), "mat2x4", &n[..8]);
        assert_arrives(gpu, Affine2::from_cols_slice(&n), "mat3x2", &n[..6]);
        assert_arrives::<Mat3x4>(gpu, counting_matrix(), "mat3x4", &n[..12]);
        assert_arrives(gpu, counting_matrix::<4, 2>(), "mat4x2", &n[..8]);
        assert_arrives(gpu, Affine3::from_cols_slice(&n), "mat4x3", &n[..12]);
        assert_arrives(gpu, Affine3A::from_cols_slice(&n), "mat4x3", &n[..12]);
    });
}

#[test]
fn mint_types_arrive_with_their_rows_and_columns_in_place() {
    on_each_api(|gpu| {
        let n = count_from_one::<6>();
        assert_arrives(gpu, mint::Vector3 { x: 1.0f32, y: 2.0, z: 3.0 }, "vec3", &n[..3]);
        assert_arrives(gpu, mint::Point2 { x: 1, y: 2 }, "ivec2", &n[..2]);
        assert_arrives(gpu, mint::Quaternion { v: [1.0f32, 2.0, 3.0].into(), s: 4.0 }, "vec4", &n[..4]);
        assert_arrives(gpu, mint::ColumnMatrix2x3::from(n), "mat3x2", &n);
        assert_arrives(gpu, mint::RowMatrix2x3::from(n), "mat3x2", &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    });
}

#[test]
fn enums_options_and_types_of_your_own_arrive() {
    #[derive(Uniforms, Clone)]
    enum Mode {
        Negative = -3,
        Next,
    }
    #[derive(Uniforms, Clone)]
    #[repr(u32)]
    enum Flag {
        High = 1 << 31,
    }
    #[derive(Clone)]
    struct Percent(u8);
    impl Uniform for Percent {
        const TYPE: Type = f32::TYPE;

        fn visit(&self, visitor: &mut impl Visitor) {
            (f32::from(self.0) / 100.0).visit(visitor);
        }
    }
    on_each_api(|gpu| {
        assert_arrives(gpu, Mode::Negative, "int", &[-3.0]);
        assert_arrives(gpu, Mode::Next, "int", &[-2.0]);
        assert_arrives(gpu, Flag::High, "uint", &[2147483648.0]);
        assert_arrives(gpu, Percent(50), "float", &[0.5]);
        assert_arrives(gpu, Some(Vec2::ONE), "vec2", &[1.0, 1.0]);
        assert_arrives(gpu, None::<Vec2>, "vec2", &[0.0, 0.0]);
    });
}

#[derive(Uniforms, Clone)]
struct Light {
    #[uniform(color)]
    tint: Vec3,
    falloff: [f32; 2],
}

fn light(index: usize) -> Light {
    Light { tint: Vec3::splat(index as f32 + 1.0), falloff: [0.0, -(index as f32)] }
}

#[test]
fn an_array_of_structs_arrives_loose_and_in_a_block() {
    #[derive(Uniforms, Clone)]
    struct Lights<const N: usize> {
        lights: [Light; N],
    }
    #[derive(Uniforms)]
    struct Scene {
        loose: Lights<4>,
        rig: Block<Lights<4>>,
    }
    on_each_api(|gpu| {
        let lights = Lights { lights: std::array::from_fn(light) };
        let declarations = "struct Light { vec3 tint; float falloff[2]; }; struct Lights { Light lights[4]; };
            uniform Lights loose; layout(std140) uniform Shared { Light lights[4]; } rig;
            #define BOTH(member) loose.lights[int(gl_FragCoord.x)].member, rig.lights[int(gl_FragCoord.x)].member";
        let scene = Scene { loose: lights.clone(), rig: Block::new(lights) };
        let drawn =
            try_pixels(gpu, &mut shader(scene, declarations, "vec4(BOTH(tint.z), BOTH(falloff[1]))"), uvec2(4, 1));
        assert_eq!(drawn.unwrap(), [0.0, 1.0, 2.0, 3.0].map(|i| vec4(i + 1.0, i + 1.0, -i, -i)));
    });
}

#[test]
fn a_vec_that_shrinks_leaves_zeros_and_one_too_long_is_an_error() {
    #[derive(Uniforms)]
    struct Lists {
        numbers: Vec<f32>,
        lights: Vec<Light>,
    }
    on_each_api(|gpu| {
        let declarations =
            "struct Light { vec3 tint; float falloff[2]; }; uniform Light lights[3]; uniform float numbers[3];";
        let lists = Lists { numbers: vec![1.0, 2.0, 3.0], lights: (0..3).map(light).collect() };
        let mut shader =
            shader(lists, declarations, "vec4(numbers[0], numbers[2], lights[0].tint.x, lights[2].falloff[1])");
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 3.0, 1.0, -2.0));
        shader.numbers.push(4.0);
        assert_says(draw_error(gpu, &mut shader), &["`numbers`", "has 4 elements", "has 3"]);
        shader.numbers.truncate(1);
        shader.lights.push(light(0));
        assert_says(draw_error(gpu, &mut shader), &["`lights`", "has 4 elements", "has 3"]);
        shader.lights.truncate(1);
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 0.0, 1.0, 0.0));
    });
}

#[test]
fn a_struct_of_more_than_64_fields_uploads_only_the_one_that_changed() {
    macro_rules! wide {
        ($($field:ident)*) => {
            #[derive(Uniforms, Default)]
            struct Wide { $($field: f32,)* }
            const SUM: &str = concat!("vec4(0.0", $(" + ", stringify!($field),)* ")");
        };
    }
    wide!(a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7
          d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 g0 g1 g2 g3 g4 g5 g6 g7 g8 g9);
    on_each_api(|gpu| {
        let mut wide = shader(Wide::default(), "#include <uniforms>", SUM);
        pixel(gpu, &mut wide);
        let before = gpu.stats();
        wide.set_g9(1.0);
        assert_eq!(pixel(gpu, &mut wide).x, 1.0);
        wide.remote().set_g4(2.0);
        wide.remote().set_a0(4.0);
        assert_eq!((pixel(gpu, &mut wide).x, (gpu.stats() - before).uploads), (7.0, 3));
    });
}

#[test]
fn a_shader_can_include_its_structs_declarations() {
    #[derive(Uniforms)]
    struct Row<const N: usize> {
        lights: [Light; N],
    }
    #[derive(Uniforms)]
    #[uniform(prefix = "u_")]
    struct Scene {
        map: Sampler2D,
        one: Row<1>,
        two: Row<2>,
        weights: Vec<f32>,
        sun: Block<Light>,
    }
    let structs =
        [("Light", "vec3 tint;\n    float falloff[2];"), ("Row", "Light lights[1];"), ("Row_2", "Light lights[2];")]
            .map(|(name, body)| {
                format!(
                    "#ifndef UNIFORMLY_{name}\n#define UNIFORMLY_{name}\nstruct {name} {{\n    {body}\n}};\n#endif\n"
                )
            });
    let expected = structs.concat()
        + "uniform sampler2D u_map;\nuniform Row u_one;\nuniform Row_2 u_two;\nuniform float u_weights[u_weights_LENGTH];\n\
           layout(std140) uniform Light_u_sun {\n    vec3 tint;\n    float falloff[2];\n} u_sun;\n";
    assert_eq!(Scene::glsl(), expected);
    on_each_api(|gpu| {
        let one = Row { lights: [light(0)] };
        let two = Row { lights: [light(1), light(2)] };
        let scene = Scene { map: solid(gpu, [255; 4]), one, two, weights: vec![0.0, 5.0], sun: Block::new(light(6)) };
        let expression =
            "texture(u_map, uv) * vec4(u_one.lights[0].tint.x, u_two.lights[1].tint.x, u_weights[1], u_sun.tint.x)";
        let mut shader = shader(scene, "#define u_weights_LENGTH 4\n#include <uniforms>", expression);
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 3.0, 5.0, 7.0));

        let mut dynamic =
            Shader::with_source(Values::new().with("level", 2.0), fragment("#include <uniforms>", "vec4(level)"));
        assert_eq!(pixel(gpu, &mut dynamic).x, 2.0);
    });
}

#[test]
fn a_structs_own_declarations_and_a_shipped_include_stand_together() {
    #[derive(Uniforms, Default)]
    struct Past {
        history: uniformly::PushHistory,
    }
    let own = "#include <uniforms>\n";
    let shipped = "#include <uniformly/frame_history.glsl>\n";
    on_each_api(|gpu| {
        for includes in [[own, shipped], [shipped, own]] {
            let mut past = shader(Past::default(), &includes.concat(), "vec4(history_available(history.params))");
            past.history.params.z = 1.0;
            assert_eq!(pixel(gpu, &mut past), Vec4::ONE);
        }
    });
}
