//! The tessellation stages mean the same on every API.

use uniformly::{
    Batch, Cull, DrawState, Error, Format, Gpu, Mesh, Sampler2D, Shader,
    Stage::{Fragment, Geometry, TessControl, TessEvaluation, Vertex},
    Target, Texture, Topology, Uniforms, Values,
    glam::{
        Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles,
        camera::rh::{proj::opengl, view::look_to_mat4},
        uvec2, vec2, vec3, vec4,
    },
};
use uniformly_tests::{vulkan::on_vulkan_with, *};

use crate::rig::*;

const COUNTING: Vec4 = vec4(1.0, 2.0, 3.0, 4.0);

/// Statements for a control stage, which leave a patch whole.
const UNDIVIDED: &str = "gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0); gl_TessLevelInner = float[](1.0, 1.0);";

/// A control stage that leaves a patch whole, and runs `statements`.
fn control(vertices: u32, declarations: &str, statements: &str) -> String {
    format!("layout(vertices = {vertices}) out; {declarations}\nvoid main() {{ {UNDIVIDED} {statements} }}")
}

/// An evaluation stage whose patch covers the target, and that runs `statements`.
fn evaluation(declarations: &str, statements: &str) -> String {
    format!(
        "layout(quads) in; {declarations}
        void main() {{ gl_Position = vec4(2.0 * gl_TessCoord.xy - 1.0, 0, 1); {statements} }}"
    )
}

fn patches(count: u32, size: u32) -> Mesh<()> {
    Mesh::without_attributes(count * size).with_topology(Topology::Patches(size))
}

fn draw(gpu: &mut Gpu, shader: &mut Shader<Values>, mesh: &Mesh<()>, size: UVec2) -> uniformly::Result<Vec<Vec4>> {
    let target = Target::new(gpu, size, Format::Rgba32F)?;
    shader.draw_mesh(gpu, &target, &DrawState::default(), mesh)?;
    target.read(gpu)
}

#[derive(uniformly::Vertex, Clone, Copy)]
struct Ground {
    ground: Vec2,
}

#[derive(Uniforms)]
#[shader(vertex = "shaders/terrain.vert", fragment = "shaders/terrain.frag", attributes = Ground)]
#[shader(tess_control = "shaders/terrain.tesc", tess_evaluation = "shaders/terrain.tese", defines(WINDING = "ccw"))]
struct Terrain {
    level: f32,
    camera: Mat4,
    heights: Sampler2D,
}

/// A hill whose top is at no corner of a patch.
fn height(ground: Vec2) -> f32 {
    0.4 * (-3.0 * ground.distance_squared(vec2(0.4, 0.3))).exp()
}

#[test]
fn terrain_is_divided_displaced_and_culled() {
    const SIZE: UVec2 = uvec2(64, 64);
    let center_of = |index: u32| (uvec2(index % 64, index / 64).as_vec2() + 0.5) / 32.0 - 1.0;
    let texel_at = |index: u32| uvec2(index % 33, index / 33).as_vec2() / 16.0 - 1.0;
    let heights: Vec<f32> = (0..33 * 33).map(|index| height(texel_at(index))).collect();
    let corners = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)];
    let grid: Vec<_> =
        corners.iter().flat_map(|patch| corners.map(|corner| Ground { ground: patch + corner - 1.0 })).collect();
    // Seen from the south and from above, the square of ground is 2 wide and 1.6 high, in a picture of 2.5 by 2.5.
    let camera = opengl::orthographic(-1.25, 1.25, -1.25, 1.25, -2.0, 2.0)
        * look_to_mat4(Vec3::ZERO, vec3(0.0, 0.6, -0.8), Vec3::Z);

    on_each_api(|gpu| {
        let heights = Texture::new(gpu, uvec2(33, 33), Format::R32F, bytemuck::cast_slice(&heights)).unwrap().sampler();
        let mesh = Mesh::new(gpu, &grid).unwrap().with_topology(Topology::Patches(4));
        let mut terrain = Shader::new(Terrain { level: 16.0, camera, heights });
        // The world position and the depth that each covered pixel shows, by the pixel's index.
        let mut covered = |terrain: &mut Shader<Terrain>, cull| {
            let state = DrawState::default().cull(cull);
            let draw = |gpu: &mut Gpu, target: &Target| terrain.draw_mesh(gpu, target, &state, &mesh).unwrap();
            let pixels = (0..).zip(same_on_top_first_target(gpu, SIZE, draw));
            pixels.filter(|(_, pixel)| pixel.w > 0.0).collect::<Vec<(u32, Vec4)>>()
        };
        let worst_height = |pixels: &[(u32, Vec4)]| {
            pixels.iter().map(|(_, pixel)| (pixel.z - height(pixel.xy())).abs()).fold(0.0, f32::max)
        };

        let fine = covered(&mut terrain, Cull::Back);
        assert!((2050..2250).contains(&fine.len()), "{} pixels", fine.len());
        // A chord across a cell of 1/16 lies at most 0.0024 below the hill.
        assert!(worst_height(&fine) < 0.0025, "{}", worst_height(&fine));
        for &(index, pixel) in &fine {
            let clip = camera.project_point3(pixel.xyz());
            assert!(clip.xy().abs_diff_eq(center_of(index), 1e-3), "{pixel} at {}", center_of(index));
            assert!((0.5 * clip.z + 0.5 - pixel.w).abs() < 1e-4, "the depth of {pixel}");
        }
        assert_eq!(covered(&mut terrain, Cull::Front), []);

        terrain.define("WINDING", "cw");
        assert_eq!(covered(&mut terrain, Cull::Back), []);
        assert_eq!(covered(&mut terrain, Cull::Front).len(), fine.len());
        terrain.level = 1.0;
        assert!(worst_height(&covered(&mut terrain, Cull::Front)) > 0.2);
    });
}

#[test]
fn triangles_wind_alike_and_each_outer_level_divides_the_same_edge() {
    let vertex = covering("", "");
    let control = |statements| {
        control(
            3,
            "",
            &format!("gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position; {statements}"),
        )
    };
    let triangles = "layout(triangles, ccw) in;
        void main() {
            gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
        }";
    let points = "layout(quads, point_mode) in; void main() { gl_Position = vec4(1.6 * gl_TessCoord.xy - 0.8, 0, 1); }";
    let fragment = painting("", "vec4(gl_FrontFacing, 0, 0, 1)");
    on_each_api(|gpu| {
        let mut picture_of = |control: &str, evaluation: &str| {
            let stages =
                [(Vertex, &*vertex), (TessControl, control), (TessEvaluation, evaluation), (Fragment, &fragment)];
            let mut shader = program(&stages);
            same_on_top_first_target(gpu, uvec2(5, 5), |gpu, target| {
                shader.draw_mesh(gpu, target, &DrawState::default(), &patches(1, 3)).unwrap();
            })
        };
        assert_eq!(picture_of(&control(""), triangles), [vec4(1.0, 0.0, 0.0, 1.0); 25]);
        // Level 1 is that of the edge where v is 0.
        let divided =
            picture_of(&control("gl_TessLevelOuter[1] = 4.0; gl_TessLevelInner = float[](2.0, 2.0);"), points);
        assert_eq!(coverage(&divided, 5), ["#...#", ".....", "..#..", ".....", "#####"]);
    });
}

#[test]
fn varyings_pass_through_all_five_stages() {
    let vertex = "layout(location = 0) out float number; out Data { vec2 pair; } data; out float unread;
        void main() { number = float(gl_VertexID); data.pair = vec2(2); unread = 9.0; }";
    let evaluation = evaluation(
        "patch in Whole { float size; float[2] two; } whole; in Passed { vec2 pair; } passed[]; patch in float sum; out vec4 evaluated;",
        "evaluated = vec4(sum, passed[1].pair.y, whole.size, whole.two[1] + float(gl_PatchVerticesIn));",
    );
    let geometry = passing_on("in vec4 evaluated[]; out vec4 emitted;", "emitted = evaluated[i];");
    let fragment = painting("in vec4 emitted;", "emitted");
    on_each_api(|gpu| {
        // NVIDIA's OpenGL compiler refuses a block of `patch` outputs that has no instance name.
        let (instance, member_of) = if gpu.as_gl().is_some() { ("whole", "whole.") } else { ("", "") };
        // The invocations share `scratch` and `Notes`, which no later stage reads.
        let control = control(
            2,
            &"in Data { vec2 pair; } data[]; layout(location = 0) in float number[];
            out float scratch[]; patch out Notes { mat2 turn; uvec3 counts[2]; } notes;
            patch out float sum; out Passed { vec2 pair; } passed[]; patch out Whole { float size; float[2] two; } INSTANCE;".replace("INSTANCE", instance),
            &"scratch[gl_InvocationID] = number[gl_InvocationID]; passed[gl_InvocationID].pair = data[gl_InvocationID].pair;
            barrier();
            if (gl_InvocationID == 0) { sum = scratch[0] + scratch[1]; WHOLE size = float(gl_PatchVerticesIn); notes.turn[1].x = 2.0; WHOLE two[1] = notes.turn[1].x; }".replace("WHOLE", member_of),
        );
        let mut shader = program(&[
            (Vertex, vertex),
            (TessControl, &control),
            (TessEvaluation, &evaluation),
            (Geometry, &geometry),
            (Fragment, &fragment),
        ]);
        assert_near(draw(gpu, &mut shader, &patches(1, 3), UVec2::ONE).unwrap()[0], COUNTING);
    });
}

#[test]
fn every_stage_knows_the_number_of_its_patch() {
    let control = control(1, "patch out int patch_id;", "patch_id = gl_PrimitiveID;");
    let evaluation = evaluation(
        "patch in int patch_id; flat out ivec2 ids;",
        "gl_Position.x = gl_TessCoord.x + float(gl_PrimitiveID - 1); ids = ivec2(patch_id, gl_PrimitiveID);",
    );
    let fragment = painting("flat in ivec2 ids;", "vec4(ids, 0, 1)");
    let stages =
        [(Vertex, "void main() {}"), (TessControl, &control), (TessEvaluation, &evaluation), (Fragment, &fragment)];
    on_each_api(|gpu| {
        let picture = draw(gpu, &mut program(&stages), &patches(2, 1), uvec2(2, 1)).unwrap();
        assert_eq!(picture, [Vec4::W, vec4(1.0, 1.0, 0.0, 1.0)]);
    });
}

#[test]
fn points_of_glsl_es_are_one_pixel_wide_on_vulkan_too() {
    let points = "#version 320 es
        layout(isolines, point_mode) in; void main() { gl_Position = vec4(gl_TessCoord.x * 1.4 - 0.7, 0, 0, 1); }";
    let [control, fragment] = [control(1, "", ""), painting("", "vec4(1)")];
    let stages = [(Vertex, "void main() {}"), (TessControl, &control), (TessEvaluation, points), (Fragment, &fragment)];
    let check = |gpu: &mut Gpu| {
        assert_eq!(coverage(&draw(gpu, &mut program(&stages), &patches(1, 1), uvec2(3, 1)).unwrap(), 3), ["#.#"]);
    };
    on(uniformly::Gl::headless_es, |gl| check(gl));
    on_vulkan(|vulkan| check(vulkan));
}

#[test]
fn a_batch_gives_each_stage_its_object() {
    #[derive(Uniforms)]
    struct Tile {
        red: f32,
        left: f32,
        blue: f32,
    }
    // `barrier()` must stay in `main`.
    let control = control(2, "uniform float red; patch out float seen;", "barrier(); seen = red;");
    let evaluation = evaluation(
        "uniform float left; patch in float seen; out float passed;",
        "gl_Position.x = gl_TessCoord.x + left; passed = seen;",
    );
    let fragment = painting("uniform float blue; in float passed;", "vec4(passed, 0, blue, 1)");
    let stages =
        [(Vertex, "void main() {}"), (TessControl, &control), (TessEvaluation, &evaluation), (Fragment, &fragment)];
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(2, 1), Format::Rgba32F).unwrap();
        let mut batch = Batch::with_source(Values::new(), source(&stages));
        batch.extend([Tile { red: 1.0, left: 0.0, blue: 2.0 }, Tile { red: 3.0, left: -1.0, blue: 4.0 }]);
        batch.draw_mesh(gpu, &target, &DrawState::default(), &patches(1, 2)).unwrap();
        let picture = target.read(gpu).unwrap();
        assert_near(picture[0], vec4(3.0, 0.0, 4.0, 1.0));
        assert_near(picture[1], vec4(1.0, 0.0, 2.0, 1.0));
    });
}

#[test]
fn on_vulkan_an_index_past_the_patch_finds_its_nearest_vertex() {
    let vertex = "out float number; void main() { number = float(gl_VertexID + 1); }";
    let control = control(
        2,
        "uniform int far; in float number[]; out float own[]; patch out vec2 ends;",
        "own[gl_InvocationID] = number[gl_InvocationID]; ends = vec2(number[-far], number[far]);",
    );
    let evaluation = evaluation(
        "uniform int far; in float own[]; patch in vec2 ends; out vec4 found;",
        "found = vec4(ends, own[far], own[20]);",
    );
    let fragment = painting("in vec4 found;", "found");
    let stages = [(Vertex, vertex), (TessControl, &control), (TessEvaluation, &evaluation), (Fragment, &fragment)];
    on_vulkan(|vulkan| {
        for far in [7, 1_000_000] {
            let mut shader = Shader::with_source(Values::new().with("far", far), source(&stages));
            assert_near(draw(vulkan, &mut shader, &patches(1, 3), UVec2::ONE).unwrap()[0], vec4(1.0, 3.0, 2.0, 2.0));
        }
    });
}

#[test]
fn stages_and_topologies_that_do_not_fit_are_refused_alike() {
    let [control, evaluation] = [control(1, "", ""), evaluation("", "")];
    let fragment = painting("", "vec4(1)");
    let outer = [(Vertex, "void main() {}"), (Fragment, &*fragment)];
    let with = |stages: &[_]| program(&[&outer, stages].concat());
    let both = [(TessControl, &*control), (TessEvaluation, &*evaluation)];
    let lines = "layout(lines) in; layout(points, max_vertices = 1) out; void main() {}";
    on_each_api(|gpu| {
        let mut error_of = |stages: &[_], mesh: &Mesh<()>| draw(gpu, &mut with(stages), mesh, UVec2::ONE).unwrap_err();
        assert_says(error_of(&both[..1], &patches(1, 1)), &["needs a `tess_evaluation` stage"]);
        assert_says(error_of(&both[1..], &patches(1, 1)), &["needs a `tess_control` stage"]);
        let mismatch = error_of(&[both[0], both[1], (Geometry, lines)], &patches(1, 1));
        assert_says(mismatch, &["`a.tese` makes triangles", "`a.geom` takes lines"]);
        assert_says(error_of(&both, &Mesh::without_attributes(3)), &["Topology::Patches"]);
        assert_says(error_of(&[(Geometry, lines)], &Mesh::without_attributes(3)), &["takes Lines"]);
        let huge = "layout(vertices = 5000) out; void main() {}";
        assert_says(error_of(&[(TessControl, huge), both[1]], &patches(1, 1)), &["a.tesc", "5000"]);
        // A full-screen pass is one triangle.
        assert_says(draw_error(gpu, &mut with(&both)), &["Topology::Patches"]);
    });
    on_vulkan_with(
        |raw| raw.features.tessellation_shader = 0,
        |vulkan| {
            let error = draw(vulkan, &mut with(&both), &patches(1, 1), UVec2::ONE).unwrap_err();
            assert!(matches!(error, Error::Unsupported(_)), "{error:?}");
            assert_says(error, &["a.tesc", "`tessellationShader`"]);
        },
    );
}
