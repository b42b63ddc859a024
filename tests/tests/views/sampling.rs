//! Borders, comparisons and anisotropy, and that presets keep them.

use uniformly::{
    Border, Compare, Format, Image2D, Reflect, Sampler2D, Sampler2DShadow, Sampling, Texture, Values, Wrap,
    glam::{UVec2, Vec4, uvec2},
};
use uniformly_tests::*;

use crate::support::*;

#[test]
fn outside_a_texture_lies_the_chosen_border() {
    on_each_api(|gpu| {
        let grey = solid(gpu, [51; 4]);
        for (border, color) in [(Border::Transparent, Vec4::ZERO), (Border::Black, Vec4::W), (Border::White, Vec4::ONE)]
        {
            let bordered = grey.clone().with(Sampling::LINEAR.wrap(Wrap::Border(border)));
            assert_eq!(sample(gpu, bordered.clone(), "texture(map, vec2(3, 0.5))"), color);
            assert_near(sample(gpu, bordered, "texture(map, uv)"), Vec4::splat(0.2), 1e-3);
        }
        let near = Texture::new(gpu, UVec2::ONE, Format::Depth16, &[0; 2]).unwrap();
        let shadow = near.sampler_with(Sampling::LINEAR.wrap(Wrap::Border(Border::White))).shadow();
        let lit = sample(gpu, shadow, "vec4(texture(map, vec3(uv, 0.5)), texture(map, vec3(3, 3, 0.5)), 0, 0)");
        assert_eq!(lit, Vec4::Y);

        let wrap = [Wrap::Border(Border::Black), Wrap::Border(Border::White), Wrap::Clamp];
        let mixed = grey.with(Sampling { wrap, ..Sampling::LINEAR });
        assert_says(draw_error(gpu, &mut copy_shader(mixed)), &["`map`", "Black and White"]);
    });
}

#[test]
fn a_shadow_sampler_makes_the_chosen_comparison() {
    on_each_api(|gpu| {
        let half = Texture::new(gpu, UVec2::ONE, Format::Depth32F, &0.5f32.to_ne_bytes()).unwrap().sampler().shadow();
        let lookups =
            "vec4(texture(map, vec3(uv, 0.25)), texture(map, vec3(uv, 0.5)), texture(map, vec3(uv, 0.75)), 0)";
        assert_eq!(sample(gpu, half.clone(), lookups), Vec4::new(1.0, 1.0, 0.0, 0.0));
        for (compare, passes) in [
            (Compare::Never, [0.0, 0.0, 0.0]),
            (Compare::Less, [1.0, 0.0, 0.0]),
            (Compare::Equal, [0.0, 1.0, 0.0]),
            (Compare::Greater, [0.0, 0.0, 1.0]),
            (Compare::NotEqual, [1.0, 0.0, 1.0]),
            (Compare::GreaterOrEqual, [0.0, 1.0, 1.0]),
            (Compare::Always, [1.0, 1.0, 1.0]),
        ] {
            assert_eq!(
                sample(gpu, half.clone().compare(compare), lookups).truncate().to_array(),
                passes,
                "{compare:?}"
            );
        }
    });
}

#[test]
fn anisotropy_keeps_stripes_that_are_seen_at_a_slant() {
    on_each_api(|gpu| {
        let stripes: Vec<u8> = (0..64 * 64).map(|texel| if texel % 8 < 4 { 0 } else { 255 }).collect();
        let map = Texture::new(gpu, uvec2(64, 64), Format::R8, &stripes).unwrap().sampler_with(Sampling::TRILINEAR);
        let mut contrast = |map: Sampler2D| {
            let pixels = try_pixels(gpu, &mut copy_shader(map), uvec2(64, 4)).unwrap();
            pixels[64 + 6].x - pixels[64 + 2].x
        };
        let (plain, sharp) = (contrast(map.clone()), contrast(map.anisotropy(255)));
        assert!(plain.abs() < 0.05, "{plain}");
        assert_eq!(sharp > 0.5, gpu.limits().anisotropy > 1, "{sharp}");
    });
}

#[test]
fn stored_values_keep_every_setting_of_a_sampler() {
    let ground = Sampler2D::default().with(Sampling::TRILINEAR).anisotropy(8);
    let shadow = Sampler2DShadow::default().with(Sampling::LINEAR.wrap(Wrap::Border(Border::White)));
    let values = Values::new().with("ground", ground).with("shadow", shadow.compare(Compare::Greater));
    let values = values.with("video", Sampler2D::default().host_parameters()).with("picture", Image2D::default());
    let text = serde_json::to_string(&values).unwrap();
    assert_says(&text, &["\"anisotropy\":8", "WhiteBorder", "\"compare\":\"Greater\"", "host_parameters", "image2D"]);
    let reopened: Values = serde_json::from_str(&text).unwrap();
    for name in ["ground", "shadow", "video", "picture"] {
        assert_eq!(reopened.get_by_name(name).unwrap(), values.get_by_name(name).unwrap());
    }
    let too_few = serde_json::from_str::<Values>(&text.replace("\"anisotropy\":8", "\"anisotropy\":0"));
    assert_says(too_few.unwrap_err(), &["`anisotropy`", "1 to 255"]);
}

#[test]
fn levels_that_were_filled_are_read_unless_the_sampler_says_otherwise() {
    on_each_api(|gpu| {
        let cube = uniformly::TextureCube::empty(gpu, 4, Format::Rgba8, 3).unwrap();
        cube.level(2).write(gpu, &[255; 24]).unwrap();
        let cases =
            [(cube.sampler(), 1.0), (cube.levels(0..3).into(), 1.0), (cube.sampler_with(Sampling::LINEAR), 0.0)];
        for (sampler, expected) in cases {
            let values = Values::new().with("sky", sampler);
            let mut rough = shader(values, "uniform samplerCube sky;", "textureLod(sky, vec3(1, 0, 0), 2.0)");
            assert_eq!(pixel(gpu, &mut rough).x, expected);
        }
    });
}

#[test]
fn a_draw_to_all_faces_must_choose_among_them() {
    on_each_api(|gpu| {
        let cube = uniformly::TextureCube::empty(gpu, 4, Format::Rgba8, 1).unwrap();
        let all_faces = uniformly::Target::over(gpu, &[cube.view()], None).unwrap();
        let error = shader(Values::new(), "", "vec4(1)").draw(gpu, &all_faces).unwrap_err();
        assert_says(error, &["`gl_Layer`", "with `layer`"]);
    });
}
