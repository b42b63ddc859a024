//! The packed, deep, swapped and compressed formats. Their bytes here are written from the specifications.

use uniformly::{
    Error, Format, Meaning, Sampling, Target, Texture, Texture2DArray, Texture3D, TextureCube, Values,
    glam::{UVec2, Vec4, uvec2, uvec3, vec4},
};
use uniformly_tests::*;

use crate::support::*;

fn decoded(stored: Vec4) -> Vec4 {
    stored
        .map(|value| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
        .with_w(stored.w)
}

#[test]
fn plain_formats_are_uploaded_sampled_drawn_to_read_and_saved() {
    let shorts = |values: &[u16]| bytemuck::cast_slice(values).to_vec();
    let word = |value: u32| value.to_ne_bytes().to_vec();
    let cases = [
        (Format::Bgra8, vec![51, 102, 153, 204], vec4(0.6, 0.4, 0.2, 0.8)),
        (Format::Sbgra8, vec![51, 102, 153, 204], vec4(0.6, 0.4, 0.2, 0.8)),
        (Format::R16, shorts(&[1000]), vec4(1000.0 / 65535.0, 0.0, 0.0, 1.0)),
        (Format::Rg16, shorts(&[13107, 65535]), vec4(0.2, 1.0, 0.0, 1.0)),
        (Format::Rgba16, shorts(&[13107, 26214, 0, 39321]), vec4(0.2, 0.4, 0.0, 0.6)),
        (Format::Rgb10A2, word(1 | 341 << 10 | 1023 << 20 | 2 << 30), vec4(1.0 / 1023.0, 1.0 / 3.0, 1.0, 2.0 / 3.0)),
        // Each has an exponent of 5 bits with a bias of 15, above a fraction of 6, 6 and 5 bits.
        (Format::R11G11B10F, word((15 << 6 | 32) | (13 << 6) << 11 | (18 << 5 | 8) << 22), vec4(1.5, 0.25, 10.0, 1.0)),
    ];
    on_each_api(|gpu| {
        for (format, bytes, stored) in &cases {
            println!("{format:?}");
            let texture = Texture::new(gpu, UVec2::ONE, *format, bytes).unwrap();
            assert_near(texture.read(gpu).unwrap()[0], *stored, 1e-6);
            let (sampled, tolerance) = if format.is_srgb() { (decoded(*stored), 2e-3) } else { (*stored, 1e-6) };
            assert_near(sample(gpu, texture.sampler(), "texture(map, uv)"), sampled, tolerance);
            assert_eq!(texture.meaning() == Meaning::Linear, format.is_srgb());

            let target = Target::new(gpu, UVec2::ONE, *format).unwrap();
            shader(Values::new().with("value", sampled), "uniform vec4 value;", "value").draw(gpu, &target).unwrap();
            assert_near(target.read(gpu).unwrap()[0], *stored, 1e-6);

            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("saved.tiff");
            target.save(gpu, &path).unwrap();
            let saved = if format.channels() == 1 { Vec4::splat(stored.x).with_w(1.0) } else { *stored };
            assert_near(Texture::open_data(gpu, &path).unwrap().read(gpu).unwrap()[0], saved, 1e-6);
        }
    });
}

/// A BC1 block whose bottom row is this colour of 5, 6 and 5 bits, and whose other rows are black.
fn bc1(color: u16) -> Vec<u8> {
    [&color.to_le_bytes()[..], &[0, 0, 0x00, 0x55, 0x55, 0x55]].concat()
}

/// One block of each compressed format, and the texel at its bottom left.
fn blocks() -> Vec<([Format; 2], Vec<u8>, Vec4)> {
    use Format::*;
    let orange = vec4(1.0, 130.0 / 255.0, 0.0, 1.0);
    let bc4 = |value: u8| vec![value, 0, 0, 0, 0, 0, 0, 0];
    // Mode 6 has endpoints of 7 bits and a shared low bit. Every index is 0, and so chooses the first.
    let bc7 = (1u128 << 6 | 127 << 7 | 25 << 21 | 76 << 49 | 1 << 63).to_le_bytes().to_vec();
    // Mode 11 has endpoints of 10 bits. 495 unquantises to the half float 1.
    let bc6 = (3u128 | 495 << 5 | 495 << 25).to_le_bytes().to_vec();
    // The differential mode, with no difference. The first modifier of the first table adds 2.
    let etc = vec![16 << 3, 8 << 3, 0, 2, 0, 0, 0, 0];
    let brown = vec4(134.0, 68.0, 2.0, 255.0) / 255.0;
    // With a multiplier of 1, the first modifier of the first table takes 3 away.
    let eac = |value: u8| vec![value + 3, 0x10, 0, 0, 0, 0, 0, 0];
    vec![
        ([Bc1, Bc1Srgb], bc1(0xFC00), orange),
        ([Bc2, Bc2Srgb], [vec![0x33; 8], bc1(0xFC00)].concat(), orange.with_w(0.2)),
        ([Bc3, Bc3Srgb], [bc4(102), bc1(0xFC00)].concat(), orange.with_w(0.4)),
        ([Bc4; 2], bc4(51), vec4(0.2, 0.0, 0.0, 1.0)),
        ([Bc5; 2], [bc4(51), bc4(153)].concat(), vec4(0.2, 0.6, 0.0, 1.0)),
        ([Bc6H; 2], bc6, vec4(1.0, 0.0, 1.0, 1.0)),
        ([Bc7, Bc7Srgb], bc7, vec4(1.0, 0.2, 1.0 / 255.0, 0.6)),
        ([Etc2Rgb8, Etc2Srgb8], etc.clone(), brown),
        ([Etc2Rgb8A1, Etc2Srgb8A1], etc.clone(), brown),
        ([Etc2Rgba8, Etc2Srgba8], [eac(102), etc].concat(), brown.with_w(0.4)),
        ([EacR11; 2], eac(102), vec4(0.4, 0.0, 0.0, 1.0)),
        ([EacRg11; 2], [eac(102), eac(153)].concat(), vec4(0.4, 0.6, 0.0, 1.0)),
    ]
}

#[test]
fn compressed_blocks_are_sampled_and_read_or_refused_by_name() {
    on_each_api(|gpu| {
        for (format, block, stored) in
            blocks().iter().flat_map(|(formats, block, stored)| formats.map(|format| (format, block, *stored)))
        {
            println!("{format:?}");
            let made = Texture::new(gpu, uvec2(4, 4), format, block);
            if !gpu.can_sample(format) {
                // Mesa's Vulkan driver has no ETC2, as desktop GPUs have none.
                assert!(gpu.as_gl().is_none() && !format!("{format:?}").starts_with("Bc"));
                assert!(
                    matches!(&made, Err(Error::Unsupported(message)) if message.contains("textureCompressionETC2"))
                );
                continue;
            }
            let texture = made.unwrap();
            assert_near(texture.read(gpu).unwrap()[0], stored, 5e-3);
            let sampled = if format.is_srgb() { decoded(stored) } else { stored };
            assert_near(sample(gpu, texture.sampler(), "texelFetch(map, ivec2(0), 0)"), sampled, 5e-3);
            assert_says(Target::over(gpu, &[texture.view()], None).unwrap_err(), &["cannot draw to"]);
        }
    });
}

pub fn compressed_levels_and_layers_are_kept_apart(gpu: &mut uniformly::Gpu) {
    let [red, green, blue] = [0xF800, 0x07E0, 0x001F].map(bc1);
    let levels: [&[u8]; 4] = [&red.repeat(4), &green, &blue, &red];
    let texture = Texture::with_levels(gpu, uvec2(8, 8), Format::Bc1, &levels).unwrap();
    for (level, color) in [Vec4::X, Vec4::Y, Vec4::Z, Vec4::X].into_iter().enumerate() {
        let fetched =
            sample(gpu, texture.sampler_with(Sampling::TRILINEAR), &format!("texelFetch(map, ivec2(0), {level})"));
        assert_eq!([fetched, texture.level(level as u32).read(gpu).unwrap()[0]], [color + Vec4::W; 2]);
    }
    texture.write_region(gpu, uvec2(4, 4), uvec2(4, 4), &blue).unwrap();
    let texels = texture.read(gpu).unwrap();
    assert_eq!(
        [32, 36, 44].map(|index| texels[index].truncate().to_array()),
        [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]
    );

    let cube = TextureCube::empty(gpu, 4, Format::Bc1, 1).unwrap();
    let array = Texture2DArray::empty(gpu, uvec3(8, 8, 3), Format::Bc1, 2).unwrap();
    for view in [cube.view(), array.level(1)] {
        view.layer(2).write(gpu, &red).unwrap();
        let lit: Vec<_> = (0..).zip(reds(gpu, &view)).filter(|&(_, red)| red == 1.0).map(|(index, _)| index).collect();
        assert_eq!(lit, [32, 33, 34, 35]);
    }
}

#[test]
fn a_compressed_texture_has_levels_layers_and_regions() {
    on_each_api(|gpu| {
        compressed_levels_and_layers_are_kept_apart(gpu);
        let [from, to] =
            [0xF800, 0x001F].map(|color| Texture::new(gpu, uvec2(4, 4), Format::Bc1, &bc1(color)).unwrap());
        from.view().copy_to(gpu, &to.view()).unwrap();
        assert_eq!(to.read(gpu).unwrap()[0], Vec4::X + Vec4::W);

        assert_says(to.write_region(gpu, uvec2(2, 0), uvec2(2, 4), &[0; 8]).unwrap_err(), &["4x4 blocks"]);
        assert_says(to.write(gpu, &[0; 16]).unwrap_err(), &["needs 8 bytes"]);
        assert_says(Texture3D::empty(gpu, uvec3(4, 4, 4), Format::Bc1, 1).unwrap_err(), &["3D texture cannot"]);
        let mut mipmapped = copy_shader(to.sampler_with(Sampling::TRILINEAR));
        assert_says(draw_error(gpu, &mut mipmapped), &["`map`", "cannot make mipmaps of Bc1"]);
    });
}
