//! A host's own draw calls reach the bound target and change only what the shader writes, or else they are refused.

use uniformly::{
    Attachments, Batch, Format, Gl, Gpu, Rows, Shader, Target, Uniforms, Values,
    ash::vk,
    glam::{UVec2, Vec4, uvec2},
    glow::{self, HasContext},
    vulkan::{MeshState, VertexBuffer},
};
use uniformly_tests::{vulkan::on_vulkan_with, *};

use crate::stage::*;

#[derive(Uniforms, Clone)]
struct Paint {
    tint: Vec4,
}

const TINT: &str = "uniform vec4 tint; layout(location = 0) out vec4 color; void main() { color = tint; }";

fn paint(tint: Vec4) -> Shader<Paint> {
    Shader::with_source(Paint { tint }, TINT)
}

fn batch_of(tint: Vec4, glsl: &str) -> Batch<Values, Paint> {
    let mut batch = Batch::with_source(Values::new(), glsl.to_owned());
    batch.push(Paint { tint });
    batch
}

fn draw_inside_bound(gpu: &mut Gpu, shader: &mut Shader<impl Uniforms>) -> uniformly::Result<()> {
    shader.bound(gpu, |pass| pass.draw(any_triangle))
}

fn bind_and_draw(gpu: &mut Gpu, shader: &mut Shader<impl Uniforms>) {
    shader.bind(gpu).unwrap();
    triangle_after_bind(gpu);
}

fn count_white_pixels(gpu: &mut Gpu, target: &Target) -> usize {
    target.read(gpu).unwrap().into_iter().filter(|&pixel| pixel == Vec4::ONE).count()
}

#[test]
fn a_bound_target_is_drawn_whole_after_a_resize() {
    on_each_api(|gpu| {
        let mut white = paint(Vec4::ONE);
        for (samples, first) in [(1, 4), (4, 4), (1, 0), (1, 16)] {
            let attachments = Attachments { colors: &[Format::Rgba8], depth: None, samples };
            let mut target = Target::with(gpu, UVec2::splat(first), attachments).unwrap();
            bind_for_host_draws(gpu, &target);
            gpu.scope(|gpu| target.resize(gpu, uvec2(8, 8))).unwrap();
            draw_inside_bound(gpu, &mut white).unwrap();
            assert_eq!(count_white_pixels(gpu, &target), 64, "from {first} with {samples} samples");
            target.clone().resize(gpu, uvec2(9, 9)).unwrap();
            bind_and_draw(gpu, &mut white);
            assert_eq!(count_white_pixels(gpu, &target), 81, "from {first} with {samples} samples");
        }
    });
}

#[test]
fn a_bound_region_is_cropped_anew_by_a_resize() {
    on_each_api(|gpu| {
        let mut target = Target::new(gpu, uvec2(4, 4), Format::Rgba8).unwrap();
        bind_for_host_draws(gpu, &target.region(uvec2(2, 2), uvec2(4, 4)));
        let mut ramp = shader(Values::new(), "", "vec4(uv, 1, 1)");
        for (side, pixels) in [(8, 16), (3, 1)] {
            target.resize(gpu, UVec2::splat(side)).unwrap();
            draw_inside_bound(gpu, &mut ramp).unwrap();
            let followed = target.read(gpu).unwrap();
            assert_eq!(followed.iter().filter(|pixel| pixel.w == 1.0).count(), pixels);
            ramp.draw(gpu, &target.region(uvec2(2, 2), uvec2(4, 4))).unwrap();
            assert_eq!(followed, target.read(gpu).unwrap());
        }
    });
}

#[test]
fn a_resize_moves_the_viewport_of_a_borrowed_framebuffer_but_not_one_that_the_host_set() {
    on_each_gl(|gl| {
        let mut storage = Target::new(gl, uvec2(8, 8), Format::Rgba8).unwrap();
        let raw = storage.raw(gl).unwrap().unwrap();
        // SAFETY: the framebuffer is at least as large as it is said to be, and outlives the borrower.
        let mut borrowed = unsafe { Target::from_raw(gl, raw, uvec2(4, 4), Format::Rgba8, Rows::TopFirst) }.unwrap();
        bind_for_host_draws(gl, &borrowed);
        borrowed.resize(gl, uvec2(8, 8)).unwrap();
        draw_inside_bound(gl, &mut shader(Values::new(), "", "vec4(gl_FragCoord.y > 2.0)")).unwrap();
        assert_eq!(count_white_pixels(gl, &storage), 48);

        storage.bind(gl).unwrap();
        // SAFETY: the context is current.
        unsafe { gl.glow().viewport(0, 0, 2, 1) };
        storage.resize(gl, uvec2(9, 9)).unwrap();
        draw_inside_bound(gl, &mut paint(Vec4::ONE)).unwrap();
        assert_eq!(count_white_pixels(gl, &storage), 2);
    });
}

#[test]
fn drawing_to_a_bound_target_that_was_dropped_is_an_error() {
    on_each_api(|gpu| {
        let dropped = Target::new(gpu, SIZE, Format::Rgba8).unwrap();
        let mut white = paint(Vec4::ONE);
        bind_for_host_draws(gpu, &dropped);
        drop(dropped);
        let next = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        assert_says(draw_inside_bound(gpu, &mut white).unwrap_err(), &["Target::bind"]);
        assert_says(batch_of(Vec4::ONE, TINT).draw(gpu, any_triangles).unwrap_err(), &["Target::bind"]);
        match gpu.as_gl() {
            // SAFETY: the context is current.
            Some(gl) => unsafe { gl.glow().bind_framebuffer(glow::FRAMEBUFFER, next.raw(&gl).unwrap()) },
            None => next.bind(gpu).unwrap(),
        }
        draw_inside_bound(gpu, &mut white).unwrap();
        assert_eq!(count_white_pixels(gpu, &next), 1);
    });
}

#[test]
fn the_outputs_that_a_shader_does_not_write_are_kept() {
    let second = "uniform vec4 tint; layout(location = 1) out vec4 motion; void main() { motion = tint; }";
    let both = "uniform vec4 tint; layout(location = 0) out vec4 color; layout(location = 1) out vec4 motion;
        void main() { color = motion = tint; }";
    let declared = both.replace("color = motion", "color");
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba8, Format::Rgba16F], ..Attachments::default() };
        let target = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        let outputs = |gpu: &mut Gpu| [0, 1].map(|output| target.output(output).unwrap().read(gpu).unwrap()[0]);
        bind_for_host_draws(gpu, &target);
        let old = Vec4::Y;
        let new = Vec4::ONE;
        for (glsl, expected) in [(TINT, [new, old]), (second, [old, new]), (&declared, [new, old]), (both, [new; 2])] {
            let mut shader = Shader::with_source(Paint { tint: new }, glsl.to_owned());
            for way in ["bound", "batch", "bind"] {
                target.clear_color(gpu, old).unwrap();
                match way {
                    "bound" => draw_inside_bound(gpu, &mut shader).unwrap(),
                    "batch" => batch_of(new, glsl).draw(gpu, any_triangles).unwrap(),
                    _ => bind_and_draw(gpu, &mut shader),
                }
                assert_eq!(outputs(gpu), expected, "{way}: {glsl}");
            }
        }
    });
}

#[test]
fn the_host_can_clear_every_output_after_bound_and_after_the_next_bind_of_the_target() {
    on_each_gl(|gl| {
        let attachments = Attachments { colors: &[Format::Rgba8; 2], ..Attachments::default() };
        let target = Target::with(gl, UVec2::ONE, attachments).unwrap();
        let mut first = paint(Vec4::ONE);
        let clear_second = |gl: &mut Gl, color: Vec4| {
            // SAFETY: the context is current, and the colour has four values.
            unsafe { gl.glow().clear_buffer_f32_slice(glow::COLOR, 1, &color.to_array()) };
            assert_eq!(target.output(1).unwrap().read(gl).unwrap(), [color]);
        };
        bind_for_host_draws(gl, &target);
        draw_inside_bound(gl, &mut first).unwrap();
        clear_second(gl, Vec4::X);
        bind_and_draw(gl, &mut first);
        target.bind(gl).unwrap();
        clear_second(gl, Vec4::Y);
    });
}

#[test]
fn binding_during_a_transform_feedback_is_an_error_and_loses_no_value() {
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let mut shader = paint(Vec4::X);
        let mut batch = batch_of(Vec4::Z, TINT);
        bind_for_host_draws(gl, &target);
        draw_inside_bound(gl, &mut shader).unwrap();
        // The host's program has a uniform like ours, so an upload to the wrong program would raise no GL error.
        let vertex = "uniform vec4 tint; out vec4 kept; void main() { gl_Position = kept = tint; }";
        begin_transform_feedback(gl, vertex, "kept", 1024, glow::TRIANGLES);
        shader.set_tint(Vec4::Y);
        for refused in [draw_inside_bound(gl, &mut shader), shader.bind(gl), batch.draw(&mut **gl, any_triangles)] {
            assert_says(refused.unwrap_err(), &["transform feedback", "end it"]);
        }
        // SAFETY: the context is current.
        unsafe { gl.glow().end_transform_feedback() };
        draw_inside_bound(gl, &mut shader).unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::Y]);
        batch.draw(&mut **gl, any_triangles).unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::Z]);
    });
}

/// Feeds attribute 0 with one float of `numbers` for each instance. On Vulkan it returns a buffer for the draw to bind.
fn feed_instance_attribute(gpu: &mut Gpu, numbers: &[u8]) -> Option<uniformly::vulkan::MeshBuffer> {
    // SAFETY: the context is current, and the state suits a `float` at location 0.
    unsafe {
        if let Some(mut vulkan) = gpu.as_vulkan() {
            let attributes = vec![(0, vk::Format::R32_SFLOAT, 0)];
            let buffers = vec![VertexBuffer { stride: 4, per_instance: true, attributes }];
            vulkan.set_mesh_state(&MeshState { buffers, ..MeshState::default() });
            return Some(uniformly::vulkan::MeshBuffer::new(&mut vulkan, numbers).unwrap());
        }
        let glow = gpu.as_gl().unwrap().glow().clone();
        glow.bind_buffer(glow::ARRAY_BUFFER, glow.create_buffer().ok());
        glow.buffer_data_u8_slice(glow::ARRAY_BUFFER, numbers, glow::STATIC_DRAW);
        glow.enable_vertex_attrib_array(0);
        glow.vertex_attrib_pointer_f32(0, 1, glow::FLOAT, false, 4, 0);
        glow.vertex_attrib_divisor(0, 1);
        None
    }
}

#[test]
fn an_instanced_attribute_works_in_a_batch_of_one_draw_call_and_is_an_error_in_several() {
    let vertex = format!(
        "layout(location = 0) in float number; out float shown; void main() {{ shown = number; {FULL_SCREEN_TRIANGLE} }}"
    );
    let fragment = "uniform vec4 tint; in float shown; out vec4 color; void main() { color = tint * round(shown); }";
    let numbers: Vec<f32> = (0..5000).map(|number| number as f32).collect();
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
        bind_for_host_draws(gpu, &target);
        let buffer = feed_instance_attribute(gpu, bytemuck::cast_slice(&numbers));
        let mut batch = Batch::with_source(Values::new(), source(&vertex, fragment));
        let mut draw = |gpu: &mut Gpu, objects: usize, run_length: usize| {
            batch.clear();
            for index in 0..objects {
                batch.push_keyed(index / run_length, Paint { tint: Vec4::ONE });
            }
            batch.draw_runs(gpu, |pass, _, count| {
                pass.draw(|native| {
                    if let (uniformly::Native::Vulkan(commands), Some(buffer)) = (native, &buffer) {
                        // SAFETY: the buffer has a number for each instance, and outlives the frame.
                        unsafe { commands.device.cmd_bind_vertex_buffers(commands.buffer, 0, &[buffer.raw()], &[0]) };
                    }
                    any_triangles(native, count);
                })
            })
        };
        draw(gpu, 100, 100).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::splat(99.0)]);
        assert_says(draw(gpu, 5000, 5000).unwrap_err(), &["`number`", "each instance", "field"]);
        assert_says(draw(gpu, 100, 50).unwrap_err(), &["`number`", "each instance", "field"]);
    });
}

#[test]
fn a_batch_needs_no_draw_parameters() {
    on_vulkan_with(
        |raw| raw.shader_draw_parameters = false,
        |vulkan| {
            let mut batch = batch_of(Vec4::ZERO, TINT);
            batch.extend((1..=5000).map(|number| Paint { tint: Vec4::splat(number as f32) }));
            let target = Target::new(vulkan, UVec2::ONE, Format::Rgba32F).unwrap();
            target.bind(vulkan).unwrap();
            batch.draw(&mut **vulkan, any_triangles).unwrap();
            assert_eq!(target.read(vulkan).unwrap(), [Vec4::splat(5000.0)]);
        },
    );
}

#[test]
fn a_written_depth_is_clamped() {
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth32F), samples: 1 };
        let target = Target::with(gpu, uvec2(3, 1), attachments).unwrap();
        let depths = "vec4(1); gl_FragDepth = 2.0 * gl_FragCoord.x - 2.75; if (uv.x < 0.3) return; gl_FragDepth *= 2.0";
        bind_for_host_draws(gpu, &target);
        // SAFETY: the context is current, and a depth test needs no feature.
        unsafe {
            if let Some(mut vulkan) = gpu.as_vulkan() {
                vulkan.set_mesh_state(&MeshState { depth_test: Some(vk::CompareOp::ALWAYS), ..MeshState::default() });
            } else if let Some(gl) = gpu.as_gl() {
                gl.glow().enable(glow::DEPTH_TEST);
                gl.glow().depth_func(glow::ALWAYS);
            }
        }
        draw_inside_bound(gpu, &mut shader(Values::new(), "", depths)).unwrap();
        let written = target.depth().unwrap().read(gpu).unwrap();
        assert_eq!([written[0].x, written[1].x, written[2].x], [0.0, 0.5, 1.0]);
    });
}

#[test]
fn a_mesh_keeps_its_front_on_a_target_whose_top_row_is_first() {
    on_each_gl(|gl| {
        let storage = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let raw = storage.raw(gl).unwrap().unwrap();
        // SAFETY: the framebuffer is as described, and outlives the borrower.
        let mirrored = unsafe { Target::from_raw(gl, raw, UVec2::ONE, Format::Rgba8, Rows::TopFirst) }.unwrap();
        let mut front = shader(Values::new(), "", "vec4(gl_FrontFacing)");
        front.draw(gl, &mirrored).unwrap();
        assert_eq!(count_white_pixels(gl, &storage), 1);

        storage.clear_color(gl, Vec4::ZERO).unwrap();
        bind_for_host_draws(gl, &mirrored);
        // SAFETY: the context is current.
        unsafe { gl.glow().enable(glow::CULL_FACE) };
        draw_inside_bound(gl, &mut front).unwrap();
        assert_eq!(count_white_pixels(gl, &storage), 1);
        // SAFETY: the context is current.
        assert_eq!(unsafe { gl.glow().get_parameter_i32(glow::FRONT_FACE) } as u32, glow::CCW);
    });
}
