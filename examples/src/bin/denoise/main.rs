//! `Denoise` over a path tracer that traces one path a pixel.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use uniformly::{
    Attachments, Convention, Denoise, Epoch, Format, Frame, FrameHistory, Gpu, Present, Shader, Target, Uniforms,
    glam::{
        Mat4, UVec2, Vec2, Vec3,
        camera::rh::{proj::opengl, view},
        vec3,
    },
};
use uniformly_examples::{Canvas, Clock, Example, Frames, Key, NamedKey, Options, report, show};

/// Traces one path a pixel, and removes the noise. In the window, D switches that, L moves the lamp and Space stops the
/// camera.
#[derive(Parser)]
#[command(name = "denoise")]
struct Args {
    /// Start with the denoiser off
    #[arg(long)]
    no_denoise: bool,

    /// How many paths to trace for each pixel of each frame
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1024))]
    paths: u32,

    /// Start with the camera standing still
    #[arg(long)]
    still: bool,

    #[command(flatten)]
    frames: Frames,

    #[command(flatten)]
    options: Options,
}

const LAMPS: [Vec3; 2] = [vec3(2.2, 4.2, 0.8), vec3(-1.2, 3.4, 3.2)];

#[derive(Uniforms, Default)]
#[shader(fragment = "src/bin/denoise/trace.frag")]
struct Tracer {
    eye: Vec3,
    world_to_clip: Mat4,
    clip_to_world: Mat4,
    lamp: Vec3,
    paths: u32,
    seed: u32,
}

struct Room {
    tracer: Shader<Tracer>,
    /// The path tracer's outputs: colour, normal, albedo and depth.
    traced: Target,
    history: FrameHistory,
    epoch: Epoch,
    frame_id: u64,
    denoise: Denoise,
    denoise_is_on: bool,
    present: Present,
    clock: Clock,
    frames: Frames,
}

impl Room {
    fn new(gpu: &mut Gpu, args: &Args) -> Result<Self> {
        let colors = &[Format::Rgba16F, Format::Rgba16F, Format::Rgba16F, Format::R32F];
        Ok(Self {
            tracer: Shader::new(Tracer { lamp: LAMPS[0], paths: args.paths, ..Tracer::default() }),
            traced: Target::with(gpu, UVec2::ZERO, Attachments { colors, ..Attachments::default() })?,
            history: FrameHistory::new(Convention::OPENGL),
            epoch: Epoch::new(),
            frame_id: 0,
            denoise: Denoise::default(),
            denoise_is_on: !args.no_denoise,
            present: Present::default(),
            clock: Clock::new(!args.still),
            frames: args.frames,
        })
    }
}

impl Example for Room {
    fn canvas(&self) -> Canvas {
        Canvas::Scene
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        let size = target.size();
        self.traced.resize(gpu, size)?;
        self.clock.advance_to(seconds);
        self.frame_id += 1;

        let angle = 0.6 + 0.45 * (0.4 * self.clock.seconds()).sin();
        let eye = vec3(5.0 * angle.sin(), 2.4, 5.0 * angle.cos());
        let projection = opengl::perspective(0.55, size.x.max(1) as f32 / size.y.max(1) as f32, 0.5, 50.0);
        let camera = projection * view::look_at_mat4(eye, vec3(-0.5, 0.7, -0.5), Vec3::Y);
        self.history.capture(self.frame_id, camera, size, self.epoch);

        self.tracer.eye = eye;
        self.tracer.world_to_clip = camera;
        self.tracer.clip_to_world = self.history.inverse();
        self.tracer.seed = self.frame_id as u32;
        self.tracer.draw(gpu, &self.traced)?;

        let [color, normal, albedo, depth] = [0, 1, 2, 3].map(|index| self.traced.output_sampler(index));
        if !self.denoise_is_on {
            return Ok(self.present.draw(gpu, color, target)?);
        }
        // Only the camera moves, so depth gives all the motion. The denoiser notices a change of light by itself.
        let frame = Frame::new(&self.history, Vec2::ZERO, color, depth).normal(normal).albedo(albedo);
        Ok(self.denoise.apply(gpu, &frame, target)?)
    }

    fn title(&self) -> String {
        let denoise = if self.denoise_is_on { "on" } else { "off" };
        format!("Denoise {denoise} | D: switch | L: move the lamp | Space: stop or go")
    }

    fn key(&mut self, key: Key<&str>) {
        match key {
            Key::Character("d") => self.denoise_is_on = !self.denoise_is_on,
            Key::Character("l") => self.tracer.lamp = if self.tracer.lamp == LAMPS[0] { LAMPS[1] } else { LAMPS[0] },
            Key::Named(NamedKey::Space) => self.clock.toggle(),
            _ => {}
        }
    }

    fn is_animated(&self) -> bool {
        true
    }

    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<> {
        self.frames.times()
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    report(show("denoise", &args.options, &[], |gpu| Room::new(gpu, &args)))
}
