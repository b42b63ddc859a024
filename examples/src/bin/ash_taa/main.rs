//! `Taa` inside a plain ash program. This file has all that it takes; the others are the program as it was before.

mod frames;
mod host;
mod pipeline;
mod scene;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::Parser;
use uniformly::{
    Convention, Epoch, Frame, FrameHistory, Present, Rows, Taa, Target, Texture, Vulkan,
    ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage},
    glam::{
        Mat4, UVec2, Vec2, Vec3,
        camera::rh::{proj, view},
        vec3,
    },
    jittered,
    vulkan::{HostImage, Raw},
};
use uniformly_examples::{Frames, parse_size, report, unused_name};

use frames::Slot;
use host::{Host, Image};
use pipeline::{COLOR_LAYOUT, DEPTH_LAYOUT};
use scene::Scene;

const FRAMES_IN_FLIGHT: usize = 2;

/// Embeds temporal antialiasing in a renderer that has its own Vulkan device and pipelines, and writes its last frame.
#[derive(Parser)]
#[command(name = "ash_taa")]
struct Args {
    /// Leave the edges jagged
    #[arg(long)]
    no_taa: bool,

    /// Keep the camera where it starts
    #[arg(long)]
    still: bool,

    #[command(flatten)]
    frames: Frames,

    /// The picture to write [default: ash_taa.png, or the next name that is free]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// The size of the picture
    #[arg(long, value_name = "WxH", default_value = "960x540", value_parser = parse_size)]
    size: UVec2,

    /// Turn on Vulkan's validation layer, and fail if it has anything to say
    #[arg(long)]
    validate: bool,
}

/// A camera that circles and rises, in Vulkan's clip space: y points down, and depth runs from 0 to 1.
fn camera(seconds: f32, size: UVec2) -> Mat4 {
    let angle = 0.2 + 0.3 * seconds.sin();
    let eye = vec3(7.5 * angle.sin(), 2.2 + 1.5 * seconds.sin(), 7.5 * angle.cos());
    proj::vulkan::perspective(0.7, size.x as f32 / size.y as f32, 0.5, 50.0)
        * view::look_at_mat4(eye, Vec3::Y * 0.9, Vec3::Y)
}

/// uniformly finds the image in the layout `entry`, and leaves it in `exit`.
fn lent(Image { raw, format, usage, .. }: Image, entry: Layout, exit: Layout) -> HostImage {
    HostImage { raw, format, usage, levels: 1, entry, exit }
}

/// The last frame as sRGB bytes, top row first.
fn render(host: &Host, vulkan: &mut Vulkan, &Args { no_taa, still, frames, size, .. }: &Args) -> Result<Vec<u8>> {
    let mut scene = Scene::new(host, size, FRAMES_IN_FLIGHT)?;
    let picture = host.image(size, vk::Format::R8G8B8A8_SRGB, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
    let mut slots = (0..FRAMES_IN_FLIGHT).map(|_| Slot::new(host)).collect::<Result<Vec<_>>>()?;

    let written = lent(picture, Layout::UNDEFINED, Layout::TRANSFER_SRC_OPTIMAL);
    // SAFETY: the images are as described, and live as long as the host.
    let (color, depth, output) = unsafe {
        (
            Texture::from_vulkan(vulkan, lent(scene.color, COLOR_LAYOUT, COLOR_LAYOUT), size, Rows::TopFirst)?,
            Texture::from_vulkan(vulkan, lent(scene.depth, DEPTH_LAYOUT, DEPTH_LAYOUT), size, Rows::TopFirst)?,
            Target::from_vulkan(vulkan, &[written], size, Rows::TopFirst)?,
        )
    };
    let (mut history, epoch) = (FrameHistory::new(Convention::VULKAN), Epoch::new());
    let (mut taa, mut copy, mut in_flight) = (Taa::default(), Present::default(), [None; FRAMES_IN_FLIGHT]);

    for (id, seconds) in (0..).zip(frames.times()) {
        let (slot, camera) = (id as usize % FRAMES_IN_FLIGHT, camera(if still { 0.0 } else { seconds }, size));
        let jitter = if no_taa { Vec2::ZERO } else { taa.jitter(id) };
        history.capture(id, camera, size, epoch);
        let frame = Frame::new(&history, jitter, color.sampler(), depth.sampler());

        // SAFETY: `submit` has waited for the slot's last frame, and submits this one once, in order.
        let (recorded, filtered) = slots[slot].submit(|commands| unsafe {
            if let Some(finished) = in_flight[slot] {
                vulkan.retire(finished);
            }
            scene.draw(&host.device, commands, slot, jittered(camera, jitter, size));
            vulkan.record(commands, |vulkan| match no_taa {
                true => copy.draw(vulkan, color.sampler(), &output),
                false => taa.apply(vulkan, &frame, &output),
            })
        })?;
        in_flight[slot] = Some(recorded);
        filtered?;
    }
    // SAFETY: uniformly has left it in the layout for copying, behind a barrier.
    unsafe { slots[0].read(picture, size) }
}

fn run(args: &Args) -> Result<()> {
    let host = Host::new(args.validate)?;
    let Host { physical_device, features, .. } = host;
    let (instance, device) = (host.instance.clone(), host.device.clone());
    // SAFETY: this is true of the device. `vulkan` is dropped before `host`, and after the wait.
    let bytes = unsafe {
        let mut vulkan =
            Vulkan::from_raw(Raw { instance, physical_device, device, features, shader_draw_parameters: false })?;
        let rendered = render(&host, &mut vulkan, args);
        host.device.device_wait_idle()?;
        rendered?
    };

    let path = args.out.clone().map_or_else(|| unused_name("ash_taa", "png"), Ok)?;
    let picture = image::RgbaImage::from_raw(args.size.x, args.size.y, bytes).context("the picture is cut short")?;
    image::DynamicImage::from(picture).into_rgb8().save(&path).with_context(|| path.display().to_string())?;
    eprintln!("Wrote {}", path.display());
    Ok(())
}

fn main() -> ExitCode {
    report(run(&Args::parse()))
}
