//! Times five filters on a 24-megapixel photo beside libvips, and a blur at several radii.
//!
//! It needs `pip install pyvips pyvips-binary`. An argument names the photo, which is scaled to 6000x4000.

use std::{error::Error, process::Command, time::Instant};

use uniformly::{
    Chain, Format, Gl, Shader, Target, Texture,
    glam::{UVec2, uvec2},
    image::{Contrast, Exposure, GaussianBlur, Saturation, Sharpen, Staged},
};

const SIZE: UVec2 = uvec2(6000, 4000);
const RUNS: u32 = 3;
const RADII: [u32; 6] = [1, 2, 4, 16, 64, 128];
const PHOTO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/images/frameless.jpg");

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The least time of a few runs, in seconds.
fn best_time(mut work: impl FnMut() -> uniformly::Result<()>) -> Result<f64> {
    let mut least = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        work()?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}

/// Runs every pass of the chain, and reads one pixel back to wait for the GPU.
fn draw_and_wait(gl: &mut Gl, chain: &mut Chain, photo: &Texture, target: &Target) -> uniformly::Result<()> {
    chain.set_skipping(false);
    chain.draw(gl, &photo.sampler(), target)?;
    target.region(UVec2::ZERO, UVec2::ONE).read(gl).map(drop)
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

    let gl = &mut Gl::headless()?;
    println!("{}, beside {} on {} threads\n", gl.name(), vips.version, std::thread::available_parallelism()?);
    let photo = Texture::new(gl, SIZE, Format::Srgba8, &vips.photo)?;
    let target = Target::new(gl, SIZE, Format::Srgba8)?;
    let mut chain = Chain::new();
    chain.push(Shader::new(Exposure { stops: 0.25, ..Exposure::default() }));
    chain.push(Shader::new(Saturation { saturation: 1.2, ..Saturation::default() }));
    chain.push(Staged::new(GaussianBlur { radius: 4.0, ..GaussianBlur::default() }));
    chain.push(Shader::<Sharpen>::default());
    chain.push(Shader::new(Contrast { contrast: 1.1, ..Contrast::default() }));

    let drawing = best_time(|| draw_and_wait(gl, &mut chain, &photo, &target))?;
    let mut result = Vec::new();
    let whole = best_time(|| {
        photo.write(gl, &vips.photo)?;
        chain.draw(gl, &photo.sampler(), &target)?;
        result = target.read(gl)?;
        Ok(())
    })?;
    let differences = result.iter().zip(vips.result.chunks(4)).map(|(ours, theirs)| {
        (0..3).map(|channel| f64::from(255.0 * ours[channel] - f32::from(theirs[channel])).abs()).fold(0.0, f64::max)
    });
    let difference = differences.sum::<f64>() / result.len() as f64;
    assert!(difference < 2.0, "the two results are {difference} of 255 apart");

    println!("Five filters; the results are {difference:.2} of 255 apart on average\n");
    println!(
        "| Ours | ms | libvips in linear light, ms | Ratio | libvips on bytes, ms | Ratio |\n|---|---|---|---|---|---|"
    );
    let beside = |ours: f64, theirs: f64| format!("{:.0} | {:.3}", 1e3 * theirs, ours / theirs);
    for (name, ours) in [("Texture to target", drawing), ("With `write` and `read`", whole)] {
        println!(
            "| {name} | {:.1} | {} | {} |",
            1e3 * ours,
            beside(ours, vips.time_in_linear_light),
            beside(ours, vips.time_on_bytes)
        );
    }

    println!("\n| Radius | `GaussianBlur`, ms | libvips on bytes, ms | Ratio |\n|---|---|---|---|");
    chain = Chain::new();
    let blur = chain.push(Staged::<GaussianBlur>::default());
    for (radius, &theirs) in RADII.into_iter().zip(&vips.blur_times) {
        chain[blur].radius = radius as f32;
        let ours = best_time(|| draw_and_wait(gl, &mut chain, &photo, &target))?;
        println!("| {radius} | {:.1} | {} |", 1e3 * ours, beside(ours, theirs));
    }
    Ok(())
}
