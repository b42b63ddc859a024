//! Each kind of field arrives in its attribute, from whichever stream has its name.

use uniformly::{
    Buffer, Format, Gpu, Mesh, Shader, Target, Topology, Values, Vertex,
    glam::{IVec2, Mat2, Mat3, Mat4, UVec2, UVec3, Vec2, Vec3, Vec3A, Vec4, ivec2, uvec2, uvec3, vec2, vec3, vec4},
    half::f16,
};
use uniformly_tests::*;

use crate::stage::*;

/// Draws the mesh's one vertex as a point, and returns what `expression` is in the vertex stage.
fn evaluate<V>(gpu: &mut Gpu, mesh: &Mesh<V>, declarations: &str, expression: &str) -> uniformly::Result<Vec4> {
    let vertex =
        format!("{declarations} out vec4 seen; void main() {{ seen = {expression}; gl_Position = vec4(0, 0, 0, 1); }}");
    let fragment = "in vec4 seen; out vec4 color; void main() { color = seen; }";
    let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F)?;
    let points = mesh.clone().with_topology(Topology::Points);
    Shader::with_source(Values::new(), source(&vertex, fragment)).draw_mesh(gpu, &target, &PLAIN, &points)?;
    Ok(target.read(gpu)?[0])
}

#[derive(Vertex, Clone, Copy)]
struct Everything {
    byte: u8,
    scalar: f32,
    bytes: [u8; 3],
    padded: Vec3A,
    shorts: [i16; 3],
    #[vertex(normalized)]
    tint: [u8; 4],
    #[vertex(normalized)]
    normal: [i8; 3],
    #[vertex(normalized)]
    coordinates: [u16; 2],
    #[vertex(normalized)]
    signed_short: i16,
    halves: [f16; 3],
    whole: IVec2,
    unsigned_whole: UVec3,
    small: Mat2,
    basis: Mat3,
    model: Mat4,
    rows: [Vec4; 3],
}

#[test]
fn every_kind_of_field_arrives() {
    let counting: [f32; 16] = std::array::from_fn(|index| index as f32);
    let vertex = Everything {
        byte: 200,
        scalar: 0.25,
        bytes: [1, 2, 255],
        padded: Vec3A::new(4.0, 5.0, 6.0),
        shorts: [-300, 0, 32767],
        tint: [0, 51, 102, 255],
        normal: [-127, 0, 127],
        coordinates: [0, 65535],
        signed_short: -32767,
        halves: [0.5, -2.0, 1024.0].map(f16::from_f32),
        whole: ivec2(-70000, 70000),
        unsigned_whole: uvec3(1, 2, u32::MAX),
        small: Mat2::from_cols_slice(&counting),
        basis: Mat3::from_cols_slice(&counting),
        model: Mat4::from_cols_slice(&counting),
        rows: [Vec4::X, Vec4::Y, vec4(7.0, 8.0, 9.0, 10.0)],
    };
    let cases = [
        ("in uint byte; in float scalar; in uvec3 bytes;", "vec4(byte, scalar, bytes.yz)", [200.0, 0.25, 2.0, 255.0]),
        ("in vec3 padded; in float signed_short;", "vec4(padded, signed_short)", [4.0, 5.0, 6.0, -1.0]),
        ("in ivec3 shorts;", "vec4(shorts, 0)", [-300.0, 0.0, 32767.0, 0.0]),
        ("layout(location = 5) in vec4 tint;", "tint", [0.0, 0.2, 0.4, 1.0]),
        ("in vec3 normal; in vec2 coordinates;", "vec4(normal, coordinates.y)", [-1.0, 0.0, 1.0, 1.0]),
        ("in vec3 halves;", "vec4(halves, 0)", [0.5, -2.0, 1024.0, 0.0]),
        (
            "in ivec2 whole; in uvec3 unsigned_whole;",
            "vec4(whole, unsigned_whole.yz >> 1)",
            [-7e4, 7e4, 1.0, 2147483647.0],
        ),
        ("in mat2 small; layout(location = 1) in mat3 basis;", "vec4(small[1], basis[2].yz)", [2.0, 3.0, 7.0, 8.0]),
        ("in mat4 model; in mat3x4 rows;", "model[3] + rows[2]", [19.0, 21.0, 23.0, 25.0]),
    ];
    on_each_api(|gpu| {
        // The vertex that is drawn is the second, so a wrong stride shows.
        let mesh = Mesh::new(gpu, &[Everything { scalar: 9.0, ..vertex }, vertex]).unwrap().part(1..2);
        for (declarations, expression, expected) in cases {
            let seen = evaluate(gpu, &mesh, declarations, expression).unwrap();
            assert!(seen.abs_diff_eq(expected.into(), 1e-6), "{expression} is {seen}");
        }
    });
}

#[derive(Vertex, Clone, Copy)]
struct Shade {
    shade: f32,
}

#[derive(Vertex, Clone, Copy)]
struct Placed {
    offset: Vec2,
    gain: f32,
}

#[test]
fn streams_advance_with_each_vertex_or_each_instance_and_the_instance_id_counts_from_zero() {
    let vertex = "in vec3 position; in float shade; in vec2 offset; in float gain; out float level;
        void main() { level = (shade * gain + float(gl_InstanceID)) / 255.0; gl_Position = vec4(position.xy + offset, 0, 1); }";
    let fragment = "in float level; out vec4 color; void main() { color = vec4(level); }";
    on_each_api(|gpu| {
        let shades = Buffer::vertices(gpu, &[Shade { shade: 10.0 }; 6]).unwrap();
        let copies = [0.0, 1.0, 2.0, 3.0].map(|index| Placed { offset: vec2(index / 2.0, 0.0), gain: index + 1.0 });
        let copies = Buffer::vertices(gpu, &copies).unwrap();
        let mesh = span_mesh(gpu, 0, 1, 0.0).with_instances(&copies).with_stream(&shades);
        let mut shader = Shader::with_source(Values::new(), source(vertex, fragment));
        let cases = [
            (mesh.clone(), [10, 21, 32, 43]),
            (mesh.instances(2..4), [0, 0, 30, 41]),
            (mesh.instances(0..1), [10, 0, 0, 0]),
            (mesh.instances(4..4), [0; 4]),
        ];
        for (mesh, expected) in cases {
            let target = row(gpu);
            shader.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
            assert_eq!(reds(gpu, &target), expected);
        }
    });
}

#[test]
fn a_mesh_without_attributes_counts_its_vertices_and_instances() {
    let vertex = "void main() { gl_Position = vec4(vec2(gl_VertexID, gl_InstanceID) / 2.0 - 0.75, 0, 1); }";
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(4, 4), Format::Rgba8).unwrap();
        let mesh = Mesh::without_attributes(4).with_topology(Topology::Points).part(1..3).instances(7..9);
        let mut shader = Shader::with_source(Values::new(), source(vertex, "out vec4 c; void main() { c = vec4(1); }"));
        shader.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
        assert_eq!(reds(gpu, &target), [0, 255, 255, 0, 0, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    });
}

#[test]
fn a_missing_mistyped_or_doubled_attribute_is_an_error_that_names_it() {
    on_each_api(|gpu| {
        let mesh = Mesh::new(gpu, &[Corner { position: vec3(1.0, 2.0, 3.0) }]).unwrap();
        let mut error = |mesh, declaration, expression| evaluate(gpu, mesh, declaration, expression).unwrap_err();
        assert_says(error(&mesh, "in vec3 normal;", "normal.xyzz"), &["`normal`", "lacks", "`position`"]);
        assert_says(error(&mesh, "in vec2 position;", "position.xyxy"), &["`vec2`", "`vec3`", "stage.rs:"]);
        assert_says(error(&mesh, "in ivec3 position;", "vec4(position, 0)"), &["`ivec3`", "`vec3`"]);
        let second = Buffer::vertices(gpu, &[Corner { position: Vec3::ZERO }]).unwrap();
        let doubled = evaluate(gpu, &mesh.with_stream(&second), "in vec3 position;", "position.xyzz");
        assert_says(doubled.unwrap_err(), &["`position`", "two fields"]);
    });
}

#[test]
fn new_glsl_that_the_mesh_cannot_feed_fails_once_and_the_last_good_program_goes_on() {
    on_each_api(|gpu| {
        let target = row(gpu);
        let mesh = span_mesh(gpu, 0, 2, 0.0);
        let mut shader = paint(red(9));
        shader.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
        let fragment = "uniform vec4 color; out vec4 painted; void main() { painted = vec4(1) + color; }";
        shader.replace_source(source(&PLACE.replace("position", "point"), fragment));
        shader.color = red(30);
        assert_says(shader.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap_err(), &["`point`"]);
        shader.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
        assert_eq!(reds(gpu, &target), [30, 30, 0, 0]);
    });
}
