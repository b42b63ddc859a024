//! GLSL that was written for Vulkan runs as it is, on OpenGL too.

use uniformly::{
    Block, Format, Sampler2D, Shader,
    Stage::{Fragment, Vertex},
    Storage, Texture, Uniforms, Values,
    glam::{UVec2, Vec4, vec4},
};
use uniformly_tests::*;

use crate::rig::*;

/// In std140 the elements of `weights` are 16 bytes apart, and in std430 only 4.
#[derive(Uniforms)]
struct Data {
    weights: [f32; 2],
    last: f32,
}

fn data(value: f32) -> Data {
    Data { weights: [9.0, value], last: 1.0 }
}

#[test]
fn blocks_and_samplers_of_several_sets_share_their_binding_numbers() {
    // `cargo build` checks these blocks against the file.
    #[derive(Uniforms)]
    #[shader(fragment = "shaders/vulkan_style.frag")]
    struct Sets {
        frame: Block<Data>,
        material: Block<Data>,
        pushed: Block<Data>,
        first: Storage<Data>,
        second: Storage<Data>,
        albedo: Sampler2D,
    }
    on_each_desktop_api(|gpu| {
        let mut shader = Shader::new(Sets {
            frame: Block::new(data(1.0)),
            material: Block::new(data(2.0)),
            pushed: Block::new(data(3.0)),
            first: Storage::new(data(4.0)),
            second: Storage::new(data(5.0)),
            albedo: solid(gpu, [255; 4]),
        });
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 2.0, 3.0, 45.0));
    });
}

#[test]
fn a_layout_may_be_spelt_in_any_way() {
    #[derive(Uniforms)]
    struct One<B> {
        data: B,
    }
    let read = "vec4(data.weights[1] * data.last)";
    let members = "Data { float weights[2]; float last; } data;";
    on_each_api(|gpu| {
        for layout in [
            "layout(binding = 1)",
            "layout(set = 0)",
            "layout(std140, set = (1 + 1), binding = 900)",
            "layout(binding = 900) layout(set = 3)",
            "layout(\nset = 1,\nbinding = 2\n)",
            "#define AT(s, b) layout(set = s, binding = b)\nAT(1, 2)",
        ] {
            let mut block = shader(One { data: Block::new(data(2.0)) }, &format!("{layout} uniform {members}"), read);
            assert_eq!(pixel(gpu, &mut block), Vec4::splat(2.0), "{layout}");
            let buffer = format!("{} readonly buffer {members}", layout.replace("std140", "std430"));
            let mut storage = shader(One { data: Storage::new(data(3.0)) }, &buffer, read);
            assert_eq!(pixel(gpu, &mut storage), Vec4::splat(3.0), "{layout}");
        }
    });
}

#[test]
fn images_of_two_sets_stay_apart() {
    let images = "layout(set = 0, binding = 0, r32f) readonly uniform image2D first;
        layout(set = 1, r32f) layout(binding = 0) uniform readonly image2D second;";
    let read = "vec4(imageLoad(first, ivec2(0)).x, imageLoad(second, ivec2(0)).x, 0, 1)";
    on_each_api(|gpu| {
        let [first, second] =
            [1f32, 2.0].map(|value| Texture::new(gpu, UVec2::ONE, Format::R32F, &value.to_ne_bytes()).unwrap());
        let values = Values::new().with("first", first.image()).with("second", second.image());
        assert_eq!(pixel(gpu, &mut shader(values, images, read)), vec4(1.0, 2.0, 0.0, 1.0));
    });
}

#[test]
fn a_packing_that_is_stated_still_counts() {
    #[derive(Uniforms)]
    struct One {
        data: Block<Data>,
    }
    on_each_gl(|gl| {
        let block = "layout(set = 0, binding = 0, shared) uniform Data { float weights[2]; float last; };";
        let error = draw_error(gl, &mut shader(One { data: Block::new(data(1.0)) }, block, "vec4(last)"));
        assert_says(error, &["must be declared `layout(std140)`"]);
    });
}

#[test]
fn an_error_after_such_a_layout_keeps_its_line() {
    on_each_api(|gpu| {
        let declarations = "layout(set = 1,\nbinding = 0) uniform sampler2D map;\nfloat a = unheard_of;";
        assert_says(
            draw_error(gpu, &mut shader(Values::new(), declarations, "vec4(1)")),
            &["<fragment>:3", "unheard_of"],
        );
    });
}

#[test]
fn vertices_and_instances_have_their_vulkan_names_too() {
    let vertex = "flat out int instance; void main() { instance = gl_InstanceIndex + 2;
        gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }";
    let fragment = painting("flat in int instance;", "vec4(instance)");
    on_each_api(|gpu| {
        assert_eq!(pixel(gpu, &mut program(&[(Vertex, vertex), (Fragment, &fragment)])), Vec4::splat(2.0))
    });
}
