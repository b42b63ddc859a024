//! Many moving objects in a hierarchy of transforms, drawn by a loop or by a batch, with the same GLSL.

#![forbid(unsafe_code)]

mod hierarchy;

use std::{process::ExitCode, time::Instant};

use anyhow::Result;
use clap::Parser;
use uniformly::{
    Attachments, Batch, Compare, DrawState, Format, Gpu, Mesh, Present, Shader, Target, Transform, TransformStack,
    Uniforms, Vertex,
    glam::{Mat4, UVec2, Vec3, camera::rh, vec3, vec4},
    gpu::Stats,
};
use uniformly_examples::{Canvas, Clock, Example, Key, NamedKey, Options, report, show};

/// Draws a swarm whose every dart moves. In the window, B switches between the batch and the loop, and Space stops it.
#[derive(Parser)]
#[command(name = "swarm")]
struct Args {
    /// How many darts there are
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(..=2_000_000))]
    objects: u32,

    /// Start with a draw call for each dart, and not with the batch
    #[arg(long = "loop")]
    is_loop: bool,

    #[command(flatten)]
    options: Options,
}

#[derive(Uniforms, Default)]
#[shader(vertex = "src/bin/swarm/dart.vert", fragment = "src/bin/swarm/dart.frag", attributes = Corner)]
struct Darts {
    view_projection: Mat4,
    model: Transform,
    tint: Vec3,
}

/// The fields of `Darts` that differ from one dart to the next.
#[derive(Uniforms)]
struct Dart {
    model: Transform,
    tint: Vec3,
}

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec3,
}

const CORNERS: [Vec3; 4] =
    [vec3(0.0, 0.0, 0.16), vec3(-0.07, -0.04, -0.08), vec3(0.07, -0.04, -0.08), vec3(0.0, 0.08, -0.08)];
const INDICES: [u16; 12] = [0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2];

struct Swarm {
    args: Args,
    clock: Clock,
    stack: TransformStack,
    mesh: Mesh<Corner>,
    looped: Shader<Darts>,
    batch: Batch<Darts, Dart>,
    /// The darts are drawn here first, since the target of a picture file has no depth buffer.
    scene: Target,
    present: Present,
    /// The draws and uploads that the darts took in the last frame.
    stats: Stats,
    /// The CPU time that it took to issue them.
    milliseconds: f32,
}

impl Swarm {
    fn new(gpu: &mut Gpu, args: Args) -> Result<Self> {
        let attachments = Attachments { colors: &[Format::Srgba8], depth: Some(Format::Depth24), samples: 1 };
        Ok(Self {
            args,
            clock: Clock::new(true),
            stack: TransformStack::new(),
            mesh: Mesh::indexed(gpu, &CORNERS.map(|position| Corner { position }), &INDICES)?,
            looped: Shader::default(),
            batch: Batch::new(Darts::default()),
            scene: Target::with(gpu, UVec2::ZERO, attachments)?,
            present: Present::default(),
            stats: Stats::default(),
            milliseconds: 0.0,
        })
    }

    fn draw_darts(&mut self, gpu: &mut Gpu, view_projection: Mat4) -> uniformly::Result<()> {
        let Self { stack, mesh, looped, batch, scene, .. } = self;
        let state = DrawState::default().depth(Compare::Less);
        let count = self.args.objects as usize;
        let seconds = self.clock.seconds();
        if self.args.is_loop {
            looped.set_view_projection(view_projection);
            return looped.draw_meshes(gpu, scene, &state, |pass| {
                hierarchy::walk(stack, count, seconds, |model, tint| {
                    pass.set_model(model);
                    pass.set_tint(tint);
                    pass.mesh(mesh)
                })
            });
        }
        batch.set_view_projection(view_projection);
        batch.clear();
        hierarchy::walk(stack, count, seconds, |model, tint| {
            batch.push(Dart { model, tint });
            Ok(())
        })?;
        batch.draw_mesh(gpu, scene, &state, mesh)
    }
}

impl Example for Swarm {
    fn canvas(&self) -> Canvas {
        Canvas::Scene
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        self.clock.advance_to(seconds);
        let size = target.size().max(UVec2::ONE);
        self.scene.resize(gpu, size)?;
        self.scene.clear(gpu, vec4(0.004, 0.005, 0.01, 1.0), 1.0)?;
        let projection = rh::proj::opengl::perspective(0.8, size.x as f32 / size.y as f32, 1.0, 200.0);
        let view = rh::view::look_at_mat4(vec3(0.0, 26.0, 58.0), vec3(0.0, -6.0, 4.0), Vec3::Y);

        let stats_before = gpu.stats();
        let start = Instant::now();
        self.draw_darts(gpu, projection * view)?;
        self.stats = gpu.stats() - stats_before;
        self.milliseconds = start.elapsed().as_secs_f32() * 1e3;
        Ok(self.present.draw(gpu, self.scene.sampler(), target)?)
    }

    fn title(&self) -> String {
        let way = if self.args.is_loop { "loop" } else { "batch" };
        let Stats { draws, uploads, bytes, .. } = self.stats;
        let counters = format!("{draws} draws, {uploads} uploads, {} KiB, {:.1} ms", bytes / 1024, self.milliseconds);
        format!("{} objects by {way}: {counters} | B: loop or batch | Space", self.args.objects)
    }

    fn key(&mut self, key: Key<&str>) {
        match key {
            Key::Character("b") => self.args.is_loop = !self.args.is_loop,
            Key::Named(NamedKey::Space) => self.clock.toggle(),
            _ => {}
        }
    }

    fn is_animated(&self) -> bool {
        self.clock.is_running
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    report(show("swarm", &args.options.clone(), &[], |gpu| Swarm::new(gpu, args)))
}
