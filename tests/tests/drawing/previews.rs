//! A texture of any format can be saved as a PNG that shows its contents, and as an EXR that keeps them.

use uniformly::{
    Attachments, Format, Gpu, Target, Texture,
    glam::{Vec4, uvec2, vec4},
};
use uniformly_tests::*;

fn texture_of_one_row<T: bytemuck::Pod>(gpu: &mut Gpu, format: Format, values: &[T]) -> Texture {
    let bytes: &[u8] = bytemuck::cast_slice(values);
    Texture::new(gpu, uvec2((bytes.len() / format.bytes()) as u32, 1), format, bytes).unwrap()
}

/// The pixels that `save_preview` writes for a row of texels.
fn preview<T: bytemuck::Pod>(gpu: &mut Gpu, format: Format, values: &[T]) -> Vec<[u8; 3]> {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    texture_of_one_row(gpu, format, values).save_preview(gpu, file.path()).unwrap();
    let picture = image::open(file.path()).unwrap().into_rgba8();
    assert!(picture.pixels().all(|pixel| pixel[3] == 255));
    picture.pixels().map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
}

fn greys<const N: usize>(levels: [u8; N]) -> [[u8; 3]; N] {
    levels.map(|level| [level; 3])
}

#[test]
fn a_preview_keeps_bytes_and_shows_what_alpha_would_hide() {
    on_each_api(|gpu| {
        assert_eq!(preview(gpu, Format::R8, &[7u8, 200]), greys([7, 200]));
        assert_eq!(preview(gpu, Format::Rg8, &[7u8, 200]), [[7, 200, 0]]);
        for format in [Format::Rgba8, Format::Srgba8] {
            assert_eq!(preview(gpu, format, &[7u8, 100, 200, 0]), [[7, 100, 200]]);
        }
    });
}

#[test]
fn a_preview_shows_light_of_any_brightness() {
    on_each_api(|gpu| {
        let mut show = |levels: [f32; 4]| preview(gpu, Format::Rgba32F, &levels.map(Vec4::splat));
        assert_eq!(show([-0.001, 0.0, 0.2159, 1.0]), greys([0, 0, 128, 255]));
        for scale in [1e-6, 1.0, 1e6] {
            let shown = show([0.2, 1.0, 4.0, 100.0].map(|level| level * scale));
            assert!(shown.windows(2).all(|pair| pair[1][0] > pair[0][0] + 10), "{scale}: {shown:?}");
        }
    });
}

#[test]
fn a_preview_spreads_data_over_the_greys() {
    on_each_api(|gpu| {
        assert_eq!(preview(gpu, Format::R32F, &[0.0f32, 200.0, 1000.0, 1000.0]), greys([0, 51, 255, 255]));
        assert_eq!(preview(gpu, Format::Rg32F, &[-1e-3f32, 1e-3, 0.0, 0.0]), [[0, 255, 128], [128; 3]]);
        assert_eq!(preview(gpu, Format::Depth32F, &[0.99f32, 0.9991, 0.9992, 1.0]), greys([0, 85, 170, 255]));
        assert_eq!(preview(gpu, Format::Depth16, &[u16::MAX; 2]), greys([255; 2]));
        assert_eq!(preview(gpu, Format::R32Ui, &[0, 1, 2, u32::MAX]), greys([0, 85, 170, 255]));
        assert_eq!(preview(gpu, Format::R32I, &[9, -5, 9]), greys([255, 0, 255]));
        assert_eq!(preview(gpu, Format::Rgba8Ui, &[0u8, 1, 3, 9]), [[0, 128, 255]]);
        assert_eq!(preview(gpu, Format::R32F, &[0.0f32]), greys([0]));
    });
}

#[test]
fn a_preview_marks_what_is_not_finite_and_scales_the_rest_without_it() {
    on_each_api(|gpu| {
        let shown = preview(gpu, Format::R32F, &[f32::NAN, f32::NEG_INFINITY, 3.0]);
        assert_eq!(shown, [[255, 0, 255], [0, 255, 255], [255; 3]]);
        assert_eq!(preview(gpu, Format::Rgba32F, &[0.0, 0.0, 0.0, f32::NAN]), [[255, 0, 255]]);
    });
}

#[test]
fn an_exr_gives_back_every_bit_the_same_way_up() {
    let file = tempfile::Builder::new().suffix(".exr").tempfile().unwrap();
    let texels = [vec4(-0.0, 1e30, -7.25, 0.0), vec4(f32::NAN, f32::INFINITY, 1e-30, 3.0)];
    let bits = |texels: &[Vec4]| bytemuck::cast_slice::<_, u32>(texels).to_vec();
    on_each_api(|gpu| {
        let column = Texture::new(gpu, uvec2(1, 2), Format::Rgba32F, bytemuck::cast_slice(&texels)).unwrap();
        column.save(gpu, file.path()).unwrap();
        assert_eq!(bits(&Texture::open_data(gpu, file.path()).unwrap().read(gpu).unwrap()), bits(&texels));
        assert_eq!(image::open(file.path()).unwrap().into_rgba32f()[(0, 0)][3], 3.0, "the top row comes first");
    });
}

#[test]
fn a_target_of_any_format_is_saved_as_a_preview_and_as_an_exr() {
    use Format::*;
    let folder = tempfile::tempdir().unwrap();
    let png = folder.path().join("a.png");
    let exr = folder.path().join("a.exr");
    let colors = [R8, Rg8, Rgb8, Rgba8, Srgba8, R16F, Rg16F, Rgba16F, R32F, Rg32F, Rgba32F];
    let others = [R8Ui, Rgba8Ui, R32Ui, Rgba32Ui, R32I, Rgba32I, Depth16, Depth24, Depth24Stencil8, Depth32F];
    on_each_api(|gpu| {
        for format in colors.into_iter().chain(others) {
            let depth = format.is_depth().then_some(format);
            let colors = if depth.is_some() { &[][..] } else { &[format] };
            let target = Target::with(gpu, uvec2(2, 1), Attachments { colors, depth, samples: 1 }).unwrap();
            target.region(uvec2(1, 0), uvec2(1, 1)).clear(gpu, vec4(5.0, 3.0, 2.0, 0.0), 0.999).unwrap();

            target.save_preview(gpu, &png).unwrap();
            let shown = image::open(&png).unwrap().into_rgb8();
            assert!(shown[(0, 0)][0].abs_diff(shown[(1, 0)][0]) > 200, "{format:?}: {shown:?}");

            target.save(gpu, &exr).unwrap();
            let kept = Texture::open_data(gpu, &exr).unwrap().read(gpu).unwrap()[1];
            let texel = target.read(gpu).unwrap()[1];
            let expected = match format {
                // An EXR stores known colour premultiplied, and the alpha is 0.
                Srgba8 => Vec4::ZERO,
                _ if format.channels() == 1 => Vec4::splat(texel.x).with_w(1.0),
                _ => texel,
            };
            assert_eq!(kept, expected, "{format:?}");
        }
        let empty = Target::new(gpu, uvec2(0, 3), Rgba16F).unwrap();
        assert_says(empty.save(gpu, &exr).unwrap_err(), &["a.exr"]);
        assert_says(empty.save_preview(gpu, &png).unwrap_err(), &["a.png"]);
    });
}
