//! `Taa` inside a renderer that is written in plain ash.
//!
//! This file has all the code that adding `Taa` takes. The other files are the *host*: a renderer with its own device,
//! pipeline and frames in flight.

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

use frames::FrameSlot;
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

/// Describes one of the host's images to uniformly, which finds it in the layout `entry` and leaves it in `exit`.
fn host_image(Image { raw, format, usage, .. }: Image, entry: Layout, exit: Layout) -> HostImage {
    HostImage { raw, format, usage, levels: 1, entry, exit }
}

/// Draws all the frames, and returns the last one as sRGB bytes, top row first.
fn render(host: &Host, vulkan: &mut Vulkan, &Args { no_taa, still, frames, size, .. }: &Args) -> Result<Vec<u8>> {
    let mut scene = Scene::new(host, size, FRAMES_IN_FLIGHT)?;
    let picture = host.image(size, vk::Format::R8G8B8A8_SRGB, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
    let mut slots = (0..FRAMES_IN_FLIGHT).map(|_| FrameSlot::new(host)).collect::<Result<Vec<_>>>()?;

    let color = host_image(scene.color, COLOR_LAYOUT, COLOR_LAYOUT);
    let depth = host_image(scene.depth, DEPTH_LAYOUT, DEPTH_LAYOUT);
    let output = host_image(picture, Layout::UNDEFINED, Layout::TRANSFER_SRC_OPTIMAL);
    // SAFETY: the image is as described, and lives as long as the host.
    let color = unsafe { Texture::from_vulkan(vulkan, color, size, Rows::TopFirst) }?;
    // SAFETY: the image is as described, and lives as long as the host.
    let depth = unsafe { Texture::from_vulkan(vulkan, depth, size, Rows::TopFirst) }?;
    // SAFETY: the image is as described, and lives as long as the host.
    let output = unsafe { Target::from_vulkan(vulkan, &[output], size, Rows::TopFirst) }?;

    let mut history = FrameHistory::new(Convention::VULKAN);
    let epoch = Epoch::new();
    let mut taa = Taa::default();
    let mut copy = Present::default();
    // uniformly's id of the frame that each slot last submitted.
    let mut in_flight = [None; FRAMES_IN_FLIGHT];

    for (id, seconds) in (0..).zip(frames.times()) {
        let slot = id as usize % FRAMES_IN_FLIGHT;
        let camera = camera(if still { 0.0 } else { seconds }, size);
        let jitter = if no_taa { Vec2::ZERO } else { taa.jitter(id) };
        history.capture(id, camera, size, epoch);
        let frame = Frame::new(&history, jitter, color.sampler(), depth.sampler());

        // SAFETY: `submit` has waited for the slot's last frame, and submits this one once, in order.
        let (recorded, filtered) = slots[slot].submit(|commands| unsafe {
            if let Some(finished) = in_flight[slot] {
                vulkan.retire(finished);
            }
            scene.draw(&host.device, commands, slot, jittered(camera, jitter, size));
            vulkan.record(commands, |vulkan| {
                if no_taa { copy.draw(vulkan, color.sampler(), &output) } else { taa.apply(vulkan, &frame, &output) }
            })
        })?;
        in_flight[slot] = Some(recorded);
        filtered?;
    }
    // SAFETY: uniformly has left the picture in the layout for copying, behind a barrier.
    unsafe { slots[0].read(picture, size) }
}

fn run(args: &Args) -> Result<()> {
    let host = Host::new(args.validate)?;
    let Host { physical_device, features, .. } = host;
    let instance = host.instance.clone();
    let device = host.device.clone();
    // SAFETY: the handles and features are those of the host's device. `vulkan` is dropped after the wait for the device,
    // and before `host`.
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
