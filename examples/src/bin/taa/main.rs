//! All the temporal filters, over a scene of meshes. `pane.rs` connects the filters, and `mesh.vert` and `lit.frag` make
//! the motion vectors.

#![forbid(unsafe_code)]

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
    main_camera: Camera,
    main_pane: Pane,
    /// The camera for the left half of a split screen, when that shows another view.
    second_camera: Camera,
    /// The left half of a split screen.
    second_pane: Pane,
    switches: Switches,
    clock: Clock,
    frame_id: u64,
    frames: Frames,
}

impl Orbit {
    fn new(gpu: &mut Gpu, args: &Args) -> Result<Self> {
        let main_camera = Camera::default();
        let mut second_camera = main_camera;
        second_camera.cut();
        Ok(Self {
            scene: Scene::new(gpu)?,
            clouds: Clouds::new(gpu)?,
            main_camera,
            main_pane: Pane::new(gpu)?,
            second_camera,
            second_pane: Pane::new(gpu)?,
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
        let cloud_shade = if clouds { Some(self.clouds.draw(gpu, now.seconds, elapsed)?) } else { None };
        self.scene.advance(now.seconds, noise, cloud_shade);

        let Self { scene, main_camera, main_pane, second_camera, second_pane, .. } = self;
        let (left_camera, left_filters) = match split {
            Split::Off => return main_pane.draw(gpu, scene, main_camera, now, filters, target),
            Split::Unfiltered => (*main_camera, Filters { no_taa: true, ..Filters::default() }),
            Split::Camera => (*second_camera, filters),
        };
        let size = target.size();
        let middle = size.x / 2;
        let left = target.region(UVec2::ZERO, size.with_x(middle));
        let right = target.region(uvec2(middle, 0), size);
        second_pane.draw(gpu, scene, &left_camera, now, left_filters, &left)?;
        main_pane.draw(gpu, scene, main_camera, now, filters, &right)
    }

    fn title(&self) -> String {
        let motion = if self.clock.is_running { "stop" } else { "orbit" };
        format!("{} | C: cut | Space: {motion}", self.switches.title())
    }

    fn key(&mut self, key: Key<&str>) {
        match key {
            Key::Character("c") => self.main_camera.cut(),
            Key::Named(NamedKey::Space) => self.clock.toggle(),
            key => self.switches.key(key),
        }
    }

    fn is_animated(&self) -> bool {
        self.clock.is_running || self.switches.changes_every_frame()
    }

    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<> {
        self.frames.times()
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    report(show("taa", &args.options, &[], |gpu| Orbit::new(gpu, &args)))
}
