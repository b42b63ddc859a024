//! Times five filters on a 24-megapixel photo beside libvips, reading it back beside `glReadPixels`, and a blur at several radii.
//!
//! It needs `pip install pyvips pyvips-binary`, or a `PYTHONPATH` that leads to them. An argument names the photo, which is scaled
//! to 6000x4000. With the feature `vulkan`, the filters are timed there too.

mod reading;

use std::{error::Error, process::Command, time::Instant};

use uniformly::{
    Chain, Format, Gl, Gpu, Rows, Shader, Target, Texture, WriteOptions,
    glam::{UVec2, uvec2},
    image::{Contrast, Exposure, GaussianBlur, Saturation, Sharpen, Staged},
};

const SIZE: UVec2 = uvec2(6000, 4000);
const RUNS: u32 = 3;
const RADII: [u32; 6] = [1, 2, 4, 16, 64, 128];
const PHOTO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/images/frameless.jpg");

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The least time of several runs, in seconds. Quick work gets more runs, since its first ones find the GPU's clock still low.
fn best_time(mut work: impl FnMut() -> uniformly::Result<()>) -> Result<f64> {
    const LEAST_SECONDS: f64 = 0.3;
    let began = Instant::now();
    let (mut least, mut runs) = (f64::INFINITY, 0);
    while runs < RUNS || began.elapsed().as_secs_f64() < LEAST_SECONDS {
        let start = Instant::now();
        work()?;
        least = least.min(start.elapsed().as_secs_f64());
        runs += 1;
    }
    Ok(least)
}

/// Reads one pixel back, to wait for the GPU.
fn wait_for(gpu: &mut Gpu, target: &Target) -> uniformly::Result<()> {
    target.region(UVec2::ZERO, UVec2::ONE).read(gpu).map(drop)
}

/// Runs every pass of the chain, and waits.
fn draw_and_wait(gpu: &mut Gpu, chain: &mut Chain, photo: &Texture, target: &Target) -> uniformly::Result<()> {
    chain.set_skipping(false);
    chain.draw(gpu, &photo.sampler(), target)?;
    wait_for(gpu, target)
}

/// What peer.py measured and drew. The times are in seconds, and the pictures are RGBA bytes.
struct Libvips {
    version: String,
    /// The photo, scaled to [`SIZE`].
    photo: Vec<u8>,
    /// The photo after the five filters.
    result: Vec<u8>,
    time_in_linear_light: f64,
    time_on_bytes: f64,
    /// The time of a blur with each of [`RADII`].
    blur_times: Vec<f64>,
}

impl Libvips {
    fn run(path: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let numbers = [SIZE.x, SIZE.y, RUNS].into_iter().chain(RADII).map(|number| number.to_string());
        let peer = Command::new("python3")
            .args(["-c", include_str!("peer.py"), path])
            .arg(folder.path())
            .args(numbers)
            .output()?;
        if !peer.status.success() {
            eprintln!("{}", String::from_utf8_lossy(&peer.stderr));
            return Err("libvips did not run. Is it installed? pip install pyvips pyvips-binary".into());
        }
        let printed = String::from_utf8(peer.stdout)?;
        let (version, times) = printed.split_once('\n').ok_or("libvips printed nothing")?;
        let times = times.lines().map(str::parse).collect::<std::result::Result<Vec<f64>, _>>()?;
        Ok(Self {
            version: version.to_owned(),
            photo: std::fs::read(folder.path().join("photo"))?,
            result: std::fs::read(folder.path().join("result"))?,
            time_in_linear_light: times[0],
            time_on_bytes: times[1],
            blur_times: times[2..].to_vec(),
        })
    }
}

fn main() -> Result<()> {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with("--")).unwrap_or(PHOTO.into());
    let vips = Libvips::run(&path)?;
    println!("Beside {} on {} threads", vips.version, std::thread::available_parallelism()?);

    let gl = &mut Gl::headless()?;
    time_five_filters(gl, &vips)?;
    reading::time_reads(gl, &vips.photo)?;
    time_blurs(gl, &vips)?;
    #[cfg(feature = "vulkan")]
    {
        let vulkan = &mut uniformly::Vulkan::headless()?;
        time_five_filters(vulkan, &vips)?;
    }
    Ok(())
}

/// The cells of their time and of the ratio.
fn beside(ours: f64, theirs: f64) -> String {
    format!("{:.0} | {:.3}", 1e3 * theirs, ours / theirs)
}

fn time_five_filters(gpu: &mut Gpu, vips: &Libvips) -> Result<()> {
    let photo = Texture::new(gpu, SIZE, Format::Srgba8, &vips.photo)?;
    let target = Target::new(gpu, SIZE, Format::Srgba8)?;
    let mut chain = Chain::new();
    chain.push(Shader::new(Exposure { stops: 0.25, ..Exposure::default() }));
    chain.push(Shader::new(Saturation { saturation: 1.2, ..Saturation::default() }));
    chain.push(Staged::new(GaussianBlur { radius: 4.0, ..GaussianBlur::default() }));
    chain.push(Shader::<Sharpen>::default());
    chain.push(Shader::new(Contrast { contrast: 1.1, ..Contrast::default() }));

    println!("\nFive filters on {}\n", gpu.name());
    println!(
        "| Ours | ms | libvips in linear light, ms | Ratio | libvips on bytes, ms | Ratio |\n|---|---|---|---|---|---|"
    );
    let print_row = |name: &str, ours: f64| {
        let (linear, bytes) = (beside(ours, vips.time_in_linear_light), beside(ours, vips.time_on_bytes));
        println!("| {name} | {:.1} | {linear} | {bytes} |", 1e3 * ours);
    };
    print_row("Texture to target", best_time(|| draw_and_wait(gpu, &mut chain, &photo, &target))?);

    // The photo has its top row first. These filters have no up or down, so it may as well lie upside down on the GPU.
    let mut result = vec![0; vips.photo.len()];
    let mut difference = 0f64;
    for (name, rows) in [("Memory to memory", Rows::BottomFirst), ("The same, upright on the GPU", Rows::TopFirst)] {
        result.fill(0);
        let whole = best_time(|| {
            photo.write_with(gpu, &vips.photo, WriteOptions::default().rows(rows))?;
            chain.draw(gpu, &photo.sampler(), &target)?;
            target.read_bytes_into(gpu, rows, &mut result)
        })?;
        difference = difference.max(mean_difference(&result, &vips.result));
        assert!(difference < 2.0, "the two results are {difference} of 255 apart");
        print_row(name, whole);
    }

    let photo_as_target = Target::over(gpu, &[photo.view()], None)?;
    let writing = best_time(|| photo.write(gpu, &vips.photo).and_then(|()| wait_for(gpu, &photo_as_target)))?;
    let reading = best_time(|| target.read_bytes_into(gpu, Rows::BottomFirst, &mut result))?;
    println!("\nAlone, `write` takes {:.1} ms and `read_bytes_into` {:.1} ms.", 1e3 * writing, 1e3 * reading);
    println!("The two results are {difference:.2} of 255 apart on average.");
    Ok(())
}

/// The mean, over all RGBA pixels, of the greatest difference in one colour.
fn mean_difference(ours: &[u8], theirs: &[u8]) -> f64 {
    let differences = ours.chunks(4).zip(theirs.chunks(4)).map(|(ours, theirs)| {
        (0..3).map(|channel| u64::from(ours[channel].abs_diff(theirs[channel]))).fold(0, u64::max)
    });
    differences.sum::<u64>() as f64 / (ours.len() / 4) as f64
}

fn time_blurs(gpu: &mut Gpu, vips: &Libvips) -> Result<()> {
    let photo = Texture::new(gpu, SIZE, Format::Srgba8, &vips.photo)?;
    let target = Target::new(gpu, SIZE, Format::Srgba8)?;
    println!("\n| Radius | `GaussianBlur`, ms | libvips on bytes, ms | Ratio |\n|---|---|---|---|");
    let mut chain = Chain::new();
    let blur = chain.push(Staged::<GaussianBlur>::default());
    for (radius, &theirs) in RADII.into_iter().zip(&vips.blur_times) {
        chain[blur].radius = radius as f32;
        let ours = best_time(|| draw_and_wait(gpu, &mut chain, &photo, &target))?;
        println!("| {radius} | {:.1} | {} |", 1e3 * ours, beside(ours, theirs));
    }
    Ok(())
}
