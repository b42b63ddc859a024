//! The viewer's command line.

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use uniformly::Reflect;
use uniformly_examples::{Frames, Options, report, show};
use uniformly_viewer::{Antialiasing, Shown, model::Model, ui::Viewer};

/// Shows a glTF model, or with none, a scene of its own.
///
/// Drag to orbit, drag with Shift or the right button to pan, and scroll to zoom.
#[derive(Parser)]
#[command(name = "viewer")]
struct Arguments {
    /// A .gltf or a .glb, and an equirectangular .hdr or .exr to light it by
    files: Vec<PathBuf>,

    /// The scene to show if no model is given
    #[arg(long, value_enum, default_value_t = BuiltIn::Showroom)]
    scene: BuiltIn,

    #[arg(long, value_enum, default_value_t = Antialiasing::Taa)]
    antialiasing: Antialiasing,

    /// Draw the scene this many times smaller, from 1 to 3, and upscale it
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    upscale: f32,

    /// Blur what moves
    #[arg(long)]
    motion_blur: bool,

    /// The target to show
    #[arg(long, value_enum, value_name = "TARGET", default_value_t = Shown::Picture)]
    show: Shown,

    /// Where the camera starts, in degrees from +z towards +x
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    yaw: Option<f32>,

    /// Where the camera starts, in degrees above the horizon
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    pitch: Option<f32>,

    /// Whether the inspector is open [default: in a window, and not with --out]
    #[arg(long, value_name = "BOOL")]
    inspector: Option<bool>,

    #[command(flatten)]
    frames: Frames,

    #[command(flatten)]
    options: Options,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum BuiltIn {
    /// Samples of materials
    Showroom,
    /// 100,000 buildings, which a compute shader culls
    City,
    /// 300 rigid bodies in a turning cage
    Tumble,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let files: Vec<_> = arguments.files.iter().map(PathBuf::as_path).collect();
    report(show("viewer", &arguments.options, &files, |gpu| {
        let model = match arguments.scene {
            BuiltIn::Showroom => Model::showroom(),
            BuiltIn::City => Model::city(100_000),
            BuiltIn::Tumble => Model::tumble(300),
        };
        let mut viewer = Viewer::new(gpu, model, arguments.frames)?;
        for file in &files {
            viewer.open(gpu, file)?;
        }
        viewer.shows_inspector = arguments.inspector.unwrap_or(arguments.options.out.is_none());

        let settings = &mut viewer.renderer.settings;
        settings.antialiasing = arguments.antialiasing;
        settings.upscale = arguments.upscale;
        settings.motion_blur = arguments.motion_blur;
        settings.shown = arguments.show;
        let camera = &mut viewer.camera;
        camera.yaw = arguments.yaw.unwrap_or(camera.yaw);
        camera.pitch = arguments.pitch.unwrap_or(camera.pitch);
        // The `range` attributes of the two structs also check the command line.
        settings.check_rules()?;
        camera.check_rules()?;
        Ok(viewer)
    }))
}
