//! The time that each filter takes for a 1080p picture, beside the textbook's TAA.

use std::time::{Duration, Instant};

use uniformly::{
    Convention, Denoise, Epoch, Format, Frame, FrameHistory, Gl, Gpu, MotionBlur, Present, Result, Staged, Taa,
    TaaQuality, Target, Technique, Upscale,
    glam::{UVec2, Vec2, uvec2},
    glow::HasContext,
    jitter,
};
use uniformly_tests::quality::{Clip, EVENT, Scene, Shot, Textbook};

const SIZE: UVec2 = uvec2(1920, 1080);
const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_millis(100);

type Apply = Box<dyn FnMut(&mut Gpu, &Frame, &Target) -> Result<()>>;

/// A filter that is given the same picture of a dolly over and over, in the formats that a renderer would use.
struct Runner {
    name: &'static str,
    apply: Apply,
    frame: Frame,
    history: FrameHistory,
    epoch: Epoch,
    clip: Clip,
    best: Duration,
}

impl Runner {
    fn new<T: Technique + 'static>(gl: &mut Gl, name: &'static str, mut filter: Staged<T>, input: UVec2) -> Self {
        let mut clip = Clip::new(Scene::Yard, Shot::Dolly, SIZE);
        let history = FrameHistory::new(Convention::OPENGL);
        let drawn = clip.render(gl, EVENT as f32, input, Vec2::ZERO);
        let inputs = [(drawn.color(), Format::Rgba16F), (drawn.depth(), Format::R32F), (drawn.motion(), Format::Rg16F)];
        let [color, depth, motion] = inputs.map(|(source, format)| {
            let target = Target::new(gl, input, format).unwrap();
            Present::default().draw(gl, source, &target).unwrap();
            target.sampler()
        });
        let frame = Frame::new(&history, Vec2::ZERO, color, depth).motion(motion);
        let apply = Box::new(move |gpu: &mut Gpu, frame: &Frame, output: &Target| filter.apply(gpu, frame, output));
        Self { name, apply, frame, history, epoch: Epoch::new(), clip, best: Duration::MAX }
    }

    /// The mean time of `frames` frames, until the GPU has finished them.
    fn time(&mut self, gl: &mut Gl, output: &Target, frames: u32) -> Duration {
        let start = Instant::now();
        let size = self.frame.color.size().unwrap();
        for _ in 0..frames {
            let id = self.history.frame_id().map_or(0, |id| id + 1);
            self.history.capture(id, self.clip.view_projection(EVENT as f32), size, self.epoch);
            self.frame.history = self.history.snapshot();
            self.frame.jitter = jitter(id, 32);
            (self.apply)(gl, &self.frame, output).unwrap();
        }
        // SAFETY: `glow` makes the context current.
        unsafe { gl.glow().finish() };
        start.elapsed() / frames
    }
}

pub fn run(gl: &mut Gl) {
    let mut highest = Taa::default();
    highest.quality = TaaQuality::Highest;
    let mut runners = [
        Runner::new(gl, "Textbook TAA", Textbook::default(), SIZE),
        Runner::new(gl, "Taa", Taa::default(), SIZE),
        Runner::new(gl, "Taa, highest", highest, SIZE),
        Runner::new(gl, "Upscale 2x", Upscale::default(), SIZE / 2),
        Runner::new(gl, "MotionBlur", MotionBlur::default(), SIZE),
        Runner::new(gl, "Denoise", Denoise::default(), SIZE),
    ];
    let output = Target::new(gl, SIZE, Format::Rgba16F).unwrap();
    // The filters take turns, so that a busy moment does not fall on one alone. The first round compiles shaders.
    for _ in 0..=ROUNDS {
        for runner in &mut runners {
            let frames = ROUND.div_duration_f64(runner.best).ceil() as u32;
            runner.best = runner.best.min(runner.time(gl, &output, frames));
        }
    }

    println!("\nAt 1920x1080, with the copy to the output; the best of {ROUNDS} rounds");
    for Runner { name, best, .. } in &runners {
        println!("{name:17}{:9.3} ms {:6.2}x", best.as_secs_f64() * 1e3, best.div_duration_f64(runners[0].best));
    }
}
