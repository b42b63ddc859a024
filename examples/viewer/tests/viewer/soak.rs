//! Many frames, with all that could leak: resizes, reloads, dropped frames, remote sets, and shaders made and dropped.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::{
        atomic::{AtomicIsize, Ordering::Relaxed},
        mpsc,
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use uniformly::{
    Block, Convention, Epoch, Format, FrameHistory, Gl, Gpu, PingPong, Reload, Sampler2D, Shader, Source, Stage,
    Target, Uniforms,
    glam::{Mat4, UVec2, uvec2},
};
use uniformly_desktop::support::Folder;
use uniformly_tests::{
    fragment, on, on_vulkan,
    recorder::{Calls, record},
    vulkan::objects_kept,
};
use uniformly_viewer::{Antialiasing, Camera, Renderer, Scene, model::Model};

use crate::published;

#[test]
fn a_short_soak_stays_flat() {
    on(Gl::headless, |gl| soak(gl, 8, 100, false));
    on_vulkan(|vulkan| soak(vulkan, 8, 100, false));
}

#[test]
#[ignore = "slow: tests/soak runs it"]
fn a_long_soak_on_opengl_stays_flat() {
    on(Gl::headless, |gl| soak(gl, 200, 500, true));
}

#[test]
#[ignore = "slow: tests/soak runs it"]
fn a_long_soak_on_vulkan_stays_flat() {
    on_vulkan(|vulkan| soak(vulkan, 200, 500, true));
}

/// Each round has `frames` frames, a multiple of 100. The same events come back, so nothing has cause to grow.
fn soak(gpu: &mut Gpu, rounds: u64, frames: u64, with_viewer: bool) {
    let mut light = Light::new().unwrap();
    let mut viewer = with_viewer.then(|| Renderer::new(gpu).unwrap());
    let mut objects = 0;
    let mut readings = Vec::with_capacity(rounds as usize);
    for round in 0..rounds {
        objects += kept(&record(|| {
            light.round(gpu, round, frames).unwrap();
            if let Some(renderer) = viewer.as_mut().filter(|_| round % 4 == 0) {
                viewer_round(gpu, renderer, round / 4).unwrap();
            }
            gpu.free_unused().unwrap();
            gpu.as_vulkan().iter_mut().for_each(|vulkan| vulkan.finish().unwrap());
        }));
        readings.push([objects, HEAP.load(Relaxed), resident_bytes()]);
    }
    // How many of Vulkan's frames in flight ever overlap is up to the scheduler, and each keeps up to four objects.
    let pooled = if gpu.as_vulkan().is_some() { 3 * 4 } else { 0 };
    // The first quarter fills the pools and the driver's caches.
    let (early, late) = readings[readings.len() / 4..].split_at(readings.len() / 4);
    for (index, (name, slack)) in
        [("GPU objects", pooled), ("heap bytes", 4 << 10), ("resident bytes", 8 << 20)].into_iter().enumerate()
    {
        let [early, late] = [early, late].map(|part| part.iter().map(|reading| reading[index]).max().unwrap());
        println!("{name}: at most {early} in the second quarter, and {late} in the second half");
        assert!(late <= early + slack, "{name} grew");
    }
}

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
struct Light {
    folder: Folder,
    shader: Shader<Count>,
    reports: mpsc::Receiver<Reload>,
    history: FrameHistory,
    epoch: Epoch,
    targets: PingPong,
}

impl Light {
    fn new() -> Result<Self> {
        let folder = Folder::new();
        folder.write("count.frag", Self::glsl("0.0"));
        let source = Source::new().open(Stage::Fragment, folder.path("count.frag"))?;
        let (mut shader, (report, reports)) = (Shader::with_source(Count::default(), source), mpsc::channel());
        shader.watch(move |outcome| _ = report.send(outcome))?;
        let history = FrameHistory::new(Convention::OPENGL);
        Ok(Self { folder, shader, reports, history, epoch: Epoch::new(), targets: PingPong::default() })
    }

    fn glsl(version: &str) -> String {
        fragment("#include <uniforms>", &format!("vec4(tick.frame, sent, texture(past, uv).z + 1.0, {version})"))
    }

    fn round(&mut self, gpu: &mut Gpu, round: u64, frames: u64) -> Result<()> {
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

        let (remote, first) = (self.shader.remote(), round * frames);
        let sender =
            std::thread::spawn(move || (first..first + frames).for_each(|value| remote.set_sent(value as f32)));
        let mut sender = Some(sender);
        for step in 0..frames {
            // In each 100 frames, three ids are left out, and the window has five sizes, of which one is zero.
            let (id, size) =
                (2 * first + step + step / 100 * 3 + step % 100 / 30, uvec2(step as u32 % 100 / 20 * 3, 8));
            self.history.capture(id, Mat4::IDENTITY, size, self.epoch);
            self.shader.tick.set_frame((first + step) as f32);
            if let Some(sender) = sender.take_if(|_| step == frames - 1) {
                sender.join().unwrap();
            }
            let now = self.targets.advance(gpu, &self.history, size, &[Format::Rgba32F], |gpu, now, past| {
                if step % 10 == 5 {
                    // One text is new in each round, and the others find its program.
                    let glsl = fragment("#include <uniforms>", &format!("vec4(frame + {}.0)", 1000 + round));
                    Shader::with_source(Tick::default(), glsl).draw(gpu, now)?;
                }
                self.shader.set_past(past.map(|past| past.sampler()));
                self.shader.draw(gpu, now)
            })?;
            if step == frames - 1 {
                let (last, version) = ((first + step) as f32, (1000 + round - u64::from(is_broken)) as f32);
                assert_eq!(now.read(gpu)?[0].to_array(), [last, last, 10.0, version], "10 frames since the last gap");
            }
            gpu.as_vulkan().map_or(Ok(()), |mut vulkan| vulkan.submit())?;
        }
        Ok(())
    }
}

/// Loads a model anew, and draws it with all of the viewer's passes at two sizes.
fn viewer_round(gpu: &mut Gpu, renderer: &mut Renderer, round: u64) -> Result<()> {
    let mut scene = Scene::new(gpu, Model::open(&published("glTF2/BoxTextured-glTF-Binary/BoxTextured.glb"))?)?;
    (renderer.shadows.settings.resolution, renderer.settings.motion_blur) = (64, true);
    renderer.settings.antialiasing = [Antialiasing::Taa, Antialiasing::Msaa][round as usize % 2];
    for step in 0..3 {
        scene.advance_to(step as f32);
        renderer.draw(gpu, &scene, &Camera::framing(scene.focus), 4 * round + step, uvec2(12 + step as u32 / 2, 8))?;
    }
    Ok(())
}

/// Objects made less objects freed, on either API. glow makes and frees one a call.
fn kept(calls: &Calls) -> isize {
    let made = calls.count("glGen") - calls.count("glGenerate") + calls.count("glCreate");
    objects_kept(calls) + made as isize - calls.count("glDelete") as isize
}

/// The driver's memory too.
fn resident_bytes() -> isize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    1024 * line.trim_end_matches("kB").trim().parse::<isize>().unwrap()
}

static HEAP: AtomicIsize = AtomicIsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}
