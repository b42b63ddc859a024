//! Buffer textures, and the unresolved samples of a target.

use uniformly::{
    Attachments, Format, Image2D, Sampler2DMS, SamplerBuffer, SamplerCubeArray, Shader, Target, TextureBuffer,
    USamplerBuffer, Uniforms, Values,
    glam::{UVec2, Vec4, uvec2, uvec3},
};
use uniformly_tests::*;

use crate::support::*;

#[test]
fn a_buffer_texture_is_fetched_replaced_and_stored_to() {
    on_each_api(|gpu| {
        let table = TextureBuffer::new(gpu, 3, Format::R32Ui, bytemuck::cast_slice(&[5u32, 6, 7])).unwrap();
        let mut last = reading(table.sampler().unsigned(), "vec4(texelFetch(map, textureSize(map) - 1).r)");
        assert_eq!(pixel(gpu, &mut last).x, 7.0);
        table.write(gpu, bytemuck::cast_slice(&[1u32, 2, 3])).unwrap();
        assert_eq!(pixel(gpu, &mut last).x, 3.0);
        table.replace(gpu, 5, bytemuck::cast_slice(&[9u32; 5])).unwrap();
        assert_eq!(pixel(gpu, &mut last).x, 9.0);

        let values = Values::new().with("table", table.image().unsigned());
        let mut square = compute(
            values,
            "layout(r32ui) uniform uimageBuffer table;",
            "imageStore(table, at.x, uvec4(at.x * at.x));",
        );
        square.dispatch(gpu, uvec3(5, 1, 1)).unwrap();
        assert_eq!(pixel(gpu, &mut last).x, 16.0);

        assert_says(table.view().read(gpu).unwrap_err(), &["buffer texture"]);
        assert_says(
            TextureBuffer::new(gpu, 1, Format::Srgba8, &[0; 4]).unwrap_err(),
            &["cannot have the format Srgba8"],
        );
    });
}

#[test]
fn unset_samplers_of_the_new_shapes_read_black_where_they_can() {
    on_each_api(|gpu| {
        assert_eq!(sample(gpu, None::<SamplerBuffer>, "texelFetch(map, 0)"), Vec4::W);
        assert_eq!(sample(gpu, None::<SamplerCubeArray>, "texture(map, vec4(1))"), Vec4::W);
        let mut samples = reading(None::<Sampler2DMS>, "texelFetch(map, ivec2(0), 0)");
        assert_says(draw_error(gpu, &mut samples), &["`map`", "unset"]);
    });
}

#[test]
fn each_sample_of_a_target_is_fetched() {
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth32F), samples: 4 };
        let mut scene = Target::with(gpu, uvec2(2, 2), attachments).unwrap();
        let fetches = [0, 1, 2, 3].map(|sample| format!("texelFetch(map, ivec2(0), {sample}).r")).join(", ");
        let mut samples = reading(scene.sampler().multisampled(), &format!("vec4({fetches})"));
        scene.resize(gpu, UVec2::ONE).unwrap();
        scene.clear_depth(gpu, 0.25).unwrap();
        shader(Values::new(), "", "vec4(gl_SampleID)").draw(gpu, &scene).unwrap();
        assert_eq!(pixel(gpu, &mut samples), Vec4::new(0.0, 1.0, 2.0, 3.0));
        assert_eq!(scene.read(gpu).unwrap(), [Vec4::splat(1.5)]);
        assert_says(samples.draw(gpu, &scene).unwrap_err(), &["`map`", "being drawn to"]);
        samples.set("map", scene.depth_sampler().multisampled());
        assert_eq!(pixel(gpu, &mut samples), Vec4::splat(0.25));

        samples.set("map", solid(gpu, [0; 4]).multisampled());
        assert_says(draw_error(gpu, &mut samples), &["`map`", "several samples"]);
    });
}

#[test]
fn the_new_types_are_fields_that_the_build_checks() {
    #[derive(Uniforms)]
    #[shader(compute = "tests/views/every_type.comp")]
    struct EveryType {
        #[uniform(optional)]
        probes: SamplerCubeArray,
        table: USamplerBuffer,
        samples: Sampler2DMS,
        result: Image2D,
    }
    on_each_api(|gpu| {
        let scene =
            Target::with(gpu, UVec2::ONE, Attachments { colors: &[Format::R16F], depth: None, samples: 4 }).unwrap();
        scene.clear_color(gpu, Vec4::splat(0.5)).unwrap();
        let table = TextureBuffer::new(gpu, 1, Format::R8Ui, &[7]).unwrap().sampler().unsigned();
        let result = floats(gpu, UVec2::ONE);
        let (samples, image) = (scene.sampler().multisampled(), result.output(0).unwrap().image());
        let mut sum = Shader::new(EveryType { probes: Default::default(), table, samples, result: image });
        sum.dispatch(gpu, uvec3(1, 1, 1)).unwrap();
        assert_eq!(result.read(gpu).unwrap(), [Vec4::splat(8.5)]);
    });
}
