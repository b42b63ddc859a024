//! The time that each filter takes for a 1080p picture on both APIs, beside the textbook's TAA and FSR 2.

use std::time::{Duration, Instant};

use uniformly::{
    Convention, Denoise, Epoch, Format, Frame, FrameHistory, Gl, Gpu, MotionBlur, Result, Stage, Staged, Taa,
    TaaQuality, Target, Technique, Upscale, Vulkan,
    glam::{UVec2, Vec2, uvec2},
    jitter,
};
use uniformly_tests::quality::{Clip, EVENT, Scene, Shot, Textbook};

#[cfg(feature = "fsr2")]
use crate::fsr2::{self, Fsr2};
use crate::{arguments::time_per_column, inputs::Inputs};

const SIZE: UVec2 = uvec2(1920, 1080);
const ROUNDS: u32 = 5;
/// No round begins after this time, which a software driver takes for one.
const MOST_TIME: Duration = Duration::from_secs(40);
/// The stage that each of an API's columns forces. The first leaves the choice to the library.
const STAGES: [Option<Stage>; 3] = [None, Some(Stage::Fragment), Some(Stage::Compute)];

/// The names of the rows that others are compared with.
const FSR2_NATIVE: &str = "FSR 2";
const FSR2_HALF: &str = "FSR 2, 2x";

/// Does the work of the frame with this number.
type Apply = Box<dyn FnMut(&mut Gpu, u64) -> Result<()>>;

/// A filter that is given the same picture of a dolly over and over.
struct Row {
    name: &'static str,
    /// The row of FSR 2 that does the same job.
    peer: Option<&'static str>,
    apply: Apply,
    frames: u64,
    best: Duration,
}

impl Row {
    fn new(name: &'static str, peer: Option<&'static str>, apply: Apply) -> Self {
        Self { name, peer, apply, frames: 0, best: Duration::MAX }
    }

    /// Runs frames for about this long, and notes their mean time until the GPU has finished them.
    fn time(&mut self, gpu: &mut Gpu, round: Duration) -> Result<()> {
        let count = round.div_duration_f64(self.best).ceil().max(1.0) as u32;
        let mut vulkan = gpu.as_vulkan();
        // This makes the context current before the clock starts.
        gpu.fence()?.wait(gpu)?;
        let start = Instant::now();
        for _ in 0..count {
            (self.apply)(gpu, self.frames)?;
            self.frames += 1;
            if let Some(vulkan) = &mut vulkan {
                vulkan.submit()?;
            }
        }
        gpu.fence()?.wait(gpu)?;
        self.best = self.best.min(start.elapsed() / count);
        Ok(())
    }
}

/// The rows of one context.
struct Column<'a> {
    title: String,
    gpu: &'a mut Gpu,
    rows: Vec<Row>,
}

impl Column<'_> {
    fn time(&mut self, round: Duration) -> Result<()> {
        self.rows.iter_mut().try_for_each(|row| row.time(self.gpu, round))
    }
}

/// The scene at the full size, and at half of it.
struct Scenery {
    clip: Clip,
    native: Inputs,
    half: Inputs,
}

impl Scenery {
    fn new(gpu: &mut Gpu) -> Result<Self> {
        let mut clip = Clip::new(Scene::Yard, Shot::Dolly, SIZE);
        let mut inputs = |size| {
            let rendered = clip.render(gpu, EVENT as f32, size, Vec2::ZERO);
            Inputs::of(gpu, &rendered)
        };
        Ok(Self { native: inputs(SIZE)?, half: inputs(SIZE / 2)?, clip })
    }

    fn ours<T: Technique + 'static>(&self, mut filter: Staged<T>, inputs: &Inputs, output: &Target) -> Apply {
        let Inputs { color, depth, motion } = inputs.clone();
        let camera = self.clip.view_projection(EVENT as f32);
        let mut history = FrameHistory::new(Convention::OPENGL);
        let epoch = Epoch::new();
        let output = output.clone();
        Box::new(move |gpu, id| {
            history.capture(id, camera, color.size(), epoch);
            let frame = Frame::new(&history, jitter(id, 32), color.sampler(), depth.sampler());
            filter.apply(gpu, &frame.motion(motion.sampler()), &output)
        })
    }
}

fn our_column<'a>(api: &str, gpu: &'a mut Gpu, forced: Option<Stage>) -> Result<Column<'a>> {
    let title = match forced {
        Some(stage) => {
            gpu.force_pass_stage(stage)?;
            format!("{api}: {stage:?}")
        }
        None => format!("{api}: default ({:?})", gpu.pass_stage()),
    };
    let scenery = Scenery::new(gpu)?;
    let Scenery { native, half, .. } = &scenery;
    let output = &Target::new(gpu, SIZE, Format::Rgba16F)?;
    let mut highest = Taa::default();
    highest.quality = TaaQuality::Highest;
    let rows = vec![
        Row::new("Textbook TAA", None, scenery.ours(Textbook::default(), native, output)),
        Row::new("`Taa`", Some(FSR2_NATIVE), scenery.ours(Taa::default(), native, output)),
        Row::new("`Taa`, highest", Some(FSR2_NATIVE), scenery.ours(highest, native, output)),
        Row::new("`Upscale`, 2x", Some(FSR2_HALF), scenery.ours(Upscale::default(), half, output)),
        Row::new("`MotionBlur`", None, scenery.ours(MotionBlur::default(), native, output)),
        Row::new("`Denoise`", None, scenery.ours(Denoise::default(), native, output)),
    ];
    Ok(Column { title, gpu, rows })
}

#[cfg(feature = "fsr2")]
fn peer_column(gpu: &mut Gpu) -> Result<Column<'_>> {
    let Scenery { native, half, .. } = Scenery::new(gpu)?;
    let mut rows = Vec::new();
    for (name, inputs) in [(FSR2_NATIVE, native), (FSR2_HALF, half)] {
        let mut filter = Fsr2::new(gpu, inputs.color.size(), SIZE)?;
        rows.push(Row::new(name, None, Box::new(move |_, id| filter.apply(&inputs, jitter(id, 32)))));
    }
    Ok(Column { title: "Vulkan".into(), gpu, rows })
}

pub fn run() {
    #[cfg(feature = "fsr2")]
    fsr2::with_device(|vulkan| compare(Some(peer_column(vulkan)?))).unwrap();
    #[cfg(not(feature = "fsr2"))]
    compare(None).unwrap();
}

fn compare(mut peers: Option<Column>) -> Result<()> {
    let mut gls = [Gl::headless()?, Gl::headless()?, Gl::headless()?];
    let mut vulkans = [Vulkan::headless()?, Vulkan::headless()?, Vulkan::headless()?];
    let mut columns = Vec::new();
    // A context keeps its stage for life, so each column has one of its own.
    for (gl, stage) in gls.iter_mut().zip(STAGES) {
        columns.push(our_column("OpenGL", gl, stage)?);
    }
    for (vulkan, stage) in vulkans.iter_mut().zip(STAGES) {
        columns.push(our_column("Vulkan", vulkan, stage)?);
    }
    let round = time_per_column() / ROUNDS / columns[0].rows.len() as u32;
    let mut take_turns = || -> Result<()> {
        columns.iter_mut().try_for_each(|column| column.time(round))?;
        peers.as_mut().map_or(Ok(()), |peers| peers.time(round))
    };
    // The first round compiles shaders. The rows take turns, so that a busy moment does not fall on one alone.
    take_turns()?;
    let began = Instant::now();
    for _ in 0..=ROUNDS {
        take_turns()?;
        if began.elapsed() > MOST_TIME {
            break;
        }
    }
    print(&columns, peers.as_ref().map_or(&[], |peers| &peers.rows));
    Ok(())
}

fn print(columns: &[Column], peers: &[Row]) {
    let milliseconds = |row: &Row| row.best.as_secs_f64() * 1e3;
    let cell = |row: &Row| match peers.iter().find(|peer| Some(peer.name) == row.peer) {
        Some(peer) => format!(" {:.3} ({:.2}x) |", milliseconds(row), row.best.div_duration_f64(peer.best)),
        None => format!(" {:.3} |", milliseconds(row)),
    };
    let titles: String = columns.iter().map(|column| format!(" {} |", column.title)).collect();
    println!("\n| ms at {}x{}, and against FSR 2 |{titles}\n|---|{}", SIZE.x, SIZE.y, "---|".repeat(columns.len()));
    for (index, Row { name, .. }) in columns[0].rows.iter().enumerate() {
        println!("| {name} |{}", columns.iter().map(|column| cell(&column.rows[index])).collect::<String>());
    }
    for peer in peers {
        println!("{} on Vulkan: {:.3} ms", peer.name, milliseconds(peer));
    }
}
