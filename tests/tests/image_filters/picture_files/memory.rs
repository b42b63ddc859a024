//! A picture takes little more memory than its texture, and running out of memory is an error.
//!
//! Each test runs again in a process of its own, so that it may measure and limit the whole process.

use std::fs;

use uniformly::{Format, Gl, Target, Texture, Vulkan, glam::UVec2};
use uniformly_tests::*;

use super::*;

const MIB: u64 = 1 << 20;
const FOLDER: &str = "UNIFORMLY_TEST_FOLDER";

/// Calls `prepare` to write files, and runs `test` on those files in a new process, once on each backend.
fn in_own_process(prepare: impl FnOnce(&Folder), test: impl Fn(&mut Gpu, &Path)) {
    if let Some(folder) = std::env::var_os(FOLDER) {
        test(&mut Gl::headless().unwrap(), folder.as_ref());
        test(&mut Gl::headless_es().unwrap(), folder.as_ref());
        test(&mut Vulkan::headless().unwrap(), folder.as_ref());
        return;
    }
    let folder = Folder::new();
    prepare(&folder);
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env(FOLDER, folder.path(""));
    // glibc then keeps no freed block, and no thread's reserve, that would hide an allocation.
    let output = again.envs([("MALLOC_MMAP_THRESHOLD_", "131072"), ("MALLOC_ARENA_MAX", "1")]).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    println!("{said}");
    assert!(output.status.success() && said.contains("1 passed"), "{}", output.status);
}

/// A figure of this process, such as `VmRSS`, in bytes.
fn status(name: &str) -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(name)).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
}

/// Runs `work` as under `ulimit -v`, with this many bytes left.
fn with_room<R>(bytes: u64, work: impl FnOnce() -> R) -> R {
    let set_limit = |limit: &str| {
        let arguments = [format!("--pid={}", std::process::id()), format!("--as={limit}:")];
        assert!(Command::new("prlimit").args(arguments).status().unwrap().success());
    };
    set_limit(&(status("VmSize") + bytes).to_string());
    let result = work();
    set_limit("unlimited");
    result
}

#[test]
fn opening_takes_at_most_half_as_much_again_as_the_texture() {
    let prepare = |folder: &Folder| {
        folder.run("vips black black.v 4096 4096");
        folder.run("vips colourspace black.v grey16.png grey16 --source-space b-w");
        folder.run("vips black black.v 2048 2048 --bands 3");
        for name in ["rgb.png", "rgb.jpg", "rgb.tif"] {
            folder.run(&format!("vips copy black.v {name}"));
        }
        let light = image::Rgb32FImage::new(1024, 1024);
        light.save(folder.path("light.hdr")).unwrap();
        light.save(folder.path("light.exr")).unwrap();
    };
    in_own_process(prepare, |gpu, folder| {
        // Each texture is kept, so that the next cannot take over its memory.
        let mut textures = vec![Texture::open(gpu, folder.join("card.png")).unwrap()];
        textures[0].read(gpu).unwrap();
        for name in ["grey16.png", "rgb.png", "rgb.jpg", "rgb.tif", "light.hdr", "light.exr"] {
            fs::write("/proc/self/clear_refs", "5").unwrap();
            let before = status("VmRSS");
            let texture = Texture::open(gpu, folder.join(name)).unwrap();
            // Reading waits until the upload is done.
            textures[0].read(gpu).unwrap();
            let size = texture.size().element_product() as usize * texture.format().bytes();
            let ratio = (status("VmHWM") - before) as f64 / size as f64;
            println!("{name} on {}: {ratio:.2} times {} MiB", gpu.name(), size >> 20);
            assert!(ratio <= 1.5);
            textures.push(texture);
        }
    });
}

#[test]
fn a_tiny_file_that_declares_a_huge_picture_is_refused() {
    let prepare = |folder: &Folder| {
        let mut encoder = png::Encoder::new(File::create(folder.path("huge.png")).unwrap(), 16384, 16384);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 0x9c, 3, 0, 0, 0, 0, 1]).unwrap();
    };
    in_own_process(prepare, |gpu, folder| {
        let error = with_room(64 * MIB, || Texture::open(gpu, folder.join("huge.png"))).unwrap_err();
        assert_says(error, &["huge.png", "16384x16384", "4096 MiB", "1024 MiB", "max_bytes"]);
    });
}

#[test]
fn opening_reading_and_saving_without_memory_are_errors() {
    let prepare = |folder: &Folder| {
        folder.run("vips black black.v 4096 4096 --bands 3");
        for name in ["a.png", "b.png[interlace]", "a.jpg[interlace]", "a.webp[lossless,effort=0]", "a.tif"] {
            folder.run(&format!("vips copy black.v {name}"));
        }
    };
    in_own_process(prepare, |gpu, folder| {
        let target = Target::new(gpu, UVec2::splat(4096), Format::Rgba8).unwrap();
        let corner = target.region(UVec2::ZERO, UVec2::ONE);
        corner.read(gpu).unwrap();
        with_room(40 * MIB, || {
            for name in ["a.png", "b.png", "a.jpg", "a.webp", "a.tif"] {
                let error = Texture::open(gpu, folder.join(name)).expect_err(name);
                assert!(matches!(error, uniformly::Error::OutOfMemory(_)), "{error}");
                assert_says(error, &[name, "out of memory"]);
            }
            for name in ["out.png", "out.jpg", "out.webp", "out.tif", "out.exr", "out.hdr"] {
                let error = target.save(gpu, folder.join(name)).expect_err(name);
                assert!(matches!(error, uniformly::Error::OutOfMemory(_)), "{error}");
                assert_says(error, &[name, "out of memory"]);
            }
        });
        // As floats, the texels of this part take 36 MiB.
        let part = target.region(UVec2::ZERO, UVec2::splat(1536));
        with_room(30 * MIB, || assert_says(part.read(gpu).map(drop).unwrap_err(), &["out of memory"]));
        with_room(60 * MIB, || {
            assert_eq!(part.read(gpu).unwrap().len(), 1536 * 1536);
            assert_says(part.save_preview(gpu, folder.join("out.exr")).unwrap_err(), &["out of memory"]);
        });
        assert_eq!(corner.read(gpu).unwrap(), [Vec4::ZERO]);
    });
}
