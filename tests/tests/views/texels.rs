//! Any face, layer or level can be drawn to, written, read and copied, and the rest of its texture stays as it was.

use proptest::{collection::vec, prelude::*, test_runner::TestRunner};
use uniformly::{
    Format, Gpu, Sampler2DArray, Sampling, Texture, Texture2DArray, Texture3D, TextureCube, TextureCubeArray,
    TextureView, Values,
    glam::{UVec2, Vec3, Vec4, uvec2, uvec3},
};
use uniformly_tests::*;

use crate::support::*;

/// One layer of one level, and the bytes that it should hold.
struct Modelled {
    view: TextureView,
    bytes: Vec<u8>,
}

/// Textures of each shape with three levels. It leaves out cube arrays where the device has none.
fn textures_of_each_shape(gpu: &mut Gpu, format: Format) -> Vec<TextureView> {
    let mut textures = vec![
        Texture::empty(gpu, uvec2(4, 4), format, 3).unwrap().view(),
        TextureCube::empty(gpu, 4, format, 3).unwrap().view(),
        Texture2DArray::empty(gpu, uvec3(4, 4, 2), format, 3).unwrap().view(),
    ];
    if !format.is_depth() {
        textures.push(Texture3D::empty(gpu, uvec3(4, 4, 4), format, 3).unwrap().view());
    }
    if gpu.limits().work_groups.x > 0 {
        textures.push(TextureCubeArray::empty(gpu, uvec2(4, 2), format, 3).unwrap().view());
    }
    textures
}

fn each_layer_and_level(textures: &[TextureView]) -> impl Iterator<Item = TextureView> {
    let levels = textures.iter().flat_map(|texture| (0..3).map(|level| texture.level(level)));
    levels.flat_map(|level| (0..level.layer_count()).map(move |layer| level.layer(layer)))
}

pub fn random_edits_match_a_model(gpu: &mut Gpu) {
    let gpu = std::cell::RefCell::new(gpu);
    let edits = vec((0..5, any::<prop::sample::Index>(), any::<prop::sample::Index>(), any::<u8>()), 40);
    let run = TestRunner::new(seeded(4)).run(&edits, |edits| {
        let gpu = &mut **gpu.borrow_mut();
        let textures = textures_of_each_shape(gpu, Format::R8);
        let modelled = |view: TextureView| Modelled { bytes: vec![0; view.size().element_product() as usize], view };
        let mut parts: Vec<_> = each_layer_and_level(&textures).map(modelled).collect();
        let mut paint = shader(Values::new().with("value", 0.0), "uniform float value;", "vec4(value)");
        for (kind, index, other, byte) in edits {
            let index = index.index(parts.len());
            let (view, length) = (parts[index].view.clone(), parts[index].bytes.len());
            match kind {
                0 => {
                    parts[index].bytes = (0..length).map(|texel| byte.wrapping_add(texel as u8)).collect();
                    view.write(gpu, &parts[index].bytes).unwrap();
                }
                1 => {
                    parts[index].bytes[length - 1] = byte;
                    view.write_region(gpu, view.size() - 1, UVec2::ONE, &[byte]).unwrap();
                }
                2 => {
                    parts[index].bytes.fill(byte);
                    paint.set("value", f32::from(byte) / 255.0);
                    let target = over(gpu, view);
                    paint.draw(gpu, &target).unwrap();
                }
                _ => {
                    let fitting: Vec<_> =
                        (0..parts.len()).filter(|&to| to != index && parts[to].bytes.len() == length).collect();
                    let to = *other.get(&fitting);
                    parts[to].bytes = parts[index].bytes.clone();
                    view.copy_to(gpu, &parts[to].view).unwrap();
                }
            }
        }
        let levels = textures.iter().flat_map(|texture| (0..3).map(|level| texture.level(level)));
        let found: Vec<_> = levels.flat_map(|level| level.read(gpu).unwrap()).map(|texel| bytes(texel)[0]).collect();
        prop_assert_eq!(found, parts.iter().flat_map(|part| part.bytes.clone()).collect::<Vec<_>>());
        Ok(())
    });
    run.unwrap();
}

#[test]
fn random_writes_draws_and_copies_reach_their_view_alone() {
    on_each_api(random_edits_match_a_model);
}

#[test]
fn each_layer_and_level_of_depth_starts_as_one_and_is_cleared_and_read_alone() {
    on_each_api(|gpu| {
        let textures = textures_of_each_shape(gpu, Format::Depth32F);
        for (index, view) in each_layer_and_level(&textures).enumerate() {
            assert!(reds(gpu, &view).iter().all(|&depth| depth == 1.0), "{view:?}");
            fill(gpu, view, index as f32 / 128.0);
        }
        for (index, view) in each_layer_and_level(&textures).enumerate() {
            assert!(reds(gpu, &view).iter().all(|&depth| depth == index as f32 / 128.0), "{view:?}");
        }
    });
}

#[test]
fn a_face_that_only_a_shader_can_read_comes_back_the_right_way_round() {
    on_each_api(|gpu| {
        let depths: Vec<_> = (0..24u8).map(|texel| f32::from(texel) / 32.0).collect();
        let cube = TextureCube::new(gpu, 2, Format::Depth32F, bytemuck::cast_slice(&depths)).unwrap();
        assert_eq!(reds(gpu, &cube.view()), depths);
    });
}

#[test]
fn all_layers_are_copied_between_shapes() {
    on_each_api(|gpu| {
        let cube = TextureCube::new(gpu, 1, Format::R8Ui, &[1, 2, 3, 4, 5, 6]).unwrap();
        let volume = Texture3D::empty(gpu, uvec3(1, 1, 6), Format::R8Ui, 1).unwrap();
        let array = Texture2DArray::empty(gpu, uvec3(2, 2, 6), Format::R8Ui, 2).unwrap();
        cube.view().copy_to(gpu, &volume.view()).unwrap();
        volume.view().copy_to(gpu, &array.level(1)).unwrap();
        assert!(array.level(1).read_integers(gpu).unwrap().iter().map(|texel| texel.x).eq(1..=6));
    });
}

#[test]
fn faces_are_in_the_order_of_the_axes_and_cubes_follow_each_other() {
    on_each_api(|gpu| {
        let cubes = TextureCubeArray::empty(gpu, uvec2(1, 2), Format::R32F, 1).unwrap();
        for layer in 0..12 {
            fill(gpu, cubes.layer(layer), layer as f32);
        }
        let mut look = reading(cubes.sampler_with(Sampling::NEAREST), "texture(map, toward)");
        for (layer, axis) in (0..12).zip([Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].repeat(2)) {
            look.set("toward", axis.extend((layer / 6) as f32));
            assert_eq!(pixel(gpu, &mut look).x, layer as f32);
        }
    });
}

pub fn ranges_of_levels_are_sampled(gpu: &mut Gpu) {
    let array = Texture2DArray::empty(gpu, uvec3(8, 8, 2), Format::R16F, 4).unwrap();
    for level in 0..4 {
        fill(gpu, array.level(level).layer(1), 10.0 + level as f32);
    }
    let middle = Sampler2DArray::from(array.levels(1..3)).with(Sampling::TRILINEAR);
    assert_eq!(middle.size(), Some(uvec3(4, 4, 2)));
    let values = Values::new().with("middle", middle).with("whole", array.sampler_with(Sampling::TRILINEAR));
    let lookups = "vec4(textureLod(middle, vec3(uv, 1), 0.0).r, textureLod(middle, vec3(uv, 1), 9.0).r, \
                   textureSize(middle, 0).x, textureLod(whole, vec3(uv, 1), 9.0).r)";
    let mut both = shader(values, "#include <uniforms>", lookups);
    assert_eq!(pixel(gpu, &mut both), Vec4::new(11.0, 12.0, 4.0, 13.0));
    fill(gpu, array.level(2).layer(1), 5.0);
    fill(gpu, array.level(3).layer(1), 6.0);
    assert_eq!(pixel(gpu, &mut both), Vec4::new(11.0, 5.0, 4.0, 6.0));

    let last = over(gpu, array.level(3).layer(0));
    let mut halve = reading(Sampler2DArray::from(array.level(2)), "texture(map, vec3(uv, 1)) / 2.0");
    halve.draw(gpu, &last).unwrap();
    assert_eq!(reds(gpu, &array.level(3)), [2.5, 6.0]);
}

#[test]
fn a_sampler_sees_only_its_range_of_levels_even_beside_another_of_the_same_texture() {
    on_each_api(ranges_of_levels_are_sampled);
}

#[test]
fn only_a_texture_with_one_level_gets_generated_mipmaps() {
    on_each_api(|gpu| {
        let smallest = |gpu: &mut Gpu, view: TextureView| {
            sample(gpu, view.sampler_with(Sampling::TRILINEAR), "textureLod(map, vec2(0.1), 9.0)").x
        };
        let own = Texture::with_levels(gpu, uvec2(2, 2), Format::R8, &[&[0; 4], &[255]]).unwrap();
        own.write(gpu, &[0, 0, 51, 51]).unwrap();
        assert_eq!(smallest(gpu, own.view()), 1.0);

        let plain = Texture::empty(gpu, uvec2(2, 2), Format::R16F, 1).unwrap();
        over(gpu, plain.level(0)).region(uvec2(0, 1), uvec2(2, 1)).clear_color(gpu, Vec4::ONE).unwrap();
        assert_eq!([smallest(gpu, plain.view()), smallest(gpu, plain.level(0))], [0.5, 0.0]);
    });
}

#[test]
fn a_part_that_is_not_there_is_an_error_that_names_it() {
    on_each_api(|gpu| {
        let cube = TextureCube::empty(gpu, 4, Format::R8, 2).unwrap();
        let volume = Texture3D::empty(gpu, uvec3(4, 4, 4), Format::R8, 2).unwrap();
        let flat = Texture::empty(gpu, uvec2(4, 4), Format::R8, 2).unwrap();
        let cases = [
            (cube.layer(0).level(2), ["level 2", "only levels 0..2"]),
            (cube.layer(6), ["layer 6", "layers 0..6"]),
            (volume.level(1).layer(2), ["layer 2", "layers 0..2"]),
            (flat.level(u32::MAX), ["level 4294967295", "only levels 0..2"]),
            (flat.levels(..), ["levels 0..2", "choose one"]),
            (flat.levels(2..), ["levels 2..2", "empty"]),
        ];
        for (view, says) in cases {
            assert_says(view.read(gpu).unwrap_err(), &says);
            assert_says(view.write(gpu, &[0]).unwrap_err(), &says);
            assert_says(view.copy_to(gpu, &flat.view()).unwrap_err(), &says);
            assert_says(uniformly::Target::over(gpu, &[view], None).unwrap_err(), &says);
        }
        let mut sampling = |view: TextureView| draw_error(gpu, &mut copy_shader(view.sampler()));
        assert_says(sampling(flat.levels(1..3)), &["`map`", "levels 1..3", "only levels 0..2"]);
        assert_says(sampling(cube.layer(2)), &["`map`", "layer 2 alone", "`copy_to`"]);
        assert_says(sampling(cube.level(1)), &["`map`", "needs a `samplerCube`"]);

        assert_says(Texture::empty(gpu, uvec2(4, 3), Format::R8, 4).unwrap_err(), &["1 to 3 levels"]);
        assert_says(Texture::with_levels(gpu, uvec2(4, 3), Format::R8, &[]).unwrap_err(), &["not 0"]);
        assert_says(flat.level(1).write(gpu, &[0; 16]).unwrap_err(), &["level 1", "needs 4 bytes"]);
        assert_says(flat.replace(gpu, uvec2(2, 2), &[0; 4]).unwrap_err(), &["keeps its size"]);
        assert_says(flat.level(0).copy_to(gpu, &flat.level(1)).unwrap_err(), &["keeps the format and the size"]);
        assert_says(flat.level(0).copy_to(gpu, &flat.view()).unwrap_err(), &["onto itself"]);
    });
}
