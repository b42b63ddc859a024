//! GLSL means the same on every API, and on a target of the host's whichever row comes first.

use uniformly::{
    Attachments, Format, Gpu, Native, Rows, Sampler2D, Shader, Source, Stage, Target, Texture, Uniforms, Values,
    ash::vk,
    glam::{BVec2, UVec2, Vec4, uvec2, vec4},
    glow::{self, HasContext},
    vulkan::{HostImage, MeshState},
};
use uniformly_tests::*;

const SIZE: UVec2 = uvec2(4, 4);
const PARTS: Attachments = Attachments { colors: &[Format::Rgba32F], depth: Some(Format::Depth32F), samples: 1 };

/// The texture as the host's own, which has its top row first.
fn upside_down(gpu: &mut Gpu, texture: &Texture) -> Texture {
    let size = texture.size();
    let format = texture.format();
    // SAFETY: the texture outlives the handle, and only one of the two is used between two submissions.
    unsafe {
        match gpu.as_gl() {
            Some(gl) => {
                Texture::from_raw(&mut gpu.as_gl().unwrap(), texture.raw(&gl).unwrap(), size, format, Rows::TopFirst)
            }
            None => Texture::from_vulkan(&mut gpu.as_vulkan().unwrap(), as_hosts(gpu, texture), size, Rows::TopFirst),
        }
    }
    .unwrap()
}

fn as_hosts(gpu: &Gpu, texture: &Texture) -> HostImage {
    let entry = vk::ImageLayout::GENERAL;
    let exit = vk::ImageLayout::GENERAL;
    // SAFETY: any image can have that layout.
    let lent = unsafe { texture.lend(&mut gpu.as_vulkan().unwrap(), entry) }.unwrap();
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
    HostImage { raw: lent.raw, format: lent.format, usage, levels: 1, entry, exit }
}

/// What `draw` makes, bottom row first. It must be the same whichever row its target has first.
pub fn drawn_both_ways(gpu: &mut Gpu, mut draw: impl FnMut(&mut Gpu, &Target, Rows)) -> Vec<Vec4> {
    let [plain, storage] = [(); 2].map(|()| Target::new(gpu, SIZE, Format::Rgba32F).unwrap());
    draw(gpu, &plain, Rows::BottomFirst);
    // SAFETY: as in `upside_down`.
    let flipped = unsafe {
        match gpu.as_gl() {
            Some(mut gl) => {
                let raw = storage.raw(&gl).unwrap().unwrap();
                Target::from_raw(&mut gl, raw, SIZE, Format::Rgba32F, Rows::TopFirst)
            }
            None => Target::from_vulkan(
                &mut gpu.as_vulkan().unwrap(),
                &[as_hosts(gpu, storage.output(0).unwrap())],
                SIZE,
                Rows::TopFirst,
            ),
        }
    };
    let flipped = flipped.unwrap();
    draw(gpu, &flipped, Rows::TopFirst);
    let picture = plain.read(gpu).unwrap();
    let top = flipped.region(uvec2(0, 3), SIZE).read(gpu).unwrap();
    assert_eq!((&flipped.read(gpu).unwrap(), &top[..]), (&picture, &picture[12..]));
    drop(flipped);
    assert!(storage.read(gpu).unwrap().rchunks(4).flatten().eq(&picture), "its top row is stored first");
    picture
}

fn with_vertex(vertex: &str, declarations: &str, expression: &str) -> Shader<Values> {
    Shader::with_source(
        Values::new(),
        Source::from(fragment(declarations, expression)).stage(Stage::Vertex, "a.vert", vertex.to_owned()),
    )
}

/// Sets what `bound` draws with, on either API.
fn set_state(gpu: &mut Gpu, state: MeshState, rows: Rows) {
    // SAFETY: the context is current, and the states are valid.
    unsafe {
        let Some(gl) = gpu.as_gl() else { return gpu.as_vulkan().unwrap().set_mesh_state(&state) };
        let switches = [(glow::CULL_FACE, !state.cull.is_empty()), (glow::DEPTH_TEST, state.depth_test.is_some())];
        for (switch, on) in switches {
            if on { gl.glow().enable(switch) } else { gl.glow().disable(switch) }
        }
        gl.glow().front_face(if rows == Rows::TopFirst { glow::CW } else { glow::CCW });
        if !is_es(gpu) {
            gl.glow().enable(glow::PROGRAM_POINT_SIZE);
        }
    }
}

fn draw_vertices(native: Native, points: bool, first: u32, count: u32) {
    // SAFETY: all is bound, and no attributes are read.
    unsafe {
        match native {
            Native::Gl(glow) => {
                glow.draw_arrays(if points { glow::POINTS } else { glow::TRIANGLES }, first as i32, count as i32)
            }
            Native::Vulkan(commands) => commands.device.cmd_draw(commands.buffer, count, 1, first, 0),
            _ => unreachable!(),
        }
    }
}

#[test]
fn the_pixel_its_derivative_and_uv_start_at_the_bottom_left() {
    on_each_api(|gpu| {
        let mut probe =
            shader(Values::new(), "#define SLOPE(x) 1.0 / dFdy(x)", "vec4(gl_FragCoord.xy, uv.y, SLOPE(uv.y))");
        let picture =
            drawn_both_ways(gpu, |gpu, target, _| probe.draw(gpu, &target.region(uvec2(0, 2), uvec2(4, 2))).unwrap());
        assert_eq!(
            [picture[4], picture[8], picture[15]],
            [Vec4::ZERO, vec4(0.5, 2.5, 0.25, 2.0), vec4(3.5, 3.5, 0.75, 2.0)]
        );
    });
}

#[test]
fn a_mesh_has_the_same_place_winding_and_vertex_numbers() {
    // Vertices 3 to 5 cover the top half counter-clockwise, and 6 to 8 the bottom half clockwise.
    let vertex = "out vec2 uv; void main() { int corner = gl_VertexID % 3; float up = gl_VertexID < 6 ? 9.0 : -9.0;
        uv = vec2(gl_VertexID / 3); gl_Position = vec4(corner == 2 ? vec2(0, up) : vec2(corner * 18 - 9, 0), 0, 1); }";
    on_each_api(|gpu| {
        let mut mesh = with_vertex(vertex, "", "vec4(round(uv.x), gl_FrontFacing, gl_FragCoord.yz)");
        for (cull, bottom) in
            [(vk::CullModeFlags::NONE, vec4(2.0, 0.0, 0.5, 0.5)), (vk::CullModeFlags::BACK, Vec4::ZERO)]
        {
            let picture = drawn_both_ways(gpu, |gpu, target, rows| {
                bind_for_host_draws(gpu, target);
                set_state(gpu, MeshState { cull, ..MeshState::default() }, rows);
                mesh.bound(gpu, |pass| pass.draw(|native| draw_vertices(native, false, 3, 6))).unwrap();
            });
            assert_eq!([picture[0], picture[15]], [bottom, vec4(1.0, 1.0, 3.5, 0.5)]);
        }
    });
}

#[test]
fn a_points_coordinates_start_at_its_top_left() {
    on_each_api(|gpu| {
        let vertex = "out vec2 uv; void main() { uv = vec2(0); gl_PointSize = 4.0; gl_Position = vec4(0, 0, 0, 1); }";
        let mut point = with_vertex(vertex, "", "round(8.0 * gl_PointCoord.xyxy)");
        let picture = drawn_both_ways(gpu, |gpu, target, rows| {
            bind_for_host_draws(gpu, target);
            set_state(gpu, MeshState { topology: vk::PrimitiveTopology::POINT_LIST, ..MeshState::default() }, rows);
            point.bound(gpu, |pass| pass.draw(|native| draw_vertices(native, true, 0, 1))).unwrap();
        });
        assert_eq!(picture[12], Vec4::ONE);
    });
}

#[test]
fn instances_count_from_zero_in_each_draw() {
    let vertex =
        "uniform int first; flat out int instance; out vec2 uv; void main() { instance = gl_InstanceID; uv = vec2(0);
        gl_PointSize = 1.0; gl_Position = vec4(float(first + gl_InstanceID) / 2.0 - 0.75, 0, 0, 1); }";
    on_each_api(|gpu| {
        let mut points = with_vertex(vertex, "flat in int instance;", "vec4(instance + 1)");
        let target = Target::new(gpu, uvec2(4, 1), Format::Rgba32F).unwrap();
        bind_for_host_draws(gpu, &target);
        set_state(
            gpu,
            MeshState { topology: vk::PrimitiveTopology::POINT_LIST, ..MeshState::default() },
            Rows::BottomFirst,
        );
        for first in [0, 2] {
            points.set("first", first);
            // SAFETY: all is bound, and no attributes are read.
            let two = |native: Native| unsafe {
                match native {
                    Native::Gl(glow) => glow.draw_arrays_instanced(glow::POINTS, 0, 1, 2),
                    Native::Vulkan(commands) => commands.device.cmd_draw(commands.buffer, 1, 2, 0, first as u32),
                    _ => unreachable!(),
                }
            };
            points.bound(gpu, |pass| pass.draw(two)).unwrap();
        }
        assert_eq!(target.read(gpu).unwrap(), [1.0, 2.0, 1.0, 2.0].map(Vec4::splat));
    });
}

#[test]
fn clip_depth_runs_from_minus_one_and_the_nearest_mesh_wins_with_any_count_of_samples() {
    let vertex = "uniform float z; out vec2 uv; void main() { uv = vec2(z);
        gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, z, 1); }";
    let nearest = |gpu: &mut Gpu, samples, zero_to_one| {
        let mut plane = with_vertex(vertex, "", "uv.xxxx");
        let target = Target::with(gpu, SIZE, Attachments { samples, ..PARTS }).unwrap();
        bind_for_host_draws(gpu, &target);
        set_state(
            gpu,
            MeshState { depth_test: Some(vk::CompareOp::LESS), zero_to_one, ..MeshState::default() },
            Rows::BottomFirst,
        );
        for z in [0.25, -0.5, 0.75] {
            plane.set("z", z);
            plane.bound(gpu, |pass| pass.draw(any_triangle)).unwrap();
        }
        [target.read(gpu).unwrap()[0].x, target.depth().unwrap().read(gpu).unwrap()[0].x]
    };
    on_each_api(|gpu| {
        assert_eq!([1, 4].map(|samples| nearest(gpu, samples, false)), [[-0.5, 0.25]; 2]);
        if gpu.as_vulkan().is_some() {
            assert_eq!(nearest(gpu, 1, true), [0.25, 0.25]);
        }
    });
}

#[test]
fn a_texture_whose_top_row_is_first_is_sampled_upright_and_follows_the_hosts_changes() {
    on_each_api(|gpu| {
        for format in [Format::R32F, Format::Depth32F] {
            let stored = Texture::new(gpu, uvec2(1, 2), format, &[0; 8]).unwrap();
            let borrowed = upside_down(gpu, &stored);
            let mut copy = shader(
                Values::new().with("map", borrowed.sampler()),
                "uniform sampler2D map;",
                "texture(map, uv).xxxx",
            );
            for [top, bottom] in [[0.25f32, 0.5], [0.75, 1.0]] {
                stored.write(gpu, bytemuck::cast_slice(&[top, bottom])).unwrap();
                gpu.as_vulkan().inspect(|_| _ = as_hosts(gpu, &stored));
                assert_eq!(try_pixels(gpu, &mut copy, uvec2(1, 2)).unwrap(), [bottom, top].map(Vec4::splat));
                if let Some(mut vulkan) = gpu.as_vulkan() {
                    vulkan.submit().unwrap();
                }
            }
            assert_says(borrowed.write(gpu, &[0; 8]).unwrap_err(), &["the host's to write"]);
        }
    });
}

#[test]
fn words_that_only_vulkan_reserves_and_a_member_called_main_are_names_like_any_other() {
    #[derive(Uniforms)]
    struct Material {
        main: f32,
        maps: [Sampler2D; 2],
        flags: BVec2,
    }
    #[derive(Uniforms)]
    struct Odd {
        sampler: Sampler2D,
        material: Material,
    }
    on_each_api(|gpu| {
        let [none, full] = [0, 255].map(|byte| solid(gpu, [byte; 4]));
        let values = Odd {
            sampler: full.clone(),
            material: Material { main: 3.0, maps: [none, full], flags: BVec2::new(false, true) },
        };
        let vertex =
            "#include <uniforms>\nout vec2 uv; out float unread; void main() { uv = vec2(material.main); unread = 1.0;
            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
        let expression = "vec4(texture2D(sampler, uv).x, uv.x, texture(material.maps[1], uv).x, material.flags.y)";
        let fragment = fragment("#include <uniforms>\n#define texture2D texture", expression);
        let mut odd = Shader::with_source(values, Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex));
        assert!(pixel(gpu, &mut odd).abs_diff_eq(vec4(1.0, 3.0, 1.0, 1.0), 1e-5));
    });
}

#[test]
fn initializers_of_every_kind_are_evaluated() {
    on_each_desktop_api(|gpu| {
        let declarations = "#version 330 core
            const float HALF = 0.5; struct Lamp { bool on; mat2 turn; };
            uniform Lamp lamps[2] = Lamp[](Lamp(false, mat2(0)), Lamp(true, mat2(1, 2, 3, 4)));
            uniform vec3 axis = normalize(vec3(0, 2, 0)) * HALF; uniform ivec2 cells = ivec2(-7); uniform bool off = false;";
        let expression = "vec4(lamps[1].on ? lamps[1].turn[1].x : 0.0, axis.y, cells.y, off)";
        assert_eq!(pixel(gpu, &mut shader(Values::new(), declarations, expression)), vec4(3.0, 0.5, -7.0, 0.0));
    });
}

#[test]
fn a_draw_states_winding_and_scissor_are_those_of_the_picture() {
    use uniformly::{Cull, DrawState, Mesh};
    // The first triangle covers the target against the clock, and the second with it.
    let vertex = "void main() { int id = gl_VertexID < 3 ? gl_VertexID : 5 - gl_VertexID;
        gl_Position = vec4(vec2(id % 2, id / 2) * 4.0 - 1.0, 0, 1); }";
    let fragment = "out vec4 color; void main() { color = vec4(gl_FrontFacing ? 1.0 : 2.0); }";
    on_each_api(|gpu| {
        let mut probe =
            Shader::with_source(Values::new(), Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex));
        let state = DrawState::default().cull(Cull::Back).scissor(uvec2(1, 0), uvec2(2, 1));
        let mesh = Mesh::without_attributes(6);
        let picture = drawn_both_ways(gpu, |gpu, target, _| probe.draw_mesh(gpu, target, &state, &mesh).unwrap());
        let drawn: Vec<_> =
            picture.iter().enumerate().filter(|(_, pixel)| pixel.x > 0.0).map(|(at, pixel)| (at, pixel.x)).collect();
        assert_eq!(drawn, [(1, 1.0), (2, 1.0)]);
    });
}
