//! GLSL's built-in variables mean the same in a mesh's draw on every backend.

use uniformly::{
    Blending, Compare, Format, Mesh, Shader, Target, Topology, Values,
    glam::{Vec4, uvec2},
};
use uniformly_tests::*;

use crate::stage::*;

const WHITE: &str = "out vec4 color; void main() { color = vec4(1); }";

fn clipped(declarations: &str, statements: &str) -> Shader<Values> {
    let vertex =
        format!("{declarations} in vec3 position; void main() {{ gl_Position = vec4(position, 1); {statements} }}");
    Shader::with_source(Values::new(), source(&vertex, WHITE))
}

#[test]
fn the_clip_distances_that_a_shader_writes_clip() {
    let both_sides = "for (int side = 0; side < 2; side++) gl_ClipDistance[side] = 0.5 + position.x * (side * 2 - 1);";
    let cases = [
        ("", "gl_ClipDistance[0] = position.x;", [0, 0, 255, 255]),
        ("", "gl_ClipDistance[1] = position.x; gl_ClipDistance[0] = 0.5 - position.x;", [0, 0, 255, 0]),
        ("out float gl_ClipDistance[2];", both_sides, [0, 255, 255, 0]),
        ("", "", [255; 4]),
    ];
    on_each_desktop_api(|gpu| {
        let mesh = span_mesh(gpu, 0, 4, 0.0);
        for (declarations, statements, expected) in cases {
            let target = row(gpu);
            clipped(declarations, statements).draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
            assert_eq!(reds(gpu, &target), expected, "{statements}");
        }
        let target = row(gpu);
        let mut unreadable = clipped("const int SIDES = 2; out float gl_ClipDistance[SIDES];", both_sides);
        assert_says(unreadable.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap_err(), &["`gl_ClipDistance`", "number"]);
    });
}

#[test]
fn a_shader_that_reads_the_depth_range_is_refused_any_but_the_whole_one() {
    on_each_api(|gpu| {
        let target = row(gpu);
        let mut reader = shader(Values::new(), "", "vec4(gl_DepthRange.diff)");
        let state = PLAIN.depth(Compare::Always);
        reader.draw_with(gpu, &target, &state).unwrap();
        assert_eq!(reds(gpu, &target), [255; 4]);
        let error = reader.draw_with(gpu, &target, &state.depth_range(0.25, 0.5)).unwrap_err();
        assert_says(error, &["`gl_DepthRange`", "as a uniform"]);
    });
}

#[test]
fn vertices_of_no_bytes_are_drawn_by_their_ids() {
    let vertex = "void main() { gl_Position = vec4(float(gl_VertexID) / 2.0 - 0.75, 0, 0, 1); }";
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(4, 1), Format::Rgba8).unwrap();
        let mesh = Mesh::new(gpu, &[(); 3]).unwrap().with_topology(Topology::Points);
        Shader::with_source(Values::new(), source(vertex, WHITE)).draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE, Vec4::ONE, Vec4::ONE, Vec4::ZERO]);
    });
}

#[test]
fn vertices_need_a_vertex_stage_and_alpha_blending_an_alpha() {
    on_each_api(|gpu| {
        let (target, mesh) = (row(gpu), span_mesh(gpu, 0, 1, 0.0));
        let error = Shader::with_source(Values::new(), WHITE).draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap_err();
        assert_says(error, &["no vertex stage"]);
        let mut opaque = Shader::with_source(Values::new(), "out vec3 color; void main() { color = vec3(1); }");
        let error = opaque.draw_with(gpu, &target, &PLAIN.blend(Blending::ALPHA)).unwrap_err();
        assert_says(error, &["without alpha", "`vec4`"]);
        assert_eq!(reds(gpu, &target), [0; 4]);
    });
}
