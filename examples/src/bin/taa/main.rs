//! The temporal filters over meshes of our own. `pane.rs` wires them, and `mesh.vert` makes the motion vectors.

mod camera;
mod clouds;
mod pane;
mod scene;
mod shapes;
mod switches;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use uniformly::{
    Gpu, Target,
    glam::{UVec2, uvec2},
};
use uniformly_examples::{Canvas, Clock, Example, Frames, Key, NamedKey, Options, report, show};

use camera::Camera;
use clouds::Clouds;
use pane::{Moment, Pane};
use scene::Scene;
use switches::{Filters, Split, Switches};

/// Orbits a scene with temporal antialiasing, and the other temporal filters. In the window, C cuts the camera and
/// Space stops all motion.
#[derive(Parser)]
#[command(name = "taa")]
struct Args {
    /// Start with everything standing still
    #[arg(long)]
    still: bool,

    #[command(flatten)]
    frames: Frames,

    #[command(flatten)]
    switches: Switches,

    #[command(flatten)]
    options: Options,
}

struct Orbit {
    scene: Scene,
    clouds: Clouds,
    cameras: [Camera; 2],
    panes: [Pane; 2],
    switches: Switches,
    clock: Clock,
    frame_id: u64,
    frames: Frames,
}

impl Orbit {
    fn new(gpu: &mut Gpu, args: &Args) -> Result<Self> {
        let mut cameras = [Camera::default(); 2];
        cameras[1].cut();
        Ok(Self {
            scene: Scene::new(gpu)?,
            clouds: Clouds::new(gpu)?,
            cameras,
            panes: [Pane::new(gpu)?, Pane::new(gpu)?],
            switches: args.switches,
            clock: Clock::new(!args.still),
            frame_id: 0,
            frames: args.frames,
        })
    }
}

impl Example for Orbit {
    fn canvas(&self) -> Canvas {
        Canvas::Scene
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        let Switches { filters, noise, clouds, split } = self.switches;
        let elapsed = self.clock.advance_to(seconds);
        self.frame_id += 1;
        let now = Moment { frame_id: self.frame_id, seconds: self.clock.seconds() };
        let cloud_shade = clouds.then(|| self.clouds.draw(gpu, now.seconds, elapsed)).transpose()?;
        self.scene.advance(now.seconds, noise, cloud_shade);

        let ([main, second], [main_camera, second_camera]) = (&mut self.panes, &self.cameras);
        let (camera, left_filters) = match split {
            Split::Off => return main.draw(gpu, &mut self.scene, main_camera, now, filters, target),
            Split::Unfiltered => (main_camera, Filters { no_taa: true, ..Filters::default() }),
            Split::Camera => (second_camera, filters),
        };
        let (size, middle) = (target.size(), target.size().x / 2);
        let (left, right) = (target.region(UVec2::ZERO, size.with_x(middle)), target.region(uvec2(middle, 0), size));
        second.draw(gpu, &mut self.scene, camera, now, left_filters, &left)?;
        main.draw(gpu, &mut self.scene, main_camera, now, filters, &right)
    }

    fn title(&self) -> String {
        let motion = if self.clock.is_running { "stop" } else { "orbit" };
        format!("{} | C: cut | Space: {motion}", self.switches.title())
    }

    fn key(&mut self, key: Key<&str>) {
        match key {
            Key::Character("c") => self.cameras[0].cut(),
            Key::Named(NamedKey::Space) => self.clock.is_running ^= true,
            key => self.switches.key(key),
        }
    }

    fn is_animated(&self) -> bool {
        self.clock.is_running || self.switches.need_frames()
    }

    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<> {
        self.frames.times()
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    report(show("taa", &args.options, &[], |gpu| Orbit::new(gpu, &args)))
}
