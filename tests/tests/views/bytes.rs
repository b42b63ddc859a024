//! Bytes go in and come out as they are: in every format, with either row first, and at any stride.

use proptest::{prelude::*, test_runner::TestRunner};
use uniformly::{
    Attachments, Error, Format, Gl, Gpu, Rows, Target, Texture, Texture2DArray, Texture3D, TextureCube, TextureView,
    Values, WriteOptions,
    glam::{UVec2, Vec4, uvec2, uvec3},
    glow::{self, HasContext},
    half::f16,
};
use uniformly_tests::{recorder::record, *};

const ORDERS: [Rows; 2] = [Rows::BottomFirst, Rows::TopFirst];

#[rustfmt::skip]
const PLAIN_FORMATS: [Format; 28] = {
    use Format::*;
    [
        R8, Rg8, Rgb8, Rgba8, Srgba8, Bgra8, Sbgra8, R16, Rg16, Rgba16, Rgb10A2, R16F, Rg16F, Rgba16F, R32F, Rg32F, Rgba32F,
        R11G11B10F, R8Ui, Rgba8Ui, R32Ui, Rgba32Ui, R32I, Rgba32I, Depth16, Depth24, Depth24Stencil8, Depth32F,
    ]
};

/// The bytes of this many texels. They differ from each other, and every device can hold them exactly.
fn noise(format: Format, count: u32, seed: u32) -> Vec<u8> {
    use Format::*;
    let words = (0u32..).map(|index| (index + 1 + seed * 1000).wrapping_mul(0x9E37_79B9));
    let words = words.map(|word| (word ^ word >> 15).wrapping_mul(0x85EB_CA6B)).map(|word| word ^ word >> 13);
    let fraction = |word: u32| (word >> 22) as f32 / 1024.0;
    let words = words.map(|word| match format {
        R16F | Rg16F | Rgba16F => bytemuck::cast([word, word << 10].map(|bits| f16::from_f32(fraction(bits) - 0.5))),
        R32F | Rg32F | Rgba32F | Depth32F => fraction(word).to_bits(),
        // No exponent is all ones or all zeros.
        R11G11B10F => word & !(1 << 10 | 1 << 21 | 1 << 31) | 1 << 9 | 1 << 20 | 1 << 30,
        Depth24 => word & !0xFF,
        _ => word,
    });
    words.flat_map(u32::to_ne_bytes).take(count as usize * format.bytes()).collect()
}

/// Layers of this many rows of `row` bytes, which have their bottom row first, in the order `rows`.
fn ordered(bytes: &[u8], row: usize, height: u32, rows: Rows) -> Vec<u8> {
    match rows {
        Rows::BottomFirst => bytes.to_vec(),
        Rows::TopFirst => {
            bytes.chunks(row * height as usize).flat_map(|layer| layer.rchunks(row)).collect::<Vec<_>>().concat()
        }
    }
}

/// Rows of `row` bytes with `gap` other bytes between them, and none after the last.
fn padded(bytes: &[u8], row: usize, gap: usize) -> Vec<u8> {
    bytes.chunks(row).collect::<Vec<_>>().join(&vec![0xEE; gap][..])
}

pub fn every_format_comes_back_as_it_went_in(gpu: &mut Gpu) {
    let size = uvec2(5, 3);
    for format in PLAIN_FORMATS {
        println!("{format:?}");
        if !gpu.can_sample(format) {
            assert!(is_es(gpu) && matches!(format, Format::R16 | Format::Rg16 | Format::Rgba16));
            continue;
        }
        let mut bytes = noise(format, 15, 0);
        let texture = Texture::new(gpu, size, format, &bytes).unwrap();
        if format == Format::Depth24 && gpu.as_gl().is_some() {
            // OpenGL takes the word as a depth of 32 bits, and may store either of its neighbours of 24.
            let stored = texture.read_bytes(gpu, Rows::BottomFirst).unwrap();
            let [given, kept] = [&bytes, &stored].map(|bytes| bytemuck::pod_collect_to_vec::<u8, u32>(bytes));
            assert!(
                given.iter().zip(&kept).all(|(&given, &kept)| [given, given - 256].contains(&kept)),
                "{given:x?} {kept:x?}"
            );
            bytes = stored;
        }
        if format == Format::Depth24Stencil8 && is_es(gpu) {
            let refusal = texture.read_bytes(gpu, Rows::TopFirst);
            assert!(matches!(refusal, Err(Error::Unsupported(why)) if why.contains("stencil")));
            continue;
        }
        for rows in ORDERS {
            let expected = ordered(&bytes, 5 * format.bytes(), 3, rows);
            assert_eq!(texture.read_bytes(gpu, rows).unwrap(), expected);
            assert_eq!(texture.read_later(gpu, rows).unwrap().wait(gpu).unwrap(), expected);
            // This slice lies at an odd address, between two bytes that must stay.
            let mut room = vec![7; expected.len() + 2];
            texture.read_bytes_into(gpu, rows, &mut room[1..=expected.len()]).unwrap();
            assert_eq!(room, [&[7], &expected[..], &[7]].concat());
        }
    }
}

#[test]
fn every_format_is_read_as_it_was_written() {
    on_each_api(every_format_comes_back_as_it_went_in);
}

#[test]
fn the_top_row_is_the_one_that_a_shader_draws_at_the_top() {
    on_each_api(|gpu| {
        let mut halves = shader(Values::new(), "", "vec4(step(0.5, uv), 0, 1)");
        let [black, red, green, yellow] = [[0, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 255], [255, 255, 0, 255]];
        for samples in [1, 4] {
            let attachments = Attachments { colors: &[Format::Srgba8], depth: None, samples };
            let target = Target::with(gpu, uvec2(2, 2), attachments).unwrap();
            halves.draw(gpu, &target).unwrap();
            assert_eq!(target.read_bytes(gpu, Rows::TopFirst).unwrap(), [green, yellow, black, red].concat());
            let right = target.region(uvec2(1, 0), uvec2(9, 9));
            assert_eq!(right.read_bytes(gpu, Rows::BottomFirst).unwrap(), [red, yellow].concat());
        }
    });
}

#[test]
fn a_target_of_the_hosts_whose_top_row_is_first_reads_the_same() {
    on_each_api(|gpu| {
        let mut places = shader(Values::new(), "", "gl_FragCoord");
        same_on_top_first_target(gpu, uvec2(2, 4), |gpu, target| {
            places.draw(gpu, target).unwrap();
            let part = target.region(uvec2(1, 1), uvec2(1, 3));
            for (rows, heights) in ORDERS.into_iter().zip([[1.5, 2.5, 3.5], [3.5, 2.5, 1.5]]) {
                for bytes in [part.read_bytes(gpu, rows), part.read_later(gpu, rows).unwrap().wait(gpu)] {
                    let texels: Vec<Vec4> = bytemuck::pod_collect_to_vec(&bytes.unwrap());
                    assert_eq!(
                        texels.iter().map(|texel| [texel.x, texel.y]).collect::<Vec<_>>(),
                        heights.map(|y| [1.5, y])
                    );
                }
            }
        });
    });
}

#[test]
fn any_rectangle_of_any_shape_is_written_at_any_stride_with_either_row_first() {
    let formats = PLAIN_FORMATS.into_iter().filter(|format| !format.is_depth()).collect::<Vec<_>>();
    let corner = || (0..6u32, 0..6u32).prop_map(UVec2::from);
    let case = (prop::sample::select(formats), 0..4, corner(), corner(), 0..20usize, prop::sample::select(&ORDERS[..]));
    on_each_api(|gpu| {
        let gpu = std::cell::RefCell::new(gpu);
        let outcome = TestRunner::new(seeded(60)).run(&case, |(format, shape, first, second, gap, rows)| {
            let gpu = &mut **gpu.borrow_mut();
            let view = match shape {
                0 => Texture::empty(gpu, uvec2(12, 12), format, 2).unwrap().level(1),
                1 => TextureCube::empty(gpu, 6, format, 1).unwrap().view(),
                2 => Texture2DArray::empty(gpu, uvec3(6, 6, 2), format, 1).unwrap().view(),
                _ => Texture3D::empty(gpu, uvec3(6, 6, 3), format, 1).unwrap().view(),
            };
            let (origin, size) = (first.min(second), first.max(second) - first.min(second) + 1);
            let (texel, layers) = (format.bytes(), view.layer_count());
            let mut expected = noise(format, 36 * layers, 1);
            view.write(gpu, &expected).unwrap();

            let row = size.x as usize * texel;
            let patch = noise(format, size.element_product() * layers, 2);
            let options = WriteOptions::default().region(origin, size).rows(rows).stride(row + gap);
            view.write_with(gpu, &padded(&ordered(&patch, row, size.y, rows), row, gap), options).unwrap();
            for (index, bytes) in (0..).zip(patch.chunks(row)) {
                let first_texel = 36 * (index / size.y) + 6 * (origin.y + index % size.y) + origin.x;
                expected[first_texel as usize * texel..][..row].copy_from_slice(bytes);
            }
            prop_assert_eq!(view.read_bytes(gpu, rows).unwrap(), ordered(&expected, 6 * texel, 6, rows));
            prop_assert_eq!(
                view.read_later(gpu, rows).unwrap().wait(gpu).unwrap(),
                ordered(&expected, 6 * texel, 6, rows)
            );
            Ok(())
        });
        outcome.unwrap();
    });
}

#[test]
fn depth_and_stencil_and_compressed_blocks_are_written_at_a_stride() {
    on_each_api(|gpu| {
        for (format, size, row, rows) in [
            (Format::Depth24Stencil8, uvec2(2, 3), 8, Rows::TopFirst),
            (Format::Bc1, uvec2(4, 12), 8, Rows::BottomFirst),
        ] {
            let bytes = noise(Format::R8, 24, 0);
            let [plain, strided] = [(); 2].map(|()| Texture::new(gpu, size, format, &[0; 24]).unwrap());
            plain.write(gpu, &bytes).unwrap();
            let options = WriteOptions::default().rows(rows).stride(row + 3);
            strided.write_with(gpu, &padded(&ordered(&bytes, row, 3, rows), row, 3), options).unwrap();
            assert_eq!(strided.read(gpu).unwrap(), plain.read(gpu).unwrap());
            if format.is_depth() && !is_es(gpu) {
                assert_eq!(strided.read_bytes(gpu, Rows::BottomFirst).unwrap(), bytes);
            }
        }
    });
}

/// Writes a picture of several strips top row first, and reads a part of it that is large enough to be reversed by a blit.
fn a_large_picture_keeps_its_rows(gpu: &mut Gpu) -> recorder::Calls {
    let bytes = noise(Format::R8, 2053, 0).repeat(600)[..520 * 4 * 530].to_vec();
    let texture = Texture::empty(gpu, uvec2(520, 530), Format::Srgba8, 1).unwrap();
    texture.write_with(gpu, &bytes, WriteOptions::default().rows(Rows::TopFirst)).unwrap();
    assert!(texture.read_bytes(gpu, Rows::BottomFirst).unwrap() == ordered(&bytes, 520 * 4, 530, Rows::TopFirst));
    let part = Target::over(gpu, &[texture.view()], None).unwrap().region(uvec2(3, 5), uvec2(512, 520));
    let expected =
        bytes.chunks(520 * 4).skip(5).take(520).map(|row| &row[12..][..512 * 4]).collect::<Vec<_>>().concat();
    assert!(part.read_bytes(gpu, Rows::TopFirst).unwrap() == expected);
    record(|| assert!(part.read_bytes(gpu, Rows::TopFirst).unwrap() == expected))
}

/// Whether `glReadPixels` can give the top row first. Mesa's can, and NVIDIA's needs a blit.
fn reverses_rows(gl: &Gl) -> bool {
    let extensions = uniformly::glow::HasContext::supported_extensions(&**gl.glow());
    extensions.contains("GL_MESA_pack_invert") || extensions.contains("GL_ANGLE_pack_reverse_row_order")
}

#[test]
fn a_large_picture_is_read_in_one_call_and_into_memory_that_is_kept() {
    on_each_api(|gpu| {
        let calls = a_large_picture_keeps_its_rows(gpu);
        assert_eq!(calls.count("glReadPixels") + calls.count("vkCmdCopyImageToBuffer"), 1);
        assert_eq!(calls.count("vkCreate") + calls.count("vkAllocateMemory"), 0);
        assert_eq!(calls.count("glBlit"), usize::from(gpu.as_gl().is_some_and(|gl| !reverses_rows(&gl))));
    });
}

#[test]
fn a_driver_that_cannot_reverse_rows_gives_the_same_bytes() {
    with_environment(&[("MESA_EXTENSION_OVERRIDE", "-GL_MESA_pack_invert -GL_ANGLE_pack_reverse_row_order")], || {
        on_each_gl(|gl| {
            let calls = a_large_picture_keeps_its_rows(gl);
            assert_eq!([calls.count("glBlit"), calls.count("glTexImage")], [1, 0]);
        });
        // Mesa drops its float targets on GLES together with the second extension. The web's checks cover those.
        on(Gl::headless, |gl| every_format_comes_back_as_it_went_in(gl));
    });
}

/// Texels of four bytes of this size take just over the 32 MiB from which threads share a copy. Its height is a prime.
const HUGE: UVec2 = uvec2(2048, 4099);

/// Overwrites all layers of a huge view with either row first and at a stride, and reads them back in each way.
/// It returns the calls of the last write.
fn a_huge_picture_keeps_its_rows(gpu: &mut Gpu, view: &TextureView, size: UVec2) -> recorder::Calls {
    let row = size.x as usize * 4;
    let length = row * (size.y * view.layer_count()) as usize;
    let mut calls = recorder::Calls::default();
    let mut room = vec![0; length];
    for (seed, rows, gap) in [(0, Rows::BottomFirst, 0), (1, Rows::TopFirst, 3)] {
        // The noise repeats after a prime number of bytes, so no two rows are alike.
        let bytes = &noise(Format::R8, 10007, seed).repeat(length / 10007 + 1)[..length];
        let given = padded(&ordered(bytes, row, size.y, rows), row, gap);
        let options = WriteOptions::default().rows(rows).stride(row + gap);
        calls = record(|| view.write_with(gpu, &given, options).unwrap());
        view.read_bytes_into(gpu, Rows::BottomFirst, &mut room).unwrap();
        assert!(room == bytes);
        view.read_later(gpu, Rows::TopFirst).unwrap().wait_into(gpu, &mut room).unwrap();
        assert!(room == ordered(bytes, row, size.y, Rows::TopFirst));
    }
    calls
}

#[test]
fn a_picture_that_threads_copy_keeps_its_rows() {
    on_each_api(|gpu| {
        let texture = Texture::empty(gpu, HUGE, Format::Srgba8, 1).unwrap();
        let calls = a_huge_picture_keeps_its_rows(gpu, &texture.view(), HUGE);
        if gpu.name().contains("llvmpipe") {
            assert_eq!(calls.count("glMapBufferRange"), 0);
        }
    });
}

/// Runs `test` on OpenGL and GLES, with a driver that does not say that it is software.
fn as_if_on_hardware(test: impl Fn(&mut Gl)) {
    with_environment(&[("force_gl_renderer", "Some card")], || on_each_gl(test));
}

#[test]
fn a_huge_write_passes_through_a_buffer_that_is_kept() {
    as_if_on_hardware(|gl| {
        let cube = TextureCube::empty(gl, 1183, Format::Rgba8, 1).unwrap();
        let calls = a_huge_picture_keeps_its_rows(gl, &cube.view(), UVec2::splat(1183));
        assert_eq!(["glMapBufferRange", "glTexSubImage2D", "glBufferData"].map(|name| calls.count(name)), [1, 6, 0]);
        assert_eq!(
            record(|| gl.free_unused().unwrap()).count("glDeleteBuffers"),
            2,
            "one for writes and one for reads"
        );
    });
}

#[test]
fn a_huge_write_without_memory_changes_nothing_and_the_hosts_buffer_stays_bound() {
    as_if_on_hardware(|gl| {
        let [old, new] = [1, 2].map(|byte| vec![byte; HUGE.element_product() as usize * 4]);
        let glow = gl.glow().clone();
        // SAFETY: the context is current.
        let hosts = unsafe { glow.create_buffer() }.ok();
        // SAFETY: the context is current.
        unsafe { glow.bind_buffer(glow::PIXEL_UNPACK_BUFFER, hosts) };
        let texture = Texture::new(gl, HUGE, Format::Rgba8, &old).unwrap();
        for call in ["glBufferData", "glMapBufferRange"] {
            let outcome = recorder::out_of_memory(call, || texture.write(gl, &new));
            assert!(matches!(outcome, Err(Error::OutOfMemory(_))), "{outcome:?}");
        }
        recorder::take_errors();
        assert!(texture.read_bytes(gl, Rows::BottomFirst).unwrap() == old);
        texture.write(gl, &new).unwrap();
        assert!(texture.read_bytes(gl, Rows::BottomFirst).unwrap() == new);
        // SAFETY: the context is current.
        assert_eq!(unsafe { glow.get_parameter_buffer(glow::PIXEL_UNPACK_BUFFER_BINDING) }, hosts);
    });
}

#[test]
fn a_stride_of_whole_texels_is_left_to_the_driver() {
    on_each_gl(|gl| {
        let texture = Texture::empty(gl, uvec2(300, 1000), Format::Rgba8, 1).unwrap();
        let calls =
            record(|| texture.write_with(gl, &vec![0; 1280 * 1000], WriteOptions::default().stride(1280)).unwrap());
        assert_eq!(calls.count("glTexSubImage2D"), 1);
    });
}

#[test]
fn bad_sizes_are_errors_that_change_nothing() {
    on_each_api(|gpu| {
        let texture = Texture::new(gpu, uvec2(2, 3), Format::Rg8, &[9; 12]).unwrap();
        let mut write = |length, options| texture.write_with(gpu, &vec![0; length], options).unwrap_err();
        let options = WriteOptions::default();
        assert_says(write(13, options.rows(Rows::TopFirst)), &["needs 12 bytes", "13 were given"]);
        assert_says(write(12, options.stride(3)), &["rows of 4 bytes", "stride of 3"]);
        assert_says(write(12, options.stride(0)), &["rows of 4 bytes", "stride of 0"]);
        assert_says(write(13, options.stride(5)), &["at least 14 bytes", "13 were given"]);
        assert_says(write(12, options.stride(usize::MAX)), &["at least", "12 were given"]);
        assert_says(write(12, options.region(UVec2::ONE, UVec2::MAX)), &["outside"]);
        texture.write_with(gpu, &[], options.region(UVec2::ONE, UVec2::ZERO).stride(8)).unwrap();

        let pending = texture.read_later(gpu, Rows::TopFirst).unwrap();
        for mut room in [vec![], vec![1; 11], vec![1; 13]] {
            assert_says(
                texture.read_bytes_into(gpu, Rows::TopFirst, &mut room).unwrap_err(),
                &["12 bytes", "room for"],
            );
            assert_says(pending.wait_into(gpu, &mut room).unwrap_err(), &["12 bytes", "room for"]);
            assert!(room.iter().all(|&byte| byte == 1));
        }
        assert_eq!(pending.wait(gpu).unwrap(), [9; 12]);
        assert_says(texture.level(1).read_later(gpu, Rows::TopFirst).unwrap_err(), &["level"]);

        let blocks = Texture::new(gpu, uvec2(4, 4), Format::Bc1, &[0; 8]).unwrap();
        assert_says(blocks.read_bytes(gpu, Rows::TopFirst).unwrap_err(), &["Bc1", "`read` decodes"]);
        assert_says(blocks.write_with(gpu, &[0; 8], options.rows(Rows::TopFirst)).unwrap_err(), &["upside down"]);

        let empty = Target::new(gpu, uvec2(0, 4), Format::Rgba8).unwrap();
        assert_eq!(empty.read_bytes(gpu, Rows::TopFirst).unwrap(), [0u8; 0]);
        assert_eq!(empty.read_later(gpu, Rows::TopFirst).unwrap().wait(gpu).unwrap(), [0u8; 0]);
    });
}
