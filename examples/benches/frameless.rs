//! Measures how much faster `Frameless` draws the example's fractal than a plain draw, and how close its picture is.
//!
//! `cargo bench --bench frameless -- [WIDTH HEIGHT [FRAMES]]`

#[path = "../src/bin/fractal/bulb.rs"]
mod bulb;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cpu_time::ProcessTime;
use uniformly::{
    Convention, Epoch, Format, FrameHistory, Frameless, Gl, Shader, Target,
    glam::{UVec2, Vec4, uvec2},
    glow::HasContext,
    temporal::FramelessSettings,
};

use bulb::Bulb;

const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// Frames that are not measured: enough to link the shaders, and for the tiles' turns to spread over the frames.
const WARM_UP_FRAMES: u32 = 6;

struct Case {
    name: &'static str,
    is_moving: bool,
    is_reprojected: bool,
    share: f32,
    tile: u32,
}

const STILL: Case = Case { name: "still", is_moving: false, is_reprojected: true, share: 0.25, tile: 8 };
const CASES: [Case; 7] = [
    STILL,
    Case { name: "still, tiles of 2", tile: 2, ..STILL },
    Case { name: "still, tiles of 16", tile: 16, ..STILL },
    Case { name: "still, tiles of 32", tile: 32, ..STILL },
    Case { name: "still, nothing due", share: 1e-6, ..STILL },
    Case { name: "orbit", is_moving: true, is_reprojected: false, ..STILL },
    Case { name: "orbit, reprojected", is_moving: true, ..STILL },
];

fn main() -> Result<()> {
    let numbers = std::env::args().skip(1).filter(|arg| arg != "--bench").map(|arg| arg.parse());
    let (size, frames) = match numbers.collect::<Result<Vec<u32>, _>>()?[..] {
        [] => (uvec2(640, 360), 24),
        [width, height] => (uvec2(width, height), 24),
        [width, height, frames] => (uvec2(width, height), frames),
        _ => bail!("the arguments are [WIDTH HEIGHT [FRAMES]]"),
    };
    let mut gl = Gl::headless()?;
    println!("{}, {}x{}, {frames} frames\n", gl.name(), size.x, size.y);
    println!(
        "| Camera | Full | Frameless | Faster | Shaded | PSNR | Exact at rest after |\n|---|---|---|---|---|---|---|"
    );
    for case in &CASES {
        measure(&mut gl, case, size, frames)?;
    }
    Ok(())
}

/// Prints one row of the table.
fn measure(gl: &mut Gl, case: &Case, size: UVec2, frames: u32) -> Result<()> {
    let truth = Target::new(gl, size, Format::Rgba16F)?;
    let output = Target::new(gl, size, Format::Rgba16F)?;
    let mut full = Shader::<Bulb>::default();
    let mut frameless = Frameless::<Bulb>::default();
    *frameless.settings_mut() = FramelessSettings { share: case.share, tile: case.tile, ..Default::default() };
    let mut history = FrameHistory::new(Convention::OPENGL);
    let epoch = Epoch::new();
    let end = WARM_UP_FRAMES + frames;

    let mut full_time = Duration::ZERO;
    let mut frameless_time = Duration::ZERO;
    let mut shaded = 0.0;
    let mut psnr = 0.0;

    // The two ways of drawing take turns, so that a busy machine slows both alike. From frame `end` on, the camera rests.
    for id in 0..end + 64 {
        let seconds = if case.is_moving { id.min(end - 1) as f32 * FRAME_SECONDS } else { 0.0 };
        let (bulb, camera) = Bulb::seen_after(seconds, 8, size);
        *full = bulb.clone();
        **frameless = bulb;
        history.capture(id.into(), camera, size, epoch);
        let frameless_frame_time = time(gl, |gl| {
            if case.is_reprojected {
                frameless.draw_reprojected(gl, &history, FRAME_SECONDS, &output)
            } else {
                frameless.draw(gl, FRAME_SECONDS, &output)
            }
        })?;
        if id < end {
            let full_frame_time = time(gl, |gl| full.draw(gl, &truth))?;
            if id >= WARM_UP_FRAMES {
                full_time += full_frame_time / frames;
                frameless_time += frameless_frame_time / frames;
                shaded += share_shaded(gl, &frameless)? / f64::from(frames);
            }
            if id + 1 == end {
                psnr = peak_signal_to_noise(&output.read(gl)?, &truth.read(gl)?);
            }
        } else if output.read(gl)? == truth.read(gl)? {
            let name = case.name;
            let faster = full_time.div_duration_f64(frameless_time);
            let rest = id + 1 - end;
            let shaded = 100.0 * shaded;
            println!(
                "| {name} | {full_time:.2?} | {frameless_time:.2?} | {faster:.2}x | {shaded:.1}% | {psnr:.1} dB | {rest} |"
            );
            return Ok(());
        }
    }
    bail!("{}: the picture does not converge", case.name)
}

/// Times `work` until the GPU has finished it. For a software driver this is the process's CPU time, which other
/// programs do not inflate.
fn time(gl: &mut Gl, work: impl FnOnce(&mut Gl) -> uniformly::Result<()>) -> Result<Duration> {
    let is_software = gl.name().contains("llvmpipe");
    let clock = Instant::now();
    let cpu = ProcessTime::now();
    work(gl)?;
    // SAFETY: the one context is current.
    unsafe { gl.glow().finish() };
    Ok(if is_software { cpu.elapsed() } else { clock.elapsed() })
}

/// The fraction of the tiles that the last frame shaded.
fn share_shaded(gl: &mut Gl, frameless: &Frameless<Bulb>) -> Result<f64> {
    let waits = frameless.waits().context("nothing was drawn")?.read_integers(gl)?;
    Ok(waits.iter().filter(|wait| wait.x == 0).count() as f64 / waits.len() as f64)
}

/// The PSNR of linear light, in decibels.
fn peak_signal_to_noise(picture: &[Vec4], truth: &[Vec4]) -> f64 {
    let squares: f64 = picture.iter().zip(truth).map(|(a, b)| f64::from(a.distance_squared(*b))).sum();
    -10.0 * (squares / (3 * truth.len()) as f64).log10()
}
