//! A batch accepts ordinary GLSL as it was written, and explains why it refuses the rest.

use uniformly::{
    Batch, Format, Gpu, Mat2x3, Shader, Source, Stage, Uniforms, Values,
    glam::{BVec3, IVec2, Mat3, Mat4, UVec3, Vec2, Vec3, Vec3A, Vec4, ivec2, uvec3, vec2, vec3, vec4},
};
use uniformly_tests::*;

use crate::stage::*;

#[derive(Uniforms, Clone)]
struct Lamp {
    power: f32,
    on: bool,
    axes: [Vec2; 2],
}

#[derive(Uniforms, Clone)]
struct Everything {
    column: i32,
    x: f32,
    normal: Mat3,
    flags: BVec3,
    narrow: Mat2x3,
    whole: IVec2,
    bits: UVec3,
    lamps: [Lamp; 2],
    points: [Vec3A; 2],
    #[uniform(optional)]
    missing: Mat4,
    maybe: Option<Vec3>,
    unread: Vec4,
}

/// Each object covers one column of pixels.
const VERTEX: &str = "#define LAMPS 2
    #define PRECISE highp
    uniform int column;
    uniform PRECISE float before, x,
        after;
    uniform mat3 normal; uniform vec4 unread;
    flat out vec4 from_vertex;
    void main() {
        gl_Position = vec4((float(column) + float(gl_VertexID % 2) * 1.2) / 16.0 - 1.0, gl_VertexID / 2 * 99 - 1, 0, 1);
        from_vertex = vec4(normal * vec3(1, 10, 100), before * x + after).xyzw;
    }";

/// Each row of pixels shows other fields of [`Everything`].
const FRAGMENT: &str = "#define LAMPS 2
    uniform struct Lamp { float power; bool on; vec2 axes[2]; } sun, lamps[LAMPS];
    uniform float x;
    #ifdef NEVER
    uniform float flags;
    #else
    uniform bvec3 flags;
    #endif
    uniform mat2x3 narrow; uniform ivec2 whole; uniform uvec3 bits; uniform vec3[2] points; uniform vec3 maybe;
    flat in vec4 from_vertex;
    out vec4 color;
    vec4 shown(Lamp lamp) { return vec4(lamp.power + sun.power, lamp.on, lamp.axes[0].y, lamp.axes[1].x); }
    void main(void) {
        vec4 rows[8] = vec4[](from_vertex, vec4(flags, x), vec4(narrow * vec2(1, 10), 0), vec4(whole, bits.xy >> 16),
            shown(lamps[0]), shown(lamps[1]), vec4(points[0].z, points[1]), vec4(maybe, bits.z));
        color = rows[int(gl_FragCoord.y) % 8];
    }";

fn everything(column: i32) -> Everything {
    let n = column as f32;
    let lamp = |n: f32| Lamp { power: n, on: n > 2.0, axes: [vec2(0.0, n + 1.0), vec2(n + 2.0, 0.0)] };
    Everything {
        column,
        x: n + 0.5,
        normal: Mat3::from_cols_array(&std::array::from_fn(|index| n + index as f32)),
        flags: BVec3::new(column == 1, true, column == 2),
        narrow: uniformly::schema::Matrix([[n, 1.0, 2.0], [3.0, 4.0, -n]]),
        whole: ivec2(-column, i32::MIN),
        bits: uvec3(u32::MAX, 0x7fc0_0001, column as u32),
        lamps: [lamp(n), lamp(n * 2.0)],
        points: [Vec3A::splat(n), vec3(1.0, n, 3.0).into()],
        missing: Mat4::NAN,
        maybe: (column % 2 == 0).then_some(Vec3::splat(n + 1.0)),
        unread: Vec4::NAN,
    }
}

#[test]
fn every_type_arrives_in_either_stage_however_it_is_declared() {
    #[derive(Uniforms)]
    struct Scene {
        before: f32,
        after: f32,
        sun: Lamp,
        #[uniform(flatten)]
        object: Everything,
    }
    on_each_api(|gpu| {
        let scene = Scene { before: 2.0, after: 100.0, sun: everything(7).lamps[0].clone(), object: everything(0) };
        let mut batch = Batch::with_source(scene, source(VERTEX, FRAGMENT));
        batch.extend((0..4).map(everything));
        let batched = picture(gpu, Format::Rgba32F, |gpu| batch.draw(gpu, any_triangles)).unwrap();
        let looped = picture(gpu, Format::Rgba32F, |gpu| {
            batch.shader_mut().bound(gpu, |pass| {
                for column in 0..4 {
                    pass.set_object(everything(column));
                    pass.draw(any_triangle)?;
                }
                Ok(())
            })
        });
        assert_eq!(batched[3], vec4(633.0 + 333.0 - 3.0, 1074.0, 1185.0, 107.0));
        assert_same_picture("every-type", SIZE, &batched, &looped.unwrap(), 0.0);
    });
}

#[derive(Uniforms, Clone)]
struct Tinted {
    tint: Option<Vec4>,
}

const TINT: Vec4 = vec4(1.0, 2.0, 3.0, 4.0);

/// Draws a batch of one object, and returns the first pixel.
fn draw_one<O: Uniforms>(gpu: &mut Gpu, source: impl Into<Source>, object: O) -> uniformly::Result<Vec4> {
    let mut batch = Batch::with_source(Values::new(), source);
    batch.push(object);
    first_pixel(gpu, |gpu| batch.draw(gpu, any_triangles))
}

#[test]
fn included_initialized_and_unread_declarations_work() {
    on_each_api(|gpu| {
        let mut cases = vec![
            ("#include <uniforms>", "tint"),
            ("uniform vec4 tint; struct S { vec4 tint; }; const S s = S(vec4(0)); vec4 zero = s.tint;", "tint + zero"),
            ("uniform vec4 tint;", "vec4(1, 2, 3, 4)"),
        ];
        if !is_es(gpu) {
            cases.push(("uniform vec4 tint = vec4(9.0, 9.0, 9.0, 9.0);", "tint"));
            cases.push((
                "#extension GL_ARB_explicit_uniform_location : enable\nlayout(location = (3)) uniform vec4 tint;",
                "tint",
            ));
        }
        for (declarations, color) in cases {
            let drawn = draw_one(gpu, fragment(declarations, color), Tinted { tint: Some(TINT) });
            assert_eq!(drawn.unwrap(), TINT, "{declarations}");
        }
    });
}

#[test]
fn glsl_that_cannot_be_batched_gets_the_reason_and_the_line() {
    on_each_api(|gpu| {
        let mut refusal = |vertex: &str, declarations: &str, color: &str| {
            let source = source(
                &format!("void main() {{ {FULL_SCREEN_TRIANGLE}\n{vertex} }}"),
                &format!("{declarations}\nout vec4 color; void main() {{ color = {color}; }}"),
            );
            draw_one(gpu, source, Tinted { tint: None }).unwrap_err()
        };
        for (declarations, color, parts) in [
            ("#define U(name) uniform vec4 name\nU(tint);", "tint", ["a.frag:2", "`tint`", "a macro"]),
            ("#define BOTH other, tint\nuniform vec4 BOTH;", "tint", ["a.frag:2", "`tint`", "a macro"]),
            ("uniform vec4 tint;\nvec4 twice = tint * 2.0;", "twice", ["a.frag:2", "`tint`", "initializer"]),
            (
                "uniform vec4 tint; vec4 f(); vec4 g() { return f(); }\nvec4 late = g();\nvec4 f() { return tint; }",
                "late",
                ["a.frag:2", "`tint`", "initializer"],
            ),
            (
                "uniform vec4 tint; uniform sampler2D maps[2];",
                "texture(maps[int(tint.x)], vec2(0))",
                ["a.frag:2", "`maps`", "array texture"],
            ),
            ("uniform struct { float a; } other, tint;", "vec4(1)", ["a.frag:1", "`tint`", "without a name"]),
            ("uniform vec3 tint;", "tint.xyzz", ["rewriting.rs:", "`vec3` in a.frag:1", "`vec4` in Rust"]),
            ("uniform vec4 tnit;", "tnit", ["rewriting.rs:", "no uniform `tint`", "did you mean `tnit`"]),
            ("uniform vec4 tint, other;", "tint + other", ["no field feeds", "`other`", "a.frag:1"]),
            ("uniform vec4 tint;", "tint + undeclared", ["does not compile", "a.frag:2", "undeclared"]),
            ("#version 140\nuniform vec4 tint;", "tint", ["a.frag", "a batch needs", "330"]),
        ] {
            assert_says(refusal("", declarations, color), &parts);
        }
        let instanced = refusal("gl_Position.x += float(gl_InstanceID);", "uniform vec4 tint;", "tint");
        assert_says(instanced, &["a.vert:2", "`gl_InstanceID`", "give the object a field"]);
    });
}

#[test]
fn objects_that_cannot_be_batched_get_the_reason() {
    #[derive(Uniforms)]
    struct Huge {
        bones: [Mat4; 1025],
    }
    #[derive(Uniforms)]
    struct Partial {
        power: f32,
    }
    #[derive(Uniforms)]
    struct Lit {
        lamp: Partial,
    }
    on_each_api(|gpu| {
        let huge = draw_one(gpu, fragment("uniform mat4 bones[1025];", "bones[0][0]"), Huge { bones: [Mat4::ZERO; _] });
        assert_says(huge.unwrap_err(), &["`Huge` in a batch is 65600"]);
        let glsl = fragment("struct Lamp { float power, reach; }; uniform Lamp lamp;", "vec4(lamp.reach)");
        let partial = draw_one(gpu, glsl, Lit { lamp: Partial { power: 1.0 } });
        assert_says(partial.unwrap_err(), &["no field feeds `reach`"]);
        let compute = Source::new().stage(Stage::Compute, "a.comp", "uniform vec4 tint; void main() {}");
        assert_says(draw_one(gpu, compute, Tinted { tint: None }).unwrap_err(), &["`a.comp` is a compute shader"]);
        if !is_es(gpu) {
            let absent = draw_one(gpu, fragment("uniform vec4 tint = vec4(1.0);", "tint"), Tinted { tint: None });
            assert_says(absent.unwrap_err(), &["`tint`", "of object 0 is `None`", "initializer"]);
        }
    });
}

#[test]
fn a_source_that_cannot_be_batched_leaves_the_last_good_one_in_use() {
    on_each_api(|gpu| {
        let mut batch = Batch::from(Shader::with_source(Values::new(), fragment("uniform vec4 tint;", "tint")));
        batch.push(Tinted { tint: Some(TINT) });
        let mut draw = |batch: &mut Batch<Values, Tinted>| first_pixel(gpu, |gpu| batch.draw(gpu, any_triangles));
        assert_eq!(draw(&mut batch).unwrap(), TINT);
        batch.shader_mut().replace_source(fragment("uniform vec4 tint; vec4 copy = tint;", "copy"));
        assert_says(draw(&mut batch).unwrap_err(), &["initializer"]);
        assert_eq!(draw(&mut batch).unwrap(), TINT);
        batch.shader_mut().replace_source(fragment("uniform vec4 tint;", "-tint"));
        assert_eq!(draw(&mut batch).unwrap(), -TINT);
    });
}
