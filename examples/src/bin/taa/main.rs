//! Temporal antialiasing over meshes of our own.

mod camera;
mod mesh;
mod scene;
mod shapes;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use uniformly::{
    Attachments, Convention, Epoch, Format, Frame, FrameHistory, Gl, Sampler2D, Shader, Taa, Target, Uniforms,
    glam::{UVec2, Vec2},
    jittered,
};
use uniformly_examples::{Canvas, Example, Key, NamedKey, Options, report, show};

use camera::Camera;
use scene::Scene;

/// Orbits a scene with temporal antialiasing. In the window, T switches it, C cuts the camera and Space stops it.
#[derive(Parser)]
#[command(name = "taa")]
struct Args {
    /// Start with TAA off
    #[arg(long)]
    no_taa: bool,

    /// Start with the camera standing still
    #[arg(long)]
    still: bool,

    /// How many frames to draw, at 60 a second, for a picture file, which gets the last
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,

    #[command(flatten)]
    options: Options,
}

#[derive(Uniforms, Default)]
#[shader(fragment = "src/bin/taa/tone_map.frag")]
struct ToneMap {
    light: Sampler2D,
}

struct Orbit {
    scene: Scene,
    camera: Camera,
    lit: Target,
    smoothed: Target,
    history: FrameHistory,
    epoch: Epoch,
    frame_id: u64,
    taa: Taa,
    taa_is_on: bool,
    tone_map: Shader<ToneMap>,
    frames_for_file: u32,
}

impl Orbit {
    fn new(gl: &mut Gl, args: &Args) -> Result<Self> {
        let with_depth = Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth24), samples: 1 };
        Ok(Self {
            scene: Scene::new(gl)?,
            camera: Camera::new(!args.still),
            lit: Target::with(gl, UVec2::ZERO, with_depth)?,
            smoothed: Target::new(gl, UVec2::ZERO, Format::Rgba16F)?,
            history: FrameHistory::new(Convention::OPENGL),
            epoch: Epoch::new(),
            frame_id: 0,
            taa: Taa::default(),
            taa_is_on: !args.no_taa,
            tone_map: Shader::default(),
            frames_for_file: args.frames,
        })
    }
}

impl Example for Orbit {
    fn canvas(&self) -> Canvas {
        Canvas::Scene
    }

    fn draw(&mut self, gl: &mut Gl, target: &Target, seconds: f32) -> Result<()> {
        let size = target.size();
        self.lit.resize(gl, size)?;
        self.smoothed.resize(gl, size)?;
        self.camera.advance_to(seconds);
        self.frame_id += 1;

        // The history gets the camera without jitter, and notices a resize or a cut by itself.
        let (projection, view) = (self.camera.projection(size), self.camera.view());
        self.history.capture(self.frame_id, projection * view, size, self.epoch);
        let jitter = if self.taa_is_on { self.taa.jitter(self.frame_id) } else { Vec2::ZERO };
        self.scene.draw(gl, &self.lit, jittered(projection, jitter, size), view)?;

        let mut light = self.lit.sampler();
        if self.taa_is_on {
            let frame = Frame::new(&self.history, jitter, light, self.lit.depth_sampler());
            self.taa.apply(gl, &frame, &self.smoothed)?;
            light = self.smoothed.sampler();
        }
        self.tone_map.light = light;
        Ok(self.tone_map.draw(gl, target)?)
    }

    fn title(&self) -> String {
        let taa = if self.taa_is_on { "on" } else { "off" };
        let motion = if self.camera.is_moving { "stop" } else { "orbit" };
        format!("TAA {taa} | T: switch | C: cut the camera | Space: {motion}")
    }

    fn key(&mut self, key: Key<&str>) {
        match key {
            Key::Character("t") => self.taa_is_on ^= true,
            Key::Character("c") => {
                self.camera.cut();
                // Nothing of the last frame can be used after a cut.
                self.epoch = Epoch::new();
            }
            Key::Named(NamedKey::Space) => self.camera.is_moving ^= true,
            _ => {}
        }
    }

    fn is_animated(&self) -> bool {
        self.camera.is_moving || self.taa_is_on
    }

    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<> {
        (0..self.frames_for_file).map(|frame| frame as f32 / 60.0)
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    report(show("taa", &args.options, &[], |gl| Orbit::new(gl, &args)))
}
