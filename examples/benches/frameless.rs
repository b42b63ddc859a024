//! How much faster `Frameless` draws the example's fractal than a plain draw does, and how near it comes.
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

const FRAME: f32 = 1.0 / 60.0;
/// Enough to link, and for the waits to spread out.
const WARM_UP: u32 = 6;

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
    CASES.iter().try_for_each(|case| measure(&mut gl, case, size, frames))
}

fn measure(gl: &mut Gl, case: &Case, size: UVec2, frames: u32) -> Result<()> {
    let (truth, output) = (Target::new(gl, size, Format::Rgba16F)?, Target::new(gl, size, Format::Rgba16F)?);
    let (mut full, mut frameless) = (Shader::<Bulb>::default(), Frameless::<Bulb>::default());
    *frameless.settings_mut() = FramelessSettings { share: case.share, tile: case.tile, ..Default::default() };
    let (mut history, epoch, end) = (FrameHistory::new(Convention::OPENGL), Epoch::new(), WARM_UP + frames);
    let (mut full_time, mut frameless_time, mut shaded, mut psnr) = (Duration::ZERO, Duration::ZERO, 0.0, 0.0);

    // The two take turns, so that a busy machine slows both alike. After `end` the camera rests.
    for id in 0..end + 64 {
        let seconds = if case.is_moving { id.min(end - 1) as f32 * FRAME } else { 0.0 };
        let (bulb, camera) = Bulb::seen_after(seconds, 8, size);
        (*full, **frameless) = (bulb.clone(), bulb);
        history.capture(id.into(), camera, size, epoch);
        let part = time(gl, |gl| match case.is_reprojected {
            true => frameless.draw_reprojected(gl, &history, FRAME, &output),
            false => frameless.draw(gl, FRAME, &output),
        })?;
        if id < end {
            let whole = time(gl, |gl| full.draw(gl, &truth))?;
            if id >= WARM_UP {
                (full_time, frameless_time) = (full_time + whole / frames, frameless_time + part / frames);
                shaded += share_shaded(gl, &frameless)? / f64::from(frames);
            }
            if id + 1 == end {
                psnr = peak_signal_to_noise(&output.read(gl)?, &truth.read(gl)?);
            }
        } else if output.read(gl)? == truth.read(gl)? {
            let (name, faster, rest) = (case.name, full_time.div_duration_f64(frameless_time), id + 1 - end);
            let shaded = 100.0 * shaded;
            println!(
                "| {name} | {full_time:.2?} | {frameless_time:.2?} | {faster:.2}x | {shaded:.1}% | {psnr:.1} dB | {rest} |"
            );
            return Ok(());
        }
    }
    bail!("{}: the picture does not converge", case.name)
}

/// By the clock on a GPU. A software driver's work is this process's CPU time, which other programs do not inflate.
fn time(gl: &mut Gl, work: impl FnOnce(&mut Gl) -> uniformly::Result<()>) -> Result<Duration> {
    let is_software = gl.name().contains("llvmpipe");
    let (clock, cpu) = (Instant::now(), ProcessTime::now());
    work(gl)?;
    // SAFETY: the one context is current.
    unsafe { gl.glow().finish() };
    Ok(if is_software { cpu.elapsed() } else { clock.elapsed() })
}

fn share_shaded(gl: &mut Gl, frameless: &Frameless<Bulb>) -> Result<f64> {
    let waits = frameless.waits().context("nothing was drawn")?.read_integers(gl)?;
    Ok(waits.iter().filter(|wait| wait.x == 0).count() as f64 / waits.len() as f64)
}

/// In decibels, of linear light.
fn peak_signal_to_noise(picture: &[Vec4], truth: &[Vec4]) -> f64 {
    let squares: f64 = picture.iter().zip(truth).map(|(a, b)| f64::from(a.distance_squared(*b))).sum();
    -10.0 * (squares / (3 * truth.len()) as f64).log10()
}
