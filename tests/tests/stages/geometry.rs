//! A geometry stage means the same on every API.

use uniformly::{
    Batch, Error, Format, Shader,
    Stage::{Fragment, Geometry, Vertex},
    Target, Uniforms, Values,
    glam::{UVec2, Vec4, uvec2, vec4},
};
use uniformly_tests::{vulkan::on_vulkan_with, *};

use crate::rig::*;

const SIZE: UVec2 = uvec2(4, 4);
const COUNTING: Vec4 = vec4(1.0, 2.0, 3.0, 4.0);

#[test]
fn it_gets_positions_as_they_were_written_and_emits_upright() {
    let vertex = "void main() { gl_Position = vec4(0.5, 0.5, -0.5, 1); }";
    // The position is changed between two vertices, and one of them is emitted from a macro.
    let geometry = "layout(triangles) in; layout(triangle_strip, max_vertices = 4) out;
        flat out vec4 seen;
        #define EMIT seen = gl_in[0].gl_Position; EmitVertex()
        void emit() { EMIT; }
        void main() {
            gl_Position = gl_in[0].gl_Position - vec4(0.5, 0.5, 0, 0); emit();
            gl_Position.x += 1.0; emit();
            gl_Position.xy += vec2(-1, 0.5); emit();
            gl_Position.x += 1.0; EMIT;
        }";
    let fragment = painting("flat in vec4 seen;", "vec4(seen.yz, gl_FragCoord.zy)");
    on_each_api(|gpu| {
        let mut shader = program(&[(Vertex, vertex), (Geometry, geometry), (Fragment, &fragment)]);
        let picture = same_on_top_first_target(gpu, SIZE, |gpu, target| shader.draw(gpu, target).unwrap());
        assert_eq!(coverage(&picture, 4), ["....", "..##", "....", "...."]);
        assert_near(picture[10], vec4(0.5, -0.5, 0.25, 2.5));
    });
}

#[test]
fn a_stream_is_emitted_upright_on_opengl_and_refused_on_vulkan() {
    let geometry = "layout(triangles) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = vec4(-0.75, 0.75, 0, 1); if (gl_PrimitiveIDIn == 0) EmitStreamVertex(0); }";
    let stages = [(Vertex, &*covering("", "")), (Geometry, geometry), (Fragment, &*painting("", "vec4(1)"))];
    on(uniformly::Gl::headless, |gpu| {
        let mut shader = program(&stages);
        let picture = same_on_top_first_target(gpu, SIZE, |gpu, target| shader.draw(gpu, target).unwrap());
        assert_eq!(coverage(&picture, 4), ["#...", "....", "....", "...."]);
    });
    on_vulkan(|vulkan| assert_says(draw_error(vulkan, &mut program(&stages)), &["call `EmitVertex`"]));
}

#[test]
fn varyings_and_blocks_are_matched_by_name_in_any_order() {
    let vertex = covering(
        "out float unread; out mat2 turn; out Data { float a; vec2 b[2]; } data; out float c;",
        "unread = 9.0; turn = mat2(1); data.a = 2.0; data.b[1] = vec2(3); c = 4.0;",
    );
    let geometry = passing_on(
        "in float c[]; in Data { float a; vec2 b[2]; } data_in[]; in mat2 turn[];
        out float last; out float dropped; out Pair { vec2 middle; }; out float first;",
        "first = turn[i][1].y; middle = vec2(data_in[i].a, data_in[i].b[1].x); last = c[i]; dropped = 9.0;",
    );
    let fragment =
        painting("in float first; in Pair { vec2 middle; } pair; in float last;", "vec4(first, pair.middle, last)");
    on_each_api(|gpu| {
        assert_near(
            pixel(gpu, &mut program(&[(Vertex, &vertex), (Geometry, &geometry), (Fragment, &fragment)])),
            COUNTING,
        );
    });
}

#[test]
fn varyings_with_locations_leave_room_for_those_without() {
    let vertex =
        covering("layout(location = 0) out mat3 wide; out float a; out float b;", "wide = mat3(1); a = 2.0; b = 3.0;");
    let geometry = passing_on(
        "layout(location = 0) in mat3 renamed[]; in float b[]; in float a[]; layout(location = 1) out vec4 all_four;",
        "all_four = vec4(renamed[i][1].y, a[i], b[i], 4.0 * renamed[i][2].z);",
    );
    let fragment = painting("layout(location = 1) in vec4 value;", "value");
    on_each_api(|gpu| {
        assert_near(
            pixel(gpu, &mut program(&[(Vertex, &vertex), (Geometry, &geometry), (Fragment, &fragment)])),
            COUNTING,
        );
    });
}

#[test]
fn each_invocation_has_its_number_and_may_name_its_primitive() {
    let geometry = |statement| {
        format!(
            "layout(triangles, invocations = 4) in; layout(points, max_vertices = 1) out; flat out int invocation;
            void main() {{
                gl_Position = vec4(float(gl_InvocationID) / 2.0 - 0.75, 0, 0, 1);
                invocation = gl_InvocationID; {statement} EmitVertex();
            }}"
        )
    };
    let fragment = painting("flat in int invocation;", "vec4(invocation, gl_PrimitiveID, 0, 1)");
    on_each_api(|gpu| {
        for (statement, ids) in [("gl_PrimitiveID = 7 + gl_InvocationID;", [7.0, 8.0, 9.0, 10.0]), ("", [0.0; 4])] {
            let mut shader =
                program(&[(Vertex, &covering("", "")), (Geometry, &geometry(statement)), (Fragment, &fragment)]);
            let expected: Vec<_> = (0..4).map(|x| vec4(x as f32, ids[x], 0.0, 1.0)).collect();
            assert_eq!(try_pixels(gpu, &mut shader, uvec2(4, 1)).unwrap(), expected);
        }
    });
}

#[test]
fn an_emitted_point_is_one_pixel_wide_unless_its_own_stage_says_otherwise() {
    let vertex = covering("", "gl_PointSize = 3.0;");
    let geometry = |declarations| {
        format!(
            "layout(triangles) in; layout(points, max_vertices = 2) out; {declarations}
            void main() {{ for (int i = 0; i < 2; i++) {{ gl_Position = vec4(float(i) - 0.25, 0.25, 0, 1); EmitVertex(); }} }}"
        )
    };
    on_each_api(|gpu| {
        for declarations in ["", "out gl_PerVertex { vec4 gl_Position; };"] {
            let mut shader = program(&[
                (Vertex, &vertex),
                (Geometry, &geometry(declarations)),
                (Fragment, &painting("", "vec4(1)")),
            ]);
            assert_eq!(coverage(&try_pixels(gpu, &mut shader, SIZE).unwrap(), 4), ["....", ".#.#", "....", "...."]);
        }
    });
}

#[test]
fn glsl_es_runs_on_vulkan_too() {
    let geometry = "#version 320 es
        layout(triangles) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = vec4(0, 0, 0, 1); EmitVertex(); }";
    let stages = [(Vertex, &*covering("", "")), (Geometry, geometry), (Fragment, &*painting("", "vec4(1)"))];
    on(uniformly::Gl::headless_es, |gl| assert_eq!(pixel(gl, &mut program(&stages)), Vec4::ONE));
    on_vulkan(|vulkan| assert_eq!(pixel(vulkan, &mut program(&stages)), Vec4::ONE));
}

#[test]
fn stages_of_different_versions_and_built_in_blocks_work_together() {
    let own_blocks = "in gl_PerVertex { vec4 gl_Position; } gl_in[]; out gl_PerVertex { vec4 gl_Position; };";
    let cases = [
        (["150", "150"], ["", ""]),
        (["330", "410"], ["", ""]),
        (["450", "450"], ["out gl_PerVertex { vec4 gl_Position; };", own_blocks]),
    ];
    on_each_desktop_api(|gpu| {
        for (versions, blocks) in cases {
            let vertex = format!("#version {}\n{}", versions[0], covering(blocks[0], ""));
            let geometry = format!("#version {}\n{}", versions[1], passing_on(blocks[1], ""));
            let mut shader = program(&[(Vertex, &vertex), (Geometry, &geometry), (Fragment, &painting("", "vec4(1)"))]);
            assert_eq!(pixel(gpu, &mut shader), Vec4::ONE, "{versions:?} {blocks:?}");
        }
    });
}

#[test]
fn it_reads_uniforms_and_textures() {
    let geometry =
        passing_on("uniform float gain; uniform sampler2D map; out vec4 tint;", "tint = gain * texture(map, vec2(0));");
    let stages = [(Vertex, &*covering("", "")), (Geometry, &geometry), (Fragment, &painting("in vec4 tint;", "tint"))];
    on_each_api(|gpu| {
        let values = Values::new().with("gain", 2.0).with("map", solid(gpu, [255, 0, 255, 255]));
        assert_near(pixel(gpu, &mut Shader::with_source(values, source(&stages))), vec4(2.0, 0.0, 2.0, 2.0));
    });
}

#[test]
fn a_batch_gives_it_and_the_fragment_stage_their_object() {
    #[derive(Uniforms)]
    struct Dot {
        x: f32,
        tint: Vec4,
    }
    let geometry = "layout(triangles) in; layout(points, max_vertices = 2) out; uniform float x;
        void main() { for (int i = 0; i < 2; i++) { gl_Position = vec4(x, float(i) - 0.5, 0, 1); EmitVertex(); } }";
    let stages =
        [(Vertex, &*covering("", "")), (Geometry, geometry), (Fragment, &painting("uniform vec4 tint;", "tint"))];
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(2, 2), Format::Rgba32F).unwrap();
        let mut batch = Batch::with_source(Values::new(), source(&stages));
        batch.extend([Dot { x: 0.5, tint: COUNTING }, Dot { x: -0.5, tint: Vec4::ONE }]);
        bind_for_host_draws(gpu, &target);
        batch.draw(gpu, any_triangles).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE, COUNTING, Vec4::ONE, COUNTING]);
    });
}

#[test]
fn a_mistake_names_its_file_and_line() {
    let vertex = covering("", "");
    on_each_api(|gpu| {
        let mut error_of = |geometry: &str| draw_error(gpu, &mut program(&[(Vertex, &vertex), (Geometry, geometry)]));
        assert_says(error_of(&passing_on("\nfloat a = unheard_of;", "")), &["a.geom:3", "unheard_of"]);
        assert_says(error_of(&passing_on("uniform float unfed;", "gl_Position.x = unfed;")), &["a.geom:2", "`unfed`"]);
        assert_says(error_of(&passing_on("in float lost[];", "gl_Position.x = lost[i];")), &["a.geom", "lost"]);
        assert_says(error_of("layout(points, max_vertices = 1) out; void main() {}"), &["a.geom", "input"]);
        assert_says(draw_error(gpu, &mut program(&[(Geometry, &passing_on("", ""))])), &["needs a vertex stage"]);
    });
}

#[test]
fn vulkan_refuses_what_passes_its_limits_or_features() {
    let vertex = covering("", "");
    let fragment = painting("in vec4 wide[4];", "wide[3]");
    let emitting = |layout: &str, statement: &str| {
        let geometry =
            format!("{layout} out vec4 wide[4]; void main() {{ wide[3] = vec4(1); {statement} EmitVertex(); }}");
        program(&[(Vertex, &vertex), (Geometry, &geometry), (Fragment, &fragment)])
    };
    let point = "layout(triangles) in; layout(points, max_vertices = 1) out;";
    on_vulkan(|vulkan| {
        let most = vulkan.limits().geometry_vertices;
        let many = format!("layout(triangles) in; layout(points, max_vertices = {most}) out;");
        assert_says(draw_error(vulkan, &mut emitting(&many, "")), &["`max_vertices`"]);
        let often = point.replace("triangles", "triangles, invocations = 500");
        assert_says(draw_error(vulkan, &mut emitting(&often, "")), &["`invocations`", "500"]);
        assert_says(draw_error(vulkan, &mut emitting(point, "gl_ViewportIndex = 1;")), &["`gl_ViewportIndex`"]);
    });
    on_vulkan_with(
        |raw| raw.features.shader_tessellation_and_geometry_point_size = 0,
        |vulkan| {
            let error = draw_error(vulkan, &mut emitting(point, "gl_PointSize = 2.0;"));
            assert_says(error, &["`shaderTessellationAndGeometryPointSize`"]);
        },
    );
    on_vulkan_with(
        |raw| raw.features.geometry_shader = 0,
        |vulkan| {
            assert!(!vulkan.limits().has_stage(Geometry));
            let error = try_pixels(vulkan, &mut emitting(point, ""), UVec2::ONE).unwrap_err();
            assert!(matches!(error, Error::Unsupported(_)), "{error:?}");
            assert_says(error, &["a.geom", "`geometryShader`"]);
        },
    );
}

#[test]
fn on_vulkan_an_index_past_the_vertices_finds_the_nearest() {
    let vertex = covering("out float number;", "number = float(gl_VertexID + 1);");
    let geometry =
        passing_on("in float number[]; uniform int far; out vec2 found;", "found = vec2(number[-far], number[far]);");
    let stages = [(Vertex, &*vertex), (Geometry, &geometry), (Fragment, &painting("in vec2 found;", "found.xyxy"))];
    on_vulkan(|vulkan| {
        let mut shader = Shader::with_source(Values::new().with("far", 1_000_000), source(&stages));
        assert_near(pixel(vulkan, &mut shader), vec4(1.0, 3.0, 1.0, 3.0));
    });
}
