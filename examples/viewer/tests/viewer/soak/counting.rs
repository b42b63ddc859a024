//! The soak's resizes, reloads, dropped frames, values set from another thread, and shaders that are made and dropped.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use anyhow::Result;
use uniformly::{
    Block, Convention, Epoch, Format, FrameHistory, Gpu, PingPong, Reload, Sampler2D, Shader, Source, Stage, Target,
    Uniforms,
    glam::{Mat4, UVec2, uvec2},
};
use uniformly_desktop::support::Folder;
use uniformly_tests::fragment;

#[derive(Uniforms, Default)]
struct Tick {
    frame: f32,
}

#[derive(Uniforms, Default)]
struct Count {
    tick: Block<Tick>,
    sent: f32,
    past: Option<Sampler2D>,
}

/// A temporal pass whose GLSL is watched, and whose every value can be read back from a pixel.
pub struct CountingPass {
    folder: Folder,
    shader: Shader<Count>,
    reports: mpsc::Receiver<Reload>,
    history: FrameHistory,
    epoch: Epoch,
    targets: PingPong,
}

impl CountingPass {
    pub fn new() -> Result<Self> {
        let folder = Folder::new();
        folder.write("count.frag", Self::glsl("0.0"));
        let source = Source::new().open(Stage::Fragment, folder.path("count.frag"))?;
        let mut shader = Shader::with_source(Count::default(), source);
        let (report, reports) = mpsc::channel();
        shader.watch(move |outcome| _ = report.send(outcome))?;
        let history = FrameHistory::new(Convention::OPENGL);
        Ok(Self { folder, shader, reports, history, epoch: Epoch::new(), targets: PingPong::default() })
    }

    fn glsl(version: &str) -> String {
        fragment("#include <uniforms>", &format!("vec4(tick.frame, sent, texture(past, uv).z + 1.0, {version})"))
    }

    /// Saves a new version of the GLSL, waits for its reload, draws the frames, and checks the last one's pixel.
    pub fn round(&mut self, gpu: &mut Gpu, round: u64, frames: u64) -> Result<()> {
        // Every fourth save is broken, and the one before stays in use.
        let is_broken = round % 4 == 3;
        self.folder.write("next", Self::glsl(&format!("{}.0{}", 1000 + round, if is_broken { " +" } else { "" })));
        std::fs::rename(self.folder.path("next"), self.folder.path("count.frag"))?;
        let idle = Target::new(gpu, UVec2::ONE, Format::Rgba32F)?;
        let deadline = Instant::now() + Duration::from_secs(90);
        while !self.reports.try_iter().any(|report| !matches!(report, Reload::Saved)) {
            assert!(Instant::now() < deadline, "no reload in round {round}");
            std::thread::sleep(Duration::from_millis(5));
            self.shader.draw(gpu, &idle)?;
        }

        let remote = self.shader.remote();
        let first = round * frames;
        let sender = std::thread::spawn(move || {
            for value in first..first + frames {
                remote.set_sent(value as f32);
            }
        });
        let mut sender = Some(sender);
        for step in 0..frames {
            // In each 100 frames, three ids are left out, and the window has five sizes, of which one is zero.
            let id = 2 * first + step + step / 100 * 3 + step % 100 / 30;
            let size = uvec2(step as u32 % 100 / 20 * 3, 8);
            self.history.capture(id, Mat4::IDENTITY, size, self.epoch);
            self.shader.tick.set_frame((first + step) as f32);
            if let Some(sender) = sender.take_if(|_| step == frames - 1) {
                sender.join().unwrap();
            }
            let now = self.targets.advance(gpu, &self.history, size, &[Format::Rgba32F], |gpu, now, past| {
                if step % 10 == 5 {
                    // The text is new in each round, so the round's first shader links a program, and the later ones share it.
                    let glsl = fragment("#include <uniforms>", &format!("vec4(frame + {}.0)", 1000 + round));
                    Shader::with_source(Tick::default(), glsl).draw(gpu, now)?;
                }
                self.shader.set_past(past.map(|past| past.sampler()));
                self.shader.draw(gpu, now)
            })?;
            if step == frames - 1 {
                let last = (first + step) as f32;
                let version = (1000 + round - u64::from(is_broken)) as f32;
                assert_eq!(now.read(gpu)?[0].to_array(), [last, last, 10.0, version], "10 frames since the last gap");
            }
            if let Some(mut vulkan) = gpu.as_vulkan() {
                vulkan.submit()?;
            }
        }
        Ok(())
    }
}
