//! Frameless rendering of a ray-marched fractal.

mod bulb;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use uniformly::{Convention, Epoch, FrameHistory, Frameless, Gpu, Shader, Target};
use uniformly_examples::{Canvas, Clock, Example, Frames, Key, NamedKey, Options, parse_fraction, report, show};

use bulb::Bulb;

/// Circles a Mandelbulb, and shades only a part of it each frame.
///
/// In the window, F switches that, R switches reprojection, Up and Down change the share, P changes the fractal's power
/// and Space stops the camera.
#[derive(Parser)]
#[command(name = "fractal")]
struct Args {
    /// Shade every pixel of every frame
    #[arg(long)]
    full: bool,

    /// Leave waiting pixels where they are, which shows the tiles
    #[arg(long)]
    no_reprojection: bool,

    /// The share of the pixels that a frame shades
    #[arg(long, default_value_t = 0.25, value_parser = parse_fraction)]
    share: f32,

    /// How far a pixel moves to its new value when it is shaded
    #[arg(long, default_value_t = 1.0, value_parser = parse_fraction)]
    blend: f32,

    /// Start with the camera standing still
    #[arg(long)]
    still: bool,

    #[command(flatten)]
    frames: Frames,

    #[command(flatten)]
    options: Options,
}

struct Fractal {
    args: Args,
    frameless: Frameless<Bulb>,
    history: FrameHistory,
    epoch: Epoch,
    frame_id: u64,
    clock: Clock,
    power: i32,
}

impl Fractal {
    fn new(args: Args) -> Self {
        Self {
            frameless: Frameless::default(),
            history: FrameHistory::new(Convention::OPENGL),
            epoch: Epoch::new(),
            frame_id: 0,
            clock: Clock::new(!args.still),
            power: 8,
            args,
        }
    }
}

impl Example for Fractal {
    fn canvas(&self) -> Canvas {
        Canvas::Scene
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        let elapsed = self.clock.advance_to(seconds);
        let (bulb, camera) = Bulb::seen_after(self.clock.seconds(), self.power, target.size());
        self.frame_id += 1;
        self.history.capture(self.frame_id, camera, target.size(), self.epoch);
        // `Frameless` derefs to its `Shader`, and the `Shader` to its struct.
        **self.frameless = bulb;
        if self.args.full {
            return Ok(Shader::draw(&mut self.frameless, gpu, target)?);
        }

        let settings = self.frameless.settings_mut();
        settings.share = self.args.share;
        settings.blend = self.args.blend;
        // `share` applies to each `period`. With a fixed period, a slow frame would span several and shade every pixel.
        settings.period = elapsed.max(1e-6);
        if self.args.no_reprojection {
            self.frameless.draw(gpu, elapsed, target)?;
        } else {
            self.frameless.draw_reprojected(gpu, &self.history, elapsed, target)?;
        }
        Ok(())
    }

    fn title(&self) -> String {
        let percent = if self.args.full { 100.0 } else { 100.0 * self.args.share };
        let reprojection = if self.args.no_reprojection { "off" } else { "on" };
        format!("{percent:.0}% a frame | F: all | Up, Down: share | R: reprojection {reprojection} | P: power | Space")
    }

    fn key(&mut self, key: Key<&str>) {
        match key {
            Key::Character("f") => self.args.full = !self.args.full,
            Key::Character("r") => self.args.no_reprojection = !self.args.no_reprojection,
            Key::Character("p") => self.power = if self.power < 10 { self.power + 1 } else { 4 },
            Key::Named(NamedKey::ArrowUp) => self.args.share = (self.args.share * 2.0).min(1.0),
            Key::Named(NamedKey::ArrowDown) => self.args.share = (self.args.share / 2.0).max(1.0 / 64.0),
            Key::Named(NamedKey::Space) => self.clock.toggle(),
            _ => {}
        }
    }

    fn is_animated(&self) -> bool {
        self.clock.is_running || !self.args.full
    }

    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<> {
        self.args.frames.times()
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    report(show("fractal", &args.options.clone(), &[], |_| Ok(Fractal::new(args))))
}
